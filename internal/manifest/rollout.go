package manifest

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/source"
)

// Rollout is what a Rollout of Argo Rollouts has beyond other sets of pods. It needs code, since it can take
// over a Deployment, and keeps its revisions apart.
type Rollout struct {
	// Deployment names the one whose template it has, and ScaleDown says what becomes of that one's own pods.
	Deployment, ScaleDown string
	// AvoidsStable is the weight of an anti-affinity from new pods to old ones. The weight 0 makes it required.
	AvoidsStable *int32
	// StableLabels are added to the pods of the revision that serves.
	StableLabels map[string]string
}

func (d *decoder) rollout() metav1.Object {
	set := PodSet{
		Replicas: valueAt[*int32](d, spec.Key("replicas"), nil),
		Fields:   Fields{Replicas: spec.Key("replicas"), PodSpec: spec.Key("template", "spec")},
	}
	d.decode(spec.Key("template"), &set.Template)
	d.rolloutStrategy(&set)
	strategy := set.Fields.Strategy
	set.Rollout = &Rollout{
		Deployment:   valueAt(d, spec.Key("workloadRef", "name"), ""),
		ScaleDown:    valueAt(d, spec.Key("workloadRef", "scaleDown"), ""),
		AvoidsStable: d.rolloutAntiAffinity(strategy.Key("antiAffinity")),
	}
	d.decode(strategy.Key("stableMetadata", "labels"), &set.Rollout.StableLabels)
	d.decode(strategy.Key("activeMetadata", "labels"), &set.Rollout.StableLabels)
	metadata := d.metadata()
	set.Unchecked = d.object.Unchecked
	return &CustomWorkload{ObjectMeta: metadata, Made: Made{Sets: []PodSet{set}}}
}

// rolloutStrategy expresses a blue-green or canary strategy as the rolling update that needs as much room.
func (d *decoder) rolloutStrategy(set *PodSet) {
	strategy := spec.Key("strategy", "canary")
	routesTraffic := d.has(strategy.Key("trafficRouting"))
	if blueGreen := spec.Key("strategy", "blueGreen"); d.has(blueGreen) {
		strategy = blueGreen
		set.KeepsStable = true
	} else if routesTraffic {
		set.KeepsStable = !valueAt(d, strategy.Key("dynamicStableScale"), false)
	}
	set.Fields.Strategy = strategy
	if !d.has(strategy) {
		return
	}
	rolling := &appsv1.RollingUpdateDeployment{}
	switch {
	case set.KeepsStable:
	case routesTraffic:
		// A stable pod leaves only once its traffic has moved to a canary that is Ready.
		rolling.MaxUnavailable = new(intstr.FromInt32(0))
	default:
		set.Fields.Rolling = strategy
		d.decode(strategy, rolling)
	}
	set.Strategy = &appsv1.DeploymentStrategy{RollingUpdate: rolling}
}

// rolloutAntiAffinity gives the value of AvoidsStable.
func (d *decoder) rolloutAntiAffinity(at source.Field) *int32 {
	if d.has(at.Key("requiredDuringSchedulingIgnoredDuringExecution")) {
		return new(int32(0))
	}
	weight := valueAt[int32](d, at.Key("preferredDuringSchedulingIgnoredDuringExecution", "weight"), 0)
	if weight <= 0 {
		return nil
	}
	return &weight
}

// withLentTemplate completes a Rollout with the template of the Deployment that it names.
func (s *Surroundings) withLentTemplate(rollout *Object) *Object {
	workload := *rollout.Value.(*CustomWorkload)
	workload.Sets = slices.Clone(workload.Sets)
	set := &workload.Sets[0]
	completed := *rollout
	completed.Value = &workload

	ref := finding.Object{Group: appsv1.GroupName, Kind: "Deployment", Namespace: rollout.Ref.Namespace}
	ref.Name = set.Rollout.Deployment
	deployments := s.ofKind("Deployment.apps")
	i := slices.IndexFunc(deployments, func(object *Object) bool { return object.Ref == ref })
	if i < 0 {
		workload.NotSimulated = "its template is that of " + ref.String() + ", which is not in the unit"
		return &completed
	}
	lender := deployments[i]
	if len(lender.Unchecked) > 0 {
		workload.NotSimulated = lendsPlaceholder(lender)
	}
	workload.others = []*Object{lender}
	set.Template = lender.Value.(*appsv1.Deployment).Spec.Template
	set.Fields.PodSpec = source.Field{inOther + "0"}.Key("spec", "template", "spec")
	return &completed
}
