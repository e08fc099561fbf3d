package manifest

import (
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// isDroppedFromDump reports whether a field of a running object has no bearing on
// scheduling. Such fields are the bulk of a dump, and hold what is private in it.
func isDroppedFromDump(parent reflect.Type, key string) bool {
	isOneOf := func(keys ...string) bool { return slices.Contains(keys, key) }
	switch parent {
	case reflect.TypeFor[corev1.Container]():
		return !isOneOf("name", "image", "resources", "ports", "restartPolicy")
	case reflect.TypeFor[corev1.PodSpec]():
		return isOneOf("ephemeralContainers", "securityContext", "imagePullSecrets")
	case reflect.TypeFor[corev1.Volume]():
		return isOneOf("projected", "configMap", "secret", "downwardAPI")
	case reflect.TypeFor[corev1.PodStatus]():
		return !isOneOf("phase", "startTime", "conditions", "qosClass", "nominatedNodeName")
	case reflect.TypeFor[corev1.PodCondition]():
		return !isOneOf("type", "status", "message")
	case reflect.TypeFor[corev1.NodeStatus]():
		return isOneOf("addresses", "volumesInUse", "volumesAttached")
	}
	return false
}

// isSchedulingAnnotation reports whether an annotation of a running object is kept.
func isSchedulingAnnotation(key string) bool {
	switch key {
	case corev1.MirrorPodAnnotationKey, corev1.PodDeletionCost, "linkerd.io/inject", "schedlint/quorum":
		return true
	}
	marksDefaultClass := strings.HasSuffix(key, "kubernetes.io/is-default-class")
	return marksDefaultClass || strings.HasPrefix(key, "config.linkerd.io/proxy-")
}
