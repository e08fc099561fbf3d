package scenario

import (
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/journal"
)

// Scale gives a workload another replica count, and lets the cluster settle.
func (s *Simulation) Scale(state *WorkloadState, replicas int) {
	s.markChanged(state)
	newWanted := replicas
	if state.Controller == cluster.Deployment && state.previous != nil && state.previous.wanted > 0 {
		var oldWanted int
		newWanted, oldWanted = scaledTargets(state, replicas)
		journal.Set(s.journal, &state.previous.wanted, oldWanted)
	}
	journal.Set(s.journal, &state.replicas, replicas)
	if state.current.info != nil {
		journal.Set(s.journal, &state.current.wanted, newWanted)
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
