package manifest

import (
	"slices"
	"strings"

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
	// Value points to the k8s.io/api type, or to a type of this package for a custom resource. It is
	// nil for a kind that has no bearing on scheduling. Whatever their apiVersion, a
	// HorizontalPodAutoscaler is of autoscaling/v2, and a PodDisruptionBudget of policy/v1.
	Value metav1.Object
	// Faults are the fields that could not be decoded; Value lacks them.
	Faults []FieldError
	// Unchecked hold a placeholder; Value lacks them.
	Unchecked UncheckedFields
	Ignores   []Ignore
	// Assumption is what had to be assumed to render the object, if anything. It completes
	// the sentence "it is assumed that".
	Assumption string
	// Certain, if set, answers CertainPart. It may render again.
	Certain func() *Object
	// Sync is the zero value unless Flux or Argo CD is known to deploy the object.
	Sync Sync
	// Origin starts as the place in the text that Read was given. The caller of Read
	// may wrap or replace it before the object is shared.
	Origin Origin

	// readFrom is nil for an object that was made in code.
	readFrom *textOrigin
	// unknown are all the fields whose value is not known, whether or not they affect scheduling.
	unknown []source.Field
	// uncovered are the places in a custom resource that evidently describe pods, and that no definition covers.
	uncovered []source.Field
}

// Sync says how a GitOps tool applies an object.
type Sync struct {
	// Tool is "Flux" or "Argo CD".
	Tool string
	// By is the tool's own object, such as a HelmRelease or an Application.
	By finding.Object
	// Recreates is set if the tool deletes and creates an object whose update is refused.
	Recreates bool
	// ServerSide is set if an Argo CD Application asks for server-side apply, and Replaces if for kubectl replace.
	ServerSide, Replaces bool
	// KeepsReplicas is set if a sync leaves the live replica count alone.
	KeepsReplicas bool
	// OnUpgrade is set if only a new Helm release applies the object again.
	OnUpgrade bool
}

// Undecided reports whether nothing can be said of a field, because a fault or
// a placeholder lies at it, above it or below it.
func (o *Object) Undecided(field source.Field) bool {
	overlaps := func(other source.Field) bool {
		return len(other) > 0 && (field.Within(other) || other.Within(field))
	}
	affects := func(fault FieldError) bool {
		return !fault.Tolerated && (overlaps(fault.Field) || overlaps(fault.Meant))
	}
	return slices.ContainsFunc(o.unknown, overlaps) || slices.ContainsFunc(o.Faults, affects)
}

// MakesPods reports whether the object is a workload of a kind that is simulated.
func (o *Object) MakesPods() bool {
	switch o.Value.(type) {
	case *appsv1.Deployment, *appsv1.StatefulSet, *appsv1.DaemonSet, *appsv1.ReplicaSet,
		*batchv1.Job, *batchv1.CronJob, *corev1.Pod, *corev1.ReplicationController, *CustomWorkload:
		return true
	}
	return false
}

// HasUnknown reports whether a placeholder lies at or below a key, at any depth.
func (o *Object) HasUnknown(key string) bool { return UncheckedFields(o.unknown).Has(key) }

// ChartFolder has a slash at each end. It is "/" for an object that comes from no chart.
func (o *Object) ChartFolder() string {
	if o.Origin == nil {
		return "/"
	}
	file := "/" + o.Origin.File()
	end := max(strings.LastIndex(file, "/templates/"), 0)
	return file[:end] + "/"
}
