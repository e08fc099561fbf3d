package inventory

import (
	corev1 "k8s.io/api/core/v1"

	"fmt"

	"github.com/schedlint/schedlint/internal/manifest"
)

// isDumpedObject recognizes what `kubectl get -o yaml` or `-o json` prints, for the kinds that bear on scheduling.
func isDumpedObject(d document) bool { return d.object != nil && d.object.Value != nil }

func (r *reader) readDumpedObject(d document) {
	object := d.object
	// Only its operator knows which types the fields of a custom resource take.
	if _, isCustom := object.Value.(*manifest.CustomWorkload); !isCustom {
		for _, fault := range object.Faults {
			r.failAt(object, fault.Field, fmt.Sprintf("%s: %s", object.Ref, fault.Message), fault.Remedy)
		}
	}
	if pod, isPod := object.Value.(*corev1.Pod); isPod {
		applyResizeStatus(object, pod)
	}
	r.add(object)
}
