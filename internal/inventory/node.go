package inventory

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/manifest"
)

// The defaults of a node that does not state these.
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
	fill := func(label, value string) {
		if _, isSet := node.Labels[label]; !isSet && value != "" {
			node.Labels[label] = value
		}
	}
	fill(corev1.LabelHostname, node.Name)
	fill(corev1.LabelOSStable, cmp.Or(node.Status.NodeInfo.OperatingSystem, defaultOS))
	fill(corev1.LabelArchStable, cmp.Or(node.Status.NodeInfo.Architecture, defaultArch))
	completeAllocatable(&node.Status)
	if node.Spec.Unschedulable && !slices.ContainsFunc(node.Spec.Taints, isCordon) {
		cordon := corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule}
		// Clip forces a copy, since other nodes may share the taints.
		node.Spec.Taints = append(slices.Clip(node.Spec.Taints), cordon)
	}
}

func completeAllocatable(status *corev1.NodeStatus) {
	if len(status.Allocatable) == 0 {
		status.Allocatable = corev1.ResourceList{}
		maps.Copy(status.Allocatable, status.Capacity)
	}
	if _, isSet := status.Allocatable[corev1.ResourcePods]; isSet {
		return
	}
	pods, isKnown := status.Capacity[corev1.ResourcePods]
	if !isKnown {
		pods = *resource.NewQuantity(defaultPods, resource.DecimalSI)
	}
	status.Allocatable[corev1.ResourcePods] = pods
}

func isCordon(taint corev1.Taint) bool {
	return taint.Key == corev1.TaintNodeUnschedulable && taint.Effect == corev1.TaintEffectNoSchedule
}

// oldestKubelet gives the supported Kubernetes version nearest to that of the
// oldest kubelet, or "" if no node states one.
func oldestKubelet(nodes []*manifest.Object) string {
	var minors []kube.Version
	for _, node := range nodes {
		version := node.Value.(*corev1.Node).Status.NodeInfo.KubeletVersion
		var minor kube.Version
		if _, err := fmt.Sscanf(strings.TrimPrefix(version, "v"), "1.%d", &minor); err == nil {
			minors = append(minors, minor)
		}
	}
	if len(minors) == 0 {
		return ""
	}
	return min(max(slices.Min(minors), kube.Oldest), kube.Newest).String()
}
