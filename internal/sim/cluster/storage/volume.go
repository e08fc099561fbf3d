package storage

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	volumehelpers "k8s.io/component-helpers/storage/volume"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster/selectors"
)

// PersistentVolume is a volume, and the nodes that can mount it.
type PersistentVolume struct {
	*corev1.PersistentVolume
	Object *manifest.Object
	// NodeAffinity is nil if every node can mount it.
	NodeAffinity *corev1.NodeSelector
	// Zones are the values of its zone and region labels, by key.
	Zones map[string][]string
}

// ZoneLabels maps the labels that the VolumeZone plugin reads to their current names.
var ZoneLabels = map[string]string{
	corev1.LabelTopologyZone:            corev1.LabelTopologyZone,
	corev1.LabelFailureDomainBetaZone:   corev1.LabelTopologyZone,
	corev1.LabelTopologyRegion:          corev1.LabelTopologyRegion,
	corev1.LabelFailureDomainBetaRegion: corev1.LabelTopologyRegion,
}

// zoneSeparator joins the zones in the label of a regional volume.
const zoneSeparator = "__"

func (x *Index) addVolumes(objects []*manifest.Object) {
	for _, object := range objects {
		x.volumes = append(x.volumes, x.newVolume(object))
	}
	slices.SortFunc(x.volumes, func(a, b *PersistentVolume) int {
		bySize := a.Spec.Capacity.Storage().Cmp(*b.Spec.Capacity.Storage())
		return cmp.Or(bySize, cmp.Compare(a.Name, b.Name))
	})
	for _, volume := range x.volumes {
		x.volumesByName[volume.Name] = volume
		if volume.isReleased() {
			continue
		}
		if claim := volume.Spec.ClaimRef; claim != nil {
			x.reserved[claimRef(claim.Namespace, claim.Name)] = volume
		} else {
			class := volume.className()
			x.free[class] = append(x.free[class], volume)
		}
	}
}

func (x *Index) newVolume(object *manifest.Object) *PersistentVolume {
	declared := object.Value.(*corev1.PersistentVolume)
	volume := &PersistentVolume{PersistentVolume: declared, Object: object}
	if affinity := declared.Spec.NodeAffinity; affinity != nil && affinity.Required != nil {
		volume.NodeAffinity = affinity.Required.DeepCopy()
		x.standardizeZoneKeys(volume.NodeAffinity)
	}
	for key := range ZoneLabels {
		value := declared.Labels[key]
		if value == "" {
			continue
		}
		if volume.Zones == nil {
			volume.Zones = map[string][]string{}
		}
		volume.Zones[key] = strings.Split(value, zoneSeparator)
	}
	return volume
}

// standardizeZoneKeys puts the standard zone label in the place of a storage driver's own if no
// node has that one, as none does in the short form of an inventory.
func (x *Index) standardizeZoneKeys(selector *corev1.NodeSelector) {
	for _, term := range selector.NodeSelectorTerms {
		for i := range term.MatchExpressions {
			requirement := &term.MatchExpressions[i]
			if selectors.IsZoneKey(requirement.Key) && !x.anyNodeHas(requirement.Key) {
				requirement.Key = corev1.LabelTopologyZone
			}
		}
	}
}

func (x *Index) anyNodeHas(label string) bool {
	return slices.ContainsFunc(x.nodes, func(node *corev1.Node) bool { return node.Labels[label] != "" })
}

func (v *PersistentVolume) className() string {
	return volumehelpers.GetPersistentVolumeClass(v.PersistentVolume)
}

// isReleased reports whether the volume's claim has been deleted. No other can have it until someone clears claimRef.
func (v *PersistentVolume) isReleased() bool {
	isGivenUp := v.Status.Phase == corev1.VolumeReleased || v.Status.Phase == corev1.VolumeFailed
	return isGivenUp && v.Spec.ClaimRef != nil
}

// awaits reports whether a claim is the one that the volume names, and not a later one of that name.
func (v *PersistentVolume) awaits(claim *corev1.PersistentVolumeClaim) bool {
	uid := v.Spec.ClaimRef.UID
	return uid == "" || claim.UID == "" || uid == claim.UID
}

// suits reports whether the volume has the size, the modes and the labels that a claim asks for.
func (v *PersistentVolume) suits(claim *corev1.PersistentVolumeClaim) bool {
	if v.Spec.Capacity.Storage().Cmp(*claim.Spec.Resources.Requests.Storage()) < 0 {
		return false
	}
	if !volumehelpers.CheckAccessModes(claim, v.PersistentVolume) {
		return false
	}
	if volumehelpers.CheckVolumeModeMismatches(&claim.Spec, &v.Spec) {
		return false
	}
	return claim.Spec.Selector == nil || selectors.Compile(claim.Spec.Selector).Matches(labels.Set(v.Labels))
}
