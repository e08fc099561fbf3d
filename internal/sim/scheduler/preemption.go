package scheduler

import (
	"cmp"
	"slices"
)

// Preemption is a node, and the pods that must go for another to fit there.
type Preemption struct {
	Node *Node
	// Victims are sorted by descending priority, then earliest start.
	Victims []*Pod
}

func (s *Scheduler) mayPreempt(pod *Pod) bool {
	hasLowerPods := !pod.PriorityUnknown && pod.Priority > s.lowestPriority
	return pod.Preempts && hasLowerPods && pod.Spec.NodeName == ""
}

// Preempt finds the cheapest way to make room for a pod that fits nowhere. It
// returns nil if there is none, and changes nothing.
func (s *Scheduler) Preempt(pod *Pod, allowances *Allowances) *Preemption {
	if !s.mayPreempt(pod) {
		return nil
	}
	c := s.begin(pod)
	defer c.end()
	search := candidateSearch{dryRun: c.newDryRun(allowances), worthReclaiming: s.reclaimableBelow(pod.Priority).bySlot}
	switch {
	case pod.PinnedNode != nil:
		search.try(pod.PinnedNode)
	case s.exhaustive || s.ties != nil || c.view.toleratesNotReady:
		for _, node := range s.nodes {
			search.try(node)
		}
	default:
		for _, class := range c.view.classes {
			search.tryClass(class)
		}
	}
	if search.bestNode == nil {
		return nil
	}
	search.selectVictims(search.bestNode)
	slices.Sort(search.victims)
	preemption := &Preemption{Node: search.bestNode, Victims: make([]*Pod, len(search.victims))}
	for i, place := range search.victims {
		preemption.Victims[i] = search.lower[place].pod
	}
	return preemption
}

// cost is what the choice among preemption candidates goes by, in this order.
type cost struct {
	// violations counts the victims whose budgets forbid their eviction.
	violations int
	// topPriority and topStarted are those of the most important victim.
	topPriority int32
	// prioritySum has the priorities shifted above zero, so that more victims always cost more.
	prioritySum int64
	victims     int
	topStarted  int64
}

func (a *cost) compare(b *cost) int {
	return cmp.Or(
		a.violations-b.violations,
		cmp.Compare(a.topPriority, b.topPriority),
		cmp.Compare(a.prioritySum, b.prioritySum),
		a.victims-b.victims,
		cmp.Compare(b.topStarted, a.topStarted),
	)
}

// candidateSearch finds the node with the cheapest victims.
type candidateSearch struct {
	*dryRun
	bestNode *Node
	best     cost
	// equals counts the nodes that cost as much as the best.
	equals int
	// worthReclaiming holds, by slot, the requests of the pods that cost no more than the best's top victim.
	worthReclaiming []room
}

func (s *candidateSearch) tryClass(class nodeClass) {
	if s.onlyRoomMatters && s.isClassRefused(s.bySlot[class[0].start]) {
		return
	}
	for _, slots := range class {
		for slot := slots.start; slot < slots.end; slot++ {
			left := s.free[slot].minus(s.need)
			if left.plus(s.worthReclaiming[slot]).suffices() && !s.cannotMatchBest(slot, left) {
				s.try(s.bySlot[slot])
			}
		}
	}
}

func (s *candidateSearch) isClassRefused(member *Node) bool {
	for _, p := range s.domainFilters {
		if p.refusesClass != nil && p.refusesClass(s.cycle, member) {
			return true
		}
	}
	return false
}

func (s *candidateSearch) try(node *Node) {
	// A victim on an unreachable node would never exit.
	if !node.Live() || !s.mayHelpOn(node) {
		return
	}
	option := s.selectVictims(node)
	if option.victims == 0 {
		return
	}
	order := -1
	if s.bestNode != nil {
		order = option.compare(&s.best)
	}
	switch {
	case order < 0:
		s.equals = 1
		s.setBest(node, option)
	case order == 0:
		s.equals++
		if s.winsTie(node, s.bestNode, s.equals) {
			s.setBest(node, option)
		}
	}
}

// mayHelpOn reports whether what keeps the pod off a node is something that victims could change.
func (s *candidateSearch) mayHelpOn(node *Node) bool {
	if !s.onlyRoomMatters {
		return s.filter(node)&s.plugins.unresolvable == 0
	}
	return s.staticReasons(node) == 0 &&
		s.firstReason(s.perNodeFilters, node) == 0 &&
		s.firstReason(s.domainFilters, node) == 0
}

func (s *candidateSearch) setBest(node *Node, option cost) {
	s.bestNode = node
	s.best = option
	if option.violations == 0 {
		s.worthReclaiming = s.reclaimableBelow(option.topPriority + 1).bySlot
	}
}
