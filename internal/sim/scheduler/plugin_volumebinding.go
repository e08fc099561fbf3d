package scheduler

import (
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/sim/cluster/storage"
	"github.com/schedlint/schedlint/internal/sim/journal"
)

const (
	volumeElsewhereEvent = "node(s) didn't match PersistentVolume's node affinity"
	noVolumeEvent        = "node(s) didn't find available persistent volumes to bind"
	noStorageEvent       = "node(s) did not have enough free storage"
)

var volumeBinding = plugin{
	name: "VolumeBinding",
	reasons: []reasonInfo{
		{reason: VolumeElsewhere, clause: cannotMountClause, unresolvable: true},
		{reason: NoVolume, clause: cannotMountClause, unresolvable: true},
		{reason: NoStorage, clause: "has too little storage for its volume", unresolvable: true},
	},
	dependsOn: onNodePods,
	newHooks: func(s *Scheduler) hooks {
		b := &binder{Scheduler: s}
		return hooks{
			preFilter:      b.preFilter,
			filter:         b.filter,
			describe:       b.describe,
			rejection:      b.rejection,
			enqueue:        b.bindImmediately,
			reserve:        b.bindOnNode,
			ignoresVictims: always,
		}
	},
}

// binder gives PersistentVolumeClaims their volumes, and keeps pods where those can be reached.
type binder struct {
	*Scheduler
	// These are the volumes and the claims of the cycle's pod.
	bound   []*storage.PersistentVolume
	unbound []*storage.PersistentVolumeClaim
}

func (b *binder) preFilter(c *cycle) bool {
	b.bound = b.bound[:0]
	b.unbound = b.unbound[:0]
	for _, mount := range c.pod.Mounts {
		if volume := b.VolumeOf(mount.PersistentVolumeClaim); volume != nil {
			b.bound = append(b.bound, volume)
		} else if mount.RestrictsNodes() {
			b.unbound = append(b.unbound, mount.PersistentVolumeClaim)
		}
	}
	return len(b.bound)+len(b.unbound) > 0
}

func (b *binder) filter(_ *cycle, node *Node) (reasons Reason) {
	for _, volume := range b.bound {
		if !b.matches(volume.NodeAffinity, node) {
			reasons |= VolumeElsewhere
		}
	}
	var chosen []*storage.PersistentVolume
	for _, claim := range b.unbound {
		if volume := b.freeVolume(claim, node, chosen); volume != nil {
			chosen = append(chosen, volume)
		} else if claim.StorageClass == nil || !b.matches(claim.AllowedTopologies, node) {
			reasons |= NoVolume
		} else if !hasStorageFor(claim, node) {
			reasons |= NoStorage
		}
	}
	return reasons
}

// hasStorageFor is true of a node that is yet to be added, since no driver has published what it will have.
func hasStorageFor(claim *storage.PersistentVolumeClaim, node *Node) bool {
	return node.Added || claim.Capacity.SufficesOn(node.Node.Node)
}

// describe gives all the reasons that hold.
func (b *binder) describe(c *cycle, node *Node, texts []string) []string {
	reasons := b.filter(c, node)
	if reasons&VolumeElsewhere != 0 {
		texts = append(texts, volumeElsewhereEvent)
	}
	if reasons&NoVolume != 0 {
		texts = append(texts, noVolumeEvent)
	}
	if reasons&NoStorage != 0 {
		texts = append(texts, noStorageEvent)
	}
	return texts
}

// rejection tells of a claim that should have been bound before its pod, and found no volume.
func (b *binder) rejection(*cycle) string {
	for _, claim := range b.unbound {
		if claim.Obstacle != nil && claim.Obstacle.Kind == storage.OverQuota {
			return fmt.Sprintf("persistentvolumeclaim %q not found", claim.Ref.Name)
		}
		isNeverBound := claim.Obstacle != nil || !claim.Ephemeral && claim.StorageClass == nil
		if claim.Immediate && isNeverBound {
			return "pod has unbound immediate PersistentVolumeClaims"
		}
	}
	return ""
}

func (b *binder) freeVolume(
	claim *storage.PersistentVolumeClaim,
	node *Node,
	chosen []*storage.PersistentVolume,
) *storage.PersistentVolume {
	for _, volume := range claim.Candidates {
		if b.isFree(volume) && b.matches(volume.NodeAffinity, node) && !slices.Contains(chosen, volume) {
			return volume
		}
	}
	return nil
}

func (b *binder) isFree(volume *storage.PersistentVolume) bool { return !b.volumes.taken[volume] }

func (b *binder) take(claim *storage.PersistentVolumeClaim, volume *storage.PersistentVolume) {
	journal.Put(&b.Journal, b.volumes.taken, volume, true)
	journal.Put(&b.Journal, b.volumes.bound, claim.Ref, volume)
}

// bindImmediately gives the claims that do not wait for their pod the smallest free volumes, wherever those are.
func (b *binder) bindImmediately(pod *Pod) {
	for _, mount := range pod.Mounts {
		if !mount.Immediate || mount.Ephemeral || b.VolumeOf(mount.PersistentVolumeClaim) != nil {
			continue
		}
		if i := slices.IndexFunc(mount.Candidates, b.isFree); i >= 0 {
			b.take(mount.PersistentVolumeClaim, mount.Candidates[i])
		}
	}
}

// bindOnNode binds the claims that have waited for their first consumer.
func (b *binder) bindOnNode(pod *Pod, node *Node) {
	for _, mount := range pod.Mounts {
		if mount.Ephemeral || b.VolumeOf(mount.PersistentVolumeClaim) != nil {
			continue
		}
		if volume := b.freeVolume(mount.PersistentVolumeClaim, node, nil); volume != nil {
			b.take(mount.PersistentVolumeClaim, volume)
		} else if volume := b.provision(mount.PersistentVolumeClaim, node); volume != nil {
			journal.Put(&b.Journal, b.volumes.bound, mount.Ref, volume)
		}
	}
}

// provision returns a volume that is tied to the node's domain, or nil if the
// claim's volume can be reached from anywhere.
func (b *binder) provision(claim *storage.PersistentVolumeClaim, node *Node) *storage.PersistentVolume {
	value, labelled := node.Labels[claim.TopologyKey]
	if claim.TopologyKey == "" || !labelled {
		return nil
	}
	values := []string{value}
	if zone := b.secondZone(claim, node); zone != "" {
		values = append(values, zone)
	}
	return b.volumes.tiedTo(claim.TopologyKey, values)
}

// secondZone is where a regional disk has its other copy. The driver chooses
// that; here it is the zone of the next node that the StorageClass allows.
func (b *binder) secondZone(claim *storage.PersistentVolumeClaim, node *Node) string {
	if !claim.Regional {
		return ""
	}
	declared := b.nodes[:len(b.cluster.Nodes)]
	later := declared[min(node.Index, len(declared)):]
	for _, other := range slices.Concat(later, declared) {
		zone := other.Labels[claim.TopologyKey]
		if zone != "" && zone != node.Labels[claim.TopologyKey] && b.matches(claim.AllowedTopologies, other) {
			return zone
		}
	}
	return ""
}
