package inventory

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/manifest"
)

// The defaults of a node that does not say.
const (
	defaultOS   = "linux"
	defaultArch = "amd64"
	defaultPods = 110
)

// completeNode adds what the kubelet and the node controller would. A pool's
// template has no name, and gets no hostname.
func completeNode(node *corev1.Node) {
	if node.Labels == nil {
		node.Labels = map[string]string{}
	}
	fill := func(label string, values ...string) {
		for _, value := range values {
			if _, set := node.Labels[label]; !set && value != "" {
				node.Labels[label] = value
			}
		}
	}
	fill(corev1.LabelHostname, node.Name)
	fill(corev1.LabelOSStable, node.Status.NodeInfo.OperatingSystem, defaultOS)
	fill(corev1.LabelArchStable, node.Status.NodeInfo.Architecture, defaultArch)

	if len(node.Status.Allocatable) == 0 {
		node.Status.Allocatable = corev1.ResourceList{}
		for name, amount := range node.Status.Capacity {
			node.Status.Allocatable[name] = amount
		}
	}
	if _, set := node.Status.Allocatable[corev1.ResourcePods]; !set {
		pods, known := node.Status.Capacity[corev1.ResourcePods]
		if !known {
			pods = *resource.NewQuantity(defaultPods, resource.DecimalSI)
		}
		node.Status.Allocatable[corev1.ResourcePods] = pods
	}
	if node.Spec.Unschedulable && !slices.ContainsFunc(node.Spec.Taints, isCordon) {
		node.Spec.Taints = append(
			slices.Clip(node.Spec.Taints),
			corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule},
		)
	}
}

func isCordon(taint corev1.Taint) bool {
	return taint.Key == corev1.TaintNodeUnschedulable && taint.Effect == corev1.TaintEffectNoSchedule
}

// oldestKubelet gives the supported release nearest to that of the oldest
// kubelet, or "" if no node tells.
func oldestKubelet(nodes []*manifest.Object) string {
	var minors []kube.Version
	for _, node := range nodes {
		var minor kube.Version
		if version := node.Value.(*corev1.Node).Status.NodeInfo.KubeletVersion; version != "" {
			if _, err := fmt.Sscanf(strings.TrimPrefix(version, "v"), "1.%d", &minor); err == nil {
				minors = append(minors, minor)
			}
		}
	}
	if len(minors) == 0 {
		return ""
	}
	return min(max(slices.Min(minors), kube.Oldest), kube.Newest).String()
}
