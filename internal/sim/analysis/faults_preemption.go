package analysis

import (
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/provenance"
	"github.com/schedlint/schedlint/internal/sim/scenario"
)

// preemptionKey is one side of a workload's preemptions in one kind of event.
type preemptionKey struct {
	workload *cluster.Workload
	effect   Effect
	kind     scenario.Kind
}

func (o *observation) preemptionKey(kind scenario.Kind) preemptionKey {
	return preemptionKey{workload: o.Workload, effect: o.Effect, kind: kind}
}

// representativeKind is equal for the kinds of event whose preemptions repeat each other:
// all outages, and all events that evict.
func representativeKind(kind scenario.Kind) scenario.Kind {
	switch {
	case kind.IsOutage():
		return scenario.FailNode
	case kind.Evicts():
		return scenario.Drain
	}
	return kind
}

// preemptionFaults reports the first of the preemptions that repeat each other. If one
// happens as soon as the unit is applied, it stands for those of all events.
func (a *Analysis) preemptionFaults() (faults []Fault) {
	preemptions := slices.Concat(a.observed(Preempted), a.observed(Preempts))
	// One kind of event has several observations if it ends differently on different targets.
	targets := map[preemptionKey][]string{}
	for _, seen := range preemptions {
		key := seen.preemptionKey(seen.Event.Kind)
		targets[key] = append(targets[key], seen.Targets...)
	}
	reported := map[preemptionKey]bool{}
	for _, seen := range preemptions {
		key := seen.preemptionKey(representativeKind(seen.Event.Kind))
		if reported[key] || reported[seen.preemptionKey(scenario.Applied)] {
			continue
		}
		reported[key] = true
		f := preemptionFault(seen)
		allTargets := targets[seen.preemptionKey(seen.Event.Kind)]
		f.AllTargets = slices.Compact(slices.Sorted(slices.Values(allTargets)))
		faults = append(faults, f)
	}
	return faults
}

func preemptionFault(seen *observation) Fault {
	f := seen.Fault
	f.Causes = []Cause{{Reason: Priority, Workload: f.Workload}}
	if preemptsByGlobalDefault(seen) {
		f.Cause().Reason = DefaultPriority
	}
	f.Size = len(seen.preempted)
	f.Severity = finding.Warning
	if f.Event.Kind.Scope() != "" {
		// Making room after a drain or an outage is what priorities are for.
		f.Severity = finding.Note
		f.Targets = f.Targets[:1] // The victims are those of the first target.
	}
	for _, victim := range seen.preempted {
		rival := victim.By.Workload
		if f.Effect == Preempts {
			rival = victim.Pod.Owner.Workload
		}
		if !slices.Contains(f.Rivals, rival) {
			f.Rivals = append(f.Rivals, rival)
		}
	}
	return f
}

// preemptsByGlobalDefault reports whether existing pods are preempted on apply only
// because the unit brings a PriorityClass with globalDefault.
func preemptsByGlobalDefault(seen *observation) bool {
	if seen.Effect != Preempts || seen.Event.Kind != scenario.Applied {
		return false
	}
	pod := seen.Workload.Pod
	hasDefaultClass := pod.Spec.PriorityClassName == "" && pod.PriorityClass != nil
	if !hasDefaultClass || pod.PriorityClass.Provenance != provenance.InUnit {
		return false
	}
	// A victim below zero would be one without the default too.
	isSafeOtherwise := func(victim scenario.PreemptedPod) bool { return victim.Pod.Priority >= 0 }
	return slices.ContainsFunc(seen.preempted, isSafeOtherwise)
}
