package analysis

import (
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scenario"
)

// preemptionKey is equal for preemptions that repeat each other: those of all
// outages, and those of all events that evict.
type preemptionKey struct {
	workload *cluster.Workload
	effect   Effect
	kind     scenario.Kind
}

func preemptionKeyOf(h *harm, kind scenario.Kind) preemptionKey {
	if kind.Outage() {
		kind = scenario.FailNode
	} else if kind.Evicts() {
		kind = scenario.Drain
	}
	return preemptionKey{workload: h.Workload, effect: h.Effect, kind: kind}
}

// preemptionFaults reports the first of the preemptions that repeat each other, and
// none that applying the unit has already.
func (a *Analysis) preemptionFaults() (faults []Fault) {
	harms := slices.Concat(a.harmsWith(Preempted), a.harmsWith(Preempts))
	// Equal harms have been folded. These also differ in how they end.
	targets := map[preemptionKey][]string{}
	for _, h := range harms {
		key := preemptionKey{workload: h.Workload, effect: h.Effect, kind: h.Event.Kind}
		targets[key] = append(targets[key], h.Targets...)
	}
	reported := map[preemptionKey]bool{}
	for _, h := range harms {
		key := preemptionKeyOf(h, h.Event.Kind)
		if reported[key] || reported[preemptionKeyOf(h, scenario.Applied)] {
			continue
		}
		reported[key] = true
		f := preemptionFault(h)
		all := targets[preemptionKey{workload: h.Workload, effect: h.Effect, kind: h.Event.Kind}]
		f.AllTargets = slices.Compact(slices.Sorted(slices.Values(all)))
		faults = append(faults, f)
	}
	return faults
}

func preemptionFault(h *harm) Fault {
	f, pod := h.Fault, h.Workload.Pod
	f.Causes = []Cause{{Reason: Priority, Workload: h.Workload}}
	f.Size = len(h.losses)
	f.Severity = finding.Warning
	if f.Event.Kind.Scope() != "" {
		// This is what priorities are for. The victims are those of the first target.
		f.Severity = finding.Note
		f.Targets = f.Targets[:1]
	}
	byDefault := f.Effect == Preempts && f.Event.Kind == scenario.Applied && pod.Spec.PriorityClassName == "" &&
		pod.PriorityClass != nil &&
		pod.PriorityClass.Provenance == cluster.InUnit
	for _, loss := range h.losses {
		rival := loss.By.Workload
		victim := loss.Pod.Pod.Pod
		if f.Effect == Preempts {
			rival = loss.Pod.Owner.Workload
		}
		if !slices.Contains(f.Rivals, rival) {
			f.Rivals = append(f.Rivals, rival)
		}
		// A victim below zero would be one without the default too.
		if byDefault && victim.Priority >= 0 {
			f.Cause().Reason = DefaultPriority
		}
	}
	return f
}
