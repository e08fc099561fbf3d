// Package provenance merges the objects that a unit can see, and keeps where each is defined:
// in the unit itself, in the inventory, or in another unit.
package provenance

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
)

// Place is where an object is defined.
type Place int

// The places that define objects, from the most binding to the least.
const (
	InUnit Place = iota
	InInventory
	InOtherUnit
)

// Object is an object that a unit can see.
type Object struct {
	*manifest.Object
	Provenance Place
}

// Merge lists each object once. Applying the unit overwrites the inventory's copy, which in turn is
// surer than another unit's. Pods, nodes and the kinds that have no bearing on scheduling are left out.
func Merge(own, existing, shared []*manifest.Object) []Object {
	merged := make([]Object, 0, len(existing))
	seen := make(map[finding.Object]bool, len(existing))
	add := func(objects []*manifest.Object, place Place) {
		for _, object := range objects {
			switch object.Value.(type) {
			case nil, *corev1.Pod, *corev1.Node:
				continue
			}
			if !seen[object.Ref] {
				seen[object.Ref] = true
				merged = append(merged, Object{Object: object, Provenance: place})
			}
		}
	}
	add(own, InUnit)
	add(existing, InInventory)
	add(shared, InOtherUnit)
	return merged
}
