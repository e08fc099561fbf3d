package manifest

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// Sizes makes a list of CPU and memory, without an amount that is empty.
func Sizes(cpu, memory string) corev1.ResourceList {
	list := corev1.ResourceList{}
	if amount, err := resource.ParseQuantity(cpu); err == nil {
		list[corev1.ResourceCPU] = amount
	}
	if amount, err := resource.ParseQuantity(memory); err == nil {
		list[corev1.ResourceMemory] = amount
	}
	return list
}
