package manifest

import (
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/source"
)

// CustomWorkload is a custom resource as the pods and budgets that its operator makes.
type CustomWorkload struct {
	metav1.ObjectMeta
	Sets    []PodSet
	Budgets []OperatorBudget
	// Lends is what the sets of other resources take where they have nothing of their own.
	Lends *PodSet
	// Omitted names its pods that are left out.
	Omitted []string
}

// PodSet is pods that are alike. They act as a Deployment's unless Stateful or Daemon is set.
type PodSet struct {
	// Name is that of the StatefulSet, or the like, and Part tells the sets of one resource apart.
	Name, Part       string
	Stateful, Daemon bool
	Replicas         *int32
	Template         corev1.PodTemplateSpec
	// Partial is set when the operator may add further labels and containers.
	Partial bool
	// Assumed are containers whose size an administrator may have changed.
	Assumed []corev1.Container
	// Claims are templates. One with a generateName has there the format of its claims' names.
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
	// AvoidsStable keeps new pods off the nodes of old ones; the weight 0 requires that.
	AvoidsStable *int32

	// Lender has the template if Borrows is set, and the resources if the set has none.
	Lender  finding.Object
	Borrows bool
	// ScaleDown says what becomes of a Deployment that lends.
	ScaleDown string
}

// OperatorBudget is a PodDisruptionBudget that an operator makes.
type OperatorBudget struct {
	Spec policyv1.PodDisruptionBudgetSpec
	// Field decides what it allows, and Remedy says how to have it allow an eviction.
	Field  source.Field
	Remedy string
	// Off is the switch that removes it, if there is one.
	Off source.Field
}

// Fields says where a kind keeps things.
type Fields struct {
	Replicas, PodSpec, Strategy, Rolling source.Field
	// Claims is set where it is not a list of templates under spec.
	Claims source.Field
	// Moved are the parts of the pod's spec that are not below PodSpec. The first that matches holds.
	Moved []Move
}

// Move gives the place in a resource of a part of its pods' spec.
type Move struct {
	From, To source.Field
	// Implied is set when the operator makes the part up, and To at most switches it on.
	Implied bool
}

// InPod returns the path of a field of the pod's spec.
func (f *Fields) InPod(field ...string) source.Field {
	for _, move := range f.Moved {
		if source.Field(field).Within(move.From) {
			return move.To.Key(field[len(move.From):]...)
		}
	}
	return f.PodSpec.Key(field...)
}

// Implies reports whether a field of the pod's spec is written nowhere.
func (f *Fields) Implies(field source.Field) bool {
	return slices.ContainsFunc(f.Moved, func(move Move) bool { return move.Implied && field.Within(move.From) })
}

func (s *PodSet) move(from string, to source.Field) {
	s.Fields.Moved = append(s.Fields.Moved, Move{From: source.Dotted(from), To: to})
}

func (s *PodSet) imply(from, to source.Field) {
	s.Fields.Moved = slices.Insert(s.Fields.Moved, 0, Move{from, to, true})
}

// statefulSet starts a set from the count at a field.
func (d *decoder) statefulSet(name string, replicas source.Field) PodSet {
	return PodSet{
		Name:     name,
		Stateful: true,
		Partial:  true,
		Replicas: valueAt[*int32](d, replicas, nil),
		Fields:   Fields{Replicas: replicas},
	}
}

func (s *PodSet) label(own map[string]string) {
	s.Template.Labels = labels.Merge(s.Template.Labels, own)
}

// mainContainer gives a container the resources that are written at a field, below any
// that its own entry has. It adds the container if there is none.
func (d *decoder) mainContainer(s *PodSet, name string, at source.Field) *corev1.ResourceRequirements {
	pod := &s.Template.Spec
	i := slices.IndexFunc(pod.Containers, func(container corev1.Container) bool { return container.Name == name })
	if i < 0 {
		i = len(pod.Containers)
		pod.Containers = append(pod.Containers, corev1.Container{Name: name})
	}
	own := &pod.Containers[i].Resources
	stated := valueAt(d, at.Key("resources"), corev1.ResourceRequirements{})
	if len(own.Requests)+len(own.Limits) == 0 {
		s.Fields.Moved = append(s.Fields.Moved, Move{From: source.Field{"containers"}.Index(i), To: at})
	}
	own.Requests, own.Limits = overlaid(stated.Requests, own.Requests), overlaid(stated.Limits, own.Limits)
	return own
}

func overlaid(base, top corev1.ResourceList) corev1.ResourceList {
	if base == nil {
		return top
	}
	maps.Copy(base, top)
	return base
}

// Sizes makes a list of CPU and memory, without those that are empty.
func Sizes(cpu, memory string) corev1.ResourceList {
	list := corev1.ResourceList{}
	for name, text := range map[corev1.ResourceName]string{corev1.ResourceCPU: cpu, corev1.ResourceMemory: memory} {
		if amount, err := resource.ParseQuantity(text); err == nil {
			list[name] = amount
		}
	}
	return list
}

// AvoidPods adds an anti-affinity term, and returns its place. The weight 0 makes it required.
func AvoidPods(pod *corev1.PodSpec, term corev1.PodAffinityTerm, weight int32) source.Field {
	pod.Affinity = pod.Affinity.DeepCopy()
	if pod.Affinity == nil {
		pod.Affinity = &corev1.Affinity{}
	}
	if pod.Affinity.PodAntiAffinity == nil {
		pod.Affinity.PodAntiAffinity = &corev1.PodAntiAffinity{}
	}
	at := source.Field{"affinity", "podAntiAffinity"}
	if required := &pod.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution; weight == 0 {
		*required = append(*required, term)
		return at.Key("requiredDuringSchedulingIgnoredDuringExecution").Index(len(*required) - 1)
	}
	preferred := &pod.Affinity.PodAntiAffinity.PreferredDuringSchedulingIgnoredDuringExecution
	*preferred = append(*preferred, corev1.WeightedPodAffinityTerm{Weight: weight, PodAffinityTerm: term})
	return at.Key("preferredDuringSchedulingIgnoredDuringExecution").Index(len(*preferred) - 1).Key("podAffinityTerm")
}

// claim makes a template from a size and a class, which are written at fields.
func (d *decoder) claim(
	name string,
	spec corev1.PersistentVolumeClaimSpec,
	size, class source.Field,
) corev1.PersistentVolumeClaim {
	claim := corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: spec}
	d.decode(class, &claim.Spec.StorageClassName)
	if d.has(size) {
		claim.Spec.Resources.Requests = corev1.ResourceList{
			corev1.ResourceStorage: valueAt(d, size, resource.Quantity{}),
		}
	}
	return withAccessMode(claim)
}

func withAccessMode(claim corev1.PersistentVolumeClaim) corev1.PersistentVolumeClaim {
	if len(claim.Spec.AccessModes) == 0 {
		claim.Spec.AccessModes = []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce}
	}
	return claim
}

func selecting(matched map[string]string) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: matched}
}

func (s *PodSet) count() int32 {
	if s.Replicas == nil {
		return 1
	}
	return max(*s.Replicas, 0)
}
