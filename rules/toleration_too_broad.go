package rules

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/podspec"
	"github.com/schedlint/schedlint/internal/text"
)

var tolerationTooBroad = rule{
	id:         "toleration-too-broad",
	summary:    "A workload tolerates every taint.",
	severities: onlyWarning,
	explanation: `
		A toleration without a key also covers the taints that Kubernetes puts on cordoned and unreachable nodes. An
		evicted pod can be scheduled straight back onto the node that is being drained, and a pod on an unreachable
		node is never replaced. The workload can also run in every dedicated pool.

		DaemonSets are exempt, because they belong on every node.`,
	example: example{documents: documents{app{pod: `
tolerations:
  - {operator: Exists} #-
  - {key: dedicated, operator: Exists} #+`}}},
	check: checkBroadTolerations,
}

func checkBroadTolerations(p *pass) {
	for _, w := range p.Accepted() {
		i, mayTolerate := knownToleration(w, toleratesAnyKey)
		isTiedToNode := w.Controller == cluster.DaemonSet || w.Pod.Spec.NodeName != ""
		if !mayTolerate || isTiedToNode {
			continue
		}
		if i < 0 {
			p.holdBack(w.Object, unknownToleration)
			continue
		}
		var effects []string
		if podspec.Tolerates(w.Pod.Spec.Tolerations, &cluster.CordonTaint) {
			effects = append(effects, "can be scheduled back onto a draining node")
		}
		if w.Pod.IsNeverEvictedBy(cluster.UnreachableTaints) {
			effects = append(effects, "are never evicted from an unreachable node")
		}
		if len(effects) == 0 {
			continue
		}
		p.report(draft{
			at:      tolerationOf(w, i, "has no key"),
			message: fmt.Sprintf("%s tolerates taints with any key, so its pods %s", w.Ref, text.List(effects)),
			remedy:  "tolerate only the taints that it needs, by key",
		})
	}
}

// toleratesAnyKey leaves out a toleration that only lifts a preference, and one that expires.
func toleratesAnyKey(t corev1.Toleration) bool {
	hasNoKey := t.Key == "" && t.Operator == corev1.TolerationOpExists
	return hasNoKey && t.Effect != corev1.TaintEffectPreferNoSchedule && t.TolerationSeconds == nil
}
