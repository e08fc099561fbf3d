package analysis

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

// tieBreaks is how many ways of breaking ties a fault must survive to be the change's doing.
const tieBreaks = 4

// markChanceFaults finds the faults of untouched workloads that are not the change's doing. The unit is
// placed afresh, so a change to one workload shifts the others, although their pods really stay where they
// are. A fault is the change's only if it also shows once the change is played on the base, however ties are broken.
func (a *Analysis) markChanceFaults() {
	if a.sim == nil {
		return
	}
	untouched := map[cluster.ID]*cluster.Workload{}
	for _, w := range lists.Filter(a.overBase.Workloads, isUntouched) {
		untouched[w.ID()] = w
	}
	var suspects []*Fault
	for i := range a.Faults {
		if f := &a.Faults[i]; untouched[f.Workload.ID()] != nil && f.restsOnPlacement() {
			suspects = append(suspects, f)
		}
	}
	for seed := uint64(0); seed < tieBreaks && len(suspects) > 0; seed++ {
		sim := scenario.Apply(a.overBase, scheduler.Options{Seed: seed})
		sim.Play(scenario.Event{Kind: scenario.Change})
		r := replay{sim: sim, harmed: map[scenario.Kind]map[*scenario.WorkloadState]bool{}}
		for _, f := range suspects {
			f.ByChance = !r.shows(f, sim.StateOf(untouched[f.Workload.ID()]))
		}
		suspects = lists.Filter(suspects, func(f *Fault) bool { return !f.ByChance })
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
	// harmed holds, for each kind of event that has been played, the workloads that some such event harms.
	harmed map[scenario.Kind]map[*scenario.WorkloadState]bool
}

// shows reports whether the workload has a fault like f here too.
func (r replay) shows(f *Fault, state *scenario.WorkloadState) bool {
	if f.Effect == Unspread {
		return isAsConcentrated(f, state)
	}
	if r.isHarmed(state) {
		return true
	}
	kind := f.Event.Kind
	if r.harmed[kind] == nil {
		r.harmed[kind] = r.harmedBy(kind)
	}
	return r.harmed[kind][state]
}

func (r replay) harmedBy(kind scenario.Kind) map[*scenario.WorkloadState]bool {
	harmed := map[*scenario.WorkloadState]bool{}
	for _, event := range r.sim.Events(kind) {
		r.sim.WhatIf(func() {
			r.sim.Play(event)
			for _, state := range r.sim.Touched() {
				harmed[state] = harmed[state] || r.isHarmed(state)
			}
		})
	}
	return harmed
}

func (r replay) isHarmed(state *scenario.WorkloadState) bool {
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
