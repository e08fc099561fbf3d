package scenario

import (
	"slices"

	"github.com/schedlint/schedlint/internal/sim/journal"
)

// job keeps its pods running until it has lost more than its backoffLimit allows.
// A bare pod is a job that survives no loss.
type job struct {
	replicaSet
	failures int
}

func (j *job) hasFailed(state *WorkloadState) bool { return j.failures > state.SurvivedDisruptions }

func (j *job) lost(s *Simulation, pod *Pod) {
	state := pod.Owner
	journal.Add(s.journal, &j.failures, 1)
	switch {
	case j.hasFailed(state):
		journal.Set(s.journal, &state.current.wanted, 0)
	case pod.Terminating && state.AwaitsExit:
		journal.Add(s.journal, &state.current.wanted, -1)
	}
}

// vacantIndex is the lowest index that none of a Job's pods has, or 0 where indexes do not matter.
func (s *Simulation) vacantIndex(state *WorkloadState) int {
	if !s.Cluster.HasSelectedOrdinals(state.Workload) {
		return 0
	}
	taken := make([]bool, len(state.current.pods)+1)
	for _, pod := range state.current.pods {
		if pod.ordinal < len(taken) {
			taken[pod.ordinal] = true
		}
	}
	return slices.Index(taken, false)
}
