package manifest

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedlint/schedlint/internal/source"
)

// WorkloadMapping is an entry of the config's workloads. It tells where a custom resource keeps its pods.
type WorkloadMapping struct {
	Group string `json:"group"`
	Kind  string `json:"kind"`
	// Replicas and Template are dotted paths, such as spec.template.
	Replicas string `json:"replicas"`
	Template string `json:"template"`
}

func (o *Object) isMappedBy(mapping WorkloadMapping) bool {
	return mapping.Group == o.Ref.Group && mapping.Kind == o.Ref.Kind
}

// mapped decodes a custom resource by its mapping. It is nil if there is no template where the mapping says.
func (d *decoder) mapped(mapping WorkloadMapping) metav1.Object {
	template := source.Dotted(mapping.Template)
	if source.TypeOf(source.Get(d.root, template...)) != source.Mapping {
		return nil
	}
	replicas := source.Dotted(mapping.Replicas)
	set := PodSet{Fields: Fields{Replicas: replicas, PodSpec: template.Key("spec")}}
	if replicas != nil {
		d.decode(replicas, &set.Replicas)
		// The decoder marks a count as unchecked only under a name that it knows, such as replicas.
		if d.object.Undecided(replicas) && !d.affectsScheduling() {
			d.object.Unchecked = append(d.object.Unchecked, replicas)
		}
	}
	if d.has(set.Fields.PodSpec) {
		d.decode(template, &set.Template)
	} else {
		d.barePodSpec(&set, template)
	}
	return &CustomWorkload{ObjectMeta: d.metadata(), Sets: []PodSet{set}}
}

// barePodSpec decodes a pod spec that has no template round it, or a few of its fields, to which the operator adds.
func (d *decoder) barePodSpec(set *PodSet, at source.Field) {
	set.Fields.PodSpec = at
	set.Partial = true
	d.decode(at, &set.Template.Spec)
	if len(set.Template.Spec.Containers) == 0 {
		// Without containers, the resources are those of the one that the operator adds, and not pod-level.
		set.Template.Spec.Resources = nil
		d.mainContainer(set, "main", at)
	}
}
