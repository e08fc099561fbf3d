package scenario

import (
	"slices"

	"github.com/schedlint/schedlint/internal/sim/journal"
)

// settle runs the controllers and the scheduler until nothing moves. The
// scheduler empties its queue long before a pod turns Ready, so what waits for
// that, such as the next ordinal or a rollout's next step, comes after.
func (s *Simulation) settle() {
	for {
		s.syncAll()
		if pod := s.Scheduler.Next(); pod != nil {
			s.schedule(s.PodOf(pod))
			continue
		}
		if len(s.toSyncLater) > 0 {
			for _, state := range s.toSyncLater {
				s.requestSync(state)
			}
			s.toSyncLater = s.toSyncLater[:0]
			continue
		}
		if !s.stepRollouts() {
			return
		}
	}
}

// requestSync has a workload's controller look at its pods.
func (s *Simulation) requestSync(state *WorkloadState) {
	hasWork := !state.KnownByPods() || len(state.unreplaced) > 0
	if !state.needsSync && hasWork {
		state.needsSync = true
		s.toSync = append(s.toSync, state)
	}
}

// postponeSync lets the scheduler empty its queue before a workload is synced.
func (s *Simulation) postponeSync(state *WorkloadState) {
	s.toSync = slices.DeleteFunc(s.toSync, func(other *WorkloadState) bool { return other == state })
	state.needsSync = false
	s.toSyncLater = append(s.toSyncLater, state)
}

func (s *Simulation) syncAll() {
	for len(s.toSync) > 0 {
		state := s.toSync[0]
		s.toSync = s.toSync[1:]
		state.needsSync = false
		if !state.absent && !state.awaitsArrival && !state.IsHeld() {
			state.controller.sync(s, state)
		}
	}
}

// stepRollouts lets each rollout take one step, as their controllers run side
// by side, and reports whether any could.
func (s *Simulation) stepRollouts() (anyMoved bool) {
	for _, state := range s.rollingOut {
		if state.rolloutWaits {
			continue
		}
		moved := state.controller.step(s, state)
		journal.Set(s.journal, &state.rolloutWaits, !moved)
		anyMoved = anyMoved || moved
	}
	return anyMoved
}

// schedule binds a pod or leaves it Pending.
func (s *Simulation) schedule(pod *Pod) {
	node := s.Scheduler.Choose(&pod.Pod)
	if node == nil && !s.noPreemption {
		node = s.preemptFor(pod)
	}
	if node == nil {
		node = s.scaleUpFor(pod)
	}
	if node == nil {
		journal.Set(s.journal, &pod.WasUnschedulable, true)
		s.Scheduler.Park(&pod.Pod)
		return
	}
	s.bind(pod, node, startsNow)
}
