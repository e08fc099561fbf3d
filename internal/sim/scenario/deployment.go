package scenario

import (
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/journal"
)

// step is one pass of the Deployment controller.
func (replicaSet) step(s *Simulation, state *WorkloadState) bool {
	var newWanted, oldWanted int
	if state.Strategy.Kind == cluster.Recreate {
		newWanted = recreateTarget(state)
	} else {
		newWanted, oldWanted = rollingTargets(state)
	}
	if newWanted == state.current.wanted && oldWanted == state.previous.wanted {
		return false
	}
	journal.Set(s.journal, &state.current.wanted, newWanted)
	journal.Set(s.journal, &state.previous.wanted, oldWanted)
	s.requestSync(state)
	return true
}

// recreateTarget starts the new pods only once the old have all exited.
func recreateTarget(state *WorkloadState) int {
	awaitsExit := state.terminating > 0 && state.current.wanted == 0
	if state.previous.wanted > 0 || awaitsExit {
		return 0
	}
	return state.replicas
}

// rollingTargets grows the new revision if maxSurge allows, or else shrinks the
// old one as far as maxUnavailable allows.
func rollingTargets(state *WorkloadState) (newWanted, oldWanted int) {
	current := state.current
	old := state.previous
	maxSurge, maxUnavailable := state.RollingLimits(state.replicas)
	total := current.wanted + old.wanted
	growth := min(state.replicas+maxSurge-total, state.replicas-current.wanted)
	if growth > 0 {
		return current.wanted + growth, old.wanted
	}
	minAvailable := state.replicas - maxUnavailable
	newUnavailable := current.wanted - current.ready
	removable := total - minAvailable - newUnavailable
	keepsOldPods := state.Strategy.KeepsStable && current.ready < state.replicas
	if removable <= 0 || keepsOldPods {
		return current.wanted, old.wanted
	}
	unhealthyToRemove := min(removable, old.wanted-old.ready)
	healthyToRemove := max(old.ready+current.ready-minAvailable, 0)
	return current.wanted, max(old.wanted-unhealthyToRemove-healthyToRemove, 0)
}
