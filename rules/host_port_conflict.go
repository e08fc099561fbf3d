package rules

import (
	"fmt"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/sim/survey"
	"github.com/schedlint/schedlint/internal/text"
)

var hostPortConflict = rule{
	id:         "host-port-conflict",
	summary:    "Several pods need one host port on the same nodes.",
	severities: errorOrWarning,
	explanation: `
		A node gives each host port and protocol to one pod, so a workload with one cannot have more replicas than nodes, nor
		share a node with another that wants it. With 'hostNetwork', every declared container port is a host port.

		Without an inventory, the rule speaks when a DaemonSet holds the port on every node that the other workload selects.`,
	example: example{documents: documents(app{kind: "DaemonSet", name: "exporter", container: "ports: [{containerPort: 9100, hostPort: 9100}]"},
		app{kind: "DaemonSet", name: "probe", container: "ports: [{containerPort: 9100, hostPort: 9100}] #-\nports: [{containerPort: 9100, hostPort: 9101}] #+"})},
	check: func(p *pass) {
		for _, s := range p.stranded(survey.PortTaken) {
			if s.bound == nil {
				p.strandAsDiagnosed(s)
				continue
			}
			port := &s.w.Pod.Ports[0]
			p.strand(s, draft{at: replicasOf(s.w), related: []spot{inPod(s.w, port.Field, "one pod on each node can hold this port")},
				message: fmt.Sprintf("each holds host port %s, and %s can take it", port, text.Count(s.bound.Most, "node")),
				remedy:  "reach the pods through a Service instead of a host port, or " + s.fewerReplicas(s.bound.Most)})
		}
		if p.survey == nil {
			p.reportDaemonPorts()
		}
	},
}

func (p *pass) reportDaemonPorts() {
	holders := slices.DeleteFunc(p.Accepted(), func(w *cluster.Workload) bool { return len(w.Pod.Ports) == 0 || !w.Simulated() })
	for i, w := range holders {
		// DaemonSets arrive first, so the holder is always the earlier one.
		for _, daemon := range holders[:i] {
			own, theirs := w.Pod.Clash(daemon.Pod)
			covers := coversNodesOf(daemon.Pod, w.Pod) || w.Controller == cluster.DaemonSet && coversNodesOf(w.Pod, daemon.Pod)
			if own == nil || daemon.Controller != cluster.DaemonSet || !covers {
				continue
			}
			// Other tolerations may lead to nodes that the two do not share.
			sameTaints := reflect.DeepEqual(w.Template.Spec.Tolerations, daemon.Template.Spec.Tolerations)
			p.report(draft{severity: certainty(sameTaints && w.Pod.Priority <= daemon.Pod.Priority), scenario: string(scenario.Applied),
				at: inPod(w, own.Field, ""), related: []spot{inPod(daemon, theirs.Field, "holds the same port")},
				message: fmt.Sprintf("%s and %s both need host port %s on the same nodes, so the pods of one stay Pending", w.Ref, daemon.Ref, own),
				remedy:  "give one of them another port, or other nodes"})
			break
		}
	}
}

// coversNodesOf reports whether a selects every node that b does.
func coversNodesOf(a, b *cluster.Pod) bool {
	required := cluster.RequiredNodeAffinity(a.Spec)
	return a.Spec.NodeName == "" && labels.SelectorFromValidatedSet(a.Spec.NodeSelector).Matches(labels.Set(b.Spec.NodeSelector)) &&
		(required == nil || reflect.DeepEqual(required, cluster.RequiredNodeAffinity(b.Spec)))
}
