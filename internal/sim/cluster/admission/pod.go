package admission

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/labels"
	podresource "k8s.io/component-helpers/resource"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster/podspec"
	"github.com/schedlint/schedlint/internal/sim/cluster/priorities"
	"github.com/schedlint/schedlint/internal/sim/cluster/quotas"
	"github.com/schedlint/schedlint/internal/sim/cluster/resources"
)

// Admitted is a pod as admission leaves it.
type Admitted struct {
	Namespace string
	Labels    labels.Set
	// Spec has the defaults that bear on scheduling filled in.
	Spec *corev1.PodSpec
	// Requests are the effective ones, and count one pod.
	Requests resources.List
	// ScoredCPU and ScoredMemory substitute a minimum for missing requests.
	ScoredCPU, ScoredMemory int64
	Ports                   []podspec.HostPort

	Priority int32
	// PriorityClass is the named or the default class, or nil.
	PriorityClass *priorities.PriorityClass
	Preempts      bool
	// PriorityUnknown is set when the priority is not known. Such a pod neither
	// preempts nor is preempted.
	PriorityUnknown bool

	// Profile is nil unless the scheduler's config has one for the pod.
	Profile *manifest.Profile
	// Daemon is set for a DaemonSet's pod. Its controller chooses the nodes, whatever the profile says.
	Daemon bool

	Charges []quotas.Charge
}

// WithDefaults returns a pod that has only the defaults that every pod gets: requests from
// limits, and tolerations. It copies as much of the spec as later steps change.
func WithDefaults(namespace string, podLabels labels.Set, declared *corev1.PodSpec, daemon bool) Admitted {
	spec := *declared
	spec.Containers = slices.Clone(spec.Containers)
	spec.InitContainers = slices.Clone(spec.InitContainers)
	for container := range podspec.Containers(&spec) {
		container.Resources.Requests = resources.WithDefaults(container.Resources.Requests, container.Resources.Limits)
	}
	spec.Tolerations = slices.Concat(spec.Tolerations, addedTolerations(&spec, daemon))
	return Admitted{Namespace: namespace, Labels: podLabels, Spec: &spec, Daemon: daemon}
}

const defaultTolerationSeconds = int64(300)

var (
	// defaultTolerations are those of the DefaultTolerationSeconds plugin.
	defaultTolerations = []corev1.Toleration{
		noExecute(corev1.TaintNodeNotReady, new(defaultTolerationSeconds)),
		noExecute(corev1.TaintNodeUnreachable, new(defaultTolerationSeconds)),
	}
	// daemonTolerations are those of the DaemonSet controller.
	daemonTolerations = []corev1.Toleration{
		noExecute(corev1.TaintNodeNotReady, nil),
		noExecute(corev1.TaintNodeUnreachable, nil),
		noSchedule(corev1.TaintNodeDiskPressure),
		noSchedule(corev1.TaintNodeMemoryPressure),
		noSchedule(corev1.TaintNodePIDPressure),
		noSchedule(corev1.TaintNodeUnschedulable),
	}
)

func addedTolerations(spec *corev1.PodSpec, daemon bool) []corev1.Toleration {
	switch {
	case !daemon:
		return defaultTolerations
	case spec.HostNetwork:
		return append(slices.Clip(daemonTolerations), noSchedule(corev1.TaintNodeNetworkUnavailable))
	}
	return daemonTolerations
}

func noSchedule(key string) corev1.Toleration {
	return corev1.Toleration{Key: key, Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoSchedule}
}

func noExecute(key string, seconds *int64) corev1.Toleration {
	return corev1.Toleration{
		Key:               key,
		Operator:          corev1.TolerationOpExists,
		Effect:            corev1.TaintEffectNoExecute,
		TolerationSeconds: seconds,
	}
}

// defaultPodLevelRequests completes the requests of a pod that has pod-level limits:
// from the sums over its containers, or else from those limits.
func defaultPodLevelRequests(spec *corev1.PodSpec) {
	if spec.Resources == nil || len(spec.Resources.Limits) == 0 {
		return
	}
	sums := podresource.AggregateContainerRequests(&corev1.Pod{Spec: *spec}, podresource.PodResourcesOptions{})
	for name := range sums {
		if !resources.IsCPUOrMemory(name) {
			delete(sums, name)
		}
	}
	podLevel := *spec.Resources
	podLevel.Requests = resources.WithDefaults(podLevel.Requests, sums)
	podLevel.Requests = resources.WithDefaults(podLevel.Requests, podLevel.Limits)
	spec.Resources = &podLevel
}

// forScoring has what the scheduler scores a missing request as.
var forScoring = podresource.PodResourcesOptions{
	NonMissingContainerRequests: corev1.ResourceList{
		corev1.ResourceCPU:    *resource.NewMilliQuantity(100, resource.DecimalSI),
		corev1.ResourceMemory: *resource.NewQuantity(200*resources.Mi, resource.BinarySI),
	},
}

// measure works out what the pod takes from a node.
func (p *Admitted) measure(version kube.Version) {
	pod := &corev1.Pod{Spec: *p.Spec}
	p.Requests = resources.ListOf(podresource.PodRequests(pod, podresource.PodResourcesOptions{}))
	p.Requests.Pods = 1
	scored := resources.ListOf(podresource.PodRequests(pod, forScoring))
	p.ScoredCPU = scored.CPU
	p.ScoredMemory = scored.Memory
	p.Ports = podspec.HostPorts(p.Spec, version)
}

// chooseProfile finds the profile by the pod's schedulerName.
func (p *Admitted) chooseProfile(profiles []*manifest.Profile) {
	name := cmp.Or(p.Spec.SchedulerName, corev1.DefaultSchedulerName)
	p.Profile = nil
	if i := slices.IndexFunc(profiles, func(profile *manifest.Profile) bool { return profile.Name == name }); i >= 0 {
		p.Profile = profiles[i]
	}
	if p.Skips("DefaultPreemption") {
		p.Preempts = false
	}
}

// Skips reports whether the pod's profile does without a plugin.
func (p *Admitted) Skips(plugin string) bool { return p.Profile != nil && p.Profile.Off[plugin] }
