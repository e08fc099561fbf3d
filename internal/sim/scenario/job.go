package scenario

import (
	"slices"

	"github.com/schedlint/schedlint/internal/sim/journal"
)

// job keeps its pods running until it has lost more than it survives. A bare
// pod is a job that survives none.
type job struct {
	replicaSet
	failures int
}

func (j *job) lost(s *Simulation, pod *Pod) {
	run := pod.Owner
	journal.Add(s.journal, &j.failures, 1)
	switch {
	case j.failures > run.Disruptions:
		journal.Set(s.journal, &run.current.wanted, 0)
	case pod.Terminating && run.AwaitsExit:
		journal.Add(s.journal, &run.current.wanted, -1)
	}
}

// vacantIndex is the lowest that none of a Job's pods has, where indexes matter.
func (s *Simulation) vacantIndex(run *WorkloadState) int {
	if !s.Cluster.Numbered(run.Workload) {
		return 0
	}
	taken := make([]bool, len(run.current.pods)+1)
	for _, pod := range run.current.pods {
		if pod.ordinal < len(taken) {
			taken[pod.ordinal] = true
		}
	}
	return slices.Index(taken, false)
}
