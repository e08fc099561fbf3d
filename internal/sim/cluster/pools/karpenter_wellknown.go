package pools

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/sim/cluster/selectors"
)

// enumeratedLabels are the well-known labels that have only these values, the usual one first.
var enumeratedLabels = map[string][]string{
	corev1.LabelOSStable:   {"linux", "windows"},
	corev1.LabelArchStable: {"amd64", "arm64"},
	kube.CapacityType:      {"on-demand", "spot", "reserved"},
}

// freeFormLabels are the well-known labels that may have any value.
var freeFormLabels = []string{
	corev1.LabelTopologyZone,
	corev1.LabelTopologyRegion,
	corev1.LabelInstanceTypeStable,
	corev1.LabelWindowsBuild,
}

// isWellKnown reports whether Karpenter sets a label on a pool's nodes although the pool does not name it.
func (c *labelChoices) isWellKnown(key string) bool {
	if enumeratedLabels[key] != nil || slices.Contains(freeFormLabels, key) {
		return true
	}
	if c.cloud.isKnown() && c.pool.ClassGroup != "" {
		return c.cloud.sets(key)
	}
	// On an unknown cloud, it may set the labels of any, and those of the node class's own group.
	for _, cloud := range karpenterClouds {
		if cloud.sets(key) {
			return true
		}
	}
	return c.pool.ClassGroup != "" && strings.HasPrefix(key, c.pool.ClassGroup+"/")
}

// resourceOfLabel says which resource of an instance a label gives, in cores or MiB. It returns "" for other labels.
func resourceOfLabel(key string) corev1.ResourceName {
	_, name, _ := strings.Cut(key, "/")
	switch name {
	case "instance-cpu", "sku-cpu":
		return corev1.ResourceCPU
	case "instance-memory", "sku-memory":
		return corev1.ResourceMemory
	}
	return ""
}

// currentKey replaces a deprecated label with its successor.
func currentKey(key string) string { return cmp.Or(selectors.DeprecatedKeys[key], key) }
