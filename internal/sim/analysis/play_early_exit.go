package analysis

import (
	"slices"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scenario"
)

// earlyExit ends a drain or an outage once the rest of it cannot affect the unit.
//
// On a dump, nearly all that such an event does is to move the existing pods. Those affect the
// unit's pods only by preempting them. So the event is over for the unit once its own pods all
// run again, and no pod that has yet to be placed has a higher priority.
type earlyExit struct {
	sim *scenario.Simulation
	// lowest is the unit's pod with the lowest priority, or nil if no priority is known.
	lowest       *cluster.Pod
	hasDaemonSet bool
}

// newEarlyExit returns nil if there are no existing pods, or if the unit lacks pods, which any event may bring back.
func newEarlyExit(sim *scenario.Simulation) *earlyExit {
	if len(sim.Cluster.ExistingWorkloads) == 0 {
		return nil
	}
	e := &earlyExit{sim: sim}
	for _, state := range lists.Filter(sim.States, (*scenario.WorkloadState).Simulated) {
		if sim.LacksPods(state) || state.AwaitsLostNode() {
			return nil
		}
		e.hasDaemonSet = e.hasDaemonSet || isDaemonSet(state.Workload)
		if !state.Pod.PriorityUnknown && (e.lowest == nil || state.Pod.Priority < e.lowest.Priority) {
			e.lowest = state.Pod
		}
	}
	return e
}

// testFor returns the test that ends an event of a kind, or nil if it must be played to its end.
func (e *earlyExit) testFor(kind scenario.Kind) func(left []*scenario.Pod) bool {
	if e == nil || kind == scenario.UpgradePool {
		return nil
	}
	// The nodes that autoscalers add are reported for some events, and each needs a DaemonSet's pod.
	addedNodesMatter := kind.Definition().ScaleUpClause != "" || e.hasDaemonSet
	if addedNodesMatter && len(e.sim.Cluster.TemplateNodes()) > 0 {
		return nil
	}
	return e.isOver
}

// isOver is given the pods that are still on the nodes of the event.
func (e *earlyExit) isOver(left []*scenario.Pod) bool {
	if slices.ContainsFunc(left, e.mayAffectUnit) {
		return false
	}
	for pod := range e.sim.Scheduler.Parked() {
		if e.mayAffectUnit(e.sim.PodOf(pod)) {
			return false
		}
	}
	return !slices.ContainsFunc(e.sim.Touched(), e.sim.LacksPods)
}

func (e *earlyExit) mayAffectUnit(pod *scenario.Pod) bool {
	if !pod.Owner.Existing {
		return true
	}
	// A DaemonSet's pod that is lost with its node goes nowhere else.
	seeksNode := pod.PinnedNode == nil || pod.Node == nil
	return seeksNode && e.lowest != nil && pod.Outranks(e.lowest)
}
