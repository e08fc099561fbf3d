package scenario

import (
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/journal"
)

// step is one pass of the Deployment controller: grow the new revision if the
// surge allows, or else shrink the old one as far as availability allows.
func (replicaSet) step(s *Simulation, run *WorkloadState) bool {
	newWanted, oldWanted := rollingTargets(run)
	if run.Strategy.Kind == cluster.Recreate {
		newWanted, oldWanted = run.replicas, 0
		if run.previous.wanted > 0 || run.terminating > 0 && run.current.wanted == 0 {
			newWanted = 0
		}
	}
	if newWanted == run.current.wanted && oldWanted == run.previous.wanted {
		return false
	}
	journal.Set(s.journal, &run.current.wanted, newWanted)
	journal.Set(s.journal, &run.previous.wanted, oldWanted)
	s.markUnsynced(run)
	return true
}

func rollingTargets(run *WorkloadState) (newWanted, oldWanted int) {
	fresh, old := run.current, run.previous
	surge, unavailable := run.RollingLimits(run.replicas)
	total := fresh.wanted + old.wanted
	if growth := min(run.replicas+surge-total, run.replicas-fresh.wanted); growth > 0 {
		return fresh.wanted + growth, old.wanted
	}
	needed := run.replicas - unavailable
	spare := total - needed - (fresh.wanted - fresh.ready)
	if spare <= 0 || run.Strategy.KeepsStable && fresh.ready < run.replicas {
		return fresh.wanted, old.wanted
	}
	oldWanted = old.wanted - min(spare, old.wanted-old.ready)
	return fresh.wanted, max(oldWanted-max(old.ready+fresh.ready-needed, 0), 0)
}
