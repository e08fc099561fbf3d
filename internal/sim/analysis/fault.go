package analysis

import (
	"slices"

	"github.com/schedlint/schedlint/internal/sim/assumption"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scenario"
)

// Effect is what a fault does to its workload.
type Effect int

// The effects.
const (
	Pending Effect = iota
	// Refused pods are never created, for lack of quota.
	Refused
	// NoPods is a DaemonSet that no node is eligible for.
	NoPods
	Stalled
	Undrained
	Preempted
	// Preempts is preempting pods of the inventory; the workload is the culprit.
	Preempts
	// Unspread replicas are not kept apart.
	Unspread
)

// Fault is one thing that goes wrong, as it is on the first of its targets.
type Fault struct {
	Effect   Effect
	Severity finding.Severity
	// Proved is set if it is certain, provided that its Assumption holds.
	Proved bool
	// Assumption is what it rests on, if anything. It is then no error.
	Assumption assumption.Assumption
	Workload   *cluster.Workload
	Event      scenario.Event
	// Targets are all the nodes or zones with an equal result, and Pool is set if
	// they are nodes of one. A preemption has only the first, since its victims differ from
	// target to target, and has AllTargets beside it.
	Targets, AllTargets []string
	Pool                *cluster.Pool
	// Causes has at least one entry, and the certain ones first.
	Causes []Cause
	// Size counts the pods that suffer. AtLeast is set when fewer were proved
	// than were seen.
	Size    int
	AtLeast bool
	// The workload's pods at the end of the event.
	Desired, Running, Pending int
	// Rivals are the other side of a preemption. For any other effect, they are
	// the workloads that may be the loser instead.
	Rivals []*cluster.Workload
	// Contradicted is set when it would be certain, but for the pods that run already.
	Contradicted bool
	// Budget is one that the fault breaks.
	Budget *cluster.Budget
	// NearestMiss and Remedies are for the pods that are Pending in a dump.
	NearestMiss *NearestMiss
	Remedies    []Remedy
	// Upgrade is set if the upgrade of a pool stops for it.
	Upgrade *scenario.EvictionRefusal
	// Scheduler is the message of a Pending pod, if there is one.
	Scheduler string
}

// Cause is the surest one.
func (f *Fault) Cause() *Cause { return &f.Causes[0] }

// rank puts the certain causes first, and makes the fault an error if there is one.
func (f *Fault) rank() {
	slices.SortStableFunc(f.Causes, func(a, b Cause) int { return first(a.Certain, b.Certain) })
	f.Severity = finding.Warning
	if f.Cause().Certain {
		f.Severity = finding.Error
	}
}

// first orders what holds before what does not.
func first(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

// fault starts one of a workload with one cause.
func fault(effect Effect, w *cluster.Workload, kind scenario.Kind, cause Cause) Fault {
	cause.Workload = w
	f := Fault{
		Effect:   effect,
		Workload: w,
		Event:    scenario.Event{Kind: kind},
		Causes:   []Cause{cause},
		Size:     w.Replicas,
		Desired:  w.Replicas,
	}
	f.rank()
	return f
}

// atApply returns the workloads that have one of the faults as they are applied.
func atApply(faults []Fault) map[*cluster.Workload]*Fault {
	found := map[*cluster.Workload]*Fault{}
	for i := range faults {
		if f := &faults[i]; f.Event.Kind == scenario.Applied {
			found[f.Workload] = f
		}
	}
	return found
}
