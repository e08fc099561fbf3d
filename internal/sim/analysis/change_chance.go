package analysis

import (
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

// tieBreaks is how many ways of breaking ties a fault must survive to be the change's doing.
const tieBreaks = 4

// markChanceFaults lets the faults of untouched workloads tell whether they are the change's doing. The unit is
// placed afresh, so a change to one workload shifts the others, although their pods really stay where they
// are. A fault is the change's only if it also shows once the change is played on the base, however ties are broken.
func (a *Analysis) markChanceFaults() {
	if a.sim == nil {
		return
	}
	overBase := a.overBase
	untouched := map[cluster.ID]*cluster.Workload{}
	for _, w := range lists.Filter(overBase.Workloads, isUntouched) {
		untouched[w.ID()] = w
	}
	var replays []func() *replay
	for seed := range uint64(tieBreaks) {
		replays = append(replays, sync.OnceValue(func() *replay { return newReplay(overBase, seed) }))
	}
	for i, f := range a.Faults {
		w := untouched[f.Workload.ID()]
		if w == nil || !f.restsOnPlacement() {
			continue
		}
		isAbsentFrom := func(r func() *replay) bool { return !r().shows(&f, w) }
		a.Faults[i].IsByChance = sync.OnceValue(func() bool { return slices.ContainsFunc(replays, isAbsentFrom) })
	}
}

func isUntouched(w *cluster.Workload) bool {
	if w.Before == nil || w.Restarts {
		return false
	}
	return w.Replicas == w.Before.Replicas && manifest.Same(w.Object, w.Before.Object)
}

// holdAnywhere are the reasons that keep a pod Pending wherever the other pods are.
var holdAnywhere = []Reason{NotSimulated, Gated, ClaimUndefined, NeverBound, AllocationFails, NoSuchDevice}

// restsOnPlacement reports whether only the simulation shows a fault.
func (f *Fault) restsOnPlacement() bool {
	cause := f.Cause()
	if cause.Certain || f.OnlyOnFreshInstall || f.Event.Kind == scenario.Change {
		return false
	}
	switch f.Effect {
	case Pending:
		return f.Pending > 0 && !slices.Contains(holdAnywhere, cause.Reason)
	case Stalled:
		return cause.Reason != SurgeNeedsVolume
	case Undrained:
		return cause.Reason == BudgetSpent
	case Unspread:
		return cause.Reason == OneDomain || cause.Reason == QuorumInOneDomain && len(f.Targets) > 0
	}
	return f.Effect == Preempted || f.Effect == Preempts
}

// replay plays events on a cluster that a change has been applied to.
type replay struct {
	sim *scenario.Simulation
	// played counts, for each kind, the events that have been played, and harmed holds the workloads that those harm.
	played map[scenario.Kind]int
	harmed map[harm]bool
}

type harm struct {
	kind  scenario.Kind
	state *scenario.WorkloadState
}

func newReplay(overBase *cluster.Cluster, seed uint64) *replay {
	sim := scenario.Apply(overBase, scheduler.Options{Seed: seed})
	sim.Play(scenario.Event{Kind: scenario.Change})
	return &replay{sim: sim, played: map[scenario.Kind]int{}, harmed: map[harm]bool{}}
}

// shows reports whether the workload has a fault like f here too. It plays no more events than that takes.
func (r *replay) shows(f *Fault, w *cluster.Workload) bool {
	state := r.sim.StateOf(w)
	if f.Effect == Unspread {
		return isAsConcentrated(f, state)
	}
	if r.isHarmed(state) {
		return true
	}
	kind := f.Event.Kind
	sought := harm{kind: kind, state: state}
	for _, event := range r.sim.Events(kind)[r.played[kind]:] {
		if r.harmed[sought] {
			break
		}
		r.play(event)
	}
	return r.harmed[sought]
}

func (r *replay) play(event scenario.Event) {
	r.played[event.Kind]++
	r.sim.WhatIf(func() {
		r.sim.Play(event)
		for _, state := range r.sim.Touched() {
			if r.isHarmed(state) {
				r.harmed[harm{kind: event.Kind, state: state}] = true
			}
		}
	})
}

func (r *replay) isHarmed(state *scenario.WorkloadState) bool {
	preempts := slices.ContainsFunc(state.Victims, func(victim scenario.PreemptedPod) bool {
		return victim.Pod.Owner.Existing
	})
	return preempts || r.sim.Harm(state).TouchesPods()
}

// isAsConcentrated reports whether one node or zone has all the workload's pods, or too many of its quorum.
func isAsConcentrated(f *Fault, state *scenario.WorkloadState) bool {
	cause := f.Cause()
	if len(cause.Others) > 1 {
		return true // The other members of the quorum may have changed.
	}
	podsIn := map[string]int{}
	for node, pods := range state.Placement() {
		if cause.Key == corev1.LabelHostname {
			podsIn[node.Name] += pods
		} else {
			podsIn[node.Zone()] += pods
		}
	}
	if cause.Reason == QuorumInOneDomain {
		return len(domainsNeededForMajority(podsIn, f.Desired)) > 0
	}
	return len(podsIn) == 1
}
