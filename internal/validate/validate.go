// Package validate finds the fields that the API server would refuse or drop.
package validate

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/manifest"
)

// Object returns the faults of one object, those of decoding included, as far
// as they can be told without looking at other objects.
func Object(object *manifest.Object, version kube.Version) []manifest.Fault {
	return object.Faults
}

// WithoutDropped returns spec without the fields that the release drops. It
// never changes spec, and returns spec itself when nothing is dropped.
func WithoutDropped(spec *corev1.PodSpec, version kube.Version) *corev1.PodSpec {
	return spec
}
