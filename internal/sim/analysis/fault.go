package analysis

import (
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/assumption"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scenario"
)

// Effect is what a fault does to its workload.
type Effect int

// The effects.
const (
	// Pending pods find no node.
	Pending Effect = iota
	// Refused pods are never created, for lack of quota.
	Refused
	// NoPods is a DaemonSet that no node is eligible for.
	NoPods
	// Stalled is a rollout that never ends.
	Stalled
	// Undrained pods cannot be evicted, so they block a drain.
	Undrained
	// Preempted pods lose their node to pods of a higher priority.
	Preempted
	// Preempts is a workload that takes the place of existing pods.
	Preempts
	// Unspread replicas are not kept apart.
	Unspread
)

// Fault is one thing that goes wrong. Its numbers are those of the first of its targets.
type Fault struct {
	Effect   Effect
	Severity finding.Severity
	// Proved is set if it is certain, provided that its Assumption holds.
	Proved bool
	// Assumption is what it rests on, if anything. It is then no error.
	Assumption assumption.Assumption
	Workload   *cluster.Workload
	Event      scenario.Event
	// Targets are all the nodes, zones or pools on which the event has this result.
	Targets []string
	// AllTargets takes over for a preemption. Its victims differ from target to target, so
	// Targets has only the first.
	AllTargets []string
	// Pool is set if the targets are nodes of one pool.
	Pool *cluster.Pool
	// Causes has at least one entry, and the certain ones first.
	Causes []Cause
	// Size counts the pods that suffer. AtLeast is set if it counts those that are proved
	// to, and the simulation showed more.
	Size          int
	SizeIsMinimum bool
	// These count the workload's pods at the end of the event.
	Desired, Running, Pending int
	// Rivals are the other side of a preemption, or the owners for which a budget finds no scale.
	// Otherwise they are the workloads that may lose out instead, in another order of arrival.
	Rivals []*cluster.Workload
	// OnlyOnFreshInstall is set if it does not happen while the pods of the base or the inventory keep running.
	OnlyOnFreshInstall bool
	// IsByChance is that of the finding.
	IsByChance func() bool
	// BrokenBudget is one that the fault breaks.
	BrokenBudget *cluster.Budget
	// NearestMiss and Remedies are for the pods that are Pending in a dump.
	NearestMiss *NearestMiss
	Remedies    []Remedy
	// BlockedUpgrade is set if the fault stops the upgrade of a pool.
	BlockedUpgrade *scenario.EvictionRefusal
	// SchedulerMessage is the scheduler's message for a Pending pod, if there is one.
	SchedulerMessage string
}

// newFault returns a fault that affects all of a workload's replicas, and has one cause.
func newFault(effect Effect, w *cluster.Workload, kind scenario.Kind, cause Cause) Fault {
	cause.Workload = w
	f := Fault{
		Effect:   effect,
		Workload: w,
		Event:    scenario.Event{Kind: kind},
		Causes:   []Cause{cause},
		Size:     w.Replicas,
		Desired:  w.Replicas,
	}
	f.updateSeverity()
	return f
}

// Cause returns the main cause, which is certain if any is.
func (f *Fault) Cause() *Cause { return &f.Causes[0] }

// markCertain records that the main cause is proved for a number of pods.
func (f *Fault) markCertain(provedPods int) {
	f.Cause().Certain = true
	// The proof for a Job is that not even one pod can run, which holds for all of them.
	if !f.Workload.RunsToCompletion() && provedPods < f.Size {
		f.Size = provedPods
		f.SizeIsMinimum = true
	}
}

// updateSeverity puts the certain causes first. The fault is an error if there is one, and else a warning.
func (f *Fault) updateSeverity() {
	slices.SortStableFunc(f.Causes, func(a, b Cause) int { return trueFirst(a.Certain, b.Certain) })
	f.Severity = finding.Warning
	if f.Cause().Certain {
		f.Severity = finding.Error
	}
}

// trueFirst is a comparison that sorts true before false.
func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

// faultsOnApply picks, by workload, the faults that show as soon as the unit is applied.
func faultsOnApply(faults []Fault) map[*cluster.Workload]*Fault {
	byWorkload := map[*cluster.Workload]*Fault{}
	for i := range faults {
		if f := &faults[i]; f.Event.Kind == scenario.Applied {
			byWorkload[f.Workload] = f
		}
	}
	return byWorkload
}
