package scenario

import (
	"slices"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/journal"
)

// applyBase lets the workloads of the base arrive. Those that the change adds have no pods yet.
func (s *Simulation) applyBase() {
	inBase := map[*cluster.Workload]*WorkloadState{}
	for _, w := range s.Cluster.Workloads {
		state := s.newState(w)
		s.States = append(s.States, state)
		if w.Before == nil {
			s.inherit(state)
			state.replicas = 0
			state.absent = true
			continue
		}
		inBase[w.Before] = state
		state.Workload = w.Before
		state.current.pod = w.Before.Pod
		state.replicas = w.Before.Replicas
	}
	for _, w := range s.Cluster.Change.Removed {
		inBase[w] = s.newState(w)
		s.Removed = append(s.Removed, inBase[w])
	}
	var arriving []*WorkloadState
	for _, w := range s.Cluster.BaseWorkloads() {
		arriving = append(arriving, inBase[w])
	}
	// The base runs under its own quotas, and one that the change lowers takes no pod away.
	for i, raise := range s.Cluster.QuotaRaise {
		s.quota[i] += raise
	}
	s.arriveAll(arriving)
	for i, raise := range s.Cluster.QuotaRaise {
		s.quota[i] -= raise
	}
}

// applyChange deletes what only the base has, and then updates or creates each workload in turn.
// Once that is done, it does nothing.
func (s *Simulation) applyChange() {
	if s.isChanged {
		return
	}
	journal.Set(s.journal, &s.isChanged, true)
	for _, state := range s.Removed {
		s.releaseReplicaSets(state, state.replicaSets)
		s.deleteWorkload(state)
	}
	var gangs []*cluster.Gang
	for i, state := range s.States {
		w := s.Cluster.Workloads[i]
		// The pods of a gang that starts anew wait until all of its members have been updated.
		startsInGang := w.Gang != nil && (startsAfresh(w) || state.IsHeld())
		journal.Set(s.journal, &state.heldWith, nil)
		if startsInGang {
			journal.Set(s.journal, &state.heldWith, []*WorkloadState{state})
			gangs = lists.Union(gangs, []*cluster.Gang{w.Gang})
		}
		s.updateWorkload(state, w)
	}
	for _, gang := range gangs {
		s.arriveInGang(gang, s.States)
	}
}

func (s *Simulation) deleteWorkload(state *WorkloadState) {
	journal.Set(s.journal, &state.absent, true)
	journal.Set(s.journal, &state.replicas, 0)
	s.markChanged(state)
	for _, pod := range slices.Collect(state.Pods()) {
		s.deletePod(pod)
	}
	s.settle()
}

// updateWorkload takes a state from the base's workload to the changed one.
func (s *Simulation) updateWorkload(state *WorkloadState, w *cluster.Workload) {
	if w.OffPeak() || w.YieldsTo != nil {
		journal.Set(s.journal, &state.Workload, w)
		s.Scale(state, 0)
		return
	}
	keepsItsPods := w.Before != nil && (w.Paused || w.NotSimulated != "" && !w.Gated)
	if keepsItsPods {
		journal.Set(s.journal, &state.Workload, w)
		return
	}
	switch {
	case w.Before == nil && len(w.Inherited) > 0:
		journal.Set(s.journal, &state.absent, false)
		journal.Set(s.journal, &state.replicas, w.Replicas)
		s.arrive(state, w.Replicas)
	case startsAfresh(w):
		s.recreateWorkload(state, w)
	case w.Restarts:
		s.updateTemplate(state, w)
	default:
		s.updateReplicas(state, w)
	}
	if rollsOut(w) {
		journal.Set(s.journal, &state.hasRollout, true)
	}
}

// startsAfresh reports whether a changed workload has no pods in the base that it could keep or roll.
func startsAfresh(w *cluster.Workload) bool {
	hadPods := w.Before != nil && w.Before.CreatesPods()
	isImmutable := w.Controller == cluster.Job || w.Controller == cluster.BarePod
	return !hadPods || w.Restarts && isImmutable
}

func (s *Simulation) recreateWorkload(state *WorkloadState, w *cluster.Workload) {
	s.deleteWorkload(state)
	journal.Set(s.journal, &state.Workload, w)
	journal.Set(s.journal, &state.controller, controllerOf(w))
	journal.Set(s.journal, &state.current, &revision{pod: w.Pod})
	journal.Set(s.journal, &state.previous, nil)
	journal.Set(s.journal, &state.absent, false)
	journal.Set(s.journal, &state.replicas, w.Replicas)
	s.arrive(state, w.Replicas)
}

func (s *Simulation) updateTemplate(state *WorkloadState, w *cluster.Workload) {
	journal.Set(s.journal, &state.Workload, w)
	if pod := s.Cluster.Change.Readmitted[w.Before]; pod != nil {
		journal.Set(s.journal, &state.current.pod, pod)
		journal.Set(s.journal, &state.current.info, s.Scheduler.PodInfo(w.Before, pod))
	}
	// A Deployment scales its old pods before it makes new ones.
	if w.Controller == cluster.Deployment && w.Replicas != state.replicas {
		s.Scale(state, w.Replicas)
	}
	journal.Set(s.journal, &state.replicas, w.Replicas)
	s.rollOut(state)
}

func (s *Simulation) updateReplicas(state *WorkloadState, w *cluster.Workload) {
	journal.Set(s.journal, &state.Workload, w)
	if w.Replicas != state.replicas || w.Gang != nil || w.Before.Gang != nil || state.overQuota != nil ||
		!w.Pod.Devices.IsEmpty() {
		// The template is the same, but the change may have altered what admission and its claims make of it.
		journal.Set(s.journal, &state.current.pod, w.Pod)
		journal.Set(s.journal, &state.current.info, s.Scheduler.PodInfo(w, w.Pod))
		s.Scale(state, w.Replicas)
	}
}
