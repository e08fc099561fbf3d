package scheduler

import "slices"

// rankedPod is what preemption needs to know of a pod, so that it need not visit it.
type rankedPod struct {
	room
	started  int64
	pod      *Pod
	priority int32
	// budget is the index of the only one that preemption heeds, or one of the two below.
	budget int32
}

const (
	noBudget       = -1
	severalBudgets = -2
)

func (r *rankedPod) isMoreImportantThan(pod *Pod) bool {
	switch {
	case r.priority != pod.Priority:
		return r.priority > pod.Priority
	case r.started != pod.Started:
		return r.started < pod.Started
	}
	return r.pod.ID < pod.ID
}

// rankedBelow lists the pods of a lower priority in a slot, the most important first.
func (s *Scheduler) rankedBelow(slot int, priority int32) []rankedPod {
	ranking := s.rankings[slot]
	first := len(ranking)
	for first > 0 && ranking[first-1].priority < priority {
		first--
	}
	return ranking[first:]
}

// reclaimable holds, by slot, the requests of the pods below one priority.
type reclaimable struct {
	below  int32
	bySlot []room
}

// reclaimableBelow also starts the rankings, which a cluster with room never needs.
func (s *Scheduler) reclaimableBelow(priority int32) *reclaimable {
	if s.reclaimable == nil {
		s.reclaimable = []*reclaimable{}
		for _, node := range s.bySlot {
			s.rankAnew(node)
		}
	}
	for _, r := range s.reclaimable {
		if r.below == priority {
			return r
		}
	}
	r := &reclaimable{below: priority, bySlot: make([]room, len(s.bySlot))}
	for slot := range r.bySlot {
		for _, other := range s.rankedBelow(slot, priority) {
			r.bySlot[slot] = r.bySlot[slot].plus(other.room)
		}
	}
	s.reclaimable = append(s.reclaimable, r)
	return r
}

// rankAnew does nothing before the rankings have been started.
func (s *Scheduler) rankAnew(node *Node) {
	if s.reclaimable == nil {
		return
	}
	s.rankings[node.slot] = make([]rankedPod, 0, len(node.Pods)*3/2)
	for _, r := range s.reclaimable {
		r.bySlot[node.slot] = room{}
	}
	for _, pod := range node.Pods {
		s.rank(node, pod, 1)
	}
}

// rank puts a pod into its node's ranking (1), or takes it out (-1). The ranking of an absent
// node is left as it was, since nobody preempts there and its pods mostly come back with it.
func (s *Scheduler) rank(node *Node, pod *Pod, sign int) {
	if s.reclaimable == nil || node.state == Absent || pod.PriorityUnknown {
		return
	}
	ranking := s.rankings[node.slot]
	requests := roomOf(&pod.Requests)
	place := len(ranking)
	for place > 0 && !ranking[place-1].isMoreImportantThan(pod) {
		place--
	}
	if sign > 0 {
		ranked := rankedPod{
			room:     requests,
			started:  pod.Started,
			pod:      pod,
			priority: pod.Priority,
			budget:   pod.onlyBudget(),
		}
		s.rankings[node.slot] = slices.Insert(ranking, place, ranked)
	} else {
		s.rankings[node.slot] = slices.Delete(ranking, place, place+1)
	}
	for _, r := range s.reclaimable {
		if pod.Priority < r.below {
			r.bySlot[node.slot] = r.bySlot[node.slot].plus(requests.times(sign))
		}
	}
}

func (p *PodInfo) onlyBudget() int32 {
	switch len(p.heededBudgets) {
	case 0:
		return noBudget
	case 1:
		return int32(p.heededBudgets[0])
	}
	return severalBudgets
}
