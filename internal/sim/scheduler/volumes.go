package scheduler

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/journal"
)

// volumeState is what placing pods has done to claims.
type volumeState struct {
	bound map[finding.Object]*cluster.Volume
	taken map[*cluster.Volume]bool
	// users counts the pods on each ReadWriteOncePod claim.
	users map[finding.Object]int

	reaches     map[*corev1.NodeSelector]*reach
	provisioned map[cluster.Label]*cluster.Volume
}

func newVolumeState() volumeState {
	return volumeState{
		map[finding.Object]*cluster.Volume{}, map[*cluster.Volume]bool{}, map[finding.Object]int{},
		map[*corev1.NodeSelector]*reach{}, map[cluster.Label]*cluster.Volume{},
	}
}

// reach remembers which nodes, by index, a selector matches.
type reach struct {
	selector *nodeaffinity.LazyErrorNodeSelector
	matches  []bool
}

func (s *Scheduler) reaches(selector *corev1.NodeSelector, node *Node) bool {
	if selector == nil {
		return true
	}
	r := s.volumes.reaches[selector]
	if r == nil {
		r = &reach{selector: nodeaffinity.NewLazyErrorNodeSelector(selector)}
		s.volumes.reaches[selector] = r
	}
	for len(r.matches) <= node.Index {
		matches, _ := r.selector.Match(s.nodes[len(r.matches)].Node.Node)
		r.matches = append(r.matches, matches)
	}
	return r.matches[node.Index]
}

// VolumeOf returns the volume that a claim is bound to, or nil.
func (s *Scheduler) VolumeOf(claim *cluster.Claim) *cluster.Volume {
	if claim.Volume != nil {
		return claim.Volume
	}
	return s.volumes.bound[claim.Ref]
}

// claimPlan sorts one pod's claims.
type claimPlan struct {
	bound   []*cluster.Volume
	unbound []*cluster.Claim
	// rivals counts the pods that hold one of its ReadWriteOncePod claims.
	rivals int
	// limited is set if some node may refuse its volumes, and gone are the pods that a trial has taken away.
	limited bool
	gone    []*Pod
}

func (p *claimPlan) empty() bool { return len(p.bound)+len(p.unbound)+p.rivals == 0 && !p.limited }

func (c *cycle) prepareClaims() {
	plan := &c.claims
	plan.bound = plan.bound[:0]
	plan.unbound = plan.unbound[:0]
	plan.rivals = 0
	plan.limited = c.limitsVolumes && len(c.pod.Mounts) > 0 && !c.pod.Skips("NodeVolumeLimits")
	plan.gone = plan.gone[:0]
	for _, mount := range c.pod.Mounts {
		if mount.Has(corev1.ReadWriteOncePod) {
			plan.rivals += c.volumes.users[mount.Ref]
		}
		if volume := c.VolumeOf(mount.Claim); volume != nil {
			plan.bound = append(plan.bound, volume)
		} else if mount.Confines() {
			plan.unbound = append(plan.unbound, mount.Claim)
		}
	}
}

func (c *cycle) adjustClaims(other *Pod, sign int) {
	if c.claims.limited && sign < 0 {
		c.claims.gone = append(c.claims.gone, other)
	} else if c.claims.limited {
		c.claims.gone = slices.DeleteFunc(c.claims.gone, func(pod *Pod) bool { return pod == other })
	}
	for _, theirs := range other.Mounts {
		if theirs.Has(corev1.ReadWriteOncePod) &&
			slices.ContainsFunc(c.pod.Mounts, func(own cluster.Mount) bool { return own.Ref == theirs.Ref }) {
			c.claims.rivals += sign
		}
	}
}

func (c *cycle) volumeReasons(node *Node) Reason {
	reasons := c.attachReason(node)
	if c.claims.rivals > 0 {
		reasons |= ClaimInUse
	}
	for _, volume := range c.claims.bound {
		if !c.reaches(volume.Reach, node) {
			reasons |= VolumeElsewhere
		}
		if !inZone(volume, node) {
			reasons |= VolumeZone
		}
	}
	var chosen []*cluster.Volume
	for _, claim := range c.claims.unbound {
		if volume := c.freeVolume(claim, node, chosen); volume != nil {
			chosen = append(chosen, volume)
		} else if claim.Class == nil || !c.reaches(claim.Allowed, node) {
			reasons |= NoVolume
		}
	}
	return reasons
}

// inZone applies a volume's zone labels, unless the node has no such label.
func inZone(volume *cluster.Volume, node *Node) bool {
	if len(volume.Zones) == 0 {
		return true
	}
	labelled := false
	for key := range cluster.ZoneLabels {
		_, has := node.Labels[key]
		labelled = labelled || has
	}
	for key, values := range volume.Zones {
		value, has := node.Labels[key]
		if !has {
			value = node.Labels[cluster.ZoneLabels[key]]
		}
		if labelled && !slices.Contains(values, value) {
			return false
		}
	}
	return true
}

func (s *Scheduler) freeVolume(claim *cluster.Claim, node *Node, chosen []*cluster.Volume) *cluster.Volume {
	for _, volume := range claim.Candidates {
		if s.isFree(volume) && s.reaches(volume.Reach, node) && !slices.Contains(chosen, volume) {
			return volume
		}
	}
	return nil
}

// bindImmediate gives the claims that were made with the pod, and do not wait
// for it, the smallest free volumes, wherever those are.
func (s *Scheduler) bindImmediate(pod *Pod) {
	for _, mount := range pod.Mounts {
		if !mount.Immediate || mount.Ephemeral || s.VolumeOf(mount.Claim) != nil {
			continue
		}
		if i := slices.IndexFunc(mount.Candidates, s.isFree); i >= 0 {
			s.take(mount.Claim, mount.Candidates[i])
		}
	}
}

func (s *Scheduler) isFree(volume *cluster.Volume) bool { return !s.volumes.taken[volume] }

func (s *Scheduler) take(claim *cluster.Claim, volume *cluster.Volume) {
	journal.Put(&s.Journal, s.volumes.taken, volume, true)
	journal.Put(&s.Journal, s.volumes.bound, claim.Ref, volume)
}

// stranded reports whether a claim that should be bound by now found no volume.
func (p *claimPlan) stranded() bool {
	return slices.ContainsFunc(
		p.unbound,
		func(claim *cluster.Claim) bool { return claim.Immediate && !claim.Ephemeral && claim.Class == nil },
	)
}

func (s *Scheduler) bindClaims(pod *Pod, node *Node) {
	for _, mount := range pod.Mounts {
		if mount.Has(corev1.ReadWriteOncePod) && !mount.Ephemeral {
			journal.Put(&s.Journal, s.volumes.users, mount.Ref, s.volumes.users[mount.Ref]+1)
		}
		if mount.Ephemeral || s.VolumeOf(mount.Claim) != nil {
			continue
		}
		if volume := s.freeVolume(mount.Claim, node, nil); volume != nil {
			s.take(mount.Claim, volume)
		} else if volume := s.provision(mount.Claim, node); volume != nil {
			journal.Put(&s.Journal, s.volumes.bound, mount.Ref, volume)
		}
	}
}

// provision returns a volume that is tied to the node's domain, or nil if the
// claim's volume can be reached from anywhere.
func (s *Scheduler) provision(claim *cluster.Claim, node *Node) *cluster.Volume {
	value, labelled := node.Labels[claim.PinKey]
	if claim.PinKey == "" || !labelled {
		return nil
	}
	values := []string{value}
	if claim.Regional {
		// The driver chooses the second zone; here it is the next one that is allowed.
		first := s.nodes[:len(s.cluster.Nodes)]
		for _, other := range slices.Concat(first[min(node.Index, len(first)):], first) {
			if zone := other.Labels[claim.PinKey]; len(values) == 1 && zone != value && zone != "" &&
				s.reaches(claim.Allowed, other) {
				values = append(values, zone)
			}
		}
	}
	domain := cluster.Label{Key: claim.PinKey, Value: strings.Join(values, ",")}
	if s.volumes.provisioned[domain] == nil {
		term := corev1.NodeSelectorTerm{
			MatchExpressions: []corev1.NodeSelectorRequirement{
				{Key: domain.Key, Operator: corev1.NodeSelectorOpIn, Values: values},
			},
		}
		s.volumes.provisioned[domain] = &cluster.Volume{
			Reach: &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{term}},
		}
	}
	return s.volumes.provisioned[domain]
}

func (s *Scheduler) releaseClaims(pod *Pod) {
	for _, mount := range pod.Mounts {
		if mount.Has(corev1.ReadWriteOncePod) && !mount.Ephemeral {
			journal.Put(&s.Journal, s.volumes.users, mount.Ref, s.volumes.users[mount.Ref]-1)
		}
	}
}

// CanMount reports whether the node is within reach of the claim, however it
// comes to be bound.
func (s *Scheduler) CanMount(claim *cluster.Claim, node *Node) bool {
	switch {
	case claim.Volume != nil:
		return s.reaches(claim.Volume.Reach, node) && inZone(claim.Volume, node)
	case claim.Class != nil && len(claim.Candidates) == 0:
		return s.reaches(claim.Allowed, node)
	}
	// The cluster may hold volumes that neither the unit nor the inventory lists.
	return true
}
