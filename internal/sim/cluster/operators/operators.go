// Package operators lists the sets of pods that a unit's custom resources make.
//
// Package manifest decodes each resource by itself, and has the table of operators. This package
// completes the sets that borrow from another object: a Rollout with a workloadRef takes the template
// of a Deployment, and a KafkaNodePool takes what it does not say itself from its Kafka.
package operators

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
)

// Set is one set of pods of a custom resource, with what it borrows filled in.
type Set struct {
	Object   *manifest.Object
	Declared *manifest.PodSet
	Template *corev1.PodTemplateSpec
	// Fields may point into the lender. Lenders.WrittenIn resolves those that do.
	Fields manifest.Fields
	// LendingDeployment is the Deployment whose template it has, or nil.
	LendingDeployment *manifest.Object
	// NotSimulated says why its pods cannot be known, if they cannot.
	NotSimulated string
}

// Lenders gives the object that a custom resource borrows from.
type Lenders map[*manifest.Object]*manifest.Object

// inLender starts the path of a field that is written in the lender. No key of a manifest is like it.
const inLender = "\x00"

func lenderField(field source.Field) source.Field { return source.Field{inLender}.Key(field...) }

// WrittenIn gives the object and the field that a field of a Set stands for.
func (l Lenders) WrittenIn(object *manifest.Object, field source.Field) (*manifest.Object, source.Field) {
	if len(field) > 0 && field[0] == inLender {
		return l[object], field[1:]
	}
	return object, field
}

// Read lists the sets of the custom resources among a unit's objects.
func Read(objects []*manifest.Object) ([]Set, Lenders) {
	var sets []Set
	lenders := Lenders{}
	for _, object := range objects {
		custom, ok := object.Value.(*manifest.CustomWorkload)
		if !ok {
			continue
		}
		for i := range custom.Sets {
			declared := &custom.Sets[i]
			set := Set{Object: object, Declared: declared, Template: &declared.Template, Fields: declared.Fields}
			if lender := set.borrow(objects); lender != nil {
				lenders[object] = lender
			}
			sets = append(sets, set)
		}
	}
	// A Kafka that has node pools runs no brokers of its own.
	for _, lender := range lenders {
		sets = slices.DeleteFunc(sets, func(s Set) bool { return s.Object == lender && s.Declared.Part == "kafka" })
	}
	return sets, lenders
}

// borrow fills in what the set takes from another object. It returns that object, or nil.
func (s *Set) borrow(objects []*manifest.Object) *manifest.Object {
	ref := s.Declared.Lender
	if ref.Name == "" {
		return nil
	}
	ref.Namespace = s.Object.Ref.Namespace
	i := slices.IndexFunc(objects, func(o *manifest.Object) bool { return o.Ref == ref })
	if i < 0 {
		// A stateful set has a template of its own to fall back on.
		if !s.Declared.Stateful {
			s.NotSimulated = "its template is that of " + ref.String() + ", which is not in the unit"
		}
		return nil
	}
	lender := objects[i]
	if len(lender.Unchecked) > 0 && s.Declared.Borrows {
		s.NotSimulated = ref.String() + ", which lends its template, holds a placeholder"
	}
	switch value := lender.Value.(type) {
	case *appsv1.Deployment:
		s.LendingDeployment = lender
		s.Template = &value.Spec.Template
		s.Fields.PodSpec = lenderField(source.Dotted("spec.template.spec"))
	case *manifest.CustomWorkload:
		if value.Lends != nil {
			s.fillFrom(value.Lends)
		}
	}
	return lender
}

// fillFrom takes the lent template, but for its containers, if the set has none of its own.
// It takes the lent resources likewise.
func (s *Set) fillFrom(lent *manifest.PodSet) {
	template := s.Template.DeepCopy()
	s.Template = template
	if s.Declared.Borrows {
		ownContainers := template.Spec.Containers
		template.Spec = lent.Template.Spec
		template.Spec.Containers = ownContainers
		template.Labels = labels.Merge(lent.Template.Labels, template.Labels)
		template.Annotations = lent.Template.Annotations
		s.Fields.PodSpec = lenderField(lent.Fields.PodSpec)
	}
	container := &template.Spec.Containers[0]
	if len(container.Resources.Requests)+len(container.Resources.Limits) == 0 {
		container.Resources = lent.Template.Spec.Containers[0].Resources
		field := source.Field{"containers"}.Index(0)
		s.Fields.Moved = []manifest.Move{{From: field, To: lenderField(lent.Fields.InPod(field...))}}
	}
}
