package validate

import (
	corev1 "k8s.io/api/core/v1"

	batchv1 "k8s.io/api/batch/v1"

	"github.com/schedlint/schedlint/internal/manifest"
)

func isReplacedByArgo(object *manifest.Object) bool {
	return hasArgoOption(object, "Replace=true") || object.Sync.Replaces && !hasArgoOption(object, "Replace=false")
}

// LostOnReplace names the immutable field that the API server fills in, and that Argo CD would remove by replacing
// the object without force. It is empty if there is none.
func LostOnReplace(object *manifest.Object) string {
	if object.Value == nil || object.Sync.Tool == "Flux" || !isReplacedByArgo(object) || isRecreated(object) {
		return ""
	}
	switch value := object.Value.(type) {
	case *batchv1.Job:
		if !valueOr(value.Spec.ManualSelector, false) {
			return "spec.selector"
		}
	case *corev1.PersistentVolumeClaim:
		if value.Spec.VolumeName == "" {
			return "spec.volumeName"
		}
	}
	return ""
}
