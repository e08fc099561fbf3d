package scenario

import (
	"maps"
	"slices"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/journal"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

func (s *Simulation) arriveAll(runs []*WorkloadState) {
	// Pods that run already have their room, which no newcomer can take.
	for _, run := range runs {
		if run.Controller == cluster.DaemonSet {
			s.arrive(run, run.Replicas)
		} else if run.Inherited > 0 && run.Controller.Scales() {
			s.arrive(run, min(run.Inherited, run.Replicas))
		}
	}
	for _, run := range runs {
		if run.Controller != cluster.DaemonSet && !run.OffPeak() {
			s.arrive(run, run.Replicas)
		}
	}
	of := func(w *cluster.Workload) *WorkloadState {
		return runs[slices.IndexFunc(runs, func(run *WorkloadState) bool { return run.Workload == w })]
	}
	for _, run := range runs {
		switch {
		case run.OffPeak():
			s.runOffPeak(run, of)
		case run.YieldsTo != nil && !s.LacksPods(of(run.YieldsTo)):
			s.Scale(run, 0)
		case len(run.Stuck) > 0:
			s.strand(run)
		}
	}
}

// runOffPeak gives a CronJob its turn while the larger ones rest. It ends if it could run.
func (s *Simulation) runOffPeak(run *WorkloadState, of func(*cluster.Workload) *WorkloadState) {
	for _, other := range run.Apart {
		s.Scale(of(other), 0)
	}
	s.arrive(run, run.Replicas)
	if !s.LacksPods(run) {
		s.Scale(run, 0)
	}
	for _, other := range run.Apart {
		s.Scale(of(other), other.Replicas)
	}
}

// strand takes away the pods of a StatefulSet that the inventory has on unreachable
// nodes. Nothing replaces them.
func (s *Simulation) strand(run *WorkloadState) {
	slots := run.controller.(*statefulSet).slots
	s.stranded = append(s.stranded, run)
	for _, ordinal := range slices.Sorted(maps.Keys(run.Stuck)) {
		if 0 <= ordinal && ordinal < len(slots) && slots[ordinal] != nil && slots[ordinal].ready {
			s.remove(slots[ordinal])
			run.stranded++
		}
	}
	s.settle()
}

// release lets the stranded pods be replaced whose nodes have been deleted.
func (s *Simulation) release() {
	for _, run := range s.stranded {
		set, _ := run.controller.(*statefulSet)
		for ordinal := 0; set != nil && ordinal < len(set.slots); ordinal++ {
			if pod, node := set.slots[ordinal], s.Scheduler.Node(
				run.Stuck[ordinal],
			); node != nil && node.State() == scheduler.Absent && pod != nil && pod.deleted &&
				!pod.Terminating {
				set.lost(s, pod)
				journal.Add(s.journal, &run.stranded, -1)
				s.changed(run)
				s.markUnsynced(run)
			}
		}
	}
	s.settle()
}
