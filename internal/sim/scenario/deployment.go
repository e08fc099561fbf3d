package scenario

import (
	"math"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/journal"
)

// step is one pass of the Deployment controller.
func (replicaSet) step(s *Simulation, state *WorkloadState) bool {
	var newWanted, oldWanted int
	switch {
	case state.Strategy.Kind == cluster.Recreate:
		newWanted = recreateTarget(state)
	case state.refusedReplicaSet != nil:
		return false
	default:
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
	if current.wanted > state.replicas {
		return state.replicas, old.wanted
	}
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

// scaledTargets shares a new replica count among the revisions of an unfinished rollout, in proportion to their sizes.
func scaledTargets(state *WorkloadState, replicas int) (newWanted, oldWanted int) {
	newWanted = state.current.wanted
	oldWanted = state.previous.wanted
	switch {
	case newWanted == 0 || replicas == 0:
		return 0, replicas
	case replicas == state.replicas || state.replicas == 0:
		return newWanted, oldWanted
	}
	surgeBefore, _ := state.RollingLimits(state.replicas)
	surge, _ := state.RollingLimits(replicas)
	allowed := replicas + surge
	toAdd := allowed - newWanted - oldWanted
	// changeOf keeps a revision's share within what is left to add or to remove.
	changeOf := func(wanted, left int) int {
		share := math.Round(float64(wanted) * float64(allowed) / float64(state.replicas+surgeBefore))
		switch change := int(share) - wanted; {
		case left == 0:
			return 0
		case toAdd > 0:
			return min(change, left)
		default:
			return max(change, left)
		}
	}
	// The larger revision goes first, and gets what rounding leaves. Of equal ones, the new grows and the old shrinks.
	larger, smaller := &oldWanted, &newWanted
	if newWanted > oldWanted || newWanted == oldWanted && toAdd > 0 {
		larger, smaller = smaller, larger
	}
	*smaller += changeOf(*smaller, toAdd-changeOf(*larger, toAdd))
	*larger = max(allowed-*smaller, 0)
	return newWanted, oldWanted
}
