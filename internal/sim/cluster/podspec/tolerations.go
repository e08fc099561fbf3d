package podspec

import (
	corev1 "k8s.io/api/core/v1"

	schedulinghelpers "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/klog/v2"
)

// Tolerates reports whether one of the tolerations matches the taint.
func Tolerates(tolerations []corev1.Toleration, taint *corev1.Taint) bool {
	// Where Gt and Lt are switched off, a pod that has them is refused earlier.
	const allowsComparisons = true
	return schedulinghelpers.TolerationsTolerateTaint(klog.Logger{}, tolerations, taint, allowsComparisons)
}
