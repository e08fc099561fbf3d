package storage

import (
	"cmp"
	"slices"
	"time"

	storagev1 "k8s.io/api/storage/v1"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster/provenance"
)

// defaultClassAnnotations each mark a StorageClass as a default.
var defaultClassAnnotations = []string{
	"storageclass.kubernetes.io/is-default-class",
	"storageclass.beta.kubernetes.io/is-default-class",
}

func isDefaultClass(class *manifest.Object) bool {
	isSet := func(annotation string) bool { return class.Value.GetAnnotations()[annotation] == "true" }
	return slices.ContainsFunc(defaultClassAnnotations, isSet)
}

// WithoutDefault returns a copy of a StorageClass that is no default.
func WithoutDefault(object *manifest.Object) *manifest.Object {
	class := object.Value.(*storagev1.StorageClass).DeepCopy()
	for _, annotation := range defaultClassAnnotations {
		delete(class.Annotations, annotation)
	}
	changed := *object
	changed.Value = class
	return &changed
}

// DefaultClasses lists the classes that a claim without one may get, the likeliest first. The API server
// takes the newest default, and of equally new ones the first by name. So there are several only if it
// is not known which is the newest. existing holds the objects of the inventory.
func DefaultClasses(classes []provenance.Object, existing []*manifest.Object) []*manifest.Object {
	// Applying a class that exists does not make it newer.
	created := map[finding.Object]time.Time{}
	for _, object := range existing {
		if class, isClass := object.Value.(*storagev1.StorageClass); isClass {
			created[object.Ref] = class.CreationTimestamp.Time
		}
	}
	var added, dated, undated, ofOtherUnits []*manifest.Object
	for _, class := range classes {
		at, exists := created[class.Ref]
		switch {
		case !isDefaultClass(class.Object):
		case class.Provenance == provenance.InOtherUnit:
			ofOtherUnits = append(ofOtherUnits, class.Object)
		case !exists:
			added = append(added, class.Object)
		case at.IsZero():
			undated = append(undated, class.Object)
		default:
			dated = append(dated, class.Object)
		}
	}
	if len(added) > 0 {
		return slices.Concat(added, ofOtherUnits)
	}
	slices.SortFunc(dated, func(a, b *manifest.Object) int {
		return cmp.Or(created[b.Ref].Compare(created[a.Ref]), cmp.Compare(a.Ref.Name, b.Ref.Name))
	})
	newest := dated[:min(1, len(dated))]
	return slices.Concat(newest, undated, ofOtherUnits)
}
