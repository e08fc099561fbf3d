package cluster

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/sim/cluster/podspec"
)

// The taints that the node controller gives a cordoned and an unreachable node.
var (
	CordonTaint       = corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule}
	UnreachableTaints = []corev1.Taint{
		{Key: corev1.TaintNodeUnreachable, Effect: corev1.TaintEffectNoSchedule},
		{Key: corev1.TaintNodeUnreachable, Effect: corev1.TaintEffectNoExecute},
	}
)

// Untolerated returns the first NoSchedule or NoExecute taint that keeps the pod away, or nil.
func (p *Pod) Untolerated(taints []corev1.Taint) *corev1.Taint {
	if p.Skips("TaintToleration") && !p.Daemon {
		return nil
	}
	for i := range taints {
		taint := &taints[i]
		if taint.Effect != corev1.TaintEffectPreferNoSchedule && !podspec.Tolerates(p.Spec.Tolerations, taint) {
			return taint
		}
	}
	return nil
}

// IsNeverEvictedBy reports whether none of the taints ever evicts the pod.
func (p *Pod) IsNeverEvictedBy(taints []corev1.Taint) bool {
	for i := range taints {
		if taints[i].Effect == corev1.TaintEffectNoExecute && !p.toleratesForever(&taints[i]) {
			return false
		}
	}
	return true
}

// toleratesForever goes by the first toleration that matches, as the eviction controller does.
func (p *Pod) toleratesForever(taint *corev1.Taint) bool {
	for _, toleration := range p.Spec.Tolerations {
		if podspec.Tolerates([]corev1.Toleration{toleration}, taint) {
			return toleration.TolerationSeconds == nil
		}
	}
	return false
}
