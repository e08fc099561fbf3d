package validate

import (
	"cmp"
	"path"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/resource"
)

// This file fills in the API server's defaults for a pod template, so that writing one out does not count as a change.

// SameTemplate reports whether applying after, where before was applied, leaves the template as the API server
// stores it. A default that is written out, a respelt quantity, and an empty list or map are no change.
func SameTemplate(before, after *corev1.PodTemplateSpec) bool {
	if equality.Semantic.DeepEqual(before, after) {
		return true
	}
	stored, updated := storedTemplates(before, after)
	return equality.Semantic.DeepEqual(stored, updated)
}

// storedTemplates returns copies of a template as it is stored before and after an update.
func storedTemplates(before, after *corev1.PodTemplateSpec) (stored, updated *corev1.PodTemplateSpec) {
	stored = before.DeepCopy()
	updated = after.DeepCopy()
	keepFilledIn(&before.Spec, &updated.Spec)
	fillPodDefaults(&stored.Spec)
	fillPodDefaults(&updated.Spec)
	return stored, updated
}

// keepFilledIn copies the defaults that were derived from another field. An apply is a
// patch, so they stay as they are when that field changes.
func keepFilledIn(before, after *corev1.PodSpec) {
	// The API server writes the account under both of its names, and the newer name wins.
	if before.ServiceAccountName == "" {
		after.ServiceAccountName = cmp.Or(after.ServiceAccountName, before.DeprecatedServiceAccount)
	}
	if before.DeprecatedServiceAccount == "" {
		after.DeprecatedServiceAccount = cmp.Or(after.DeprecatedServiceAccount, before.ServiceAccountName)
	}
	policies := map[string]corev1.PullPolicy{}
	for _, container := range allContainers(before) {
		if container.ImagePullPolicy == "" {
			policies[container.Name] = defaultPullPolicy(container.Image)
		}
	}
	for _, container := range allContainers(after) {
		fill(&container.ImagePullPolicy, policies[container.Name])
	}
}

// fill gives a field its default if it has the zero value.
func fill[T comparable](field *T, fallback T) { *field = cmp.Or(*field, fallback) }

// fillOptional gives a field its default if it is absent.
func fillOptional[T comparable](field **T, fallback T) { fill(field, &fallback) }

func fillPodDefaults(spec *corev1.PodSpec) {
	fill(&spec.ServiceAccountName, spec.DeprecatedServiceAccount)
	spec.DeprecatedServiceAccount = ""
	fill(&spec.RestartPolicy, corev1.RestartPolicyAlways)
	fill(&spec.DNSPolicy, corev1.DNSClusterFirst)
	fill(&spec.SchedulerName, corev1.DefaultSchedulerName)
	fill(&spec.SecurityContext, &corev1.PodSecurityContext{})
	fillOptional(&spec.TerminationGracePeriodSeconds, corev1.DefaultTerminationGracePeriodSeconds)
	roundUp(spec.Overhead)
	if spec.Resources != nil {
		roundUp(spec.Resources.Requests, spec.Resources.Limits)
	}
	for _, container := range allContainers(spec) {
		fillContainerDefaults(container)
	}
	for i := range spec.Volumes {
		fillVolumeDefaults(&spec.Volumes[i].VolumeSource)
	}
}

func fillContainerDefaults(c *corev1.Container) {
	fill(&c.ImagePullPolicy, defaultPullPolicy(c.Image))
	fill(&c.TerminationMessagePath, corev1.TerminationMessagePathDefault)
	fill(&c.TerminationMessagePolicy, corev1.TerminationMessageReadFile)
	roundUp(c.Resources.Requests, c.Resources.Limits)
	for i := range c.Ports {
		fill(&c.Ports[i].Protocol, corev1.ProtocolTCP)
	}
	for _, variable := range c.Env {
		fillVariableDefaults(variable.ValueFrom)
	}
	fillProbeDefaults(c.LivenessProbe)
	fillProbeDefaults(c.ReadinessProbe)
	fillProbeDefaults(c.StartupProbe)
	if c.Lifecycle != nil {
		fillHookDefaults(c.Lifecycle.PostStart)
		fillHookDefaults(c.Lifecycle.PreStop)
	}
}

func fillVariableDefaults(from *corev1.EnvVarSource) {
	if from == nil {
		return
	}
	fillFieldRefDefaults(from.FieldRef)
	if from.FileKeyRef != nil {
		fillOptional(&from.FileKeyRef.Optional, false)
	}
}

func fillFieldRefDefaults(ref *corev1.ObjectFieldSelector) {
	if ref != nil {
		fill(&ref.APIVersion, "v1")
	}
}

func fillProbeDefaults(probe *corev1.Probe) {
	if probe == nil {
		return
	}
	const timeout, period, successes, failures = 1, 10, 1, 3
	fill(&probe.TimeoutSeconds, timeout)
	fill(&probe.PeriodSeconds, period)
	fill(&probe.SuccessThreshold, successes)
	fill(&probe.FailureThreshold, failures)
	fillHTTPDefaults(probe.HTTPGet)
	if probe.GRPC != nil {
		fillOptional(&probe.GRPC.Service, "")
	}
}

func fillHookDefaults(hook *corev1.LifecycleHandler) {
	if hook != nil {
		fillHTTPDefaults(hook.HTTPGet)
	}
}

func fillHTTPDefaults(get *corev1.HTTPGetAction) {
	if get != nil {
		fill(&get.Path, "/")
		fill(&get.Scheme, corev1.URISchemeHTTP)
	}
}

// roundUp rounds quantities to the thousandths in which they are stored.
func roundUp(amounts ...corev1.ResourceList) {
	for _, list := range amounts {
		for name, quantity := range list {
			quantity.RoundUp(resource.Milli)
			list[name] = quantity
		}
	}
}

// defaultPullPolicy is Always for the tag latest, which an image with neither a tag nor a digest has too.
func defaultPullPolicy(image string) corev1.PullPolicy {
	name, _, hasDigest := strings.Cut(image, "@")
	_, tag, hasTag := strings.Cut(path.Base(name), ":")
	if tag == "latest" || !hasTag && !hasDigest {
		return corev1.PullAlways
	}
	return corev1.PullIfNotPresent
}

// allContainers points to each container of a pod, init containers included.
func allContainers(spec *corev1.PodSpec) []*corev1.Container {
	var all []*corev1.Container
	for i := range spec.Containers {
		all = append(all, &spec.Containers[i])
	}
	for i := range spec.InitContainers {
		all = append(all, &spec.InitContainers[i])
	}
	return all
}
