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

func (r room) suffices() bool { return r.cpu|r.memory >= 0 }

// roomAfter is what a node has left with one more pod. What the pod does not ask
// for cannot run out.
func (l *load) roomAfter(request room) room {
	left := room{l.cpu - l.usedCPU - request.cpu, l.memory - l.usedMemory - request.memory}
	if request.cpu == 0 {
		left.cpu = math.MaxInt64 / 2
	}
	if request.memory == 0 {
		left.memory = math.MaxInt64 / 2
	}
	return left
}

// ranked is what preemption needs to know of a pod, without a visit to it.
type ranked struct {
	room
	priority int32
	started  int64
	sparedBy []int
	pod      *Pod
}

func byImportance(a, b *Pod) int {
	return cmp.Or(cmp.Compare(b.Priority, a.Priority), cmp.Compare(a.Started, b.Started), a.ID-b.ID)
}

// rankedBelow lists the node's pods of a lower priority, the most important first.
func (n *Node) rankedBelow(priority int32) []ranked {
	first := len(n.ranking)
	for first > 0 && n.ranking[first-1].priority < priority {
		first--
	}
	return n.ranking[first:]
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
		for _, node := range s.nodes {
			for _, pod := range node.Pods {
				s.rank(node, pod, 1)
			}
		}
	}
	i := slices.IndexFunc(s.reclaimable, func(r *reclaimable) bool { return r.below == priority })
	if i < 0 {
		i, s.reclaimable = len(s.reclaimable), append(s.reclaimable, &reclaimable{below: priority})
	}
	r := s.reclaimable[i]
	for _, node := range s.bySlot[len(r.bySlot):] {
		r.bySlot = append(r.bySlot, r.on(node))
	}
	return r
}

func (r *reclaimable) on(node *Node) (sum room) {
	if node.slot < len(r.bySlot) {
		return r.bySlot[node.slot]
	}
	for _, other := range node.rankedBelow(r.below) {
		sum = sum.plus(other.room, 1)
	}
	return sum
}

// rank counts a pod into, or out of, its node's ranking.
func (s *Scheduler) rank(node *Node, pod *Pod, sign int64) {
	if s.reclaimable == nil || pod.Unranked {
		return
	}
	entry := ranked{roomOf(&pod.Requests), pod.Priority, pod.Started, pod.sparedBy, pod}
	place := len(node.ranking)
	for ; place > 0; place-- {
		if other := &node.ranking[place-1]; other.priority > entry.priority ||
			other.priority == entry.priority && (other.started < entry.started || other.started == entry.started && other.pod.ID < pod.ID) {
			break
		}
	}
	if sign > 0 {
		node.ranking = slices.Insert(node.ranking, place, entry)
	} else {
		node.ranking = slices.Delete(node.ranking, place, place+1)
	}
	for _, r := range s.reclaimable {
		if pod.Priority < r.below && node.slot < len(r.bySlot) {
			r.bySlot[node.slot] = r.bySlot[node.slot].plus(entry.room, sign)
		}
	}
}
