package scenario

import (
	"slices"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/journal"
)

// applyBase lets the workloads of the base arrive. Those that the change adds have no pods yet.
func (s *Simulation) applyBase() {
	runs := map[*cluster.Workload]*WorkloadState{}
	for _, w := range s.Cluster.Workloads {
		run := s.newRun(w)
		s.States = append(s.States, run)
		if w.Before == nil {
			run.replicas, run.absent = 0, true
		} else {
			runs[w.Before] = run
			run.Workload = w.Before
			run.current.pod = w.Before.Pod
			run.replicas = w.Before.Replicas
		}
	}
	for _, w := range s.Cluster.Change.Removed {
		runs[w] = s.newRun(w)
		s.Removed = append(s.Removed, runs[w])
	}
	var arriving []*WorkloadState
	for _, w := range s.Cluster.BaseWorkloads() {
		arriving = append(arriving, runs[w])
	}
	// A quota that the change lowers takes no pod away.
	s.noQuota = true
	s.arriveAll(arriving)
	s.noQuota = false
}

// change deletes what the unit lacks, and then updates or creates each workload in turn.
func (s *Simulation) change() {
	for _, run := range s.Removed {
		s.delete(run)
	}
	for i, run := range s.States {
		s.update(run, s.Cluster.Workloads[i])
	}
}

func (s *Simulation) delete(run *WorkloadState) {
	journal.Set(s.journal, &run.absent, true)
	journal.Set(s.journal, &run.replicas, 0)
	s.changed(run)
	for _, pod := range slices.Collect(run.Pods()) {
		s.remove(pod)
	}
	s.settle()
}

func (s *Simulation) update(run *WorkloadState, w *cluster.Workload) {
	switch old := w.Before; {
	case w.OffPeak() || w.YieldsTo != nil:
		journal.Set(s.journal, &run.Workload, w)
		s.Scale(run, 0)
		return
	case old != nil && (w.Paused || w.NotSimulated != ""):
		// Its pods stay as they are.
		journal.Set(s.journal, &run.Workload, w)
		return
	case old == nil || !old.Simulated() || w.Restarts && (w.Controller == cluster.Job || w.Controller == cluster.BarePod):
		s.recreate(run, w)
	case w.Restarts:
		journal.Set(s.journal, &run.Workload, w)
		// A Deployment scales its old pods before it makes new ones.
		if w.Controller == cluster.Deployment && w.Replicas != run.replicas {
			s.Scale(run, w.Replicas)
		}
		journal.Set(s.journal, &run.replicas, w.Replicas)
		s.replace(run)
	default:
		journal.Set(s.journal, &run.Workload, w)
		if w.Replicas != run.replicas || run.overQuota != nil {
			// Admission may now make another pod of the same template.
			journal.Set(s.journal, &run.current.pod, w.Pod)
			journal.Set(s.journal, &run.current.info, s.Scheduler.PodInfo(w, w.Pod))
			s.Scale(run, w.Replicas)
		}
	}
	if w.Strategy.Kind != cluster.NoRollout && w.NotSimulated == "" {
		journal.Set(s.journal, &run.rolled, true)
	}
}

// recreate starts a workload afresh.
func (s *Simulation) recreate(run *WorkloadState, w *cluster.Workload) {
	s.delete(run)
	journal.Set(s.journal, &run.Workload, w)
	journal.Set(s.journal, &run.controller, controllerOf(w))
	journal.Set(s.journal, &run.current, &revision{pod: w.Pod})
	journal.Set(s.journal, &run.absent, false)
	journal.Set(s.journal, &run.replicas, w.Replicas)
	s.arrive(run, w.Replicas)
}
