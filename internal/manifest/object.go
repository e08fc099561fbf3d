// Package manifest turns YAML documents into typed Kubernetes objects that
// know where they came from.
package manifest

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/source"
)

// Object is one Kubernetes object. It is not changed once it is loaded, so
// units may share it.
type Object struct {
	// Ref has a namespace for every namespaced kind, declared or not.
	Ref finding.Object
	// Value is nil for kinds that have no bearing on scheduling. Otherwise it
	// points to the k8s.io/api type, or to one of this package for a custom resource. Autoscalers
	// of every version are autoscaling/v2, and budgets policy/v1.
	Value metav1.Object
	// Faults are the fields that could not be decoded; Value lacks them.
	Faults []Fault
	// Unchecked are the fields that matter and hold a ${VAR} with no default;
	// Value lacks them.
	Unchecked []source.Field
	Ignores   []Ignore
	// Assumption, if set, is what the object rests on; it reads on from "assumed
	// that". Certain is then the object as far as it is known without, or nil.
	Assumption string
	Certain    *Object
	// Sync is the zero value unless Flux or Argo CD is known to deploy the object.
	Sync Sync
	// Origin may be wrapped or replaced by whoever read the object, before it
	// is shared. It starts as the place in the text that Read was given.
	Origin Origin

	// written is nil for an object that was made in code.
	written *written
	// blanks are all the fields with a placeholder, mattering or not.
	blanks []source.Field
}

// Sync says how a GitOps tool applies an object.
type Sync struct {
	// Tool is "Flux" or "Argo CD", and By is its object.
	Tool string
	By   finding.Object
	// Recreates is set if it deletes and creates an object whose update is refused.
	Recreates bool
	// KeepsReplicas is set if a sync leaves the live replica count alone, and
	// OnUpgrade if only a new release applies the object again.
	KeepsReplicas, OnUpgrade bool
}

// Undecided reports whether nothing can be said of a field, because a fault or
// a placeholder lies at it, above it or below it.
func (o *Object) Undecided(field source.Field) bool {
	overlaps := func(other source.Field) bool { return len(other) > 0 && (field.Within(other) || other.Within(field)) }
	return slices.ContainsFunc(o.blanks, overlaps) || slices.ContainsFunc(o.Faults, func(fault Fault) bool {
		return !fault.Tolerated && (overlaps(fault.Field) || overlaps(fault.Meant))
	})
}

// MakesPods reports whether the object is a workload of a kind that is simulated.
func (o *Object) MakesPods() bool {
	switch o.Value.(type) {
	case *appsv1.Deployment, *appsv1.StatefulSet, *appsv1.DaemonSet, *appsv1.ReplicaSet, *batchv1.Job, *batchv1.CronJob,
		*corev1.Pod, *corev1.ReplicationController, *CustomWorkload:
		return true
	}
	return false
}

// Origin finds the line to edit for a field. It is safe for concurrent use.
type Origin interface {
	// File is the path of the file that defines the object; it is cheap.
	File() string
	// Locate gives the place of the field or, where the field is absent, of
	// its nearest ancestor. It may parse or render again, so it is called
	// only for findings that are shown. The second result holds further
	// places, such as the template line that a value went through.
	Locate(field source.Field) (source.Location, []finding.Related)
}

// FaultKind sorts the reasons for which the API server refuses a field.
type FaultKind int

const (
	// InvalidValue is a wrong type, or a value that validation refuses.
	InvalidValue FaultKind = iota
	// UnknownField is a misspelt or misplaced field.
	UnknownField
	// TooNew is a field or value that the selected release does not have.
	TooNew
	// unreadable is a value that cannot be read as it was meant. Read turns it into a load-error.
	unreadable
)

// Fault is a field that the API server refuses or drops.
type Fault struct {
	Kind  FaultKind
	Field source.Field
	// Message gives the field, its value and what is wrong, without naming
	// the object: `spec.replicas is "three", but must be a whole number`.
	Message string
	Remedy  string
	// Tolerated is set when the object may be accepted all the same: the
	// field is dropped, or may come from a release newer than schedlint.
	Tolerated bool
	// PodsOnly is set when the object is accepted but its pods are refused.
	PodsOnly bool
	// Meant is where an unknown field evidently belongs, if that is clear.
	Meant source.Field
}

// Ignore is an annotation or comment that silences a rule for its object.
type Ignore struct {
	Rule     string
	Reason   string
	Location source.Location
	// FirstLine and LastLine, unless 0, narrow the ignore to the findings that
	// point between those lines of its file.
	FirstLine, LastLine int
}
