package validate

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	volumehelpers "k8s.io/component-helpers/storage/volume"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
)

const sizeOfClaim = "spec.resources.requests.storage"

func (u *update) claim(before, after *corev1.PersistentVolumeClaim) {
	stored, updated := storedClaim(before), storedClaim(after)
	u.immutable(diff("spec.accessModes", stored.AccessModes, updated.AccessModes))
	u.immutable(diff("spec.volumeMode", stored.VolumeMode, updated.VolumeMode))
	u.immutable(diff("spec.selector", stored.Selector, updated.Selector))
	u.immutable(diff("spec.resources.limits", stored.Resources.Limits, updated.Resources.Limits))
	u.dataSource(stored, updated)

	existing := u.existingClaim()
	u.volumeName(stored.VolumeName, updated.VolumeName, existing.Spec.VolumeName)
	u.claimClass(before, after, existing)
	if u.knows(source.Dotted(sizeOfClaim)) {
		u.claimSize(*updated.Resources.Requests.Storage(), before, existing)
	}
}

// volumeName may be set once, whether by the manifest or by binding.
func (u *update) volumeName(before, after, bound string) {
	switch {
	case before != "":
		u.immutable(diff("spec.volumeName", before, after))
	case after != "" && bound != "":
		u.immutable(diff("spec.volumeName", bound, after))
	case after != "":
		u.skip("spec.volumeName is accepted only if the claim is not bound to another volume")
	}
}

func storedClaim(claim *corev1.PersistentVolumeClaim) *corev1.PersistentVolumeClaimSpec {
	spec := claim.Spec.DeepCopy()
	fillClaimDefaults(spec)
	return spec
}

// existingClaim is the claim as the inventory has it, or else an empty one.
func (u *update) existingClaim() *corev1.PersistentVolumeClaim {
	for _, object := range u.Existing {
		if claim, ok := object.Value.(*corev1.PersistentVolumeClaim); ok && object.Ref == u.after.Ref {
			return claim
		}
	}
	return &corev1.PersistentVolumeClaim{}
}

// dataSource allows for the API server's copying of dataSource to dataSourceRef, and back.
func (u *update) dataSource(before, after *corev1.PersistentVolumeClaimSpec) {
	if before.DataSourceRef == nil && after.DataSourceRef == nil {
		// A dataSource of any other kind is dropped, and one that is removed comes back from its copy.
		if isCloneOrSnapshot(after.DataSource) {
			u.immutable(diff("spec.dataSource", before.DataSource, after.DataSource))
		}
		return
	}
	if sourceOf(after) != nil {
		u.immutable(diff("spec.dataSourceRef", sourceOf(before), sourceOf(after)))
	}
}

func isCloneOrSnapshot(from *corev1.TypedLocalObjectReference) bool {
	return from != nil && (from.Kind == "PersistentVolumeClaim" || from.Kind == "VolumeSnapshot")
}

func sourceOf(spec *corev1.PersistentVolumeClaimSpec) *corev1.TypedObjectReference {
	if spec.DataSourceRef != nil || spec.DataSource == nil {
		return spec.DataSourceRef
	}
	from := spec.DataSource
	return &corev1.TypedObjectReference{APIGroup: from.APIGroup, Kind: from.Kind, Name: from.Name}
}

func (u *update) claimClass(before, after, existing *corev1.PersistentVolumeClaim) {
	const path = "spec.storageClassName"
	written := after.Spec.StorageClassName
	switch {
	case before.Spec.StorageClassName != nil:
		u.immutable(diff(path, before.Spec.StorageClassName, written))
	case !u.knows(source.Dotted(path)) || written == nil:
	case volumehelpers.PersistentVolumeClaimHasClass(before):
		// The class may move from the beta annotation to the field.
		u.immutable(diff(path, volumehelpers.GetPersistentVolumeClaimClass(before), *written))
	case existing.Spec.StorageClassName != nil:
		u.immutable(diff(path, existing.Spec.StorageClassName, written))
	default:
		u.namesDefaultClass(*written)
	}
}

// namesDefaultClass checks a class that is written out, where the claim was given the cluster's default.
func (u *update) namesDefaultClass(written string) {
	switch defaults := u.defaultClasses(); {
	case len(defaults) == 0:
		u.skip("spec.storageClassName must name the class that the claim was given, and no default class is known")
	case !slices.Contains(defaults, written):
		u.refuse(Immutable{
			Field:   source.Dotted("spec.storageClassName"),
			Problem: fmt.Sprintf("%s, and the claim was given the default class %q", isImmutable, defaults[0]),
			Unless:  "it is older than that default",
		})
	}
}

func (u *update) defaultClasses() (names []string) {
	for _, class := range valuesOfType[*storagev1.StorageClass](u.Declared, u.Existing) {
		if class.Annotations["storageclass.kubernetes.io/is-default-class"] == "true" {
			names = append(names, class.Name)
		}
	}
	return lists.Union(names)
}

func (u *update) claimSize(size resource.Quantity, before, existing *corev1.PersistentVolumeClaim) {
	stored := *before.Spec.Resources.Requests.Storage()
	// The claim may have been resized by hand.
	if running := existing.Spec.Resources.Requests.Storage(); !running.IsZero() && !size.Equal(stored) {
		stored = *running
	}
	switch size.Cmp(stored) {
	case -1:
		// After an expansion that failed, the request may go back to anything above the volume's size.
		capacity := existing.Status.Capacity.Storage()
		recovers := u.Release.Has(kube.RecoverExpansion) && !capacity.IsZero() && size.Cmp(*capacity) > 0
		u.refuseIf(!recovers, sizeOfClaim, "cannot be lowered")
	case 1:
		u.claimGrowth(before, existing)
	}
}

// claimGrowth checks that a claim is bound, and that its class allows expansion.
func (u *update) claimGrowth(before, existing *corev1.PersistentVolumeClaim) {
	refusal := Immutable{
		Field:   source.Dotted(sizeOfClaim),
		Problem: "cannot be raised until the claim is bound",
		Remedy:  "raise it once the claim is bound; only one that is still Pending can be deleted without loss",
	}
	name, isGuessed := u.classOf(before, existing)
	class := u.describeClass(name)
	mayBeBound := before.Spec.VolumeName != "" || existing.Spec.VolumeName != ""
	switch {
	case existing.Status.Phase == corev1.ClaimPending:
	case name == "" && !isGuessed:
		refusal.Problem = "cannot be raised on a claim that has no StorageClass"
		refusal.Remedy = ""
	case class.isFixedInSize:
		refusal.Problem = fmt.Sprintf("cannot be raised, because StorageClass %q does not allow volume expansion", name)
		refusal.Remedy = "first set allowVolumeExpansion: true on the class, if its driver can do that, or revert the change"
		if isGuessed {
			refusal.Unless = "the claim is older than that default class"
		}
	case class.waitsForPod && u.IsUnmounted && !mayBeBound:
		refusal.Problem += ", and it is still waiting for its first pod"
		refusal.Unless = "a pod that is not known here has mounted it"
	default:
		if !class.expands {
			u.skip("its size is raised, and its StorageClass is not known to allow volume expansion")
		}
		return
	}
	u.refuse(refusal)
}

// classOf names a claim's class. For one that names none, the guess is the default class, or "" if that is not known.
func (u *update) classOf(claims ...*corev1.PersistentVolumeClaim) (name string, isGuessed bool) {
	for _, claim := range claims {
		if volumehelpers.PersistentVolumeClaimHasClass(claim) {
			return volumehelpers.GetPersistentVolumeClaimClass(claim), false
		}
	}
	if u.before.Undecided(source.Dotted("spec.storageClassName")) {
		return "", true
	}
	if defaults := u.defaultClasses(); len(defaults) == 1 {
		return defaults[0], true
	}
	return "", true
}

// classFacts are what all the definitions of a StorageClass say together. Each is false if it is not known.
type classFacts struct{ expands, isFixedInSize, waitsForPod bool }

func (u *update) describeClass(name string) (facts classFacts) {
	note := func(object *manifest.Object, isWhole bool) {
		class, ok := object.Value.(*storagev1.StorageClass)
		if !ok || class.Name != name {
			return
		}
		isStated := class.AllowVolumeExpansion != nil ||
			isWhole && !object.Undecided(source.Field{"allowVolumeExpansion"})
		facts.isFixedInSize = facts.isFixedInSize || isStated
		facts.expands = facts.expands || valueOr(class.AllowVolumeExpansion, false)
		facts.waitsForPod = valueOr(class.VolumeBindingMode, "") == storagev1.VolumeBindingWaitForFirstConsumer
	}
	for _, object := range u.Declared {
		note(object, true)
	}
	for _, object := range u.Existing {
		// An inventory that was shortened or written by hand may leave the field out.
		note(object, object.Value != nil && object.Value.GetUID() != "")
	}
	facts.isFixedInSize = facts.isFixedInSize && !facts.expands
	return facts
}
