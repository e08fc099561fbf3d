package validate

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
)

// template checks a pod template, and reports whether there is one.
func (c *checker) template(field source.Field, template *corev1.PodTemplateSpec) bool {
	if template == nil || len(template.Spec.Containers) == 0 && c.lacks(field) {
		c.missing(field, "add a pod template with at least one container")
		return false
	}
	c.labels(field.Key("metadata", "labels"), template.Labels)
	c.annotations(field.Key("metadata", "annotations"), template.Annotations)
	c.deletionCost(field.Key("metadata", "annotations"), template.Annotations)
	c.pod(field.Key("spec"), &template.Spec, template.Labels)
	return true
}

// service checks what the workloads whose pods run for ever have in common,
// and reports whether there is a template.
func (c *checker) service(spec source.Field, template *corev1.PodTemplateSpec, minReadySeconds int32) bool {
	atLeast(c, spec.Key("minReadySeconds"), &minReadySeconds, 0)
	if template != nil {
		pod := spec.Key("template", "spec")
		emptyOr(c, pod.Key("restartPolicy"), template.Spec.RestartPolicy, corev1.RestartPolicyAlways)
		if template.Spec.ActiveDeadlineSeconds != nil {
			c.refuse(
				pod.Key("activeDeadlineSeconds"),
				"is set, which the pods of a "+c.object.Ref.Kind+" may not have",
				"remove it, or use a Job",
			)
		}
	}
	return c.template(spec.Key("template"), template)
}

func (c *checker) selectingService(
	spec source.Field,
	selector *metav1.LabelSelector,
	template *corev1.PodTemplateSpec,
	minReadySeconds int32,
) {
	if c.service(spec, template, minReadySeconds) {
		c.ownSelector(spec, selector, template.Labels)
	}
}

func (c *checker) replicaSet(field source.Field, spec *appsv1.ReplicaSetSpec) {
	atLeast(c, field.Key("replicas"), spec.Replicas, 0)
	c.selectingService(field, spec.Selector, &spec.Template, spec.MinReadySeconds)
}

func (c *checker) replicationController(field source.Field, spec *corev1.ReplicationControllerSpec) {
	atLeast(c, field.Key("replicas"), spec.Replicas, 0)
	if !c.service(field, spec.Template, spec.MinReadySeconds) {
		return
	}
	// The selector is a plain mapping, and defaults to the template's labels.
	podLabels := field.Key("template", "metadata", "labels")
	if len(spec.Template.Labels) == 0 {
		c.missing(podLabels, "give the pod template labels")
	} else if c.decided(podLabels) && !labels.ValidatedSetSelector(spec.Selector).Matches(labels.Set(spec.Template.Labels)) {
		c.missesTemplate(field.Key("selector"), labels.Set(spec.Selector).String(), spec.Template.Labels)
	}
}

func (c *checker) deployment(field source.Field, spec *appsv1.DeploymentSpec) {
	const defaultDeadline = 600
	atLeast(c, field.Key("replicas"), spec.Replicas, 0)
	atLeast(c, field.Key("revisionHistoryLimit"), spec.RevisionHistoryLimit, 0)
	c.selectingService(field, spec.Selector, &spec.Template, spec.MinReadySeconds)

	deadlineField := field.Key("progressDeadlineSeconds")
	readyField := field.Key("minReadySeconds")
	atLeast(c, deadlineField, spec.ProgressDeadlineSeconds, 1)
	if deadline := *cmp.Or(spec.ProgressDeadlineSeconds, new(int32(defaultDeadline))); deadline > 0 &&
		deadline <= spec.MinReadySeconds &&
		c.decided(deadlineField) {
		c.refuse(
			readyField,
			fmt.Sprintf(
				"is %d, but must be below progressDeadlineSeconds, which is %d",
				spec.MinReadySeconds,
				deadline,
			),
			"raise progressDeadlineSeconds",
		)
	}

	strategy := field.Key("strategy")
	rolling := spec.Strategy.RollingUpdate
	if !emptyOr(c, strategy.Key("type"), spec.Strategy.Type, "RollingUpdate", "Recreate") || rolling == nil {
		return
	}
	at := strategy.Key("rollingUpdate")
	if spec.Strategy.Type == appsv1.RecreateDeploymentStrategyType {
		c.refuse(at, "is set, but the strategy's type is Recreate", "remove rollingUpdate, or use type: RollingUpdate")
		return
	}
	surge, _ := c.amount(at.Key("maxSurge"), rolling.MaxSurge)
	unavailable := c.share(at.Key("maxUnavailable"), rolling.MaxUnavailable)
	if surge == 0 && unavailable == 0 {
		c.neitherMoves(at)
	}
}

func (c *checker) neitherMoves(rolling source.Field) {
	if c.decided(rolling.Key("maxSurge")) {
		c.refuse(
			rolling.Key("maxUnavailable"),
			"and maxSurge are both 0, so no pod could ever be replaced",
			"set one of them to 1 or more",
		)
	}
}

// unknownAmount stands for a number or percentage that is absent or invalid.
const unknownAmount = -1

// amount checks a number or percentage of pods, and returns its digits.
func (c *checker) amount(field source.Field, value *intstr.IntOrString) (number int, isPercent bool) {
	if value == nil {
		return unknownAmount, false
	}
	if value.Type == intstr.Int {
		atLeast(c, field, &value.IntVal, 0)
		return max(int(value.IntVal), unknownAmount), false
	}
	digits, isPercent := strings.CutSuffix(value.StrVal, "%")
	isWhole := digits != "" && strings.Trim(digits, "0123456789") == ""
	if isWhole && isPercent {
		number, _ = strconv.Atoi(digits)
		return number, true
	}
	remedy := "write a whole number without quotes, or a whole percentage such as 25%"
	if isWhole {
		remedy = "remove the quotes, or add %"
	}
	c.refuse(
		field,
		fmt.Sprintf("is the string %s, but a string here must be a whole percentage", source.Quote(value.StrVal)),
		remedy,
	)
	return unknownAmount, false
}

// share is amount for one that cannot exceed the whole.
func (c *checker) share(field source.Field, value *intstr.IntOrString) int {
	number, isPercent := c.amount(field, value)
	if isPercent && number > 100 {
		c.refuse(
			field,
			fmt.Sprintf("is %s, but must be at most 100%%", source.Clip(value.StrVal)),
			"write 100% or less",
		)
	}
	return number
}

func (c *checker) statefulSet(field source.Field, spec *appsv1.StatefulSetSpec) {
	atLeast(c, field.Key("replicas"), spec.Replicas, 0)
	c.selectingService(field, spec.Selector, &spec.Template, spec.MinReadySeconds)
	emptyOr(c, field.Key("podManagementPolicy"), spec.PodManagementPolicy, "OrderedReady", "Parallel")
	if spec.Ordinals != nil {
		atLeast(c, field.Key("ordinals", "start"), &spec.Ordinals.Start, 0)
	}
	if retention := spec.PersistentVolumeClaimRetentionPolicy; retention != nil {
		at := field.Key("persistentVolumeClaimRetentionPolicy")
		emptyOr(c, at.Key("whenDeleted"), retention.WhenDeleted, "Retain", "Delete")
		emptyOr(c, at.Key("whenScaled"), retention.WhenScaled, "Retain", "Delete")
	}

	strategy := field.Key("updateStrategy")
	rolling := spec.UpdateStrategy.RollingUpdate
	if spec.UpdateStrategy.Type == "Recreate" {
		c.needs(strategy.Key("type"), "Recreate", kube.StatefulSetRecreate, "use RollingUpdate or OnDelete")
		return
	}
	if !emptyOr(c, strategy.Key("type"), spec.UpdateStrategy.Type, "RollingUpdate", "OnDelete") || rolling == nil {
		return
	}
	at := strategy.Key("rollingUpdate")
	if spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType {
		c.refuse(at, "is set, but the strategy's type is OnDelete", "remove rollingUpdate, or use type: RollingUpdate")
		return
	}
	atLeast(c, at.Key("partition"), rolling.Partition, 0)
	at = at.Key("maxUnavailable")
	if rolling.MaxUnavailable != nil && c.has(at, kube.StatefulSetMaxUnavailable) &&
		c.share(at, rolling.MaxUnavailable) == 0 {
		c.refuse(at, "is 0, so no pod could ever be replaced", "set it to 1 or more")
	}
}

func (c *checker) daemonSet(field source.Field, spec *appsv1.DaemonSetSpec) {
	atLeast(c, field.Key("revisionHistoryLimit"), spec.RevisionHistoryLimit, 0)
	c.selectingService(field, spec.Selector, &spec.Template, spec.MinReadySeconds)

	strategy := field.Key("updateStrategy")
	rolling := spec.UpdateStrategy.RollingUpdate
	if !emptyOr(c, strategy.Key("type"), spec.UpdateStrategy.Type, "RollingUpdate", "OnDelete") ||
		rolling == nil || spec.UpdateStrategy.Type == appsv1.OnDeleteDaemonSetStrategyType {
		return
	}
	at := strategy.Key("rollingUpdate")
	surge := c.share(at.Key("maxSurge"), cmp.Or(rolling.MaxSurge, new(intstr.FromInt32(0))))
	unavailable := c.share(at.Key("maxUnavailable"), cmp.Or(rolling.MaxUnavailable, new(intstr.FromInt32(1))))
	switch {
	case surge == 0 && unavailable == 0:
		c.neitherMoves(at)
	case surge > 0 && unavailable > 0 && c.decided(at.Key("maxUnavailable")):
		c.refuse(
			at.Key("maxSurge"),
			"is above 0, and so is maxUnavailable (1 by default), but a DaemonSet takes only one of them",
			"set maxUnavailable: 0",
		)
	}
}

// customWorkload checks the placement that an operator copies to its pods.
// What else it makes of the resource is not known.
func (c *checker) customWorkload(workload *manifest.CustomWorkload) {
	for _, set := range workload.Sets {
		first := len(c.faults)
		at := set.Fields.PodSpec
		c.forPods(func() { c.placement(at, &set.Template.Spec, set.Template.Labels) })
		for i := range c.faults[first:] {
			if fault := &c.faults[first+i]; fault.Field.Within(at) {
				written := set.Fields.InPod(fault.Field[len(at):]...)
				fault.Field, fault.Message = written, strings.Replace(
					fault.Message,
					fault.Field.String(),
					written.String(),
					1,
				)
			}
		}
	}
}
