package rules

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/survey"
	"github.com/schedlint/schedlint/internal/text"
)

var daemonSetStarved = rule{
	id:             "daemonset-starved",
	summary:        "A DaemonSet's pod does not fit a node that is already full.",
	severities:     onlyWarning,
	needsInventory: true,
	explanation: `
		A DaemonSet gets no special treatment from the scheduler. Its pod can go to one node only, and if other pods have taken
		that node's CPU, memory or pod slots it stays Pending, so the node runs without its log shipper or network agent.

		A higher priority lets the pod make room.`,
	example: example{inventory: threeNodes, documents: documents(
		app{kind: "DaemonSet", name: "cache", container: "resources: {requests: {memory: 15Gi}} #-\nresources: {requests: {memory: 12Gi}} #+"},
		app{kind: "DaemonSet", name: "logs", container: "resources: {requests: {memory: 2Gi}}"})},
	check: func(p *pass) {
		for _, s := range p.stranded(survey.NoRoom) {
			if s.w.Controller != cluster.DaemonSet {
				continue
			}
			why := p.explain(s.Diagnosis)
			if s.Diagnosis.Resource == corev1.ResourcePods && s.Diagnosis.Node != nil {
				why.because = fmt.Sprintf("node %s already runs the %s that it may", s.Diagnosis.Node.Name, text.Count(int(s.Diagnosis.Node.Allocatable.Pods), "pod"))
			}
			p.strand(s, draft{at: why.at, related: why.related, message: fmt.Sprintf("%s, and with %s it cannot make room", why.because, classText(s.w.Pod)),
				remedy: "give it a PriorityClass above the pods that it may displace, or free room on the node"})
		}
	},
}
