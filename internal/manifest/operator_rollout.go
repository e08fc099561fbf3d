package manifest

import (
	"cmp"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/source"
)

// rollout decodes a Rollout of Argo Rollouts.
func (d *decoder) rollout() metav1.Object {
	set := PodSet{
		Replicas: valueAt[*int32](d, spec.Key("replicas"), nil),
		Fields:   Fields{Replicas: spec.Key("replicas"), PodSpec: spec.Key("template", "spec")},
	}
	d.decode(spec.Key("template"), &set.Template)
	if name := valueAt(d, spec.Key("workloadRef", "name"), ""); name != "" {
		set.Lender = finding.Object{Group: appsv1.GroupName, Kind: "Deployment", Name: name}
		set.Borrows = true
		d.decode(spec.Key("workloadRef", "scaleDown"), &set.ScaleDown)
	}
	d.rolloutStrategy(&set)
	set.AvoidsStable = d.rolloutAntiAffinity(set.Fields.Strategy.Key("antiAffinity"))
	return &CustomWorkload{ObjectMeta: d.metadata(), Sets: []PodSet{set}}
}

// rolloutStrategy expresses a blue-green or canary strategy as the rolling update that needs as much room.
func (d *decoder) rolloutStrategy(set *PodSet) {
	strategy := spec.Key("strategy", "canary")
	if blueGreen := spec.Key("strategy", "blueGreen"); d.has(blueGreen) {
		strategy = blueGreen
		set.KeepsStable = true
	} else if d.has(strategy.Key("trafficRouting")) {
		set.KeepsStable = !valueAt(d, strategy.Key("dynamicStableScale"), false)
	}
	set.Fields.Strategy = strategy

	rolling := &appsv1.RollingUpdateDeployment{}
	if set.KeepsStable {
		rolling.MaxSurge = new(intstr.FromString("100%"))
		rolling.MaxUnavailable = new(intstr.FromInt32(0))
	} else {
		set.Fields.Rolling = strategy
		d.decode(strategy, rolling)
		rolling.MaxSurge = cmp.Or(rolling.MaxSurge, new(intstr.FromString("25%")))
		rolling.MaxUnavailable = cmp.Or(rolling.MaxUnavailable, new(intstr.FromString("25%")))
	}
	if d.has(strategy) {
		set.Strategy = &appsv1.DeploymentStrategy{
			Type:          appsv1.RollingUpdateDeploymentStrategyType,
			RollingUpdate: rolling,
		}
	}
}

// rolloutAntiAffinity gives the value of PodSet.AvoidsStable.
func (d *decoder) rolloutAntiAffinity(at source.Field) *int32 {
	if d.has(at.Key("requiredDuringSchedulingIgnoredDuringExecution")) {
		return new(int32(requiredWeight))
	}
	weight := valueAt[int32](d, at.Key("preferredDuringSchedulingIgnoredDuringExecution", "weight"), 0)
	if weight <= 0 {
		return nil
	}
	return &weight
}
