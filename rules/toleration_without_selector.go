package rules

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/source"
)

var tolerationWithoutSelector = rule{
	id:             "toleration-without-selector",
	summary:        "A workload tolerates a dedicated pool, but nothing sends it there.",
	severities:     onlyNote,
	needsInventory: true,
	explanation: `
		A toleration permits a node; it does not ask for it. Unless a node selector, node affinity or a resource that only that
		pool has goes with it, the pods land on ordinary nodes just as well.`,
	example: example{inventory: withGPUNode, documents: documents(app{name: "trainer", pod: `
tolerations: [{key: nvidia.com/gpu, operator: Exists}]
nodeSelector: {accelerator: t4} #+`})},
	check: func(p *pass) {
		for _, w := range p.Accepted() {
			affinity := w.Pod.Spec.Affinity
			prefers := affinity != nil && affinity.NodeAffinity != nil &&
				len(affinity.NodeAffinity.PreferredDuringSchedulingIgnoredDuringExecution) > 0
			if w.Controller == cluster.DaemonSet || !w.Simulated() || prefers {
				continue
			}
			for i := range w.Template.Spec.Tolerations {
				if taint := p.permittedNotAsked(w, i); taint != nil {
					p.report(draft{
						at: inPod(w, source.Field{"tolerations"}.Index(i), "permits, but does not attract"),
						message: fmt.Sprintf(
							"%s tolerates %s, but nothing sends it to those nodes, so it can land on any other",
							w.Ref,
							taint.ToString(),
						),
						remedy: "add a nodeSelector for the pool, if the pods belong there",
					})
					break
				}
			}
		}
	},
}

// permittedNotAsked returns the taint that a toleration is for, if the pods can
// use both nodes with it and nodes with none.
func (p *pass) permittedNotAsked(w *cluster.Workload, index int) *corev1.Taint {
	toleration := w.Template.Spec.Tolerations[index : index+1]
	if toleration[0].Key == "" || cluster.IsConditionTaint(toleration[0].Key) {
		return nil
	}
	var found *corev1.Taint
	dedicated := func(n *cluster.Node) bool {
		for i, taint := range n.Spec.Taints {
			if taint.Effect != corev1.TaintEffectPreferNoSchedule && cluster.Tolerates(toleration, &n.Spec.Taints[i]) {
				found = &n.Spec.Taints[i]
				return true
			}
		}
		return false
	}
	if p.analysis.CouldUse(w, func(n *cluster.Node) bool { return len(n.Spec.Taints) == 0 }) &&
		p.analysis.CouldUse(w, dedicated) {
		return found
	}
	return nil
}
