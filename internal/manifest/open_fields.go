package manifest

import (
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/source"
)

// WithOpenFields is Edited for an object of which some fields may have any value, and so have no fault.
func WithOpenFields(object *Object, open []source.Field, edits []finding.Edit) (*Object, error) {
	edited, err := Edited(object, edits)
	if err != nil {
		return nil, err
	}
	edited.unknown = slices.Concat(edited.unknown, open)
	edited.Faults = lists.Filter(edited.Faults, func(fault FieldError) bool { return !edited.IsOpen(fault.Field) })
	return edited, nil
}

// IsOpen reports whether a value that is not known lies at a field, above it or below it.
func (o *Object) IsOpen(field source.Field) bool {
	overlaps := func(other source.Field) bool { return field.Within(other) || other.Within(field) }
	return len(field) > 0 && slices.ContainsFunc(o.unknown, overlaps)
}
