package cluster

import (
	"cmp"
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

func (a *Autoscaler) clamp(replicas int) int { return min(max(replicas, a.Min), a.Max) }

func (b *builder) linkAutoscalers() {
	targets := map[finding.Object][]*Workload{}
	for _, w := range b.Workloads {
		for _, name := range w.scaleTargets() {
			targets[name] = append(targets[name], w)
		}
	}
	for _, object := range b.Objects {
		autoscaler, target := autoscalerOf(object)
		if autoscaler == nil || !b.checkUsable(object) {
			continue
		}
		for _, w := range targets[target] {
			w.scaleBy(autoscaler)
		}
		if len(targets[target]) == 0 {
			b.skip(object, "it scales "+target.String()+", which is not in the unit")
		}
	}
}

// scaleTargets lists the names under which an autoscaler scales the workload: its own, and that of its operator's
// Deployment or StatefulSet.
func (w *Workload) scaleTargets() (names []finding.Object) {
	if !w.Controller.Scales() || w.Sample != "" {
		return nil
	}
	if w.Part == "" || w.Set.PodsPerReplica > 0 {
		names = append(names, withoutGroup(w.Ref))
	}
	if w.Set != nil && w.Set.Name != "" && w.Set.PodsPerReplica == 0 {
		names = append(names, w.controllerRef())
	}
	return names
}

// controllerRef is the Deployment, or the like, that an operator makes for the workload.
func (w *Workload) controllerRef() finding.Object {
	return refTo(string(cmp.Or(w.Set.Controller, "Deployment")), w.Ref.Namespace, w.Set.Name)
}

// scaleBy lets the first autoscaler that takes effect set the replicas.
func (w *Workload) scaleBy(autoscaler *Autoscaler) {
	if w.Autoscaler != nil || w.Paused {
		return
	}
	if w.Set != nil && w.Set.PodsPerReplica > 1 {
		inPods := *autoscaler
		inPods.Min *= w.Set.PodsPerReplica
		inPods.Max *= w.Set.PodsPerReplica
		autoscaler = &inPods
	}
	keda, isKEDA := autoscaler.Value.(*manifest.ScaledObject)
	if isKEDA && keda.Paused {
		w.Replicas = intOr(keda.PausedAt, w.DeclaredReplicas)
		return
	}
	// Zero replicas switch a HorizontalPodAutoscaler off, but KEDA scales up from there.
	if w.DeclaredReplicas > 0 || isKEDA {
		w.Autoscaler = autoscaler
		w.Replicas = autoscaler.clamp(w.DeclaredReplicas)
	}
}

// autoscalerOf returns nil for an object of another kind.
func autoscalerOf(object *manifest.Object) (autoscaler *Autoscaler, target finding.Object) {
	switch value := object.Value.(type) {
	case *autoscalingv2.HorizontalPodAutoscaler:
		target = refTo(value.Spec.ScaleTargetRef.Kind, object.Ref.Namespace, value.Spec.ScaleTargetRef.Name)
		autoscaler = &Autoscaler{
			Object:   object,
			Min:      intOr(value.Spec.MinReplicas, 1),
			Max:      int(value.Spec.MaxReplicas),
			MinField: source.Field{"spec", "minReplicas"},
			MaxField: source.Field{"spec", "maxReplicas"},
			Metrics:  utilizationMetrics(value),
		}
	case *manifest.ScaledObject:
		target = refTo(cmp.Or(value.TargetKind, "Deployment"), object.Ref.Namespace, value.TargetName)
		autoscaler = &Autoscaler{
			Object:   object,
			Min:      max(int(value.MinReplicas), 0),
			Max:      max(int(value.MaxReplicas), 0),
			MinField: source.Field{"spec", "minReplicaCount"},
			MaxField: source.Field{"spec", "maxReplicaCount"},
			Metrics:  value.Metrics,
		}
	}
	return autoscaler, target
}

// utilizationMetrics lists the metrics whose target is a share of the pods' requests.
func utilizationMetrics(autoscaler *autoscalingv2.HorizontalPodAutoscaler) []manifest.Utilization {
	at := source.Field{"spec", "metrics"}
	if len(autoscaler.Spec.Metrics) == 0 && !hasAnnotatedMetrics(autoscaler) {
		// The default metric is CPU utilization.
		return []manifest.Utilization{{Resource: corev1.ResourceCPU, Field: at}}
	}
	var found []manifest.Utilization
	for i, metric := range autoscaler.Spec.Metrics {
		if m := metric.Resource; m != nil && m.Target.AverageUtilization != nil {
			found = append(found, manifest.Utilization{Resource: m.Name, Field: at.Index(i)})
		} else if m := metric.ContainerResource; m != nil && m.Target.AverageUtilization != nil {
			found = append(found, manifest.Utilization{Resource: m.Name, Container: m.Container, Field: at.Index(i)})
		}
	}
	return found
}

// hasAnnotatedMetrics reports whether there are metrics in an annotation, where autoscaling/v1 keeps them.
func hasAnnotatedMetrics(autoscaler *autoscalingv2.HorizontalPodAutoscaler) bool {
	for key := range autoscaler.Annotations {
		if strings.HasSuffix(key, "kubernetes.io/metrics") {
			return true
		}
	}
	return false
}
