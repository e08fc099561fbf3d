package validate

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/source"
)

func (c *checker) volumes(field source.Field, volumes []corev1.Volume) {
	seen := map[string]bool{}
	for i := range volumes {
		at := field.Index(i)
		volume := &volumes[i]
		// The StatefulSet's controller replaces such a volume with its claim.
		if c.isClaimTemplate(volume.Name) {
			continue
		}
		c.name(at.Key("name"), volume.Name, dnsLabel)
		c.unique(at.Key("name"), volume.Name, seen)
		switch {
		case countSetFields(&volume.VolumeSource) > 1:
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

func (c *checker) isClaimTemplate(name string) bool {
	set, isStatefulSet := c.object.Value.(*appsv1.StatefulSet)
	hasName := func(claim corev1.PersistentVolumeClaim) bool { return claim.Name == name }
	return isStatefulSet && slices.ContainsFunc(set.Spec.VolumeClaimTemplates, hasName)
}

// mounts checks that the volumes which a container mounts are among its pod's.
func (c *checker) mounts(field source.Field, mounts []corev1.VolumeMount, pod source.Field, spec *corev1.PodSpec) {
	// A webhook may add volumes to a Pod before it is validated, and older
	// versions check a StatefulSet only through its pods.
	if c.isKind("Pod", "StatefulSet") {
		return
	}
	for i, mount := range mounts {
		isMounted := func(volume corev1.Volume) bool { return volume.Name == mount.Name }
		if !slices.ContainsFunc(spec.Volumes, isMounted) && c.isKnown(pod.Key("volumes")) {
			problem := "is " + source.Quote(mount.Name) + ", but the pod has no such volume"
			c.refuse(field.Index(i).Key("name"), problem, "add the volume, or remove the mount")
		}
	}
}
