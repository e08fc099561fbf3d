package scenario

import (
	"slices"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/journal"
)

// rollOutAll gives each workload in turn a new revision.
func (s *Simulation) rollOutAll() {
	for _, state := range s.States {
		if !rollsOut(state.Workload) || s.Cluster.Rejects(state.Object) {
			continue
		}
		s.touch(state)
		journal.Set(s.journal, &state.hasRollout, true)
		if state.CreatesPods() {
			s.rollOut(state)
		}
	}
}

// rollsOut reports whether a new template replaces the workload's pods, in a way that is simulated.
func rollsOut(w *cluster.Workload) bool {
	return w.Strategy.Kind != cluster.NoRollout && (w.NotSimulated == "" || w.Gated)
}

// rollOut starts the workload's next revision, and lets the cluster settle. The
// pods of all earlier revisions are old.
func (s *Simulation) rollOut(state *WorkloadState) {
	s.markChanged(state)
	next := s.nextRevision(state)
	if state.previous != nil {
		s.mergeRevision(state.previous, state.current)
	}
	journal.Set(s.journal, &state.previous, state.current)
	journal.Set(s.journal, &state.current, next)
	journal.Add(s.journal, &state.rollouts, 1)
	if state.Controller == cluster.Deployment {
		s.claimReplicaSet(state)
	}
	if daemons, ok := state.controller.(*daemonSet); ok {
		daemons.startRollout(s, state)
	}
	s.requestSync(state)
	if state.Strategy.Kind != cluster.NoRollout && !slices.Contains(s.rollingOut, state) {
		journal.Append(s.journal, &s.rollingOut, state)
		journal.Set(s.journal, &state.hasRollout, true)
	}
	s.settle()
	if state.replicaSets > 1 && !s.Stalled(state) {
		s.pruneReplicaSets(state)
	}
	// A stalled rollout stays in the list, as a later event may let it go on.
	isFinished := func(other *WorkloadState) bool { return !s.Stalled(other) }
	journal.Set(s.journal, &s.rollingOut, slices.DeleteFunc(slices.Clone(s.rollingOut), isFinished))
}

// nextRevision reuses the one that an earlier what-if has made for the same workload.
func (s *Simulation) nextRevision(state *WorkloadState) *revision {
	i := state.rollouts
	if i == len(state.laterRevisions) || state.laterRevisions[i].workload != state.Workload {
		const firstLaterRevision = 2
		pod := state.Revision(firstLaterRevision + i)
		next := &revision{workload: state.Workload, pod: pod, info: s.Scheduler.PodInfo(state.Workload, pod)}
		state.laterRevisions = append(state.laterRevisions[:i], next)
	}
	return state.laterRevisions[i]
}

// mergeRevision moves the pods that an unfinished rollout has left into the next revision.
func (s *Simulation) mergeRevision(from, into *revision) {
	for _, pod := range from.pods {
		journal.Set(s.journal, &pod.revision, into)
		journal.Set(s.journal, &pod.index, len(into.pods))
		journal.Append(s.journal, &into.pods, pod)
	}
	journal.Add(s.journal, &into.wanted, from.wanted)
	journal.Add(s.journal, &into.pending, from.pending)
	journal.Add(s.journal, &into.ready, from.ready)
}
