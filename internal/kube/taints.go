package kube

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// autoscalerTaints mark a node that the cluster autoscaler is about to delete, or may soon.
var autoscalerTaints = []string{"ToBeDeletedByClusterAutoscaler", "DeletionCandidateOfClusterAutoscaler"}

var passingTaints = append([]string{
	corev1.TaintNodeUnschedulable,
	corev1.TaintNodeUnreachable,
	corev1.TaintNodeNotReady,
	corev1.TaintNodeDiskPressure,
	corev1.TaintNodeMemoryPressure,
	corev1.TaintNodePIDPressure,
	corev1.TaintNodeNetworkUnavailable,
	"node.cloudprovider.kubernetes.io/uninitialized",
	"node.cloudprovider.kubernetes.io/shutdown",
	"cloud.google.com/impending-node-termination",
	"karpenter.sh/disrupted",
	"karpenter.sh/disruption",
	"karpenter.sh/unregistered",
}, autoscalerTaints...)

// passingPrefixes start the keys that users give taints so that the autoscaler leaves them off new nodes.
var passingPrefixes = []string{
	"ignore-taint.cluster-autoscaler.kubernetes.io/",
	"startup-taint.cluster-autoscaler.kubernetes.io/",
	"status-taint.cluster-autoscaler.kubernetes.io/",
}

// IsPassingTaint reports whether a taint shows the state of one node, and so is not on the next one of its pool.
func IsPassingTaint(key string) bool {
	startsKey := func(prefix string) bool { return strings.HasPrefix(key, prefix) }
	return slices.Contains(passingTaints, key) || slices.ContainsFunc(passingPrefixes, startsKey)
}

// IsAutoscalerTaint reports whether the cluster autoscaler has set a taint.
func IsAutoscalerTaint(taint corev1.Taint) bool { return slices.Contains(autoscalerTaints, taint.Key) }
