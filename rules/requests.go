package rules

import (
	"iter"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/podspec"
	"github.com/schedlint/schedlint/internal/sim/cluster/resources"
	"github.com/schedlint/schedlint/internal/source"
)

// resourcesIn yields the resources of each container, and then those of the whole pod, each with the field that holds
// them within the pod spec.
func resourcesIn(spec *corev1.PodSpec) iter.Seq2[source.Field, *corev1.ResourceRequirements] {
	return func(yield func(source.Field, *corev1.ResourceRequirements) bool) {
		for container := range podspec.Containers(spec) {
			if !yield(container.Field(), &container.Resources) {
				return
			}
		}
		if spec.Resources != nil {
			yield(nil, spec.Resources)
		}
	}
}

func hasRequest(resources *corev1.ResourceRequirements, name corev1.ResourceName) bool {
	_, found := resources.Requests[name]
	return found
}

// requestPart is one term of the sum that is a pod's effective request.
type requestPart struct {
	amount int64
	origin string
	// isObvious is set for a request that the pod or an app container states itself.
	isObvious bool
}

func total(parts []requestPart) (sum int64) {
	for _, part := range parts {
		sum += part.amount
	}
	return sum
}

// requestBreakdown writes " (3 for container app + 1 for sidecar proxy)". It is empty for one obvious request.
func requestBreakdown(w *cluster.Workload, name corev1.ResourceName) string {
	parts := requestParts(w, name)
	if len(parts) == 0 || len(parts) == 1 && parts[0].isObvious {
		return ""
	}
	if len(parts) == 1 {
		return " (" + parts[0].origin + ")"
	}
	var terms []string
	for _, part := range parts {
		terms = append(terms, resources.Format(name, part.amount)+" "+part.origin)
	}
	return " (" + strings.Join(terms, " + ") + ")"
}

func requestParts(w *cluster.Workload, name corev1.ResourceName) []requestPart {
	spec := w.Pod.Spec
	parts := containerParts(w, name)
	if spec.Resources != nil {
		if amount := resources.ValueOf(name, spec.Resources.Requests[name]); amount > 0 {
			parts = []requestPart{{amount: amount, origin: "for the pod", isObvious: true}}
		}
	}
	if overhead := resources.ValueOf(name, spec.Overhead[name]); overhead > 0 {
		parts = append(parts, requestPart{amount: overhead, origin: "for RuntimeClass overhead"})
	}
	return parts
}

// containerParts lists the containers that run when the pod needs most: either all that keep running, or one init
// container and the sidecars before it.
func containerParts(w *cluster.Workload, name corev1.ResourceName) []requestPart {
	var running, sidecars, starting []requestPart
	for container := range podspec.Containers(w.Pod.Spec) {
		part := containerPart(w, container, name)
		if part.amount == 0 {
			continue
		}
		switch {
		case container.Sidecar():
			running = append(running, part)
			sidecars = append(sidecars, part)
		case !container.Init:
			running = append(running, part)
		case part.amount+total(sidecars) > total(starting):
			starting = append(slices.Clone(sidecars), part)
		}
	}
	if total(starting) > total(running) {
		return starting
	}
	return running
}

func containerPart(w *cluster.Workload, container podspec.Container, name corev1.ResourceName) requestPart {
	part := requestPart{
		amount: resources.ValueOf(name, container.Resources.Requests[name]),
		origin: "for " + container.Title(),
	}
	if container.Injected() {
		return part
	}
	declared := declaredResources(w, container)
	_, hasLimit := declared.Limits[name]
	switch {
	case hasRequest(&declared, name):
		part.isObvious = !container.Init
	case hasLimit:
		part.origin += ", taken from its limit"
	default:
		part.origin += ", set by a LimitRange"
	}
	return part
}

// declaredResources are a container's resources before admission adds defaults.
func declaredResources(w *cluster.Workload, container podspec.Container) corev1.ResourceRequirements {
	spec := &w.Template.Spec
	if w.KnownByPods() {
		// Its pods are already admitted, and may differ from each other.
		spec = w.Pod.Spec
	}
	if container.Init {
		return spec.InitContainers[container.Index].Resources
	}
	return spec.Containers[container.Index].Resources
}
