package manifest

import "github.com/schedlint/schedlint/internal/source"

// FieldErrorKind sorts the reasons for which the API server refuses a field.
type FieldErrorKind int

const (
	// InvalidValue is a wrong type, or a value that validation refuses.
	InvalidValue FieldErrorKind = iota
	// UnknownField is a misspelt or misplaced field.
	UnknownField
	// TooNew is a field or value that the selected Kubernetes version does not have.
	TooNew
	// unreadable is a value that cannot be read as it was meant. Read drops the object, and reports a load-error.
	unreadable
)

// maxFaults keeps one garbled object or file from flooding the report.
const maxFaults = 100

// FieldError is a field that the API server refuses or drops.
type FieldError struct {
	Kind  FieldErrorKind
	Field source.Field
	// Message gives the field, its value and what is wrong, without naming
	// the object: `spec.replicas is "three", but must be a whole number`.
	Message string
	Remedy  string
	// Tolerated is set when the object may be accepted all the same: the
	// field is dropped, or may come from a Kubernetes newer than schedlint.
	Tolerated bool
	// PodsOnly is set when the object is accepted but its pods are refused.
	PodsOnly bool
	// Meant is where an unknown field evidently belongs, if that is clear.
	Meant source.Field
}
