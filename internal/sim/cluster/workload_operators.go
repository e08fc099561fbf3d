package cluster

import (
	"cmp"
	"iter"
	"math"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/text"

	appsv1 "k8s.io/api/apps/v1"
)

// completeCustomResources gives each what its operator takes from other objects.
func (b *builder) completeCustomResources(shared []*manifest.Object) {
	around := manifest.Surroundings{
		Objects: [][]*manifest.Object{b.Objects, b.inventory.Objects, shared},
		Lenient: b.options.Lenient,
	}
	b.Objects = slices.Clone(b.Objects)
	for i, object := range b.Objects {
		b.Objects[i] = around.Complete(object)
	}
}

// customResources yields those of the unit that make pods.
func (b *builder) customResources() iter.Seq2[*manifest.Object, *manifest.CustomWorkload] {
	return func(yield func(*manifest.Object, *manifest.CustomWorkload) bool) {
		for _, object := range b.Objects {
			if custom, ok := object.Value.(*manifest.CustomWorkload); ok && !yield(object, custom) {
				return
			}
		}
	}
}

var unknownPods = finding.Gap{
	Cause:  "their pods depend on something that could not be read",
	Remedy: "check them together with what they refer to, or describe their kind under workloads in the config",
}

// readOperators adds the workloads of custom resources.
func (b *builder) readOperators() {
	for object, custom := range b.customResources() {
		for i := range custom.Sets {
			w := fromPodSet(object, &custom.Sets[i], b.Release)
			w.NotSimulated = custom.NotSimulated
			w.Suspended = custom.Suspended
			b.takeOverDeployment(w)
			b.Workloads = append(b.Workloads, w)
		}
		b.noteAssumption(object.Ref, custom.Assumption)
		if len(custom.Omitted) > 0 {
			b.skip(object, "the pods of its "+text.List(custom.Omitted)+" are left out")
		}
		if custom.Unknown != "" {
			b.noteGap(object, object.Ref.String()+" is not checked in full: "+custom.Unknown, unknownPods)
		}
	}
}

func fromPodSet(object *manifest.Object, set *manifest.PodSet, release kube.Release) *Workload {
	replicas := max(intOr(set.Replicas, 1), 0)
	w := &Workload{
		Object:           object,
		Set:              set,
		Part:             set.Part,
		Controller:       cmp.Or(controllersByKind[string(set.Controller)], Deployment),
		Replicas:         replicas,
		DeclaredReplicas: replicas,
		Selector:         &metav1.LabelSelector{MatchLabels: set.Template.Labels},
		Template:         &set.Template,
		Partial:          set.Partial,
		Fields:           set.Fields,
		Ordered:          set.Ordered,
		ClaimTemplates:   set.Claims,
		FirstOrdinal:     set.FirstOrdinal,
		// Whether an operator gives up after some losses is not known.
		SurvivedDisruptions: math.MaxInt32,
	}
	w.Strategy = strategyOfSet(set, w.Controller, release)
	if set.MaxReplicas != nil && int(*set.MaxReplicas) > replicas {
		w.Autoscaler = &Autoscaler{
			Object:   object,
			Min:      replicas,
			Max:      int(*set.MaxReplicas),
			MinField: set.Fields.Replicas,
			MaxField: set.Fields.MaxReplicas,
		}
	}
	if set.OnDemand {
		w.makeSample("it is not known how many " + podsOnDemand(object.Value.(*manifest.CustomWorkload), set) + " run")
	}
	if set.Rollout != nil && len(set.Rollout.StableLabels) > 0 {
		template := set.Template
		template.Labels = labels.Merge(template.Labels, set.Rollout.StableLabels)
		w.Template = &template
	}
	return w
}

// podsOnDemand names a set only where others have a count, so that one note stands for all the steps of a workflow.
func podsOnDemand(custom *manifest.CustomWorkload, set *manifest.PodSet) string {
	if slices.ContainsFunc(custom.Sets, func(other manifest.PodSet) bool { return !other.OnDemand }) {
		return "pods of its part " + set.Part
	}
	return "of its pods"
}

func strategyOfSet(set *manifest.PodSet, controller Controller, release kube.Release) (strategy Strategy) {
	switch {
	case controller == DaemonSet:
		strategy = daemonSetStrategy(&appsv1.DaemonSetUpdateStrategy{})
	case controller == StatefulSet:
		strategy = statefulSetStrategy(&appsv1.StatefulSetUpdateStrategy{}, release)
		strategy.override(nil, set.MaxUnavailable)
	case controller != Deployment:
	case set.KeepsStable:
		strategy = Strategy{Kind: Rolling, MaxSurge: intstr.FromString("100%"), Declared: true, KeepsStable: true}
	case set.Strategy != nil:
		strategy = deploymentStrategy(set.Strategy)
	}
	return strategy
}

// WrittenIn gives the object and the field that a workload's field stands for. They differ
// from those given where the workload takes that setting from another object.
func WrittenIn(object *manifest.Object, field source.Field) (*manifest.Object, source.Field) {
	if object == nil {
		return nil, field
	}
	if custom, isCustom := object.Value.(*manifest.CustomWorkload); isCustom {
		if other, inOther := custom.WrittenIn(field); other != nil {
			return other, inOther
		}
	}
	return object, field
}

// SameResource reports whether two workloads are one to their user: the same, or parts of one system.
func (c *Cluster) SameResource(a, b *Workload) bool {
	if a.Object == b.Object {
		return true
	}
	areParts := a.Set != nil && b.Set != nil && a.Set.PartOf != ""
	return areParts && a.Set.PartOf == b.Set.PartOf && a.Ref.Namespace == b.Ref.Namespace
}
