package scenario

import "github.com/schedlint/schedlint/internal/sim/journal"

// Scale gives a workload another replica count, and lets the cluster settle.
func (s *Simulation) Scale(state *WorkloadState, replicas int) {
	s.markChanged(state)
	journal.Set(s.journal, &state.replicas, replicas)
	if state.current.info != nil {
		journal.Set(s.journal, &state.current.wanted, replicas)
		s.requestSync(state)
		s.settle()
	}
}

// scaleToMax takes each autoscaled workload in turn to its maximum.
func (s *Simulation) scaleToMax() {
	for _, state := range s.States {
		if state.Autoscaler != nil {
			s.Scale(state, state.Autoscaler.Max)
		}
	}
}
