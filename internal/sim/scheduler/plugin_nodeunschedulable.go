package scheduler

import (
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/podspec"
)

var nodeUnschedulable = plugin{
	name: "NodeUnschedulable",
	reasons: []reasonInfo{
		{reason: Unschedulable, event: "node(s) were unschedulable", clause: "is cordoned", unresolvable: true},
	},
	dependsOn: onNode,
	newHooks:  func(*Scheduler) hooks { return hooks{nodeFilter: filterUnschedulable} },
}

func filterUnschedulable(v *View, node *cluster.Node, state State) Reason {
	cordoned := node.Spec.Unschedulable || state == Cordoned
	if cordoned && !podspec.Tolerates(v.pod.Spec.Tolerations, &cluster.CordonTaint) {
		return Unschedulable
	}
	return 0
}
