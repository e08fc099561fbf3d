package units

import (
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
)

// distinct keeps one object of each identity: the first of identical copies,
// and otherwise the last, as when they are applied in turn. It says which
// definitions that leaves unchecked.
func distinct(objects []*manifest.Object) (kept []*manifest.Object, skipped []finding.Skipped) {
	index := make(map[finding.Object]int, len(objects))
	for _, object := range objects {
		i, seen := index[object.Ref]
		if !seen {
			index[object.Ref] = len(kept)
			kept = append(kept, object)
			continue
		}
		earlier := kept[i]
		if earlier.Digest() == object.Digest() {
			continue
		}
		kept[i] = object
		if object.Value != nil {
			const again = "%s is defined again in %s, and only that later definition is checked"
			reason := fmt.Sprintf(again, object.Ref, object.Origin.File())
			skipped = append(skipped, finding.Skipped{Path: earlier.Origin.File(), Reason: reason, Object: object.Ref})
		}
	}
	return kept, skipped
}

// withoutOwned drops what another of the objects makes, such as the
// ReplicaSets and Pods that a dump lists beside their Deployment.
func withoutOwned(objects []*manifest.Object) []*manifest.Object {
	if !slices.ContainsFunc(objects, func(object *manifest.Object) bool { return controller(object) != nil }) {
		return objects
	}
	type name struct{ kind, namespace, name string }
	isLoaded := map[name]bool{}
	for _, object := range objects {
		isLoaded[name{object.Ref.Kind, object.Ref.Namespace, object.Ref.Name}] = object.Value != nil
	}
	return slices.DeleteFunc(objects, func(object *manifest.Object) bool {
		owner := controller(object)
		if owner == nil || owner.Kind == object.Ref.Kind {
			return false
		}
		if isLoaded[name{owner.Kind, object.Ref.Namespace, owner.Name}] {
			return true
		}
		// A dump may leave out the ReplicaSet between a Deployment and its pods.
		deployment, hasHash := strings.CutSuffix(owner.Name, "-"+object.Value.GetLabels()["pod-template-hash"])
		isOfDeployment := owner.Kind == "ReplicaSet" && hasHash && deployment != ""
		return isOfDeployment && isLoaded[name{"Deployment", object.Ref.Namespace, deployment}]
	})
}

func controller(object *manifest.Object) *metav1.OwnerReference {
	if object.Value == nil {
		return nil
	}
	return metav1.GetControllerOfNoCopy(object.Value)
}
