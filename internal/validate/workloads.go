package validate

import (
	"fmt"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
)

// template checks a pod template, and reports whether there is one.
func (c *checker) template(field source.Field, template *corev1.PodTemplateSpec) bool {
	if template == nil || len(template.Spec.Containers) == 0 && c.isAbsent(field) {
		c.missing(field, "add a pod template with at least one container")
		return false
	}
	c.labels(field.Key("metadata", "labels"), template.Labels)
	c.annotations(field.Key("metadata", "annotations"), template.Annotations)
	c.deletionCost(field.Key("metadata", "annotations"), template.Annotations)
	c.pod(field.Key("spec"), &template.Spec, template.Labels)
	return true
}

// longRunning checks what the workloads whose pods never finish have in common,
// and reports whether there is a template.
func (c *checker) longRunning(spec source.Field, template *corev1.PodTemplateSpec, minReadySeconds int32) bool {
	atLeast(c, spec.Key("minReadySeconds"), &minReadySeconds, 0)
	if template != nil {
		pod := spec.Key("template", "spec")
		emptyOr(c, pod.Key("restartPolicy"), template.Spec.RestartPolicy, corev1.RestartPolicyAlways)
		if template.Spec.ActiveDeadlineSeconds != nil {
			problem := "is set, which the pods of a " + c.object.Ref.Kind + " may not have"
			c.refuse(pod.Key("activeDeadlineSeconds"), problem, "remove it, or use a Job")
		}
	}
	return c.template(spec.Key("template"), template)
}

func (c *checker) replicaSet(field source.Field, spec *appsv1.ReplicaSetSpec) {
	atLeast(c, field.Key("replicas"), spec.Replicas, 0)
	if c.longRunning(field, &spec.Template, spec.MinReadySeconds) {
		c.workloadSelector(field, spec.Selector, spec.Template.Labels)
	}
}

func (c *checker) replicationController(field source.Field, spec *corev1.ReplicationControllerSpec) {
	atLeast(c, field.Key("replicas"), spec.Replicas, 0)
	if !c.longRunning(field, spec.Template, spec.MinReadySeconds) {
		return
	}
	// The selector is a plain mapping, and defaults to the template's labels.
	labelsField := field.Key("template", "metadata", "labels")
	podLabels := spec.Template.Labels
	if len(podLabels) == 0 {
		c.missing(labelsField, "give the pod template labels")
	} else if c.isKnown(labelsField) && !hasLabels(podLabels, spec.Selector) {
		c.refuseMismatch(field.Key("selector"), labels.Set(spec.Selector).String(), podLabels)
	}
}

func (c *checker) deployment(field source.Field, spec *appsv1.DeploymentSpec) {
	atLeast(c, field.Key("replicas"), spec.Replicas, 0)
	atLeast(c, field.Key("revisionHistoryLimit"), spec.RevisionHistoryLimit, 0)
	if c.longRunning(field, &spec.Template, spec.MinReadySeconds) {
		c.workloadSelector(field, spec.Selector, spec.Template.Labels)
	}
	c.progressDeadline(field, spec)
	c.deploymentStrategy(field.Key("strategy"), spec.Strategy)
}

func (c *checker) progressDeadline(field source.Field, spec *appsv1.DeploymentSpec) {
	const defaultDeadline = 600
	at := field.Key("progressDeadlineSeconds")
	atLeast(c, at, spec.ProgressDeadlineSeconds, 1)
	deadline := valueOr(spec.ProgressDeadlineSeconds, defaultDeadline)
	if deadline > 0 && deadline <= spec.MinReadySeconds && c.isKnown(at) {
		const format = "is %d, but must be below progressDeadlineSeconds, which is %d"
		problem := fmt.Sprintf(format, spec.MinReadySeconds, deadline)
		c.refuse(field.Key("minReadySeconds"), problem, "raise progressDeadlineSeconds")
	}
}

func (c *checker) deploymentStrategy(field source.Field, strategy appsv1.DeploymentStrategy) {
	rolling := strategy.RollingUpdate
	if !emptyOr(c, field.Key("type"), strategy.Type, "RollingUpdate", "Recreate") || rolling == nil {
		return
	}
	at := field.Key("rollingUpdate")
	if strategy.Type == appsv1.RecreateDeploymentStrategyType {
		c.refuse(at, "is set, but the strategy's type is Recreate", "remove rollingUpdate, or use type: RollingUpdate")
		return
	}
	surge := c.intOrPercent(at.Key("maxSurge"), rolling.MaxSurge)
	unavailable := c.intOrPercentTo100(at.Key("maxUnavailable"), rolling.MaxUnavailable)
	if surge == 0 && unavailable == 0 {
		c.refuseBothZero(at)
	}
}

func (c *checker) refuseBothZero(rolling source.Field) {
	if c.isKnown(rolling.Key("maxSurge")) {
		const problem = "and maxSurge are both 0, so no pod could ever be replaced"
		c.refuse(rolling.Key("maxUnavailable"), problem, "set one of them to 1 or more")
	}
}

func (c *checker) statefulSet(field source.Field, spec *appsv1.StatefulSetSpec) {
	atLeast(c, field.Key("replicas"), spec.Replicas, 0)
	if c.longRunning(field, &spec.Template, spec.MinReadySeconds) {
		c.workloadSelector(field, spec.Selector, spec.Template.Labels)
	}
	emptyOr(c, field.Key("podManagementPolicy"), spec.PodManagementPolicy, "OrderedReady", "Parallel")
	if spec.Ordinals != nil {
		atLeast(c, field.Key("ordinals", "start"), &spec.Ordinals.Start, 0)
	}
	if retention := spec.PersistentVolumeClaimRetentionPolicy; retention != nil {
		at := field.Key("persistentVolumeClaimRetentionPolicy")
		emptyOr(c, at.Key("whenDeleted"), retention.WhenDeleted, "Retain", "Delete")
		emptyOr(c, at.Key("whenScaled"), retention.WhenScaled, "Retain", "Delete")
	}
	c.statefulSetStrategy(field.Key("updateStrategy"), spec.UpdateStrategy)
}

func (c *checker) statefulSetStrategy(field source.Field, strategy appsv1.StatefulSetUpdateStrategy) {
	if strategy.Type == "Recreate" {
		c.gatedValue(field.Key("type"), "Recreate", kube.StatefulSetRecreate, "use RollingUpdate or OnDelete")
		return
	}
	rolling := strategy.RollingUpdate
	if !emptyOr(c, field.Key("type"), strategy.Type, "RollingUpdate", "OnDelete") || rolling == nil {
		return
	}
	at := field.Key("rollingUpdate")
	if strategy.Type == appsv1.OnDeleteStatefulSetStrategyType {
		c.refuse(at, "is set, but the strategy's type is OnDelete", "remove rollingUpdate, or use type: RollingUpdate")
		return
	}
	atLeast(c, at.Key("partition"), rolling.Partition, 0)
	unavailable := at.Key("maxUnavailable")
	if rolling.MaxUnavailable == nil || !c.gated(unavailable, kube.StatefulSetMaxUnavailable) {
		return
	}
	if c.intOrPercentTo100(unavailable, rolling.MaxUnavailable) == 0 {
		c.refuse(unavailable, "is 0, so no pod could ever be replaced", "set it to 1 or more")
	}
}

func (c *checker) daemonSet(field source.Field, spec *appsv1.DaemonSetSpec) {
	atLeast(c, field.Key("revisionHistoryLimit"), spec.RevisionHistoryLimit, 0)
	if c.longRunning(field, &spec.Template, spec.MinReadySeconds) {
		c.workloadSelector(field, spec.Selector, spec.Template.Labels)
	}
	c.daemonSetStrategy(field.Key("updateStrategy"), spec.UpdateStrategy)
}

func (c *checker) daemonSetStrategy(field source.Field, strategy appsv1.DaemonSetUpdateStrategy) {
	if !emptyOr(c, field.Key("type"), strategy.Type, "RollingUpdate", "OnDelete") {
		return
	}
	rolling := strategy.RollingUpdate
	if rolling == nil || strategy.Type == appsv1.OnDeleteDaemonSetStrategyType {
		return
	}
	at := field.Key("rollingUpdate")
	maxSurge := valueOr(rolling.MaxSurge, intstr.FromInt32(0))
	maxUnavailable := valueOr(rolling.MaxUnavailable, intstr.FromInt32(1))
	surge := c.intOrPercentTo100(at.Key("maxSurge"), &maxSurge)
	unavailable := c.intOrPercentTo100(at.Key("maxUnavailable"), &maxUnavailable)
	switch {
	case surge == 0 && unavailable == 0:
		c.refuseBothZero(at)
	case surge > 0 && unavailable > 0 && c.isKnown(at.Key("maxUnavailable")):
		const problem = "is above 0, and so is maxUnavailable (1 by default), but a DaemonSet takes only one of them"
		c.refuse(at.Key("maxSurge"), problem, "set maxUnavailable: 0")
	}
}

// customWorkload checks the placement and the sizes that an operator copies to its pods.
// What else the operator makes of the resource is not known.
func (c *checker) customWorkload(workload *manifest.CustomWorkload) {
	for _, set := range workload.Sets {
		first := len(c.faults)
		c.forPods(func() {
			c.placement(set.Fields.PodSpec, &set.Template.Spec, set.Template.Labels)
			c.requestsFitLimits(&set)
		})
		for i := first; i < len(c.faults); i++ {
			fault := &c.faults[i]
			moveToWrittenField(fault, workload, &set.Fields)
			// Such a pod may never be made, or not as it is written.
			fault.Tolerated = fault.Tolerated || set.OnDemand
		}
	}
}

func (c *checker) requestsFitLimits(set *manifest.PodSet) {
	for i, container := range set.Template.Spec.Containers {
		requests := set.Fields.PodSpec.Key("containers").Index(i).Key("resources", "requests")
		for _, name := range sortedKeys(container.Resources.Requests) {
			// An operator may add a limit that is missing.
			if _, isLimited := container.Resources.Limits[name]; isLimited {
				c.requestFitsLimit(requests.Key(string(name)), name, &container.Resources)
			}
		}
	}
}

// moveToWrittenField moves a fault in a pod's spec to where the custom resource has that setting.
func moveToWrittenField(fault *manifest.FieldError, workload *manifest.CustomWorkload, fields *manifest.Fields) {
	if !fault.Field.Within(fields.PodSpec) {
		return
	}
	inPod := fault.Field[len(fields.PodSpec):]
	written := fields.InPod(inPod...)
	_, stated := workload.WrittenIn(written)
	shown := stated.String()
	if fields.Implies(inPod) {
		shown = "the operator's own " + inPod.String()
	}
	fault.Message = strings.Replace(fault.Message, fault.Field.String(), shown, 1)
	fault.Field = written
}
