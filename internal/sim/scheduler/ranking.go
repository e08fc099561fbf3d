package scheduler

import (
	"cmp"
	"math"
	"slices"

	"github.com/schedlint/schedlint/internal/sim/cluster"
)

// room is an amount of CPU and memory.
type room struct{ cpu, memory int64 }

func roomOf(r *cluster.Resources) room { return room{r.CPU, r.Memory} }

func (r room) plus(other room, sign int64) room {
	return room{r.cpu + sign*other.cpu, r.memory + sign*other.memory}
}

func (r room) minus(other room) room { return r.plus(other, -1) }

func (r room) suffices() bool { return r.cpu|r.memory >= 0 }

// needOf is what a pod takes from the room that is free. What it does not ask for cannot run out.
func needOf(request *cluster.Resources) room {
	return room{cmp.Or(request.CPU, math.MinInt64/2), cmp.Or(request.Memory, math.MinInt64/2)}
}

// ranked is what preemption needs to know of a pod, without a visit to it.
type ranked struct {
	room
	started  int64
	pod      *Pod
	priority int32
	// budget is the index of the only one that preemption heeds, or one of the two below.
	budget int32
}

const (
	noBudget = -1 - iota
	severalBudgets
)

// rankedBelow lists the pods of a lower priority in a slot, the most important first.
func (s *Scheduler) rankedBelow(slot int, priority int32) []ranked {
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

// reclaimableBelow starts the rankings too, which a cluster with room never needs.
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
	r := &reclaimable{priority, make([]room, len(s.bySlot))}
	for slot := range r.bySlot {
		for _, other := range s.rankedBelow(slot, priority) {
			r.bySlot[slot] = r.bySlot[slot].plus(other.room, 1)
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
	s.rankings[node.slot] = make([]ranked, 0, len(node.Pods)*3/2)
	for _, r := range s.reclaimable {
		r.bySlot[node.slot] = room{}
	}
	for _, pod := range node.Pods {
		s.rank(node, pod, 1)
	}
}

// rank counts a pod into, or out of, its node's ranking. That of an absent node is left as it
// was, since nobody preempts there and its pods mostly come back with it.
func (s *Scheduler) rank(node *Node, pod *Pod, sign int64) {
	if s.reclaimable == nil || node.state == Absent || pod.Unranked {
		return
	}
	ranking := s.rankings[node.slot]
	priority := pod.Priority
	request := roomOf(&pod.Requests)
	place := len(ranking)
	for ; place > 0; place-- {
		if other := &ranking[place-1]; other.priority > priority ||
			other.priority == priority &&
				(other.started < pod.Started || other.started == pod.Started && other.pod.ID < pod.ID) {
			break
		}
	}
	if sign > 0 {
		s.rankings[node.slot] = slices.Insert(
			ranking,
			place,
			ranked{request, pod.Started, pod, priority, pod.onlyBudget()},
		)
	} else {
		s.rankings[node.slot] = slices.Delete(ranking, place, place+1)
	}
	for _, r := range s.reclaimable {
		if priority < r.below {
			r.bySlot[node.slot] = r.bySlot[node.slot].plus(request, sign)
		}
	}
}

func (p *PodInfo) onlyBudget() int32 {
	switch len(p.sparedBy) {
	case 0:
		return noBudget
	case 1:
		return int32(p.sparedBy[0])
	}
	return severalBudgets
}
