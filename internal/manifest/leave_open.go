package manifest

import (
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/source"
)

// LeaveOpen takes a field as not known, like one that holds a ${VAR}. It is for a placeholder that only the
// repository around the object shows to be one, and must be called before the object is shared.
func (o *Object) LeaveOpen(field source.Field) {
	o.Faults = lists.Filter(o.Faults, func(fault FieldError) bool { return !slices.Equal(fault.Field, field) })
	d := decoder{object: o, root: o.Node(), path: field}
	d.markUnknown(d.affectsScheduling())
}

// AffectsScheduling reports whether a field bears on scheduling. The root is the object's Node.
func (o *Object) AffectsScheduling(root *yaml.Node, field source.Field) bool {
	d := decoder{object: o, root: root, path: field}
	return d.affectsScheduling()
}

// CertainPart is the object as far as it is known without its Assumption, or nil.
func (o *Object) CertainPart() *Object {
	if o.Certain == nil {
		return nil
	}
	return o.Certain()
}
