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

// preemptionFaults tells each story once, by its first harm, and none that repeats apply.
func (a *Analysis) preemptionFaults() (faults []Fault) {
	told := map[preemptionStory]bool{}
	for _, h := range slices.Concat(a.harmsWith(Preempted), a.harmsWith(Preempts)) {
		if story := storyOf(
			h.Workload,
			h.Effect,
			h.Event.Kind,
		); !told[story] &&
			!told[storyOf(h.Workload, h.Effect, scenario.Applied)] {
			told[story] = true
			if f := preemptionFault(h); a.countsNotes && f.Severity == finding.Note {
				a.Counted++
			} else {
				faults = append(faults, f)
			}
		}
	}
	return faults
}

// TargetsOf lists all the nodes or zones on which a fault bites. For a preemption on a dump,
// that takes playing the events that were cut short once it had been met.
func (a *Analysis) TargetsOf(f *Fault) []string {
	kind := f.Event.Kind
	if f.Effect != Preempted && f.Effect != Preempts || kind.Scope() == "" {
		return f.Targets
	}
	if a.abridged && !a.completed[kind] {
		a.completed[kind] = true
		a.complete(kind)
	}
	var targets []string
	for _, h := range a.harms {
		if h.Workload == f.Workload && h.Effect == f.Effect && h.Event.Kind == kind {
			targets = append(targets, h.Targets...)
		}
	}
	slices.Sort(targets)
	return slices.Compact(targets)
}

// complete plays a kind of event again, from after the first preemption, and only to see where else those happen.
func (a *Analysis) complete(kind scenario.Kind) {
	p := newPlayer(a.sim, scenario.Options{})
	events := a.sim.Events(kind)
	p.sought = map[preemptionStory]bool{}
	first := len(events)
	for _, f := range a.Faults {
		if f.Event.Kind == kind && (f.Effect == Preempted || f.Effect == Preempts) {
			p.sought[storyOf(f.Workload, f.Effect, kind)] = true
			first = min(first, slices.Index(events, f.Event)+1)
		}
	}
	for _, event := range events[first:] {
		p.play(event)
	}
	a.harms = append(a.harms, p.harms...)
}

func preemptionFault(h *harm) Fault {
	f, pod := h.Fault, h.Workload.Pod
	f.Causes = []Cause{{Reason: Priority, Workload: h.Workload}}
	f.Size = len(h.losses)
	f.Severity = finding.Warning
	if f.Event.Kind.Scope() != "" {
		// This is what priorities are for. The victims are those of the first target; TargetsOf has the others.
		f.Severity = finding.Note
		f.Targets = f.Targets[:1]
	}
	byDefault := f.Effect == Preempts && f.Event.Kind == scenario.Applied && pod.Spec.PriorityClassName == "" &&
		pod.Class != nil &&
		pod.Class.Provenance == cluster.InUnit
	for _, loss := range h.losses {
		rival := loss.By.Workload
		victim := loss.Pod.Pod.Pod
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
