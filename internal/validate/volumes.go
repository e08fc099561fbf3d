package validate

import (
	"reflect"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/source"
)

func (c *checker) volumes(field source.Field, volumes []corev1.Volume) {
	seen := map[string]bool{}
	for i := range volumes {
		at, volume := field.Index(i), &volumes[i]
		if c.isClaimTemplate(volume.Name) {
			// The StatefulSet's controller puts its claim in this one's place.
			continue
		}
		c.named(at.Key("name"), volume.Name, dnsLabel)
		c.unique(at.Key("name"), volume.Name, seen)
		switch {
		case countSources(&volume.VolumeSource) > 1:
			c.refuse(at, "has more than one source", "keep one source, such as emptyDir or persistentVolumeClaim")
		case volume.PersistentVolumeClaim != nil && volume.PersistentVolumeClaim.ClaimName == "":
			c.missing(at.Key("persistentVolumeClaim", "claimName"), "name the claim")
		case volume.Ephemeral != nil && volume.Ephemeral.VolumeClaimTemplate == nil:
			c.missing(at.Key("ephemeral", "volumeClaimTemplate"), "describe the claim to make")
		case volume.EmptyDir != nil && volume.EmptyDir.SizeLimit != nil:
			c.notNegative(at.Key("emptyDir", "sizeLimit"), *volume.EmptyDir.SizeLimit)
		}
	}
}

func countSources(volume *corev1.VolumeSource) int {
	count := 0
	sources := reflect.ValueOf(volume).Elem()
	for i := range sources.NumField() {
		if !sources.Field(i).IsZero() {
			count++
		}
	}
	return count
}

func (c *checker) isClaimTemplate(name string) bool {
	set, ok := c.object.Value.(*appsv1.StatefulSet)
	return ok &&
		slices.ContainsFunc(
			set.Spec.VolumeClaimTemplates,
			func(claim corev1.PersistentVolumeClaim) bool { return claim.Name == name },
		)
}

// mounts checks that what a container mounts exists. A Pod is spared, since a
// webhook may add its volumes before it is validated, and so is a StatefulSet,
// which older releases check only through its pods.
func (c *checker) mounts(field, pod source.Field, mounts []corev1.VolumeMount, volumes []corev1.Volume) {
	if kind := c.object.Ref.Kind; kind == "Pod" || kind == "StatefulSet" {
		return
	}
	for i, mount := range mounts {
		exists := slices.ContainsFunc(volumes, func(volume corev1.Volume) bool { return volume.Name == mount.Name })
		if !exists && c.decided(pod.Key("volumes")) {
			c.refuse(
				field.Index(i).Key("name"),
				"is "+source.Quote(mount.Name)+", but the pod has no such volume",
				"add the volume, or remove the mount",
			)
		}
	}
}
