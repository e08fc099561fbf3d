package scenario

import "github.com/schedlint/schedlint/internal/sim/journal"

// job keeps its pods running until it has lost more than it survives. A bare
// pod is a job that survives none.
type job struct {
	replicaSet
	failures int
}

func (j *job) lost(s *Simulation, pod *Pod) {
	run := pod.Run
	journal.Add(s.journal, &j.failures, 1)
	switch {
	case j.failures > run.Disruptions:
		journal.Set(s.journal, &run.current.wanted, 0)
	case pod.Terminating && run.AwaitsExit:
		journal.Add(s.journal, &run.current.wanted, -1)
	}
}
