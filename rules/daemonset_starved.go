package rules

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/sim/analysis"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/text"
)

var daemonSetStarved = rule{
	id:             "daemonset-starved",
	summary:        "A DaemonSet's pod does not fit on a node that is already full.",
	severities:     onlyWarning,
	needsInventory: true,
	explanation: `
		A DaemonSet gets no special treatment from the scheduler. Each of its pods can run on only one node. If other
		pods have taken that node's CPU, memory or pod slots, the pod stays Pending, and the node runs without its log
		shipper or network agent.

		A higher priority lets the pod preempt others.`,
	example: example{inventory: threeNodes, documents: documents{
		app{
			kind:      "DaemonSet",
			name:      "cache",
			container: "resources: {requests: {memory: 15Gi}} #-\nresources: {requests: {memory: 12Gi}} #+",
		},
		app{kind: "DaemonSet", name: "logs", container: "resources: {requests: {memory: 2Gi}}"},
	}},
	takes: func(f *analysis.Fault) bool {
		lacksRoom := f.Effect == analysis.Pending && f.Cause().Reason == analysis.NoRoom
		losesNodes := f.Event.Kind.Evicts() || f.Event.Kind.IsOutage()
		return f.Workload.Controller == cluster.DaemonSet && lacksRoom && !losesNodes
	},
	word: wordStarvedDaemonSet,
}

func wordStarvedDaemonSet(p *pass, f *analysis.Fault) draft {
	c := f.Cause()
	d := wordPending(p, f)
	if c.Resource == corev1.ResourcePods && c.Node != nil {
		pods := text.Count(int(c.Node.Allocatable.Pods), "pod")
		d.message = fmt.Sprintf("%s: node %s is at its limit of %s", consequence(f), c.Node.Name, pods)
	}
	if pod := f.Workload.Pod; pod.PriorityClass == nil && pod.Spec.PriorityClassName == "" {
		d.message += "; it has no PriorityClass, so it cannot preempt"
	} else {
		d.message += "; with " + priorityText(pod) + " it cannot preempt enough pods"
	}
	d.remedy = "give it a PriorityClass above the pods that it should preempt, or free up room on the node"
	if class := f.Workload.Pod.PriorityClass; class != nil && class.System {
		d.remedy = "lower its requests, or free up room on the node"
	}
	return d
}
