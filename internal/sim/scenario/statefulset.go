package scenario

import (
	"slices"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/journal"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

// statefulSet gives each ordinal one pod, and reuses it only once that is gone.
type statefulSet struct {
	// slots are by ordinal, from the first. A vacant one is nil.
	slots  []*Pod
	vacant int
}

func (set *statefulSet) sync(s *Simulation, run *WorkloadState) {
	for last := len(set.slots) - 1; last >= run.replicas; last-- {
		if pod := set.slots[last]; pod == nil {
			journal.Add(s.journal, &set.vacant, -1)
		} else if !pod.deleted {
			s.remove(pod)
		}
		journal.Remove(s.journal, &set.slots, last)
	}
	if set.vacant > 0 && !set.refill(s, run) {
		return
	}
	for len(set.slots) < run.replicas && run.pendingObjects() < mostPending {
		if run.Ordered && run.Running() < len(set.slots) {
			return
		}
		pod := set.create(s, run, len(set.slots))
		if pod == nil {
			return
		}
		journal.Append(s.journal, &set.slots, pod)
	}
}

// refill replaces the pods that have gone, and reports whether all could be.
func (set *statefulSet) refill(s *Simulation, run *WorkloadState) bool {
	for ordinal := range set.slots {
		if set.slots[ordinal] == nil {
			pod := set.create(s, run, ordinal)
			if pod == nil {
				return false
			}
			journal.Replace(s.journal, &set.slots, ordinal, pod)
			journal.Add(s.journal, &set.vacant, -1)
		}
		if run.Ordered && !set.slots[ordinal].ready {
			return false
		}
	}
	return true
}

func (set *statefulSet) create(s *Simulation, run *WorkloadState, ordinal int) *Pod {
	rev := run.current
	if run.previous != nil && ordinal < run.Strategy.Partition {
		rev = run.previous
	}
	if !s.admits(run, rev.pod) {
		return nil
	}
	pod := s.create(run, rev, s.ordinalInfo(run, rev, ordinal), ordinal)
	s.Scheduler.Enqueue(&pod.Pod)
	return pod
}

type ordinalKey struct {
	revision *revision
	ordinal  int
}

// ordinalInfo is the revision's, unless selectors tell its pods apart.
func (s *Simulation) ordinalInfo(run *WorkloadState, rev *revision, ordinal int) *scheduler.PodInfo {
	pod := s.Cluster.OrdinalPod(run.Workload, rev.pod, ordinal)
	if pod == rev.pod {
		return rev.info
	}
	key := ordinalKey{rev, ordinal}
	if s.ordinals[key] == nil {
		s.ordinals[key] = s.Scheduler.PodInfo(run.Workload, pod)
	}
	return s.ordinals[key]
}

func (set *statefulSet) lost(s *Simulation, pod *Pod) {
	if !pod.Terminating {
		journal.Replace(s.journal, &set.slots, pod.ordinal, nil)
		journal.Add(s.journal, &set.vacant, 1)
	}
}

// step deletes old pods from the highest ordinal down, and waits for each new one.
func (set *statefulSet) step(s *Simulation, run *WorkloadState) bool {
	if run.Strategy.Kind == cluster.Recreate {
		old := slices.Clone(run.previous.pods)
		for _, pod := range old {
			s.lose(pod)
		}
		return len(old) > 0
	}
	missing := run.replicas - run.Running()
	if run.Ordered && missing > 0 || len(set.slots) < run.replicas || set.vacant > 0 {
		return false
	}
	_, allowed := run.RollingLimits(run.replicas)
	if allowed > 1 {
		allowed -= missing
		const partitionIsSparedSince = 38
		for _, pod := range set.slots[:min(run.Strategy.Partition, len(set.slots))] {
			if !pod.ready && s.Cluster.Version >= partitionIsSparedSince {
				allowed++
			}
		}
	}
	deleted := 0
	for ordinal := len(set.slots) - 1; ordinal >= run.Strategy.Partition && deleted < allowed; ordinal-- {
		pod := set.slots[ordinal]
		if pod.revision == run.previous && !pod.deleted {
			s.lose(pod)
			deleted++
		} else if !pod.ready && allowed == 1 {
			break
		}
	}
	return deleted > 0
}

func (*statefulSet) desired(_ *Simulation, run *WorkloadState) int { return run.replicas }
