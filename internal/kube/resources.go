package kube

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// IsExtendedResource reports whether a resource is one that Kubernetes itself does not define, such as a GPU.
func IsExtendedResource(name corev1.ResourceName) bool {
	return strings.Contains(string(name), "/") && !strings.Contains(string(name), corev1.ResourceDefaultNamespacePrefix)
}
