package manifest

import (
	"cmp"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/schedlint/schedlint/internal/finding"
)

// rollout decodes a Rollout of Argo.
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
	strategy := spec.Key("strategy", "canary")
	rolling := &appsv1.RollingUpdateDeployment{}
	if blueGreen := spec.Key("strategy", "blueGreen"); d.has(blueGreen) {
		strategy, set.KeepsStable = blueGreen, true
	} else if d.has(strategy.Key("trafficRouting")) {
		set.KeepsStable = !valueAt(d, strategy.Key("dynamicStableScale"), false)
	}
	set.Fields.Strategy = strategy
	if set.KeepsStable {
		rolling.MaxSurge, rolling.MaxUnavailable = new(intstr.FromString("100%")), new(intstr.FromInt32(0))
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
	if avoids := strategy.Key("antiAffinity"); d.has(avoids.Key("requiredDuringSchedulingIgnoredDuringExecution")) {
		set.AvoidsStable = new(int32(0))
	} else if weight := valueAt[int32](d, avoids.Key("preferredDuringSchedulingIgnoredDuringExecution", "weight"), 0); weight > 0 {
		set.AvoidsStable = &weight
	}
	return &CustomWorkload{ObjectMeta: d.metadata(), Sets: []PodSet{set}}
}
