package scheduler

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/selectors"
	"github.com/schedlint/schedlint/internal/sim/cluster/storage"
)

// volumeIndex is what placing pods has done to PersistentVolumeClaims and their volumes.
type volumeIndex struct {
	bound map[finding.Object]*storage.PersistentVolume
	taken map[*storage.PersistentVolume]bool
	// provisioned has one volume for each domain, which stands for all that are made there.
	provisioned map[selectors.Label]*storage.PersistentVolume
	selections  map[*corev1.NodeSelector]*selectedNodes
}

func newVolumeIndex() volumeIndex {
	return volumeIndex{
		bound:       map[finding.Object]*storage.PersistentVolume{},
		taken:       map[*storage.PersistentVolume]bool{},
		provisioned: map[selectors.Label]*storage.PersistentVolume{},
		selections:  map[*corev1.NodeSelector]*selectedNodes{},
	}
}

// tiedTo returns a volume that only nodes with one of some values of a label can reach.
func (x *volumeIndex) tiedTo(key string, values []string) *storage.PersistentVolume {
	domain := selectors.Label{Key: key, Value: strings.Join(values, ",")}
	if x.provisioned[domain] == nil {
		requirement := corev1.NodeSelectorRequirement{Key: key, Operator: corev1.NodeSelectorOpIn, Values: values}
		term := corev1.NodeSelectorTerm{MatchExpressions: []corev1.NodeSelectorRequirement{requirement}}
		selector := &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{term}}
		x.provisioned[domain] = &storage.PersistentVolume{NodeAffinity: selector}
	}
	return x.provisioned[domain]
}

// selectedNodes remembers which nodes, by index, a selector matches.
type selectedNodes struct {
	selector *nodeaffinity.LazyErrorNodeSelector
	matches  []bool
}

// matches applies the node affinity of a volume or a StorageClass. A nil one matches every node.
func (s *Scheduler) matches(selector *corev1.NodeSelector, node *Node) bool {
	if selector == nil {
		return true
	}
	known := s.volumes.selections[selector]
	if known == nil {
		known = &selectedNodes{selector: nodeaffinity.NewLazyErrorNodeSelector(selector)}
		s.volumes.selections[selector] = known
	}
	for index := len(known.matches); index <= node.Index; index++ {
		next := s.nodes[index].Node
		matches, _ := known.selector.Match(next.Node)
		known.matches = append(known.matches, matches || mayMatch(selector, next))
	}
	return known.matches[node.Index]
}

// mayMatch reports whether a node may match by a label that it is not known to have.
func mayMatch(selector *corev1.NodeSelector, node *cluster.Node) bool {
	return node.HasOpenLabels() &&
		slices.ContainsFunc(selector.NodeSelectorTerms, func(term corev1.NodeSelectorTerm) bool {
			return node.MatchesByOpenLabel([][]corev1.NodeSelectorRequirement{term.MatchExpressions}) != ""
		})
}

// VolumeOf returns the volume that a claim is bound to, or nil.
func (s *Scheduler) VolumeOf(claim *storage.PersistentVolumeClaim) *storage.PersistentVolume {
	if claim.Volume != nil {
		return claim.Volume
	}
	return s.volumes.bound[claim.Ref]
}

// CanMount reports whether the node may be able to reach the claim's volume, however that comes to be bound.
func (s *Scheduler) CanMount(claim *storage.PersistentVolumeClaim, node *Node) bool {
	reaches := func(volume *storage.PersistentVolume) bool {
		return s.matches(volume.NodeAffinity, node) && isInZoneOf(volume, node)
	}
	switch {
	case claim.Volume != nil:
		return reaches(claim.Volume) || slices.ContainsFunc(claim.InAnyOrder, reaches)
	case claim.StorageClass != nil && len(claim.Candidates) == 0:
		return s.matches(claim.AllowedTopologies, node) && hasStorageFor(claim, node)
	}
	// The cluster may hold volumes that neither the unit nor the inventory lists.
	return true
}
