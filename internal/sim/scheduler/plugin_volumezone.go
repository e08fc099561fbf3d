package scheduler

import (
	"slices"

	"github.com/schedlint/schedlint/internal/sim/cluster/storage"
)

var volumeZone = plugin{
	name: "VolumeZone",
	reasons: []reasonInfo{{
		reason:       VolumeZone,
		event:        "node(s) had no available volume zone",
		clause:       cannotMountClause,
		unresolvable: true,
	}},
	dependsOn: onNodePods,
	newHooks: func(*Scheduler) hooks {
		p := &zonalVolumes{}
		return hooks{preFilter: p.preFilter, filter: p.filter, ignoresVictims: always}
	},
}

// zonalVolumes are those of the cycle's pod that have zone labels.
type zonalVolumes struct{ volumes []*storage.PersistentVolume }

func (p *zonalVolumes) preFilter(c *cycle) bool {
	p.volumes = p.volumes[:0]
	for _, mount := range c.pod.Mounts {
		if volume := c.VolumeOf(mount.PersistentVolumeClaim); volume != nil && len(volume.Zones) > 0 {
			p.volumes = append(p.volumes, volume)
		}
	}
	return len(p.volumes) > 0
}

func (p *zonalVolumes) filter(_ *cycle, node *Node) Reason {
	for _, volume := range p.volumes {
		if !isInZoneOf(volume, node) {
			return VolumeZone
		}
	}
	return 0
}

// isInZoneOf applies a volume's zone labels, unless the node has no such label at all.
func isInZoneOf(volume *storage.PersistentVolume, node *Node) bool {
	for key, zones := range volume.Zones {
		zone, labelled := node.Labels[key]
		if !labelled {
			zone = node.Labels[storage.ZoneLabels[key]]
		}
		if !slices.Contains(zones, zone) && !node.IsLabelOpen(key) {
			return !hasZoneLabel(node)
		}
	}
	return true
}

func hasZoneLabel(node *Node) bool {
	for key := range storage.ZoneLabels {
		if _, labelled := node.Labels[key]; labelled {
			return true
		}
	}
	return false
}
