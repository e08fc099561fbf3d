package scheduler

import (
	"math"
	"slices"

	"github.com/schedlint/schedlint/internal/sim/cluster/devices"
)

// vacancy is the room that pods have left on a node.
type vacancy struct {
	node *Node
	// topPriority is the highest of those pods' priorities.
	topPriority int32
	// departure numbers the last of them to leave.
	departure    int
	hadFarClaims bool
}

// roomWait is a parked entry with what rules most vacancies out, so that the entry need not be visited.
type roomWait struct {
	entry *queueEntry
	need  room
	view  *View
	// devices is nil unless it needs the same of a node's own devices wherever it goes.
	devices *devices.Ask
	// since is the number of departures before it was parked.
	since int
	// preemptsBelow is the priority below which a departure gives nothing that preempting would not have.
	preemptsBelow int32
	// tier is one more than the place in Scheduler.reclaimable of what it may preempt, or 0.
	tier int32
	// hasFarClaims and namesNode are set if a departure can help it without making room.
	hasFarClaims, namesNode bool
}

// mayWaitForRoom reports whether anything but the pods that it counts holds a pod
// back. If not, it need not be tried again when an unrelated pod leaves.
func (s *Scheduler) mayWaitForRoom(pod *Pod) bool {
	if pod.Spec.NodeName != "" || s.mayPreempt(pod) && pod.countsLowerPods() {
		return true
	}
	c := s.begin(pod)
	defer c.end()
	return c.anyNodePassesIfEmptied()
}

func (s *Scheduler) newRoomWait(pod *Pod) roomWait {
	wait := roomWait{
		entry:         pod.queueEntry,
		need:          needOf(&pod.Requests),
		view:          s.View(pod.PodInfo),
		since:         s.queue.departures,
		preemptsBelow: math.MinInt32,
		hasFarClaims:  s.hasFarClaims(pod),
		namesNode:     pod.Spec.NodeName != "",
	}
	if !wait.hasFarClaims {
		wait.devices = s.ownDevicesOf(pod)
	}
	if pod.Preempts && !pod.PriorityUnknown {
		own := s.reclaimableBelow(pod.Priority)
		wait.tier = int32(slices.Index(s.reclaimable, own)) + 1
		// A pod with required affinity cannot preempt its partners, and so may gain when any pod leaves.
		// Nor is any pod preempted for a device.
		if pod.affinity.partners == nil && len(pod.Devices.Claims) == 0 {
			wait.preemptsBelow = pod.Priority
		}
	}
	return wait
}

// noteVacancy follows a pod leaving a node. Nobody is woken yet, since a preemptor
// takes most of its victims' room at once.
func (s *Scheduler) noteVacancy(node *Node, left *Pod) {
	q := &s.queue
	freesNothing := node.state == Absent && !s.hasFarClaims(left)
	if len(q.waitingForRoom) == 0 || freesNothing {
		return
	}
	if len(q.vacancies) == 0 || q.vacancies[len(q.vacancies)-1].node != node {
		q.vacancies = append(q.vacancies, vacancy{node: node, topPriority: math.MinInt32})
	}
	q.departures++
	v := &q.vacancies[len(q.vacancies)-1]
	v.departure = q.departures
	v.hadFarClaims = v.hadFarClaims || s.hasFarClaims(left)
	v.topPriority = max(v.topPriority, left.Priority)
	if left.PriorityUnknown || !node.Live() {
		v.topPriority = math.MaxInt32 // Nobody could have preempted it.
	}
}

// offerVacancies wakes, for each vacancy, the first of the entries that it may help.
// The vacancy is offered again once that entry has had its turn.
func (s *Scheduler) offerVacancies() {
	if len(s.queue.vacancies) > 0 {
		s.queue.vacancies = slices.DeleteFunc(s.queue.vacancies, func(v vacancy) bool { return !s.offer(&v) })
	}
}

// offer reports whether a vacancy has woken an entry.
func (s *Scheduler) offer(v *vacancy) bool {
	q := &s.queue
	free := s.free[v.node.slot]
	// This is the room that a pod of each tier could have.
	q.offered = append(q.offered[:0], free)
	for _, r := range s.reclaimable {
		q.offered = append(q.offered, free.plus(r.bySlot[v.node.slot]))
	}
	var first *queueEntry
	for i := range q.waitingForRoom {
		wait := &q.waitingForRoom[i]
		if wait.since >= v.departure {
			continue
		}
		hasRoom := q.offered[wait.tier].minus(wait.need).suffices() && wait.preemptsBelow <= v.topPriority
		helpsWithoutRoom := wait.namesNode || wait.hasFarClaims && v.hadFarClaims
		helps := hasRoom && s.mayAllocate(wait.devices, v.node) && wait.mayUse(v.node) || helpsWithoutRoom
		if helps && (first == nil || goesBefore(wait.entry.pods[0], first.pods[0])) {
			first = wait.entry
		}
	}
	if first != nil {
		s.wake(first)
	}
	return first != nil
}

func (w *roomWait) mayUse(node *Node) bool {
	w.view.catchUp()
	if !w.view.Allows(node) {
		return false
	}
	pin := w.entry.pods[0].PinnedNode
	return pin == nil || pin == node
}
