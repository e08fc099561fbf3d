package scenario

import (
	"slices"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/journal"
)

// rollOut gives each workload in turn a new revision.
func (s *Simulation) rollOut() {
	for _, run := range s.Runs {
		s.RollOut(run)
	}
}

// RollOut gives one workload a new revision, and lets the cluster settle.
func (s *Simulation) RollOut(run *Run) {
	if run.Strategy.Kind == cluster.NoRollout || run.NotSimulated != "" || s.Cluster.Rejects(run.Object) {
		return
	}
	s.touch(run)
	journal.Set(s.journal, &run.rolled, true)
	if !run.Simulated() {
		return
	}
	if run.next == nil {
		pod := run.Revision(2)
		run.next = &revision{pod: pod, info: s.Scheduler.PodInfo(run.Workload, pod)}
	}
	journal.Set(s.journal, &run.previous, run.current)
	journal.Set(s.journal, &run.current, run.next)
	if daemons, ok := run.controller.(*daemonSet); ok {
		daemons.age(s)
	}
	journal.Append(s.journal, &s.rolling, run)
	s.settle()
	journal.Set(s.journal, &s.rolling, slices.DeleteFunc(slices.Clone(s.rolling), func(run *Run) bool { return !s.Stalled(run) }))
}

// Stalled reports whether `kubectl rollout status` would never return.
func (s *Simulation) Stalled(run *Run) bool {
	if !run.rolled {
		return false
	}
	desired := s.Desired(run)
	if run.Controller == cluster.StatefulSet {
		return run.Running() < desired || run.Updated() < desired-run.Strategy.Partition
	}
	return run.Updated() < desired || run.previous != nil && len(run.previous.pods) > 0
}

// Updated counts the running pods of the newest revision.
func (r *Run) Updated() int { return r.current.ready }

// scaleToMax takes each autoscaled workload in turn to its maximum.
func (s *Simulation) scaleToMax() {
	for _, run := range s.Runs {
		if run.Autoscaler != nil {
			s.Scale(run, run.Autoscaler.Max)
		}
	}
}
