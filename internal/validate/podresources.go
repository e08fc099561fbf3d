package validate

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	podresource "k8s.io/component-helpers/resource"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/source"
)

// initLimitsCappedSince is the first version that holds the limits of init containers to the pod's.
const initLimitsCappedSince kube.Version = 38

// podResources checks pod-level resources, also against those of the containers.
func (c *checker) podResources(pod source.Field, spec *corev1.PodSpec) {
	resources := spec.Resources
	if resources == nil {
		return
	}
	// Nothing is lost if an empty mapping is dropped.
	isEmpty := len(resources.Requests)+len(resources.Limits)+len(resources.Claims) == 0
	if isEmpty && c.release.Version >= kube.PodLevelResources.Known {
		return
	}
	field := pod.Key("resources")
	if !c.gated(field, kube.PodLevelResources) {
		return
	}
	if len(resources.Claims) > 0 {
		c.refuse(field.Key("claims"), "cannot be set for a whole pod", "move it to the containers that use the claims")
	}
	if spec.OS != nil && spec.OS.Name == corev1.Windows {
		c.refuse(field, "is set, which a Windows pod may not have", "set the resources on the containers")
		return
	}
	c.podLevelNames(field.Key("requests"), resources.Requests)
	c.podLevelNames(field.Key("limits"), resources.Limits)
	c.resources(field, resources)

	// A container's request that is not known would be taken for absent, and so for equal to its limit.
	isInResources := func(unchecked source.Field) bool { return slices.Contains(unchecked, "resources") }
	if c.isKnown(field) && !slices.ContainsFunc(c.object.Unchecked, isInResources) {
		c.containersFitPod(pod, spec)
	}
}

func (c *checker) podLevelNames(field source.Field, amounts corev1.ResourceList) {
	for _, name := range sortedKeys(amounts) {
		if !podresource.IsSupportedPodLevelResource(name) {
			const problem = "cannot be set for a whole pod: only cpu, memory and huge pages can"
			c.refuse(field.Key(string(name)), problem, "move it to a container")
		}
	}
}

func (c *checker) containersFitPod(pod source.Field, spec *corev1.PodSpec) {
	requests := spec.Resources.Requests
	limits := spec.Resources.Limits
	if !c.limitsFitPod(pod.Key("containers"), spec.Containers, limits) {
		return
	}
	capsInitLimits := c.release.Version >= initLimitsCappedSince
	if capsInitLimits && !c.limitsFitPod(pod.Key("initContainers"), spec.InitContainers, limits) {
		return
	}
	c.coversRequests(pod, spec, "requests", requests)

	// A Pod's missing requests default to its limits, and a template's do not.
	defaulted := *spec
	defaulted.Containers = withDefaultRequests(spec.Containers)
	defaulted.InitContainers = withDefaultRequests(spec.InitContainers)
	c.forPods(func() {
		before := len(c.faults)
		c.coversRequests(pod, &defaulted, "requests", requests)
		if len(c.faults) == before {
			c.coversRequests(pod, &defaulted, "limits", limits)
		}
	})
}

// limitsFitPod refuses the first limit of a container that is above the pod's, and reports whether all fit.
func (c *checker) limitsFitPod(field source.Field, containers []corev1.Container, podLimits corev1.ResourceList) bool {
	for i, container := range containers {
		for _, name := range sortedKeys(container.Resources.Limits) {
			own := container.Resources.Limits[name]
			if limit, isSet := podLimits[name]; isSet && compare(own, limit) > 0 {
				at := field.Index(i).Key("resources", "limits", string(name))
				problem := fmt.Sprintf("is %s, which is above the pod's limit of %s", &own, &limit)
				c.refuse(at, problem, "lower it, or raise the pod's limit")
				return false
			}
		}
	}
	return true
}

// coversRequests checks that the pod's amounts under a key, requests or limits, cover what its containers request.
func (c *checker) coversRequests(pod source.Field, spec *corev1.PodSpec, key string, amounts corev1.ResourceList) {
	if !c.isKnown(pod.Key("initContainers")) {
		return
	}
	totals := podresource.AggregateContainerRequests(&corev1.Pod{Spec: *spec}, podresource.PodResourcesOptions{})
	for _, name := range sortedKeys(amounts) {
		amount := amounts[name]
		total := totals[name]
		if compare(amount, total) < 0 {
			const remedy = "raise it, or lower the containers' requests, which default to their limits"
			problem := fmt.Sprintf("is %s, which is below the %s that the containers request", &amount, &total)
			c.refuse(pod.Key("resources", key, string(name)), problem, remedy)
		}
	}
}

func withDefaultRequests(containers []corev1.Container) []corev1.Container {
	containers = slices.Clone(containers)
	for i := range containers {
		resources := &containers[i].Resources
		requests := corev1.ResourceList{}
		maps.Copy(requests, resources.Limits)
		maps.Copy(requests, resources.Requests)
		resources.Requests = requests
	}
	return containers
}
