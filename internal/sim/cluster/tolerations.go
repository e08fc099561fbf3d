package cluster

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	schedulinghelpers "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/klog/v2"
)

// The taints that the node controller gives a cordoned and a silent node.
var (
	CordonTaint       = corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule}
	UnreachableTaints = []corev1.Taint{
		{Key: corev1.TaintNodeUnreachable, Effect: corev1.TaintEffectNoSchedule},
		{Key: corev1.TaintNodeUnreachable, Effect: corev1.TaintEffectNoExecute},
	}
)

var defaultTolerationSeconds = int64(300)

// Tolerates reports whether one of the tolerations matches the taint.
func Tolerates(tolerations []corev1.Toleration, taint *corev1.Taint) bool {
	// Where Gt and Lt are switched off, a pod that has them is refused earlier.
	return schedulinghelpers.TolerationsTolerateTaint(klog.Logger{}, tolerations, taint, true)
}

// Untolerated returns the first NoSchedule or NoExecute taint that keeps the
// pod away, or nil.
func (p *Pod) Untolerated(taints []corev1.Taint) *corev1.Taint {
	if p.Skips("TaintToleration") && !p.Daemon {
		return nil
	}
	for i := range taints {
		if taints[i].Effect != corev1.TaintEffectPreferNoSchedule && !Tolerates(p.Spec.Tolerations, &taints[i]) {
			return &taints[i]
		}
	}
	return nil
}

// Outlasts reports whether none of the taints ever evicts the pod.
func (p *Pod) Outlasts(taints []corev1.Taint) bool {
	return !slices.ContainsFunc(taints, func(taint corev1.Taint) bool {
		if taint.Effect != corev1.TaintEffectNoExecute {
			return false
		}
		// The eviction controller goes by the first toleration that matches.
		i := slices.IndexFunc(
			p.Spec.Tolerations,
			func(t corev1.Toleration) bool { return Tolerates([]corev1.Toleration{t}, &taint) },
		)
		return i < 0 || p.Spec.Tolerations[i].TolerationSeconds != nil
	})
}

// addedTolerations appends what the DaemonSet controller and admission add.
func addedTolerations(spec *corev1.PodSpec, controller Controller) []corev1.Toleration {
	tolerations := slices.Clip(spec.Tolerations)
	add := func(effect corev1.TaintEffect, seconds *int64, keys ...string) {
		for _, key := range keys {
			tolerations = append(
				tolerations,
				corev1.Toleration{
					Key:               key,
					Operator:          corev1.TolerationOpExists,
					Effect:            effect,
					TolerationSeconds: seconds,
				},
			)
		}
	}
	if controller == DaemonSet {
		add(corev1.TaintEffectNoExecute, nil, corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable)
		add(corev1.TaintEffectNoSchedule, nil, corev1.TaintNodeDiskPressure, corev1.TaintNodeMemoryPressure,
			corev1.TaintNodePIDPressure, corev1.TaintNodeUnschedulable)
		if spec.HostNetwork {
			add(corev1.TaintEffectNoSchedule, nil, corev1.TaintNodeNetworkUnavailable)
		}
		return tolerations
	}
	add(corev1.TaintEffectNoExecute, &defaultTolerationSeconds, corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable)
	return tolerations
}
