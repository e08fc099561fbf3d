// Package units decides which objects are deployed together.
package units

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
)

// Distinct keeps one object of each identity: the first of identical copies,
// and otherwise the last, as when they are applied in turn. It says which
// definitions that leaves unchecked.
func Distinct(objects []*manifest.Object) (kept []*manifest.Object, skipped []finding.Skipped) {
	index := make(map[finding.Object]int, len(objects))
	for _, object := range objects {
		i, seen := index[object.Ref]
		switch {
		case !seen:
			index[object.Ref] = len(kept)
			kept = append(kept, object)
		case kept[i].Digest() != object.Digest():
			if object.Value != nil {
				reason := object.Ref.String() + " is defined again in " + object.Origin.File() + ", and only that later definition is checked"
				skipped = append(
					skipped,
					finding.Skipped{Path: kept[i].Origin.File(), Reason: reason, Object: object.Ref},
				)
			}
			kept[i] = object
		}
	}
	return kept, skipped
}

// WithoutOwned drops what another of the objects makes, such as the
// ReplicaSets and Pods that a dump lists beside their Deployment.
func WithoutOwned(objects []*manifest.Object) []*manifest.Object {
	if !slices.ContainsFunc(objects, func(object *manifest.Object) bool { return controller(object) != nil }) {
		return objects
	}
	type name struct{ kind, namespace, name string }
	loaded := map[name]bool{}
	for _, object := range objects {
		loaded[name{object.Ref.Kind, object.Ref.Namespace, object.Ref.Name}] = object.Value != nil
	}
	return slices.DeleteFunc(objects, func(object *manifest.Object) bool {
		owner := controller(object)
		if owner == nil || owner.Kind == object.Ref.Kind {
			return false
		}
		if loaded[name{owner.Kind, object.Ref.Namespace, owner.Name}] {
			return true
		}
		// A dump may leave out the ReplicaSet between a Deployment and its pods.
		hash := "-" + object.Value.GetLabels()["pod-template-hash"]
		cut := len(owner.Name) - len(hash)
		return owner.Kind == "ReplicaSet" && cut > 0 && owner.Name[cut:] == hash &&
			loaded[name{"Deployment", object.Ref.Namespace, owner.Name[:cut]}]
	})
}

func controller(object *manifest.Object) *metav1.OwnerReference {
	if object.Value == nil {
		return nil
	}
	return metav1.GetControllerOfNoCopy(object.Value)
}

// Share shows each unit the classes and namespaces that it lacks, and on which
// all the units that define them agree.
func Share(units []*manifest.Unit) {
	if len(units) < 2 {
		return
	}
	definitions := map[finding.Object][]*manifest.Object{}
	for _, unit := range units {
		for _, object := range unit.Objects {
			if isShared(object.Ref) {
				definitions[object.Ref] = append(definitions[object.Ref], object)
			}
		}
	}
	var agreed []*manifest.Object
	for _, copies := range definitions {
		if !differ(copies) {
			agreed = append(agreed, copies[0])
		}
	}
	manifest.Sort(agreed)
	for _, unit := range units {
		own := map[finding.Object]bool{}
		for _, object := range unit.Objects {
			if isShared(object.Ref) {
				own[object.Ref] = true
			}
		}
		unit.Shared = slices.DeleteFunc(
			slices.Clone(agreed),
			func(object *manifest.Object) bool { return own[object.Ref] },
		)
	}
}

func isShared(ref finding.Object) bool {
	switch ref.Kind + "." + ref.Group {
	case "PriorityClass.scheduling.k8s.io",
		"RuntimeClass.node.k8s.io",
		"StorageClass.storage.k8s.io",
		"Namespace.",
		"NodePool.karpenter.sh":
		return true
	}
	return false
}

func differ(copies []*manifest.Object) bool {
	if len(copies) < 2 {
		return false
	}
	first := copies[0].Digest()
	return slices.ContainsFunc(copies[1:], func(object *manifest.Object) bool { return object.Digest() != first })
}
