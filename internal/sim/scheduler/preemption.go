package scheduler

import (
	"cmp"
	"math"
	"slices"
)

// Allowance returns how many disruptions the budget with an index allows right now.
type Allowance func(budget int) int

// Preemption is a node, and the pods that must go for another to fit there.
type Preemption struct {
	Node *Node
	// Victims are sorted by descending priority, then earliest start.
	Victims []*Pod
	// Violations counts the victims that their budgets do not allow.
	Violations int
}

func (s *Scheduler) mayPreempt(pod *Pod) bool {
	return pod.Preempts && !pod.Unranked && pod.Priority > s.lowest && pod.Spec.NodeName == ""
}

// Preempt finds the cheapest way to make room for a pod that fits nowhere. It
// returns nil if there is none, and changes nothing.
func (s *Scheduler) Preempt(pod *Pod, allowance Allowance) *Preemption {
	if !s.mayPreempt(pod) {
		return nil
	}
	c := s.begin(pod)
	defer c.end()
	t, within := &s.trial, s.reclaimableBelow(pod.Priority).bySlot
	t.cycle, t.allowance = c, allowance
	t.plain = !s.exhaustive && !pod.countsLower() && len(pod.Ports)+len(pod.Requests.Others)+c.claims.rivals == 0 && !c.claims.limited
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
	if contest.best.Node == nil {
		return nil
	}
	return new(contest.best)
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
		if count := &c.spread.hard[i]; !count.perNode && (!count.labels(node.Index) || count.skew(node) > c.pod.hard[i].MaxSkew()) {
			return true
		}
	}
	return false
}

// contest finds the node with the cheapest victims.
type contest struct {
	*trial
	best   Preemption
	equals int
	// within holds, by slot, all that can be reclaimed at no more cost than the best.
	within []room
}

func (c *contest) enterAll(family []span) {
	request := roomOf(&c.pod.Requests)
	for _, span := range family {
		for slot := span.start; slot < span.end; slot++ {
			if c.loads[slot].roomAfter(request).plus(c.within[slot], 1).suffices() {
				c.enter(c.bySlot[slot])
			}
		}
	}
}

func (c *contest) enter(node *Node) {
	switch {
	case c.plain && c.beatsAnyOn(node):
		return
	case !node.Live(): // A victim on an unreachable node would never exit.
		return
	case c.plain && c.staticReasons(node)|c.volumeReasons(node)|c.topologyReason(node) != 0, !c.plain && c.filter(node)&incurable != 0:
		return
	}
	option, possible := c.victimsOn(node)
	if !possible {
		return
	}
	order := -1
	if c.best.Node != nil {
		order = compareCost(&option, &c.best)
	}
	if order < 0 {
		c.equals = 0
	}
	if order > 0 {
		return
	}
	if c.equals++; order < 0 || c.winsTie(node, c.best.Node, c.equals) {
		c.best = Preemption{node, append(c.best.Victims[:0], option.Victims...), option.Violations}
		if option.Violations == 0 {
			c.within = c.reclaimableBelow(option.Victims[0].Priority + 1).bySlot
		}
	}
}

// beatsAnyOn reports whether the best has so few victims that the node cannot match it.
func (c *contest) beatsAnyOn(node *Node) bool {
	if c.best.Node == nil || c.best.Violations > 0 {
		return false
	}
	top, left := c.best.Victims[0], c.loads[node.slot].roomAfter(roomOf(&c.pod.Requests))
	lesser, largest := left, room{}
	for i := len(node.ranking) - 1; i >= 0 && node.ranking[i].priority <= top.Priority; i-- {
		switch other := &node.ranking[i]; {
		case other.priority < top.Priority:
			if lesser = lesser.plus(other.room, 1); lesser.suffices() {
				return false
			}
		case len(c.best.Victims) == 1 && other.started >= top.Started && left.plus(other.room, 1).suffices():
			return false
		}
		largest = room{max(largest.cpu, node.ranking[i].cpu), max(largest.memory, node.ranking[i].memory)}
	}
	// With the same top priority, more victims cost more whatever their priorities, if those are close.
	return len(c.best.Victims) == 1 || c.closePriorities(top) && !left.plus(largest, int64(len(c.best.Victims))).suffices()
}

// closePriorities reports whether one more victim always adds to the sum of priorities.
func (c *contest) closePriorities(top *Pod) bool {
	return int64(len(c.best.Victims))*(int64(top.Priority)-int64(c.lowest)) < int64(c.lowest)-math.MinInt32
}

func compareCost(a, b *Preemption) int {
	return cmp.Or(
		cmp.Compare(a.Violations, b.Violations),
		cmp.Compare(a.Victims[0].Priority, b.Victims[0].Priority),
		cmp.Compare(a.prioritySum(), b.prioritySum()),
		cmp.Compare(len(a.Victims), len(b.Victims)),
		cmp.Compare(b.Victims[0].Started, a.Victims[0].Started),
	)
}

// prioritySum shifts priorities above zero, so that more victims always cost more.
func (p *Preemption) prioritySum() int64 {
	var sum int64
	for _, victim := range p.Victims {
		sum += int64(victim.Priority) - math.MinInt32
	}
	return sum
}
