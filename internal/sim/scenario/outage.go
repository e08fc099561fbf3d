package scenario

import (
	"slices"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/journal"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

// loseNodes takes nodes away together: they turn Unreachable, or Absent when their
// objects are deleted. Their pods are then deleted one at a time.
func (s *Simulation) loseNodes(nodes []*scheduler.Node, nodeState scheduler.State) {
	pods := s.podsOn(nodes...)
	isUnready := func(pod *Pod) bool { return !pod.ready }
	journal.Set(s.journal, &s.lostInOutage, slices.DeleteFunc(slices.Clone(pods), isUnready))
	for _, node := range nodes {
		s.Scheduler.SetState(node, nodeState)
		for _, state := range s.daemonSets {
			state.controller.(*daemonSet).nodeLost(s, state, node)
		}
	}
	areDeleted := nodeState == scheduler.Absent
	if !areDeleted {
		for _, pod := range pods {
			s.setReady(pod, false)
		}
	}
	s.settle()
	for i, pod := range pods {
		if s.endsEarly(pods[i:]) {
			return
		}
		if areDeleted && pod.Terminating {
			s.forceDelete(pod)
		} else if areDeleted || !pod.IsNeverEvictedBy(cluster.UnreachableTaints) {
			s.lose(pod)
		}
		s.settle()
	}
	if areDeleted {
		s.replaceStranded()
	}
}

// forceDelete ends a Terminating pod whose node is deleted, and tells a controller that waited for that.
func (s *Simulation) forceDelete(pod *Pod) {
	state := pod.Owner
	s.Scheduler.Delete(&pod.Pod)
	s.deleteClaims(pod)
	s.chargeObjectCount(pod, -1)
	journal.Add(s.journal, &state.terminating, -1)
	s.markChanged(state)
	s.requestSync(state)
	switch controller := state.controller.(type) {
	case *job:
		if state.AwaitsExit && !controller.hasFailed(state) {
			journal.Add(s.journal, &state.current.wanted, 1)
		}
	case *statefulSet:
		if controller.podAt(pod.ordinal) == pod {
			controller.lost(s, pod)
		}
	case existingOwner:
		if state.Controller == cluster.StatefulSet {
			controller.lost(s, pod)
		}
	}
}
