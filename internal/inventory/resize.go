package inventory

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
)

// applyResizeStatus gives a pod that is being resized in place the requests that the scheduler counts: the most
// of what it asks for and what it has, or only what it has if the kubelet has found the resize infeasible.
func applyResizeStatus(object *manifest.Object, pod *corev1.Pod) {
	isOfResize := func(condition corev1.PodCondition) bool {
		return condition.Type == corev1.PodResizePending || condition.Type == corev1.PodResizeInProgress
	}
	if !slices.ContainsFunc(pod.Status.Conditions, isOfResize) {
		return
	}
	// The rest of the status is not decoded, since it is the bulk of a dump.
	status := source.Get(object.Node(), "status")
	isInfeasible := false
	for _, condition := range source.Elements(source.Get(status, "conditions")) {
		isPending := textAt(condition, "type") == string(corev1.PodResizePending)
		isInfeasible = isInfeasible || isPending && textAt(condition, "reason") == corev1.PodReasonInfeasible
	}
	resize := func(containers []corev1.Container, key string) {
		for _, reported := range source.Elements(source.Get(status, key)) {
			isReported := func(c corev1.Container) bool { return c.Name == textAt(reported, "name") }
			if i := slices.IndexFunc(containers, isReported); i >= 0 {
				resizeContainer(&containers[i].Resources, reported, isInfeasible)
			}
		}
	}
	resize(pod.Spec.Containers, "containerStatuses")
	resize(pod.Spec.InitContainers, "initContainerStatuses")
}

func resizeContainer(declared *corev1.ResourceRequirements, status *yaml.Node, isInfeasible bool) {
	held := corev1.ResourceList{}
	for _, list := range []*yaml.Node{source.Get(status, "resources", "requests"), source.Get(status, "allocatedResources")} {
		for name, value := range source.Pairs(list) {
			amount, err := resource.ParseQuantity(value.Value)
			if err == nil && amount.Cmp(held[corev1.ResourceName(name.Value)]) > 0 {
				held[corev1.ResourceName(name.Value)] = amount
			}
		}
	}
	requests := corev1.ResourceList{}
	maps.Copy(requests, declared.Requests)
	for name, amount := range held {
		if isInfeasible || amount.Cmp(requests[name]) > 0 {
			requests[name] = amount
		}
	}
	declared.Requests = requests
}

func textAt(node *yaml.Node, key string) string {
	if value := source.Get(node, key); value != nil {
		return value.Value
	}
	return ""
}
