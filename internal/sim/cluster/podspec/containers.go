// Package podspec reads the parts of a pod's spec that bear on scheduling, one file each: containers,
// host ports, node affinity, pod affinity terms and spread constraints. Each part knows the field in
// which it is written. labels.go names the labels that controllers add to pods.
package podspec

import (
	"iter"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/source"
)

// InjectedImage marks a container that no manifest has.
const InjectedImage = "(injected)"

// Container is a container and its place in a pod's spec.
type Container struct {
	*corev1.Container
	Init  bool
	Index int
}

// Containers yields the app containers and then the init containers.
func Containers(spec *corev1.PodSpec) iter.Seq[Container] {
	return func(yield func(Container) bool) {
		for i := range spec.Containers {
			if !yield(Container{Container: &spec.Containers[i], Index: i}) {
				return
			}
		}
		// An injected one may come first, and has no place in the manifest.
		index := 0
		for i := range spec.InitContainers {
			container := Container{Container: &spec.InitContainers[i], Init: true, Index: index}
			if !yield(container) {
				return
			}
			if !container.Injected() {
				index++
			}
		}
	}
}

// Sidecar reports whether it is an init container that keeps running.
func (c Container) Sidecar() bool {
	return c.Init && c.RestartPolicy != nil && *c.RestartPolicy == corev1.ContainerRestartPolicyAlways
}

// Injected reports whether a webhook or an operator adds the container.
func (c Container) Injected() bool { return c.Image == InjectedImage }

// Field is the container's entry, below the pod's spec.
func (c Container) Field() source.Field {
	if c.Init {
		return source.Field{"initContainers"}.Index(c.Index)
	}
	return source.Field{"containers"}.Index(c.Index)
}

// Title names the container in a message.
func (c Container) Title() string {
	switch {
	case c.Injected():
		return "the injected " + c.Name
	case c.Name == "":
		return "its container"
	case c.Sidecar():
		return "sidecar " + c.Name
	case c.Init:
		return "init container " + c.Name
	}
	return "container " + c.Name
}
