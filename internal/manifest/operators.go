package manifest

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/source"
)

// This file holds the steps that the operator_*.go files share.

// The weights that AvoidPods takes.
const (
	requiredWeight = 0
	highestWeight  = 100
)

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

// setWrittenAt records where in the resource a part of the pod's spec is written.
func (s *PodSet) setWrittenAt(inPod, inResource source.Field) {
	s.Fields.Moved = append(s.Fields.Moved, Move{From: inPod, To: inResource})
}

// setImpliedBy records that the operator generates a part of the pod's spec, and which field asks for it.
func (s *PodSet) setImpliedBy(inPod, inResource source.Field) {
	s.Fields.Moved = slices.Insert(s.Fields.Moved, 0, Move{From: inPod, To: inResource, Implied: true})
}

func (s *PodSet) addLabels(added map[string]string) {
	s.Template.Labels = labels.Merge(s.Template.Labels, added)
}

// addDefaultSpread adds an operator's own constraint, unless the user has one on its topology key.
func (s *PodSet) addDefaultSpread(impliedBy source.Field, constraint corev1.TopologySpreadConstraint) {
	pod := &s.Template.Spec
	for _, own := range pod.TopologySpreadConstraints {
		if own.TopologyKey == constraint.TopologyKey {
			return
		}
	}
	index := len(pod.TopologySpreadConstraints)
	s.setImpliedBy(source.Field{"topologySpreadConstraints"}.Index(index), impliedBy)
	pod.TopologySpreadConstraints = append(pod.TopologySpreadConstraints, constraint)
}

// mainContainer gives the named container the resources under a field, except those that its own
// entry in the pod template sets. It adds the container if there is none, and returns its resources.
func (d *decoder) mainContainer(set *PodSet, name string, at source.Field) *corev1.ResourceRequirements {
	pod := &set.Template.Spec
	i := containerIndex(pod.Containers, name)
	if i < 0 {
		i = len(pod.Containers)
		pod.Containers = append(pod.Containers, corev1.Container{Name: name})
	}
	own := &pod.Containers[i].Resources
	if isUnsized(own) {
		set.setWrittenAt(source.Field{"containers"}.Index(i), at)
	}
	stated := valueAt(d, at.Key("resources"), corev1.ResourceRequirements{})
	own.Requests = overlay(stated.Requests, own.Requests)
	own.Limits = overlay(stated.Limits, own.Limits)
	return own
}

func containerIndex(containers []corev1.Container, name string) int {
	return slices.IndexFunc(containers, func(container corev1.Container) bool { return container.Name == name })
}

func isUnsized(resources *corev1.ResourceRequirements) bool {
	return len(resources.Requests) == 0 && len(resources.Limits) == 0
}

// guaranteedContainer makes a container whose requests equal its limits.
func guaranteedContainer(name, cpu, memory string) corev1.Container {
	resources := corev1.ResourceRequirements{Requests: Sizes(cpu, memory), Limits: Sizes(cpu, memory)}
	return corev1.Container{Name: name, Resources: resources}
}

// overlay copies the amounts of top into base, and returns the result.
func overlay(base, top corev1.ResourceList) corev1.ResourceList {
	if base == nil {
		return top
	}
	maps.Copy(base, top)
	return base
}

// Sizes makes a list of CPU and memory, without an amount that is empty.
func Sizes(cpu, memory string) corev1.ResourceList {
	list := corev1.ResourceList{}
	if amount, err := resource.ParseQuantity(cpu); err == nil {
		list[corev1.ResourceCPU] = amount
	}
	if amount, err := resource.ParseQuantity(memory); err == nil {
		list[corev1.ResourceMemory] = amount
	}
	return list
}

// AvoidPods adds an anti-affinity term, and returns its field in the pod's spec. The weight 0 makes it required.
func AvoidPods(pod *corev1.PodSpec, term corev1.PodAffinityTerm, weight int32) source.Field {
	// The affinity may be shared with another pod.
	pod.Affinity = cmp.Or(pod.Affinity.DeepCopy(), &corev1.Affinity{})
	if pod.Affinity.PodAntiAffinity == nil {
		pod.Affinity.PodAntiAffinity = &corev1.PodAntiAffinity{}
	}
	at := source.Field{"affinity", "podAntiAffinity"}
	if weight == requiredWeight {
		required := &pod.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution
		*required = append(*required, term)
		return at.Key("requiredDuringSchedulingIgnoredDuringExecution").Index(len(*required) - 1)
	}
	preferred := &pod.Affinity.PodAntiAffinity.PreferredDuringSchedulingIgnoredDuringExecution
	*preferred = append(*preferred, corev1.WeightedPodAffinityTerm{Weight: weight, PodAffinityTerm: term})
	return at.Key("preferredDuringSchedulingIgnoredDuringExecution").Index(len(*preferred) - 1).Key("podAffinityTerm")
}

// claimTemplate makes a volume claim template with the usual access mode.
func claimTemplate(name string) corev1.PersistentVolumeClaim {
	return withAccessMode(corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Name: name}})
}

func withAccessMode(claim corev1.PersistentVolumeClaim) corev1.PersistentVolumeClaim {
	if len(claim.Spec.AccessModes) == 0 {
		claim.Spec.AccessModes = []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce}
	}
	return claim
}

// decodeStorage gives a claim the size and the StorageClass that are written at two fields.
func (d *decoder) decodeStorage(claim *corev1.PersistentVolumeClaim, size, storageClass source.Field) {
	d.decode(storageClass, &claim.Spec.StorageClassName)
	if d.has(size) {
		amount := valueAt(d, size, resource.Quantity{})
		claim.Spec.Resources.Requests = corev1.ResourceList{corev1.ResourceStorage: amount}
	}
}

func selecting(matched map[string]string) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: matched}
}
