package sharing

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
)

// Join makes one unit of several. Two charts may both name an object after the made-up
// release, and no cluster runs them so. Each of those is put in a namespace of its own name.
func Join(name string, units []*manifest.Unit) *manifest.Unit {
	joined := manifest.NewUnit(name)
	taken := map[finding.Object]bool{}
	moved := clashingCharts(units)
	take := func(list *[]*manifest.Object, object *manifest.Object) {
		if !taken[object.Ref] {
			*list = append(*list, object)
			taken[object.Ref] = true
		}
	}
	for _, unit := range units {
		joined.Incomplete = joined.Incomplete || unit.Incomplete
		for _, object := range unit.Objects {
			if moved[unit] && isMovable(unit, object) {
				object = new(*object)
				object.Ref.Namespace = unit.Deployment.Chart
			}
			take(&joined.Objects, object)
		}
	}
	for _, unit := range units {
		for _, object := range unit.Shared {
			take(&joined.Shared, object)
		}
	}
	manifest.Sort(joined.Objects)
	return joined
}

// isMovable reports whether an object is in the default namespace for want of a release's.
func isMovable(unit *manifest.Unit, object *manifest.Object) bool {
	return unit.Deployment.Chart != "" && object.Ref.Namespace == metav1.NamespaceDefault
}

func clashingCharts(units []*manifest.Unit) map[*manifest.Unit]bool {
	clashing := map[*manifest.Unit]bool{}
	definedBy := map[finding.Object]*manifest.Unit{}
	for _, unit := range units {
		for _, object := range unit.Objects {
			if object.Value == nil || !isMovable(unit, object) {
				continue
			}
			if other := definedBy[object.Ref]; other != nil {
				clashing[unit], clashing[other] = true, true
			}
			definedBy[object.Ref] = unit
		}
	}
	return clashing
}
