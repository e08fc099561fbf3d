package analysis

import (
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scenario"
)

// preemptionFaults leaves out what repeats an earlier fault: anything after
// apply, and all but one kind of outage.
func (a *Analysis) preemptionFaults() []Fault {
	type story struct {
		workload *cluster.Workload
		effect   Effect
		kind     scenario.Kind
	}
	told := map[story]int{}
	var faults []Fault
	for _, h := range slices.Concat(a.harmsWith(Preempted), a.harmsWith(Preempts)) {
		key := story{h.Workload, h.Effect, h.Event.Kind}
		if key.kind.Outage() {
			key.kind = scenario.FailNode
		} else if key.kind.Evicts() {
			key.kind = scenario.Drain
		}
		_, atApply := told[story{h.Workload, h.Effect, scenario.Applied}]
		switch i, known := told[key]; {
		case atApply:
		case !known:
			told[key], faults = len(faults), append(faults, preemptionFault(h))
		case faults[i].Event.Kind == h.Event.Kind:
			faults[i].Targets = slices.Concat(faults[i].Targets, h.Targets)
		}
	}
	for i := range faults {
		faults[i].Pool = a.poolOf(&faults[i])
	}
	return faults
}

func preemptionFault(h *harm) Fault {
	f, pod := h.Fault, h.Workload.Pod
	f.Causes, f.Size, f.Severity = []Cause{{Reason: Priority, Workload: h.Workload}}, len(h.losses), finding.Warning
	if f.Event.Kind.Scope() != "" {
		// This is what priorities are for.
		f.Severity = finding.Note
	}
	byDefault := f.Effect == Preempts && f.Event.Kind == scenario.Applied && pod.Spec.PriorityClassName == "" && pod.Class != nil && pod.Class.Provenance == cluster.InUnit
	for _, loss := range h.losses {
		rival, victim := loss.By.Workload, loss.Pod.Pod.Pod
		if f.Effect == Preempts {
			rival = loss.Pod.Run.Workload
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
