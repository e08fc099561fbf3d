package analysis

import (
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

// addChangeFaults plays the step from the base to the unit, on the model of that change, and adds what goes wrong.
func (a *Analysis) addChangeFaults(change *cluster.Cluster) {
	// Over an empty base, the change is the same as applying the unit.
	if a.sim == nil || len(change.BaseWorkloads()) == 0 {
		return
	}
	sim := scenario.Apply(change, scheduler.Options{})
	addedBefore := len(sim.Added())
	observations := playChange(sim)
	a.ScenarioCount++
	a.AddedNodes[scenario.Change] = sim.AddedModelNodes()[addedBefore:]

	a.downgradeContradicted(sim)
	for _, seen := range observations {
		if f, isFault := a.changeFault(seen); isFault {
			a.Faults = append(a.Faults, f)
		}
	}
}

// playChange is given a simulation in which the base runs, and returns what the change makes worse.
func playChange(sim *scenario.Simulation) []*observation {
	o := newObserver(sim, Options{})
	o.observations = nil // These are faults of the base.
	pendingBefore := map[*scenario.WorkloadState]int{}
	for state := range o.lackedPods {
		pendingBefore[state] = sim.Pending(state)
	}

	event := scenario.Event{Kind: scenario.Change}
	sim.Play(event)
	for _, state := range sim.States {
		// What lifts the gates that the base has too is taken to go on doing so.
		gainsGates := state.Gated && state.Restarts && !state.Before.Gated
		if state.NotSimulated != "" && !gainsGates || state.ReplicasUnknown {
			continue
		}
		isAsBefore := o.lackedPods[state] && !state.Restarts && sim.Pending(state) <= pendingBefore[state]
		if !isAsBefore {
			o.observe(event, state, false)
		}
	}
	return o.observations
}

// downgradeContradicted takes the certainty from the errors that do not happen on top of the base.
// The proofs are for a fresh install, but pods that run already need not pass the scheduler or a quota again.
func (a *Analysis) downgradeContradicted(afterChange *scenario.Simulation) {
	isComplete := map[cluster.ID]bool{}
	for _, state := range afterChange.States {
		isComplete[state.ID()] = afterChange.Desired(state) == state.Running() && afterChange.Pending(state) == 0
	}
	runsInFull := func(w *cluster.Workload) bool { return isComplete[w.ID()] }
	for i := range a.Faults {
		f := &a.Faults[i]
		isErrorOnApply := f.Event.Kind == scenario.Applied && f.Severity == finding.Error
		keepsPodsFromRunning := f.Effect == Pending || f.Effect == Refused
		if !isErrorOnApply || !keepsPodsFromRunning {
			continue
		}
		if runsInFull(f.Workload) && lists.All(f.Rivals, runsInFull) {
			f.Severity = finding.Warning
			f.OnlyOnFreshInstall = true
		}
	}
}

func (a *Analysis) changeFault(seen *observation) (f Fault, isFault bool) {
	if seen.Effect == Preempted || seen.Effect == Preempts {
		// A new pod that takes the place of its own old one does no harm.
		isByAnother := func(victim scenario.PreemptedPod) bool { return victim.By != victim.Pod.Owner }
		seen.preempted = lists.Filter(seen.preempted, isByAnother)
		return preemptionFault(seen), len(seen.preempted) > 0
	}
	w := seen.Workload
	if w.Refusal() != nil {
		return Fault{}, false // The refusal is a fault of its own.
	}

	f = seen.Fault
	f.Severity = finding.Warning
	if len(f.Causes) == 0 {
		f.Causes = []Cause{{Reason: Unknown, Workload: w}}
	}
	if !w.Restarts && f.Pending > 0 {
		// There is no rollout to stall. If the pods were preempted, that is the fault.
		f.Effect = Pending
		return f, len(seen.preempted) == 0 && len(seen.state.Preempted) == 0
	}
	if !w.Restarts && f.Effect == Stalled {
		f.Effect = Refused
		f.Size = f.Desired - f.Running
		isReported := slices.ContainsFunc(a.Faults, func(other Fault) bool {
			return other.Effect == Refused && other.Event.Kind == scenario.Applied && other.Workload.ID() == w.ID()
		})
		return f, f.Cause().Reason == OverQuota && !isReported
	}
	if a.repeatsCertainStall(&f) {
		f.Cause().Certain = true
		f.updateSeverity()
	}
	return f, true
}

// repeatsCertainStall reports whether a change's rollout is proved to stall already. That proof is for
// a rollout from the unit's pods to like ones, so it holds only if the base has as many, and like ones too.
func (a *Analysis) repeatsCertainStall(f *Fault) bool {
	w := f.Workload
	replacesLikePods := w.Restarts && w.Replicas == w.Before.Replicas && w.Pod.PlacedLike(w.Before.Pod)
	if !replacesLikePods {
		return false
	}
	return slices.ContainsFunc(a.Faults, func(other Fault) bool {
		isCertainStall := other.Effect == Stalled && other.Severity == finding.Error
		isSameWorkload := other.Workload.ID() == w.ID() && other.Workload.Replicas == w.Replicas
		return isCertainStall && isSameWorkload && other.Cause().Reason == f.Cause().Reason
	})
}
