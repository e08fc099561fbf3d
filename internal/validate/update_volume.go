package validate

import (
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/schedlint/schedlint/internal/kube"
)

// volume takes copies, which it changes.
func (u *update) volume(before, after *corev1.PersistentVolumeSpec) {
	fillPersistentVolumeDefaults(before)
	fillPersistentVolumeDefaults(after)
	if before.CSI != nil && after.CSI != nil {
		// This one secret may be added later.
		fill(&before.CSI.ControllerExpandSecretRef, after.CSI.ControllerExpandSecretRef)
	}
	u.volumeSource(diff("spec", before.PersistentVolumeSource, after.PersistentVolumeSource))
	u.immutable(diff("spec.volumeMode", before.VolumeMode, after.VolumeMode))
	if before.NodeAffinity != nil && !u.Release.Has(kube.MutableVolumeAffinity) {
		renameBetaLabels(before.NodeAffinity, after.NodeAffinity)
		u.immutable(diff("spec.nodeAffinity", before.NodeAffinity, after.NodeAffinity))
	}
	if u.Release.Has(kube.VolumeAttributesClass) {
		isRemoved := before.VolumeAttributesClassName != nil && after.VolumeAttributesClassName == nil
		u.refuseIf(isRemoved, "spec.volumeAttributesClassName", "may change, but cannot be removed")
	}
}

// volumeSource names the source itself, such as spec.csi, since the rest of the spec may change.
func (u *update) volumeSource(c comparison) {
	if len(c.differences) > 0 {
		c.field = c.field.Key(c.differences[0].field[len(c.field)])
		u.immutable(c)
	}
}

// stableLabels are the successors of the beta labels of a node.
var stableLabels = map[string]string{
	corev1.LabelFailureDomainBetaZone:   corev1.LabelTopologyZone,
	corev1.LabelFailureDomainBetaRegion: corev1.LabelTopologyRegion,
	corev1.LabelInstanceType:            corev1.LabelInstanceTypeStable,
	"beta.kubernetes.io/arch":           corev1.LabelArchStable,
	"beta.kubernetes.io/os":             corev1.LabelOSStable,
}

// renameBetaLabels makes in before the one change that a volume's node affinity allows.
func renameBetaLabels(before, after *corev1.VolumeNodeAffinity) {
	old := volumeRequirements(before)
	current := volumeRequirements(after)
	for i := range min(len(old), len(current)) {
		if stableLabels[old[i].Key] == current[i].Key {
			old[i].Key = current[i].Key
		}
	}
}

func volumeRequirements(affinity *corev1.VolumeNodeAffinity) (all []*corev1.NodeSelectorRequirement) {
	if affinity == nil || affinity.Required == nil {
		return nil
	}
	for _, term := range affinity.Required.NodeSelectorTerms {
		for i := range term.MatchExpressions {
			all = append(all, &term.MatchExpressions[i])
		}
	}
	return all
}

func (u *update) storageClass(before, after *storagev1.StorageClass) {
	const deletes, immediate = corev1.PersistentVolumeReclaimDelete, storagev1.VolumeBindingImmediate
	u.immutable(diff("provisioner", before.Provisioner, after.Provisioner))
	u.immutable(diff("parameters", before.Parameters, after.Parameters))
	u.immutable(diffOptional("reclaimPolicy", before.ReclaimPolicy, after.ReclaimPolicy, deletes))
	u.immutable(diffOptional("volumeBindingMode", before.VolumeBindingMode, after.VolumeBindingMode, immediate))
}
