package analysis

import (
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scenario"
)

// preemptionStory is equal for preemptions that repeat each other: those of
// all outages, and those of all that evicts.
type preemptionStory struct {
	workload *cluster.Workload
	effect   Effect
	kind     scenario.Kind
}

func storyOf(w *cluster.Workload, effect Effect, kind scenario.Kind) preemptionStory {
	if kind.Outage() {
		kind = scenario.FailNode
	} else if kind.Evicts() {
		kind = scenario.Drain
	}
	return preemptionStory{w, effect, kind}
}

// preemptionFaults tells each story once, by its first harm, and none that repeats
// apply. Of further harms of the same kind of event, it takes only the targets.
func (a *Analysis) preemptionFaults() []Fault {
	told := map[preemptionStory]int{}
	var faults []Fault
	for _, h := range slices.Concat(a.harmsWith(Preempted), a.harmsWith(Preempts)) {
		key := storyOf(h.Workload, h.Effect, h.Event.Kind)
		_, atApply := told[storyOf(h.Workload, h.Effect, scenario.Applied)]
		switch i, known := told[key]; {
		case atApply:
		case !known:
			told[key], faults = len(faults), append(faults, preemptionFault(h))
		case faults[i].Event.Kind == h.Event.Kind:
			faults[i].Targets = slices.Concat(faults[i].Targets, h.Targets)
		}
	}
	for i := range faults {
		slices.Sort(faults[i].Targets)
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
