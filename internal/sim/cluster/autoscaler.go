package cluster

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
)

// Autoscaler is a HorizontalPodAutoscaler or a KEDA ScaledObject.
type Autoscaler struct {
	*manifest.Object
	Min, Max           int
	MinField, MaxField source.Field
	Metrics            []manifest.Utilization
}

func (c *Cluster) linkAutoscalers() {
	targets := map[finding.Object]*Workload{}
	for _, w := range c.Workloads {
		if w.Controller.Scales() && w.Part == "" {
			targets[finding.Object{Kind: w.Ref.Kind, Namespace: w.Ref.Namespace, Name: w.Ref.Name}] = w
		}
	}
	for _, object := range c.Objects {
		autoscaler, target := autoscalerOf(object)
		if autoscaler == nil || !c.usable(object) {
			continue
		}
		w := targets[target]
		if w == nil {
			c.skip(object, "it scales "+target.String()+", which is not in the unit")
			continue
		}
		switch keda, _ := object.Value.(*manifest.ScaledObject); {
		case w.Autoscaler != nil || w.Paused:
		case keda != nil && keda.Paused:
			w.Replicas = intOr(keda.PausedAt, w.Declared)
		case w.Declared > 0 || keda != nil: // Zero replicas switch an HPA off, but KEDA scales up from there.
			w.Autoscaler = autoscaler
			w.Replicas = min(max(w.Declared, autoscaler.Min), autoscaler.Max)
		}
	}
}

func autoscalerOf(object *manifest.Object) (*Autoscaler, finding.Object) {
	target := finding.Object{Namespace: object.Ref.Namespace}
	switch o := object.Value.(type) {
	case *autoscalingv2.HorizontalPodAutoscaler:
		target.Kind = o.Spec.ScaleTargetRef.Kind
		target.Name = o.Spec.ScaleTargetRef.Name
		return &Autoscaler{object, intOr(o.Spec.MinReplicas, 1), int(o.Spec.MaxReplicas),
			source.Field{"spec", "minReplicas"}, source.Field{"spec", "maxReplicas"}, utilizations(o)}, target
	case *manifest.ScaledObject:
		target.Kind = cmp.Or(o.TargetKind, "Deployment")
		target.Name = o.TargetName
		return &Autoscaler{object, max(int(o.MinReplicas), 0), max(int(o.MaxReplicas), 0),
			source.Field{"spec", "minReplicaCount"}, source.Field{"spec", "maxReplicaCount"}, o.Metrics}, target
	}
	return nil, target
}

func utilizations(autoscaler *autoscalingv2.HorizontalPodAutoscaler) (found []manifest.Utilization) {
	at := source.Field{"spec", "metrics"}
	if len(autoscaler.Spec.Metrics) == 0 &&
		!slices.ContainsFunc(
			slices.Collect(maps.Keys(autoscaler.Annotations)),
			func(key string) bool { return strings.HasSuffix(key, "kubernetes.io/metrics") },
		) {
		return []manifest.Utilization{{Resource: corev1.ResourceCPU, Field: at}}
	}
	for i, metric := range autoscaler.Spec.Metrics {
		if m := metric.Resource; m != nil && m.Target.AverageUtilization != nil {
			found = append(found, manifest.Utilization{Resource: m.Name, Field: at.Index(i)})
		} else if m := metric.ContainerResource; m != nil && m.Target.AverageUtilization != nil {
			found = append(found, manifest.Utilization{Resource: m.Name, Container: m.Container, Field: at.Index(i)})
		}
	}
	return found
}
