package validate

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	resourcev1 "k8s.io/api/resource/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
)

// Object returns the faults of one object, those of decoding included, as far
// as they can be told without looking at other objects.
func Object(object *manifest.Object, release kube.Release) []manifest.FieldError {
	faults := check(object, release)
	if len(faults) == 0 || !object.HasMadeUpRelease() {
		return faults
	}
	shortest := manifest.WithRelease(object, "r")
	return tolerateReleaseName(faults, check(shortest, release))
}

// tolerateReleaseName tolerates the faults that only come from the length of a made-up Helm
// release name. The lasting faults are those that remain with the shortest name.
func tolerateReleaseName(faults, lasting []manifest.FieldError) []manifest.FieldError {
	const assumption = "; that is with the assumed release name " + manifest.MadeUpRelease +
		", and a shorter one may fit"
	faults = slices.Clone(faults)
	for i := range faults {
		fault := &faults[i]
		atSameField := func(other manifest.FieldError) bool { return slices.Equal(other.Field, fault.Field) }
		if fault.Tolerated || slices.ContainsFunc(lasting, atSameField) {
			continue
		}
		fault.Tolerated = true
		fault.PodsOnly = false
		fault.Message += assumption
		fault.Remedy = "state the real name with --release-name; if it is as long, " + fault.Remedy
	}
	return faults
}

func check(object *manifest.Object, release kube.Release) []manifest.FieldError {
	c := &checker{object: object, release: release, faults: slices.Clip(object.Faults)}
	spec := source.Field{"spec"}
	switch value := object.Value.(type) {
	case *appsv1.Deployment:
		c.deployment(spec, &value.Spec)
	case *appsv1.StatefulSet:
		c.statefulSet(spec, &value.Spec)
	case *appsv1.DaemonSet:
		c.daemonSet(spec, &value.Spec)
	case *appsv1.ReplicaSet:
		c.replicaSet(spec, &value.Spec)
	case *corev1.ReplicationController:
		c.replicationController(spec, &value.Spec)
	case *batchv1.Job:
		c.job(spec, &value.Spec)
	case *batchv1.CronJob:
		c.cronJob(spec, &value.Spec)
	case *corev1.Pod:
		c.pod(spec, &value.Spec, value.Labels)
	case *policyv1.PodDisruptionBudget:
		c.budget(spec, &value.Spec)
	case *autoscalingv2.HorizontalPodAutoscaler:
		c.autoscaler(spec, &value.Spec)
	case *schedulingv1.PriorityClass:
		c.preemptionPolicy(source.Field{"preemptionPolicy"}, value.PreemptionPolicy)
	case *resourcev1.DeviceClass:
		c.deviceSelectors(spec, value.Spec.Selectors)
		return c.faults
	case *resourcev1.ResourceClaim, *resourcev1.ResourceClaimTemplate:
		c.deviceClaim()
		return c.faults
	case *manifest.CustomWorkload:
		c.customWorkload(value)
		return c.faults
	default:
		return c.faults
	}
	c.metadata()
	return c.faults
}
