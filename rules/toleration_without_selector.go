package rules

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/podspec"
)

var tolerationWithoutSelector = rule{
	id:             "toleration-without-selector",
	summary:        "A workload tolerates a dedicated pool, but does not select it.",
	severities:     onlyNote,
	needsInventory: true,
	explanation: `
		A toleration allows a pod onto a node, but does not steer it there. Without a node selector, node affinity or
		a request for a resource that only that pool has, the pods can just as well be scheduled on ordinary nodes.`,
	example: example{inventory: withGPUNode, documents: documents{app{name: "trainer", pod: `
tolerations: [{key: nvidia.com/gpu, operator: Exists}]
nodeSelector: {accelerator: t4} #+`}}},
	check: checkTolerationsHaveSelectors,
}

func checkTolerationsHaveSelectors(p *pass) {
	for _, w := range p.Accepted() {
		if w.Controller == cluster.DaemonSet || !w.Simulated() || prefersNodes(w) {
			continue
		}
		for i, toleration := range w.Template.Spec.Tolerations {
			taint := toleratedButNotSelected(p, w, toleration)
			if taint == nil {
				continue
			}
			message := fmt.Sprintf("%s tolerates %s, but does not select those nodes, so it can also run on others",
				w.Ref, taint.ToString())
			p.report(draft{
				at:      tolerationOf(w, i, "allows those nodes, but does not select them"),
				message: message,
				remedy:  "add a nodeSelector for the pool, if the pods belong there",
			})
			break
		}
	}
}

func prefersNodes(w *cluster.Workload) bool {
	affinity := w.Pod.Spec.Affinity
	if affinity == nil || affinity.NodeAffinity == nil {
		return false
	}
	return len(affinity.NodeAffinity.PreferredDuringSchedulingIgnoredDuringExecution) > 0
}

// toleratedButNotSelected returns the taint that a toleration is for, if the pods can use both nodes with that taint
// and nodes with none.
func toleratedButNotSelected(p *pass, w *cluster.Workload, toleration corev1.Toleration) *corev1.Taint {
	if toleration.Key == "" || kube.IsPassingTaint(toleration.Key) {
		return nil
	}
	isUntainted := func(n *cluster.Node) bool { return len(n.Spec.Taints) == 0 }
	if !p.analysis.CouldUse(w, isUntainted) {
		return nil
	}
	// CouldUse stops at the first node that suits, so this ends as the taint of that node.
	var taint *corev1.Taint
	isDedicated := func(n *cluster.Node) bool {
		taint = toleratedHardTaint(n, toleration)
		return taint != nil
	}
	if !p.analysis.CouldUse(w, isDedicated) {
		return nil
	}
	return taint
}

func toleratedHardTaint(n *cluster.Node, toleration corev1.Toleration) *corev1.Taint {
	tolerations := []corev1.Toleration{toleration}
	for i := range n.Spec.Taints {
		taint := &n.Spec.Taints[i]
		if taint.Effect != corev1.TaintEffectPreferNoSchedule && podspec.Tolerates(tolerations, taint) {
			return taint
		}
	}
	return nil
}
