package scenario

import (
	"slices"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/journal"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

// statefulSet gives each ordinal one pod, and reuses the ordinal only once that is gone.
type statefulSet struct {
	// pods are indexed by ordinal, counted from the first. One that is yet to be replaced is nil.
	pods []*Pod
	// vacant counts the pods that are nil.
	vacant int
}

// podAt returns nil for an ordinal that has no pod.
func (set *statefulSet) podAt(ordinal int) *Pod {
	if ordinal < 0 || ordinal >= len(set.pods) {
		return nil
	}
	return set.pods[ordinal]
}

func (set *statefulSet) sync(s *Simulation, state *WorkloadState) {
	set.scaleDown(s, state)
	if set.vacant == 0 || set.refill(s, state) {
		set.scaleUp(s, state)
	}
}

func (set *statefulSet) scaleDown(s *Simulation, state *WorkloadState) {
	for last := len(set.pods) - 1; last >= state.replicas; last-- {
		pod := set.pods[last]
		if pod == nil {
			journal.Add(s.journal, &set.vacant, -1)
		} else if !pod.deleted {
			s.deletePod(pod)
		}
		journal.Remove(s.journal, &set.pods, last)
	}
}

// refill replaces the pods that have gone, and reports whether higher ordinals may follow.
func (set *statefulSet) refill(s *Simulation, state *WorkloadState) bool {
	for ordinal := range set.pods {
		if set.pods[ordinal] == nil {
			pod := set.create(s, state, ordinal)
			if pod == nil {
				return false
			}
			journal.Replace(s.journal, &set.pods, ordinal, pod)
			journal.Add(s.journal, &set.vacant, -1)
		}
		if state.Ordered && !set.pods[ordinal].ready {
			return false
		}
	}
	return true
}

func (set *statefulSet) scaleUp(s *Simulation, state *WorkloadState) {
	for len(set.pods) < state.replicas && state.pendingObjects() < maxPendingObjects {
		if state.Ordered && state.Running() < len(set.pods) {
			return
		}
		pod := set.create(s, state, len(set.pods))
		if pod == nil {
			return
		}
		journal.Append(s.journal, &set.pods, pod)
	}
}

// create returns nil if the pod is not admitted.
func (set *statefulSet) create(s *Simulation, state *WorkloadState, ordinal int) *Pod {
	rev := state.current
	if state.previous != nil && ordinal < state.Strategy.Partition {
		rev = state.previous
	}
	if !s.admitsVolumes(state, ordinal) || !s.admit(state, rev.pod) {
		return nil
	}
	pod := s.createPod(state, rev, s.ordinalInfo(state, rev, ordinal), ordinal)
	s.enqueue(pod)
	return pod
}

type ordinalKey struct {
	revision *revision
	ordinal  int
}

// ordinalInfo is the revision's PodInfo, unless selectors tell its pods apart by their ordinals.
func (s *Simulation) ordinalInfo(state *WorkloadState, rev *revision, ordinal int) *scheduler.PodInfo {
	pod := s.Cluster.OrdinalPod(state.Workload, rev.pod, ordinal)
	if pod == rev.pod {
		return rev.info
	}
	key := ordinalKey{revision: rev, ordinal: ordinal}
	if s.ordinalInfos[key] == nil {
		s.ordinalInfos[key] = s.Scheduler.PodInfo(state.Workload, pod)
	}
	return s.ordinalInfos[key]
}

func (set *statefulSet) lost(s *Simulation, pod *Pod) {
	if !pod.Terminating {
		journal.Replace(s.journal, &set.pods, pod.ordinal, nil)
		journal.Add(s.journal, &set.vacant, 1)
	}
}

// step deletes old pods from the highest ordinal down, and waits for each new one.
func (set *statefulSet) step(s *Simulation, state *WorkloadState) bool {
	if state.Strategy.Kind == cluster.Recreate {
		old := slices.Clone(state.previous.pods)
		for _, pod := range old {
			s.lose(pod)
		}
		return len(old) > 0
	}
	awaitsReady := state.Ordered && state.Running() < state.replicas
	awaitsCreation := len(set.pods) < state.replicas || set.vacant > 0
	if awaitsReady || awaitsCreation {
		return false
	}
	allowed := set.deletionsAllowed(s, state)
	deleted := 0
	for ordinal := len(set.pods) - 1; ordinal >= state.Strategy.Partition && deleted < allowed; ordinal-- {
		pod := set.pods[ordinal]
		if pod.revision == state.previous && !pod.deleted {
			s.lose(pod)
			deleted++
		} else if !pod.ready && allowed == 1 {
			break
		}
	}
	return deleted > 0
}

// deletionsAllowed is what maxUnavailable leaves for one step of a rollout.
func (set *statefulSet) deletionsAllowed(s *Simulation, state *WorkloadState) int {
	_, maxUnavailable := state.RollingLimits(state.replicas)
	if maxUnavailable <= 1 {
		return maxUnavailable
	}
	unavailable := state.replicas - state.Running()
	// From this Kubernetes version on, the pods below the partition do not count.
	const ignoresPartitionSince = 38
	if s.Cluster.Version >= ignoresPartitionSince {
		for _, pod := range set.pods[:min(state.Strategy.Partition, len(set.pods))] {
			if !pod.ready {
				unavailable--
			}
		}
	}
	return maxUnavailable - unavailable
}

func (*statefulSet) desired(_ *Simulation, state *WorkloadState) int { return state.replicas }
