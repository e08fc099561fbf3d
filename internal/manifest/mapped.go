package manifest

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedlint/schedlint/internal/source"
)

// WorkloadMapping tells where a custom resource keeps its pods.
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

func (d *decoder) mapped(mapping WorkloadMapping) metav1.Object {
	template := source.Dotted(mapping.Template)
	if source.TypeOf(source.Get(d.root, template...)) != source.Mapping {
		return nil
	}
	set := PodSet{Fields: Fields{Replicas: source.Dotted(mapping.Replicas), PodSpec: template.Key("spec")}}
	if mapping.Replicas != "" {
		d.decode(set.Fields.Replicas, &set.Replicas)
		if d.object.Undecided(set.Fields.Replicas) && !d.matters() {
			d.object.Unchecked = append(d.object.Unchecked, set.Fields.Replicas)
		}
	}
	if d.has(set.Fields.PodSpec) {
		d.decode(template, &set.Template)
	} else {
		// Some resources hold a bare pod spec, or only some fields of one, to which their operator adds.
		set.Fields.PodSpec = template
		set.Partial = true
		d.decode(template, &set.Template.Spec)
		if len(set.Template.Spec.Containers) == 0 {
			set.Template.Spec.Resources = nil
			d.mainContainer(&set, "main", template)
		}
	}
	return &CustomWorkload{ObjectMeta: d.metadata(), Sets: []PodSet{set}}
}
