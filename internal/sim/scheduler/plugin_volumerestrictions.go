package scheduler

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/cluster/storage"
	"github.com/schedlint/schedlint/internal/sim/journal"
)

const cannotMountClause = "cannot mount its volume"

var volumeRestrictions = plugin{
	name: "VolumeRestrictions",
	reasons: []reasonInfo{{
		reason: ClaimInUse,
		event: "node(s) unavailable due to PersistentVolumeClaim with ReadWriteOncePod access mode " +
			"already in-use by another pod",
		clause: cannotMountClause,
	}},
	dependsOn: onNodePods,
	newHooks: func(s *Scheduler) hooks {
		p := &exclusiveClaims{journal: &s.Journal, users: map[finding.Object]int{}}
		return hooks{
			preFilter: p.preFilter,
			filter:    p.filter,
			countPod:  p.countPod,
			reserve:   func(pod *Pod, _ *Node) { p.use(pod, 1) },
			unreserve: func(pod *Pod) { p.use(pod, -1) },
		}
	},
}

// exclusiveClaims keeps a second pod off a ReadWriteOncePod claim.
type exclusiveClaims struct {
	journal *journal.Journal
	// users counts the pods on each such claim.
	users map[finding.Object]int
	// conflicts counts the pods that use one of those of the cycle's pod.
	conflicts int
}

func (p *exclusiveClaims) preFilter(c *cycle) bool {
	p.conflicts = 0
	for _, mount := range c.pod.Mounts {
		if mount.Has(corev1.ReadWriteOncePod) {
			p.conflicts += p.users[mount.Ref]
		}
	}
	return p.conflicts > 0
}

func (p *exclusiveClaims) filter(*cycle, *Node) Reason {
	if p.conflicts > 0 {
		return ClaimInUse
	}
	return 0
}

func (p *exclusiveClaims) countPod(c *cycle, other *Pod, sign int) {
	for _, theirs := range other.Mounts {
		isSame := func(own storage.Mount) bool { return own.Ref == theirs.Ref }
		if theirs.Has(corev1.ReadWriteOncePod) && slices.ContainsFunc(c.pod.Mounts, isSame) {
			p.conflicts += sign
		}
	}
}

func (p *exclusiveClaims) use(pod *Pod, sign int) {
	for _, mount := range pod.Mounts {
		if mount.Has(corev1.ReadWriteOncePod) && !mount.Ephemeral {
			journal.Put(p.journal, p.users, mount.Ref, p.users[mount.Ref]+sign)
		}
	}
}
