package pools

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/inventory/machines"
	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster/selectors"
)

// openLabels tells which labels of a node may be other than they are written. It is nil for a node of a dump.
type openLabels struct {
	// all leaves out only those that every kubelet sets in the same way.
	all  bool
	keys []string
	// cloud may add labels that no file shows.
	cloud   machines.Cloud
	hasGPUs bool
}

// machineLabels follow from the machine type, under any provider.
var machineLabels = []string{corev1.LabelInstanceTypeStable, corev1.LabelArchStable}

func (r *reader) openLabelsOf(pool declaredPool) *openLabels {
	cloud := machines.CloudOf(r.in.Provider)
	open := &openLabels{all: pool.lacks(manifest.PoolLabels), cloud: cloud}
	for _, key := range slices.Concat(pool.Unknown, pool.inDoubt) {
		if label, isLabel := strings.CutPrefix(key, manifest.PoolLabel("")); isLabel {
			open.keys = append(open.keys, label)
		}
	}
	if pool.lacks(manifest.PoolName) {
		open.keys = slices.Concat(open.keys, cloud.NameLabels, kube.PoolLabels)
	}
	if pool.lacks(manifest.PoolSpot) {
		open.keys = append(open.keys, cloud.SpotLabel, machines.GKEPreemptible)
	}
	if pool.lacks(manifest.PoolMachineType) {
		open.keys = slices.Concat(open.keys, machineLabels, cloud.MachineLabels)
	}
	// Zones that are guessed have made-up names, whether or not their number is in doubt.
	namesZones := len(pool.Zones) > 0 && !slices.Contains(pool.Assumed, manifest.PoolZones)
	if !namesZones {
		open.keys = append(open.keys, corev1.LabelTopologyRegion)
	}
	if !namesZones && len(pool.Zones) > 0 {
		open.keys = slices.Concat(open.keys, cloud.ZoneLabels, []string{corev1.LabelTopologyZone})
	}
	gpus := pool.Template.Status.Allocatable[machines.NvidiaGPU]
	open.hasGPUs = !gpus.IsZero() || pool.lacks(manifest.PoolMachineType)
	return open
}

// IsLabelOpen reports whether the node may have a label with any value, or not at all.
func (m *Machine) IsLabelOpen(key string) bool {
	open := m.open
	key = currentKey(key)
	if open == nil || key == corev1.LabelHostname || key == corev1.LabelOSStable {
		return false
	}
	if slices.Contains(open.keys, key) {
		return true
	}
	if _, isWritten := m.Labels[key]; isWritten {
		return open.all && !selectors.IsZoneKey(key) && !slices.Contains(machineLabels, key)
	}
	return open.all || open.cloud.MayAdd(key) || open.hasGPUs && strings.HasPrefix(key, "nvidia.com/")
}

// mayMeet reports whether a requirement may hold of the real node because a label is not known.
func (m *Machine) mayMeet(requirement corev1.NodeSelectorRequirement) bool {
	stem, hasSuffix := strings.CutSuffix(m.Labels[requirement.Key], manifest.NameSuffix)
	if hasSuffix && requirement.Operator == corev1.NodeSelectorOpIn {
		goesOn := func(value string) bool { return len(value) > len(stem) && strings.HasPrefix(value, stem) }
		return slices.ContainsFunc(requirement.Values, goesOn)
	}
	return m.IsLabelOpen(requirement.Key)
}

// MatchesByOpenLabel gives a label that is not known, and by which the node may meet one of some terms that it
// does not meet as it is written. It gives "" if there is none.
func (m *Machine) MatchesByOpenLabel(terms [][]corev1.NodeSelectorRequirement) (key string) {
	if m.open == nil {
		return ""
	}
	for _, term := range terms {
		unmet := lists.Filter(term, func(requirement corev1.NodeSelectorRequirement) bool {
			return !selectors.Satisfies(requirements{requirement}, m.Labels)
		})
		if len(unmet) > 0 && lists.All(unmet, m.mayMeet) {
			return unmet[0].Key
		}
	}
	return ""
}

// HasOpenLabels is false for a node whose labels are all known.
func (m *Machine) HasOpenLabels() bool { return m.open != nil }
