package scenario

import (
	"slices"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/journal"
)

// rollOut gives each workload in turn a new revision.
func (s *Simulation) rollOut() {
	for _, run := range s.States {
		s.RollOut(run)
	}
}

// RollOut gives one workload a new revision, and lets the cluster settle.
func (s *Simulation) RollOut(run *WorkloadState) {
	if run.Strategy.Kind == cluster.NoRollout || run.NotSimulated != "" || s.Cluster.Rejects(run.Object) {
		return
	}
	s.touch(run)
	journal.Set(s.journal, &run.rolled, true)
	if !run.Simulated() {
		return
	}
	s.replace(run)
}

// replace starts the workload's next revision. The pods of all earlier ones are old.
func (s *Simulation) replace(run *WorkloadState) {
	s.changed(run)
	if run.used == len(run.later) || run.later[run.used].of != run.Workload {
		pod := run.Revision(run.used + 2)
		run.later = append(
			run.later[:run.used],
			&revision{of: run.Workload, pod: pod, info: s.Scheduler.PodInfo(run.Workload, pod)},
		)
	}
	if older := run.previous; older != nil {
		s.merge(older, run.current)
	}
	journal.Set(s.journal, &run.previous, run.current)
	journal.Set(s.journal, &run.current, run.later[run.used])
	journal.Add(s.journal, &run.used, 1)
	if daemons, ok := run.controller.(*daemonSet); ok {
		daemons.age(s, run)
	}
	s.markUnsynced(run)
	if run.Strategy.Kind != cluster.NoRollout && !slices.Contains(s.rolling, run) {
		journal.Append(s.journal, &s.rolling, run)
		journal.Set(s.journal, &run.rolled, true)
	}
	s.settle()
	journal.Set(
		s.journal,
		&s.rolling,
		slices.DeleteFunc(slices.Clone(s.rolling), func(run *WorkloadState) bool { return !s.Stalled(run) }),
	)
}

// merge moves the pods that an unfinished rollout has left into the next revision.
func (s *Simulation) merge(from, into *revision) {
	for _, pod := range from.pods {
		journal.Set(s.journal, &pod.revision, into)
		journal.Set(s.journal, &pod.slot, len(into.pods))
		journal.Append(s.journal, &into.pods, pod)
	}
	journal.Add(s.journal, &into.wanted, from.wanted)
	journal.Add(s.journal, &into.pending, from.pending)
	journal.Add(s.journal, &into.ready, from.ready)
}

// Stalled reports whether `kubectl rollout status` would never return.
func (s *Simulation) Stalled(run *WorkloadState) bool {
	if !run.rolled {
		return false
	}
	desired := s.Desired(run)
	if run.Controller == cluster.StatefulSet {
		return run.Running() < desired || run.Updated() < desired-run.Strategy.Partition
	}
	// A DaemonSet does not wait for the old pods of nodes that it has given up.
	return run.Updated() < desired ||
		run.previous != nil && slices.ContainsFunc(run.previous.pods, func(pod *Pod) bool {
			return pod.Pin == nil || pod.Pin.Live() || run.wants(s, pod.Pin)
		})
}

// Updated counts the running pods of the newest revision.
func (r *WorkloadState) Updated() int { return r.current.ready }

// scaleToMax takes each autoscaled workload in turn to its maximum.
func (s *Simulation) scaleToMax() {
	for _, run := range s.States {
		if run.Autoscaler != nil {
			s.Scale(run, run.Autoscaler.Max)
		}
	}
}

// AwaitsLostNode reports whether pods of the workload are on an unreachable node.
func (r *WorkloadState) AwaitsLostNode() bool {
	daemons, _ := r.controller.(*daemonSet)
	return r.terminating+r.stranded > 0 || daemons != nil && len(daemons.dead) > 0
}
