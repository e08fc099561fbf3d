package scheduler

import (
	"slices"
)

// Preemption is a node, and the pods that must go for another to fit there.
type Preemption struct {
	Node *Node
	// Victims are sorted by descending priority, then earliest start.
	Victims []*Pod
}

func (s *Scheduler) mayPreempt(pod *Pod) bool {
	return pod.Preempts && !pod.Unranked && pod.Priority > s.lowest && pod.Spec.NodeName == ""
}

// Preempt finds the cheapest way to make room for a pod that fits nowhere. It
// returns nil if there is none, and changes nothing.
func (s *Scheduler) Preempt(pod *Pod, allowances *Allowances) *Preemption {
	if !s.mayPreempt(pod) {
		return nil
	}
	c := s.begin(pod)
	defer c.end()
	t := &s.trial
	within := s.reclaimableBelow(pod.Priority).bySlot
	t.cycle, t.allowances, t.need = c, allowances, needOf(&pod.Requests)
	t.plain = !s.exhaustive && !pod.countsLower() && len(pod.Ports)+len(pod.Requests.Others)+c.claims.rivals == 0 &&
		!c.claims.limited
	contest := contest{trial: t, within: within}
	switch {
	case pod.Pin != nil:
		contest.enter(pod.Pin)
	case s.exhaustive || s.ties != nil || c.view.toleratesClosed:
		for _, node := range s.nodes {
			contest.enter(node)
		}
	default:
		for _, family := range c.view.families {
			if !t.plain || !c.refusesAll(c.bySlot[family[0].start]) {
				contest.enterAll(family)
			}
		}
	}
	if contest.winner == nil {
		return nil
	}
	contest.victimsOn(contest.winner)
	slices.Sort(t.victims)
	preemption := &Preemption{contest.winner, make([]*Pod, len(t.victims))}
	for i, place := range t.victims {
		preemption.Victims[i] = t.lower[place].pod
	}
	return preemption
}

// countsLower reports whether a filter of the pod counts pods that it may preempt.
// If not, no preemption cures what such a filter refuses.
func (p *PodInfo) countsLower() bool {
	isLower := func(other *PodInfo) bool { return p.Outranks(other.Pod) }
	for _, g := range p.counted {
		if slices.ContainsFunc(g.infos, isLower) {
			return true
		}
	}
	for _, g := range p.groups {
		for _, term := range g.terms {
			if term.repels && term.lowest < p.Priority {
				return true
			}
		}
	}
	return false
}

// refusesAll reports whether a hard spread refuses a node by a key that its whole family shares.
func (c *cycle) refusesAll(node *Node) bool {
	for i := range c.spread.hard {
		if count := &c.spread.hard[i]; !count.perNode &&
			(!count.labels(node.Index) || count.skew(node) > c.pod.hard[i].maxSkew) {
			return true
		}
	}
	return false
}

// CouldPreemptOn reports whether a node would have the room for a pod, with all that it outranks gone.
func (s *Scheduler) CouldPreemptOn(pod *Pod, node *Node) bool {
	left := s.free[node.slot].minus(needOf(&pod.Requests)).plus(s.reclaimableBelow(pod.Priority).bySlot[node.slot], 1)
	return left.suffices() && s.Welcomes(pod.PodInfo, node)
}
