package validate

import (
	"cmp"
	"path"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// This file fills in the API server's defaults, so that writing one out does not count as a change.

// SameTemplate reports whether two templates are equal once the usual defaults are filled in.
func SameTemplate(a, b *corev1.PodTemplateSpec) bool {
	return equality.Semantic.DeepEqual(a, b) || equality.Semantic.DeepEqual(storedTemplate(a), storedTemplate(b))
}

func storedTemplate(written *corev1.PodTemplateSpec) *corev1.PodTemplateSpec {
	template := written.DeepCopy()
	spec := &template.Spec
	spec.RestartPolicy = cmp.Or(spec.RestartPolicy, corev1.RestartPolicyAlways)
	spec.DNSPolicy = cmp.Or(spec.DNSPolicy, corev1.DNSClusterFirst)
	spec.SchedulerName = cmp.Or(spec.SchedulerName, corev1.DefaultSchedulerName)
	spec.SecurityContext = cmp.Or(spec.SecurityContext, &corev1.PodSecurityContext{})
	gracePeriod := valueOr(spec.TerminationGracePeriodSeconds, corev1.DefaultTerminationGracePeriodSeconds)
	spec.TerminationGracePeriodSeconds = &gracePeriod
	for _, container := range allContainers(spec) {
		fillContainerDefaults(container)
	}
	return template
}

func fillContainerDefaults(c *corev1.Container) {
	c.ImagePullPolicy = cmp.Or(c.ImagePullPolicy, defaultPullPolicy(c.Image))
	c.TerminationMessagePath = cmp.Or(c.TerminationMessagePath, corev1.TerminationMessagePathDefault)
	c.TerminationMessagePolicy = cmp.Or(c.TerminationMessagePolicy, corev1.TerminationMessageReadFile)
	for i := range c.Ports {
		c.Ports[i].Protocol = cmp.Or(c.Ports[i].Protocol, corev1.ProtocolTCP)
	}
}

func defaultPullPolicy(image string) corev1.PullPolicy {
	hasTag := strings.Contains(path.Base(image), ":")
	if !hasTag || strings.HasSuffix(image, ":latest") {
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

func storedClaims(spec *appsv1.StatefulSetSpec) []corev1.PersistentVolumeClaim {
	claims := slices.Clone(spec.VolumeClaimTemplates)
	for i := range claims {
		claim := &claims[i]
		claim.TypeMeta = metav1.TypeMeta{}
		claim.Spec.VolumeMode = new(valueOr(claim.Spec.VolumeMode, corev1.PersistentVolumeFilesystem))
		claim.Status.Phase = cmp.Or(claim.Status.Phase, corev1.ClaimPending)
	}
	return claims
}

// storedCompletions is -1 if completions stays unset. It defaults to 1 only when parallelism is unset too.
func storedCompletions(spec *batchv1.JobSpec) int32 {
	if spec.Parallelism == nil {
		return valueOr(spec.Completions, 1)
	}
	return valueOr(spec.Completions, -1)
}
