package rules

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/cluster"
	"github.com/schedlint/schedlint/internal/source"
)

var tolerationTooBroad = rule{
	id:         "toleration-too-broad",
	summary:    "A workload tolerates every taint.",
	severities: onlyWarning,
	explanation: `
		A toleration without a key also covers the taints by which Kubernetes marks cordoned and unreachable nodes. An evicted
		pod can come straight back to the node that is being drained, and a pod on a dead node is never replaced. It also opens
		every dedicated pool to the workload.

		DaemonSets are spared, since they belong on every node.`,
	example: example{documents: documents(app{pod: `
tolerations:
  - {operator: Exists} #-
  - {key: dedicated, operator: Exists} #+`})},
	check: func(p *pass) {
		for _, w := range p.accepted() {
			if w.Controller == cluster.DaemonSet || w.Pod.Spec.NodeName != "" {
				continue
			}
			first, returns := -1, false
			for i, toleration := range w.Template.Spec.Tolerations {
				if toleration.Key == "" && toleration.Effect != corev1.TaintEffectPreferNoSchedule && toleration.TolerationSeconds == nil && !w.Undecided(w.InPod("tolerations")) {
					returns = returns || toleration.Effect != corev1.TaintEffectNoExecute
					if first < 0 {
						first = i
					}
				}
			}
			var effects []string
			if returns {
				effects = append(effects, "can return to a node that is being drained")
			}
			if w.Pod.StaysOnDeadNode() {
				effects = append(effects, "are never moved off a dead node")
			}
			if first >= 0 && len(effects) > 0 {
				p.report(draft{at: inPod(w, source.Field{"tolerations"}.Index(first), "has no key"), remedy: "tolerate only the taints that it needs, by key",
					message: fmt.Sprintf("%s tolerates taints of every key, so its pods %s", w.Ref, listed(effects))})
			}
		}
	},
}
