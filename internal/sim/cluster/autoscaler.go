package cluster

import (
	"cmp"

	autoscalingv2 "k8s.io/api/autoscaling/v2"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
)

// Autoscaler is a HorizontalPodAutoscaler or a KEDA ScaledObject.
type Autoscaler struct {
	*manifest.Object
	Min, Max           int
	MinField, MaxField source.Field
}

func (c *Cluster) linkAutoscalers() {
	targets := map[finding.Object]*Workload{}
	for _, w := range c.Workloads {
		if w.Controller.Scales() {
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
		// Zero replicas switch an HPA off, but KEDA scales up from there.
		if _, fromZero := object.Value.(*manifest.ScaledObject); w.Autoscaler == nil && !w.Paused && (w.Declared > 0 || fromZero) {
			w.Autoscaler = autoscaler
			w.Replicas = min(max(w.Declared, autoscaler.Min), autoscaler.Max)
		}
	}
}

func autoscalerOf(object *manifest.Object) (*Autoscaler, finding.Object) {
	target := finding.Object{Namespace: object.Ref.Namespace}
	switch o := object.Value.(type) {
	case *autoscalingv2.HorizontalPodAutoscaler:
		target.Kind, target.Name = o.Spec.ScaleTargetRef.Kind, o.Spec.ScaleTargetRef.Name
		return &Autoscaler{object, intOr(o.Spec.MinReplicas, 1), int(o.Spec.MaxReplicas),
			source.Field{"spec", "minReplicas"}, source.Field{"spec", "maxReplicas"}}, target
	case *manifest.ScaledObject:
		target.Kind, target.Name = cmp.Or(o.TargetKind, "Deployment"), o.TargetName
		return &Autoscaler{object, max(int(o.MinReplicas), 0), max(int(o.MaxReplicas), 0),
			source.Field{"spec", "minReplicaCount"}, source.Field{"spec", "maxReplicaCount"}}, target
	}
	return nil, target
}
