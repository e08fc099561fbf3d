package manifest

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/source"
)

// CustomWorkload is a custom resource, described by the pods and budgets that its operator makes.
type CustomWorkload struct {
	metav1.ObjectMeta
	Sets    []PodSet
	Budgets []OperatorBudget
	// Lends holds the defaults for the sets of other resources that name this one as their
	// Lender, as a Kafka does for its KafkaNodePools.
	Lends *PodSet
	// Omitted names the parts of the resource whose pods are not modelled.
	Omitted []string
}

// PodSet is a number of pods with one template. They act as a Deployment's unless Stateful or Daemon is set.
type PodSet struct {
	// Name is that of the StatefulSet, or the like, that the operator makes.
	Name string
	// Part tells the sets of one resource apart.
	Part             string
	Stateful, Daemon bool
	Replicas         *int32
	Template         corev1.PodTemplateSpec
	// Partial is set when the operator may add further labels and containers.
	Partial bool
	// Assumed are containers that the operator adds, with a default size that an administrator may have changed.
	Assumed []corev1.Container
	// Claims are volume claim templates. If one has a generateName, that is the format
	// of its claims' names, with %d for the pod's ordinal.
	Claims       []corev1.PersistentVolumeClaim
	FirstOrdinal int
	// Quorum is equal for the sets whose pods need a majority together.
	Quorum string
	Fields Fields

	// Strategy is nil when it is not known how a Deployment's pods are replaced.
	Strategy *appsv1.DeploymentStrategy
	// MaxUnavailable is how many stateful pods are replaced at once, if not one.
	MaxUnavailable *intstr.IntOrString
	// KeepsStable is set when no old pod goes until all new ones run.
	KeepsStable bool
	// AvoidsStable is the weight of an anti-affinity from new pods to old ones. The weight 0 makes it required.
	AvoidsStable *int32

	// Lender is the object from which the set takes its resources, if it has none of its own.
	Lender finding.Object
	// Borrows is set if it takes its whole pod template from there.
	Borrows bool
	// ScaleDown is a Rollout's workloadRef.scaleDown, which says what becomes of the Deployment that lends.
	ScaleDown string
}

// count is the number of pods, which is 1 by default.
func (s *PodSet) count() int32 {
	if s.Replicas == nil {
		return 1
	}
	return max(*s.Replicas, 0)
}

// OperatorBudget is a PodDisruptionBudget that an operator makes.
type OperatorBudget struct {
	Spec policyv1.PodDisruptionBudgetSpec
	// Field is the field of the resource that decides what the budget allows.
	Field source.Field
	// Remedy says how to have it allow an eviction.
	Remedy string
	// Off is the field that switches the budget off, if there is one.
	Off source.Field
}

// Fields says where in an object the settings of its pods are written.
type Fields struct {
	Replicas, PodSpec, Strategy source.Field
	// Rolling holds maxSurge and maxUnavailable.
	Rolling source.Field
	// Claims is set where the claims are not a list of templates under spec.
	Claims source.Field
	// Moved are the parts of the pod's spec that are not below PodSpec. The first that matches holds.
	Moved []Move
}

// Move says that a part of the pod's spec is written elsewhere in the object.
type Move struct {
	// From starts at the pod's spec, and To at the top of the object.
	From, To source.Field
	// Implied is set when the operator generates the part, and To at most switches it on.
	Implied bool
}

// InPod returns the path in the object of a field of the pod's spec.
func (f *Fields) InPod(field ...string) source.Field {
	for _, move := range f.Moved {
		if source.Field(field).Within(move.From) {
			return move.To.Key(field[len(move.From):]...)
		}
	}
	return f.PodSpec.Key(field...)
}

// FromPodSpec is the reverse of InPod: it gives the field of the pod's spec that a field of the object stands for.
func (f *Fields) FromPodSpec(field source.Field) (inPod source.Field, found bool) {
	for _, move := range f.Moved {
		if !move.Implied && field.Within(move.To) {
			return move.From.Key(field[len(move.To):]...), true
		}
	}
	if len(f.PodSpec) == 0 || !field.Within(f.PodSpec) {
		return nil, false
	}
	return field[len(f.PodSpec):], true
}

// Implies reports whether the operator generates a field of the pod's spec, so that it is written nowhere.
func (f *Fields) Implies(field source.Field) bool {
	return slices.ContainsFunc(f.Moved, func(move Move) bool { return move.Implied && field.Within(move.From) })
}
