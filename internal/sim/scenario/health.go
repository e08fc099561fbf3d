package scenario

import (
	"slices"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/admission"
	"github.com/schedlint/schedlint/internal/sim/outcome"
)

// Health says how a workload stands now. It leaves out the quorum, which takes
// several workloads: see LostMajority.
func (s *Simulation) Health(state *WorkloadState) outcome.Health {
	return outcome.Health{
		Harm:         s.Harm(state),
		Desired:      s.Desired(state),
		Running:      state.Running(),
		Stranded:     state.stranded,
		NotSimulated: !state.Simulated(),
		MayBeAbsent:  state.Controller == cluster.DaemonSet,
	}
}

// Harm is the part of Health that is quick to find. For a DaemonSet, the rest takes a pass over the nodes.
func (s *Simulation) Harm(state *WorkloadState) outcome.Harm {
	return outcome.Harm{
		Pending:   s.Pending(state),
		Preempted: len(state.Preempted),
		Refused:   s.failsAdmission(state) || s.isOverQuota(state),
		Stalled:   s.Stalled(state),
		Undrained: state.Undrained != nil,
	}
}

// LacksPods is that of the workload's Health.
func (s *Simulation) LacksPods(state *WorkloadState) bool { return s.Health(state).LacksPods() }

// Desired is how many pods of the workload should run.
func (s *Simulation) Desired(state *WorkloadState) int {
	if state.absent {
		return 0
	}
	return state.controller.desired(s, state)
}

// Pending counts the pods that exist and have no node.
func (s *Simulation) Pending(state *WorkloadState) int {
	if state.IsHeld() && state.CreatesPods() {
		return max(state.replicas-state.Running(), 0)
	}
	pending := state.pendingObjects()
	if pending < maxPendingObjects || state.Controller == cluster.DaemonSet || state.KnownByPods() {
		return pending
	}
	// A real controller would have made the rest too, as far as the quotas allow.
	room, _ := s.quota.Room(state.current.pod)
	return pending + min(state.uncreated(), room)
}

// SchedulerMessage is the scheduler's for the workload's oldest Pending pod, or "".
func (s *Simulation) SchedulerMessage(state *WorkloadState) string {
	if state.IsHeld() {
		return gangMessage(state.Gang)
	}
	if pod := state.OldestPending(); pod != nil {
		return s.Scheduler.Message(&pod.Pod)
	}
	return ""
}

// WhyRefused says why the API server keeps pods from being created, or is empty.
func (s *Simulation) WhyRefused(state *WorkloadState) string {
	if s.failsAdmission(state) {
		return state.Refusal().Reason
	}
	_, reason := s.OverQuota(state)
	return reason
}

// failsAdmission is false for a valid workload that wants no pods, whatever would become of them.
func (s *Simulation) failsAdmission(state *WorkloadState) bool {
	refusal := state.Refusal()
	return refusal != nil && (refusal.Cause == admission.InvalidObject || s.Desired(state) > 0)
}

// Stalled reports whether `kubectl rollout status` would never return.
func (s *Simulation) Stalled(state *WorkloadState) bool {
	if !state.hasRollout {
		return false
	}
	desired := s.Desired(state)
	if state.Controller == cluster.StatefulSet {
		return state.Running() < desired || state.Updated() < desired-state.Strategy.Partition
	}
	if state.Updated() < desired {
		return true
	}
	isAwaited := func(old *Pod) bool {
		// A DaemonSet does not wait for the old pods of nodes that it has given up.
		return old.PinnedNode == nil || old.PinnedNode.Live() || s.wantsDaemonOn(state, old.PinnedNode)
	}
	return state.previous != nil && slices.ContainsFunc(state.previous.pods, isAwaited)
}

// LostMajority reports whether at most half of a quorum runs, or outlived the last
// outage. Replacements do not mend that, since it takes a majority to let them in.
func (s *Simulation) LostMajority(members []*cluster.Workload) bool {
	var voters, left int
	for _, member := range members {
		if !member.Simulated() {
			return false
		}
		state := s.StateOf(member)
		desired := s.Desired(state)
		survivors := desired
		for _, pod := range s.lostInOutage {
			if pod.Owner == state {
				survivors--
			}
		}
		voters += desired
		left += min(survivors, state.Running())
	}
	return voters > 1 && left <= voters/2
}
