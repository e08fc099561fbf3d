package cluster

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	podresource "k8s.io/component-helpers/resource"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/validate"
)

// Cause is the step of admission that refuses a workload's pods.
type Cause int

// The causes.
const (
	InvalidObject Cause = iota
	UnknownClass
	RejectedClass
	PriorityConflict
	// Policy is a LimitRange, a ResourceQuota or a RuntimeClass.
	Policy
)

// Refusal is a reason why a workload's pods are never created.
type Refusal struct {
	Cause Cause
	Field source.Field
	// Reason completes "the pods are refused: ...".
	Reason, Remedy string
	// By and ByField are the other side, if there is one.
	By      *manifest.Object
	ByField source.Field
	// Doubtful is set when what is missing may exist in the cluster.
	Doubtful bool
}

func (w *Workload) refuse(refusal Refusal) { w.Refusals = append(w.Refusals, refusal) }

// latePodDefaultsSince is the release in which pod-level requests are
// defaulted after LimitRanges instead of before.
const latePodDefaultsSince kube.Version = 37

// admit makes w.Pod from w.Template, in the order of the API server's steps.
func (c *Cluster) admit(w *Workload) {
	pod := newPod(
		w.Ref.Namespace,
		w.Template.Labels,
		validate.WithoutDropped(&w.Template.Spec, c.Release),
		w.Controller,
	)
	w.Pod = pod
	w.avoidStable()
	c.inject(w)
	if c.Version < latePodDefaultsSince {
		defaultPodRequests(pod.Spec)
	}
	c.applyLimitRanges(w)
	defaultPodRequests(pod.Spec)
	c.rank(w, pod)
	c.applyRuntimeClass(w)
	pod.measure(c.Version)
	c.applyProvider(w)
	c.applyProfile(w)
	c.applyQuotas(w)
	for _, fault := range c.Faults[w.Object] {
		if !fault.Tolerated {
			// Admission never sees what validation refuses.
			w.Refusals = []Refusal{{Cause: InvalidObject, Field: fault.Field, Reason: fault.Message}}
			return
		}
	}
}

// newPod copies as much of the spec as admission changes.
func newPod(namespace string, podLabels map[string]string, declared *corev1.PodSpec, controller Controller) *Pod {
	spec := *declared
	spec.Containers = slices.Clone(spec.Containers)
	spec.InitContainers = slices.Clone(spec.InitContainers)
	for container := range Containers(&spec) {
		container.Resources.Requests = filled(container.Resources.Requests, container.Resources.Limits)
	}
	spec.Tolerations = addedTolerations(&spec, controller)
	return &Pod{Namespace: namespace, Labels: podLabels, Spec: &spec, Daemon: controller == DaemonSet}
}

// filled returns list with its gaps filled from defaults, without changing it.
func filled(list, defaults corev1.ResourceList) corev1.ResourceList {
	for name := range defaults {
		if _, set := list[name]; !set {
			merged := maps.Clone(defaults)
			maps.Copy(merged, list)
			return merged
		}
	}
	return list
}

func defaultPodRequests(spec *corev1.PodSpec) {
	if spec.Resources == nil || len(spec.Resources.Limits) == 0 {
		return
	}
	summed := podresource.AggregateContainerRequests(&corev1.Pod{Spec: *spec}, podresource.PodResourcesOptions{})
	maps.DeleteFunc(summed, func(name corev1.ResourceName, _ resource.Quantity) bool {
		return name != corev1.ResourceCPU && name != corev1.ResourceMemory
	})
	resources := *spec.Resources
	resources.Requests = filled(filled(resources.Requests, summed), resources.Limits)
	spec.Resources = &resources
}

// scoringMinimum is what the scheduler scores a missing request as.
var scoringMinimum = corev1.ResourceList{
	corev1.ResourceCPU:    *resource.NewMilliQuantity(100, resource.DecimalSI),
	corev1.ResourceMemory: *resource.NewQuantity(200<<20, resource.BinarySI),
}

// measure works out what the pod takes from a node.
func (p *Pod) measure(version kube.Version) {
	pod := &corev1.Pod{Spec: *p.Spec}
	p.Requests = resourcesOf(podresource.PodRequests(pod, podresource.PodResourcesOptions{}))
	p.Requests.Pods = 1
	scored := resourcesOf(
		podresource.PodRequests(pod, podresource.PodResourcesOptions{NonMissingContainerRequests: scoringMinimum}),
	)
	p.ScoredCPU = scored.CPU
	p.ScoredMemory = scored.Memory
	p.Ports = hostPorts(p.Spec, version)
	p.version = version
}

func (p *Pod) limits() corev1.ResourceList {
	return podresource.PodLimits(&corev1.Pod{Spec: *p.Spec}, podresource.PodResourcesOptions{})
}
