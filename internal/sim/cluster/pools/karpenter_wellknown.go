package pools

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster/selectors"
)

// karpenterCloud is a cloud that Karpenter runs on.
type karpenterCloud struct {
	provider kube.Provider
	// labelPrefixes start the labels that Karpenter sets on every node there.
	labelPrefixes []string
}

// karpenterClouds go by the API group of a pool's node class.
var karpenterClouds = map[string]karpenterCloud{
	"karpenter.k8s.aws": {
		provider:      kube.EKS,
		labelPrefixes: []string{"karpenter.k8s.aws/", "topology.k8s.aws/zone-id", "topology.ebs.csi.aws.com/zone"},
	},
	"eks.amazonaws.com": {
		provider:      kube.EKS,
		labelPrefixes: []string{"eks.amazonaws.com/instance-", kube.ComputeType, "topology.k8s.aws/zone-id"},
	},
	"karpenter.azure.com": {
		provider: kube.AKS,
		labelPrefixes: []string{
			"karpenter.azure.com/sku-",
			"kubernetes.azure.com/mode",
			"kubernetes.azure.com/scalesetpriority",
			"kubernetes.azure.com/priority",
			"kubernetes.azure.com/os-sku",
			"kubernetes.azure.com/sku-",
			"kubernetes.azure.com/cluster",
		},
	},
}

// ProviderOf tells the provider from a NodePool's node class. It returns the zero value for an unknown one.
func ProviderOf(pool *manifest.NodePool) kube.Provider {
	return karpenterClouds[pool.ClassGroup].provider
}

func (c karpenterCloud) sets(key string) bool {
	return slices.ContainsFunc(c.labelPrefixes, func(prefix string) bool { return strings.HasPrefix(key, prefix) })
}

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
func isWellKnown(key string, pool *manifest.NodePool) bool {
	if enumeratedLabels[key] != nil || slices.Contains(freeFormLabels, key) {
		return true
	}
	if cloud, isKnown := karpenterClouds[pool.ClassGroup]; isKnown {
		return cloud.sets(key)
	}
	// On an unknown cloud, it may set the labels of any, and those of the node class's own group.
	for _, cloud := range karpenterClouds {
		if cloud.sets(key) {
			return true
		}
	}
	return pool.ClassGroup != "" && strings.HasPrefix(key, pool.ClassGroup+"/")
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
