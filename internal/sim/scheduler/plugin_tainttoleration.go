package scheduler

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/podspec"
)

var taintToleration = plugin{
	name: "TaintToleration",
	reasons: []reasonInfo{
		{reason: Tainted, clause: "has a taint that it does not tolerate", unresolvable: true},
	},
	weight:        3,
	canBeDisabled: true,
	dependsOn:     onNode,
	newHooks: func(*Scheduler) hooks {
		return hooks{
			nodeFilter:    filterTaints,
			describe:      describeTaint,
			nodeScore:     countPreferNoScheduleTaints,
			lowerIsBetter: true,
		}
	},
}

func filterTaints(v *View, node *cluster.Node, state State) Reason {
	if v.pod.Untolerated(taintsIn(node, state)) != nil {
		return Tainted
	}
	return 0
}

// anonymousTaintsSince is the first Kubernetes version whose message does not name the taint.
const anonymousTaintsSince kube.Version = 34

func describeTaint(c *cycle, node *Node, texts []string) []string {
	if c.cluster.Version >= anonymousTaintsSince {
		return append(texts, "node(s) had untolerated taint(s)")
	}
	taint := c.pod.Untolerated(node.Taints())
	return append(texts, "node(s) had untolerated taint {"+taint.Key+": "+taint.Value+"}")
}

// countPreferNoScheduleTaints counts those that the pods do not tolerate.
func countPreferNoScheduleTaints(v *View, node *cluster.Node) (count int32) {
	for i := range node.Spec.Taints {
		taint := &node.Spec.Taints[i]
		if taint.Effect == corev1.TaintEffectPreferNoSchedule && !podspec.Tolerates(v.pod.Spec.Tolerations, taint) {
			count++
		}
	}
	return count
}
