package manifest

import (
	"reflect"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// isIdle names the fields of a running object that have no bearing on
// scheduling. They are the bulk of a dump, and hold what is private in it.
func isIdle(parent reflect.Type, key string) bool {
	switch parent {
	case reflect.TypeFor[corev1.Container]():
		return key != "name" && key != "image" && key != "resources" && key != "ports" && key != "restartPolicy"
	case reflect.TypeFor[corev1.PodSpec]():
		return key == "ephemeralContainers" || key == "securityContext" || key == "imagePullSecrets"
	case reflect.TypeFor[corev1.Volume]():
		return key == "projected" || key == "configMap" || key == "secret" || key == "downwardAPI"
	case reflect.TypeFor[corev1.PodStatus]():
		return key != "phase" && key != "startTime" && key != "conditions" && key != "qosClass" &&
			key != "nominatedNodeName"
	case reflect.TypeFor[corev1.PodCondition]():
		return key != "type" && key != "status" && key != "message"
	case reflect.TypeFor[corev1.NodeStatus]():
		return key == "addresses" || key == "volumesInUse" || key == "volumesAttached"
	}
	return false
}

func isSchedulingAnnotation(key string) bool {
	return key == corev1.MirrorPodAnnotationKey || key == corev1.PodDeletionCost || strings.HasSuffix(key, "kubernetes.io/is-default-class") ||
		key == "linkerd.io/inject" ||
		strings.HasPrefix(key, "config.linkerd.io/proxy-") ||
		key == "schedlint/quorum"
}
