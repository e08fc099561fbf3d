package resources

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	podresource "k8s.io/component-helpers/resource"
)

// The binary units of memory, in bytes.
const (
	Mi = 1 << 20
	Gi = 1 << 30
)

// ListOf converts quantities to a List.
func ListOf(quantities corev1.ResourceList) List {
	var list List
	for name, quantity := range quantities {
		list.add(name, ValueOf(name, quantity))
	}
	return list
}

// ValueOf converts a quantity to the units of a List.
func ValueOf(name corev1.ResourceName, quantity resource.Quantity) int64 {
	inMillis := name == corev1.ResourceCPU
	approximate := quantity.AsApproximateFloat64()
	if inMillis {
		approximate *= 1000
	}
	switch {
	case approximate >= float64(Boundless):
		return Boundless
	case approximate < 0:
		return 0
	case inMillis:
		return quantity.MilliValue()
	}
	return quantity.Value()
}

// Format writes an amount as people write it in manifests.
func Format(name corev1.ResourceName, value int64) string {
	switch {
	case name == corev1.ResourceCPU:
		return resource.NewMilliQuantity(value, resource.DecimalSI).String()
	case value < Mi || name == corev1.ResourcePods:
		return strconv.FormatInt(value, 10)
	case value%Mi == 0:
		return resource.NewQuantity(value, resource.BinarySI).String()
	case value%1e6 == 0:
		return resource.NewQuantity(value, resource.DecimalSI).String()
	}
	return fmt.Sprintf("%.0fMi", float64(value)/Mi)
}

// WithDefaults returns quantities with those that it lacks taken from defaults. It changes neither,
// and makes no copy if nothing is lacking.
func WithDefaults(quantities, defaults corev1.ResourceList) corev1.ResourceList {
	for name := range defaults {
		if _, isSet := quantities[name]; !isSet {
			merged := maps.Clone(defaults)
			maps.Copy(merged, quantities)
			return merged
		}
	}
	return quantities
}

// SortedNames lists the resources that have a quantity.
func SortedNames(quantities corev1.ResourceList) []corev1.ResourceName {
	return slices.Sorted(maps.Keys(quantities))
}

// IsCPUOrMemory tells the two resources that Kubernetes treats specially from all others.
func IsCPUOrMemory(name corev1.ResourceName) bool {
	return name == corev1.ResourceCPU || name == corev1.ResourceMemory
}

// PodLimits returns the effective limits of a pod.
func PodLimits(spec *corev1.PodSpec) corev1.ResourceList {
	return podresource.PodLimits(&corev1.Pod{Spec: *spec}, podresource.PodResourcesOptions{})
}
