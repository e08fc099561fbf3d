package sharing

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
)

// Join makes one unit of several. Of objects with the same kind, namespace and name, it keeps the first.
//
// Charts that nothing installs are all rendered with the same made-up release, so two of them may
// give an object the same name, which they would not on a real cluster. Each such chart is moved
// to a namespace that is named after it.
func Join(name string, units []*manifest.Unit) *manifest.Unit {
	joined := manifest.NewUnit(name)
	seen := map[finding.Object]bool{}
	appendOnce := func(objects []*manifest.Object, object *manifest.Object) []*manifest.Object {
		if seen[object.Ref] {
			return objects
		}
		seen[object.Ref] = true
		return append(objects, object)
	}
	clashing := clashingCharts(units)
	for _, unit := range units {
		joined.Incomplete = joined.Incomplete || unit.Incomplete
		for _, object := range unit.Objects {
			if clashing[unit] && hasAssumedNamespace(unit, object) {
				moved := *object
				moved.Ref.Namespace = unit.Deployment.Chart
				object = &moved
			}
			joined.Objects = appendOnce(joined.Objects, object)
		}
	}
	for _, unit := range units {
		for _, object := range unit.Shared {
			joined.Shared = appendOnce(joined.Shared, object)
		}
	}
	manifest.Sort(joined.Objects)
	return joined
}

// hasAssumedNamespace reports whether an object is in the default namespace
// only because nothing says where its chart is installed.
func hasAssumedNamespace(unit *manifest.Unit, object *manifest.Object) bool {
	return unit.Deployment.Chart != "" && object.Ref.Namespace == metav1.NamespaceDefault
}

// clashingCharts finds the charts that define the same object in an assumed namespace.
func clashingCharts(units []*manifest.Unit) map[*manifest.Unit]bool {
	clashing := map[*manifest.Unit]bool{}
	definedBy := map[finding.Object]*manifest.Unit{}
	for _, unit := range units {
		for _, object := range unit.Objects {
			if object.Value == nil || !hasAssumedNamespace(unit, object) {
				continue
			}
			if other := definedBy[object.Ref]; other != nil {
				clashing[unit] = true
				clashing[other] = true
			}
			definedBy[object.Ref] = unit
		}
	}
	return clashing
}
