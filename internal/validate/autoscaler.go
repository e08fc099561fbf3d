package validate

import (
	"fmt"
	"slices"
	"strings"

	autoscalingv2 "k8s.io/api/autoscaling/v2"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/source"
)

// targetGroupCheckedSince is the first version known to refuse a target whose
// apiVersion names no group.
const targetGroupCheckedSince kube.Version = 34

func (c *checker) autoscaler(field source.Field, spec *autoscalingv2.HorizontalPodAutoscalerSpec) {
	c.scaleTarget(field.Key("scaleTargetRef"), spec.ScaleTargetRef)
	c.replicaBounds(field, spec)
	switch c.object.APIVersion() {
	case "autoscaling/v1":
		// The decoder has converted this one field into a metric.
		for _, metric := range spec.Metrics {
			atLeast(c, field.Key("targetCPUUtilizationPercentage"), metric.Resource.Target.AverageUtilization, 1)
		}
	case "autoscaling/v2":
		for i, metric := range spec.Metrics {
			c.metric(field.Key("metrics").Index(i), metric)
		}
		if spec.Behavior != nil {
			c.scalingRules(field.Key("behavior", "scaleUp"), spec.Behavior.ScaleUp)
			c.scalingRules(field.Key("behavior", "scaleDown"), spec.Behavior.ScaleDown)
		}
	}
}

func (c *checker) scaleTarget(field source.Field, target autoscalingv2.CrossVersionObjectReference) {
	if target.Kind == "" && target.Name == "" {
		c.missing(field, "name the workload to scale by its apiVersion, kind and name")
		return
	}
	c.scaleTargetPart(field, "kind", target.Kind)
	c.scaleTargetPart(field, "name", target.Name)
	needsGroup := c.release.Version >= targetGroupCheckedSince && target.Kind != "ReplicationController"
	if needsGroup && !strings.Contains(target.APIVersion, "/") {
		problem := fmt.Sprintf("is %s, but must name the API group of the workload", source.Quote(target.APIVersion))
		c.refuse(field.Key("apiVersion"), problem, "write the workload's own apiVersion, such as apps/v1")
	}
}

func (c *checker) scaleTargetPart(target source.Field, key, value string) {
	if value == "" {
		c.missing(target.Key(key), "give the "+key+" of the workload to scale")
	} else {
		c.name(target.Key(key), value, pathSegment)
	}
}

func (c *checker) replicaBounds(field source.Field, spec *autoscalingv2.HorizontalPodAutoscalerSpec) {
	atLeast(c, field.Key("maxReplicas"), &spec.MaxReplicas, 1)
	if spec.MinReplicas == nil {
		return
	}
	at := field.Key("minReplicas")
	least := *spec.MinReplicas
	switch {
	case least == 0 && !slices.ContainsFunc(spec.Metrics, worksWithoutPods) && c.isKnown(field.Key("metrics")):
		c.refuse(at, "is 0, which needs an Object or External metric", "set it to 1 or more, or add such a metric")
	case least == 0:
		c.gatedValue(at, "0", kube.ScaleToZero, "set it to 1 or more")
	case spec.MaxReplicas > 0 && least > spec.MaxReplicas:
		problem := fmt.Sprintf("is %d, which is above maxReplicas, %d", least, spec.MaxReplicas)
		c.refuse(at, problem, "lower minReplicas, or raise maxReplicas")
	default:
		atLeast(c, at, &least, 1)
	}
}

func worksWithoutPods(metric autoscalingv2.MetricSpec) bool {
	return metric.Object != nil || metric.External != nil
}

func (c *checker) metric(field source.Field, metric autoscalingv2.MetricSpec) {
	if !oneOf(c, field.Key("type"), metric.Type, "Resource", "ContainerResource", "Pods", "Object", "External") {
		return
	}
	// The type ContainerResource is described under the key containerResource, and so on.
	at := field.Key(strings.ToLower(string(metric.Type[:1])) + string(metric.Type[1:]))
	target := metricTarget(metric)
	if target == nil {
		c.missing(at, "describe the "+string(metric.Type)+" metric there")
		return
	}
	at = at.Key("target")
	if !oneOf(c, at.Key("type"), target.Type, "Utilization", "AverageValue", "Value") {
		return
	}
	atLeast(c, at.Key("averageUtilization"), target.AverageUtilization, 1)
	if target.AverageUtilization == nil && target.AverageValue == nil && target.Value == nil {
		c.refuse(at, "has no target value", "set averageUtilization, averageValue or value, as its type says")
	}
}

func metricTarget(metric autoscalingv2.MetricSpec) *autoscalingv2.MetricTarget {
	switch {
	case metric.Type == autoscalingv2.ResourceMetricSourceType && metric.Resource != nil:
		return &metric.Resource.Target
	case metric.Type == autoscalingv2.ContainerResourceMetricSourceType && metric.ContainerResource != nil:
		return &metric.ContainerResource.Target
	case metric.Type == autoscalingv2.PodsMetricSourceType && metric.Pods != nil:
		return &metric.Pods.Target
	case metric.Type == autoscalingv2.ObjectMetricSourceType && metric.Object != nil:
		return &metric.Object.Target
	case metric.Type == autoscalingv2.ExternalMetricSourceType && metric.External != nil:
		return &metric.External.Target
	}
	return nil
}

func (c *checker) scalingRules(field source.Field, rules *autoscalingv2.HPAScalingRules) {
	const longestWindow, longestPeriod = 3600, 1800
	if rules == nil {
		return
	}
	between(c, field.Key("stabilizationWindowSeconds"), rules.StabilizationWindowSeconds, 0, longestWindow)
	nilOr(c, field.Key("selectPolicy"), rules.SelectPolicy, "Max", "Min", "Disabled")
	for i, policy := range rules.Policies {
		at := field.Key("policies").Index(i)
		oneOf(c, at.Key("type"), policy.Type, "Pods", "Percent")
		atLeast(c, at.Key("value"), &policy.Value, 1)
		between(c, at.Key("periodSeconds"), &policy.PeriodSeconds, 1, longestPeriod)
	}
	if at := field.Key("tolerance"); rules.Tolerance != nil && c.gated(at, kube.AutoscalerTolerance) {
		c.notNegative(at, *rules.Tolerance)
	}
}
