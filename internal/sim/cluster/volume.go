package cluster

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	volumehelpers "k8s.io/component-helpers/storage/volume"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
)

// PersistentVolume is a PersistentVolume.
type PersistentVolume struct {
	*corev1.PersistentVolume
	Object *manifest.Object
	// NodeAffinity selects the nodes that can mount it; nil is all.
	NodeAffinity *corev1.NodeSelector
	// Zones are the values of its zone and region labels, by key.
	Zones map[string][]string
}

// ZoneLabels maps the labels that VolumeZone reads to their current names.
var ZoneLabels = map[string]string{
	corev1.LabelTopologyZone:            corev1.LabelTopologyZone,
	corev1.LabelFailureDomainBetaZone:   corev1.LabelTopologyZone,
	corev1.LabelTopologyRegion:          corev1.LabelTopologyRegion,
	corev1.LabelFailureDomainBetaRegion: corev1.LabelTopologyRegion,
}

func (c *Cluster) volumeOf(object *manifest.Object, declared *corev1.PersistentVolume) *PersistentVolume {
	volume := &PersistentVolume{PersistentVolume: declared, Object: object}
	if affinity := declared.Spec.NodeAffinity; affinity != nil && affinity.Required != nil {
		volume.NodeAffinity = affinity.Required.DeepCopy()
		c.useKnownZoneKeys(volume.NodeAffinity)
	}
	for key := range ZoneLabels {
		if value := declared.Labels[key]; value != "" {
			if volume.Zones == nil {
				volume.Zones = map[string][]string{}
			}
			volume.Zones[key] = strings.Split(value, "__")
		}
	}
	return volume
}

func (s *Storage) indexVolumes() {
	s.byName = map[string]*PersistentVolume{}
	s.reserved = map[finding.Object]*PersistentVolume{}
	s.free = map[string][]*PersistentVolume{}
	for _, volume := range s.volumes {
		s.byName[volume.Name] = volume
		if ref := volume.Spec.ClaimRef; ref != nil {
			s.reserved[claimRef(ref.Namespace, ref.Name)] = volume
			continue
		}
		class := volumehelpers.GetPersistentVolumeClass(volume.PersistentVolume)
		s.free[class] = append(s.free[class], volume)
	}
}

// allowedNodes turns allowedTopologies into a node selector; nil admits all.
func (c *Cluster) allowedNodes(topologies []corev1.TopologySelectorTerm) *corev1.NodeSelector {
	if len(topologies) == 0 {
		return nil
	}
	selector := &corev1.NodeSelector{}
	for _, topology := range topologies {
		var term corev1.NodeSelectorTerm
		for _, expression := range topology.MatchLabelExpressions {
			term.MatchExpressions = append(
				term.MatchExpressions,
				corev1.NodeSelectorRequirement{
					Key:      expression.Key,
					Operator: corev1.NodeSelectorOpIn,
					Values:   expression.Values,
				},
			)
		}
		selector.NodeSelectorTerms = append(selector.NodeSelectorTerms, term)
	}
	c.useKnownZoneKeys(selector)
	return selector
}

// useKnownZoneKeys reads a storage driver's own zone label, which a short
// inventory does not list, as the standard one.
func (c *Cluster) useKnownZoneKeys(selector *corev1.NodeSelector) {
	for _, term := range selector.NodeSelectorTerms {
		for i := range term.MatchExpressions {
			key := term.MatchExpressions[i].Key
			listed := func(n *Node) bool { return n.Labels[key] != "" }
			if strings.HasSuffix(key, "/zone") && !slices.ContainsFunc(c.Nodes, listed) {
				term.MatchExpressions[i].Key = corev1.LabelTopologyZone
			}
		}
	}
}
