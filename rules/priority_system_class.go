package rules

import (
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/cluster"
)

var prioritySystemClass = rule{
	id:         "priority-system-class",
	summary:    "An application uses a system PriorityClass.",
	severities: warningOrNote,
	explanation: `
		'system-cluster-critical' and 'system-node-critical' outrank every user-defined class, and nothing stops an
		application from using them. It can then preempt any workload, and competes with DNS and networking for the
		remaining capacity.

		DaemonSets, namespaces that end in '-system' and classes listed in 'policy.tiers' are exempt. A chart that is
		rendered without a namespace gets a note, because it may be meant for 'kube-system'.`,
	example: example{documents: documents{priorityClass("production", "value: 1000000"), app{namespace: "shop", pod: `
priorityClassName: system-cluster-critical #-
priorityClassName: production #+`}}},
	check: checkSystemClassUse,
}

func checkSystemClassUse(p *pass) {
	for _, w := range p.Accepted() {
		c := w.Pod.PriorityClass
		if c == nil || !c.System {
			continue
		}
		isInfrastructure := w.Controller == cluster.DaemonSet || strings.HasSuffix(w.Ref.Namespace, "-system")
		if isInfrastructure || p.tier(c.Name) != nil {
			continue
		}
		d := draft{
			at:     priorityOf(w),
			remedy: "give it your own PriorityClass, or move it to a *-system namespace if the cluster depends on it",
		}
		d.message = fmt.Sprintf("%s uses %s, so it can preempt every other workload "+
			"and competes with the cluster's own components",
			w.Ref, c.Name)
		isFromChart := w.Value.GetLabels()["helm.sh/chart"] != ""
		if isFromChart && w.Ref.Namespace == metav1.NamespaceDefault {
			d.severity = finding.Note
		}
		p.report(d)
	}
}
