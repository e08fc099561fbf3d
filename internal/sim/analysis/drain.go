package analysis

import (
	"cmp"
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scenario"
)

// budgetFaults finds the budgets that block a drain even when every pod is healthy.
func (a *Analysis) budgetFaults() []Fault {
	blocked := map[*cluster.Workload][]string{}
	upgrades := a.stuckUpgrades()
	for _, h := range a.harmsWith(Undrained) {
		if h.Event.Kind == scenario.Drain {
			blocked[h.Workload] = append(blocked[h.Workload], h.Targets...)
		}
	}
	var faults []Fault
	add := func(w *cluster.Workload, cause Cause) *Fault {
		f := fault(Undrained, w, scenario.Drain, cause)
		f.Size = cause.BudgetCounts.Pods
		for _, member := range cause.Others {
			f.Targets = append(f.Targets, blocked[member]...)
			if stop := upgrades[member]; f.Upgrade == nil && stop != nil &&
				slices.Contains(stop.Budgets, cause.Budgets[0]) {
				f.Upgrade = stop
			}
		}
		slices.Sort(f.Targets)
		if len(f.Targets) > 0 {
			f.Event.Target = f.Targets[0]
			f.Targets = slices.Compact(f.Targets)
		}
		faults = append(faults, f)
		return &faults[len(faults)-1]
	}
	for _, b := range a.cluster.Budgets {
		if b.Provenance != cluster.InUnit &&
			!slices.ContainsFunc(b.Workloads, func(w *cluster.Workload) bool { return !w.Existing }) {
			continue
		}
		census, members := a.quietCensus(b)
		cause := Cause{Reason: BudgetAllowsNone, Budgets: []*cluster.Budget{b}, BudgetCounts: census, Others: members}
		if unscalable := b.NeedsScale() && census.Pods > 0 && (census.Unscalable || census.Scale == 0); !unscalable {
			if len(members) > 0 && b.Allowed(census) == 0 {
				add(members[0], cause)
			}
		} else if len(members) > 0 || b.Provenance == cluster.InUnit {
			cause.Reason = BudgetUnscalable
			add(slices.Concat(members, b.Workloads)[0], cause).Rivals = slices.DeleteFunc(
				slices.Clone(b.Workloads),
				func(w *cluster.Workload) bool {
					return w.Controller.Scales() || w.Replicas == 0 ||
						w.Controller == cluster.BarePod && census.Unscalable
				},
			)
		}
	}
	for _, w := range a.cluster.Accepted() {
		if len(w.Budgets) < 2 || w.Controller == cluster.DaemonSet {
			continue
		}
		for _, pod := range a.cluster.PodsOf(w) {
			if budgets := a.cluster.BudgetsOf(pod); len(budgets) > 1 {
				add(
					w,
					Cause{
						Reason:       BudgetsOverlap,
						Budgets:      budgets,
						BudgetCounts: cluster.BudgetCounts{Pods: w.Replicas},
						Others:       []*cluster.Workload{w},
					},
				)
				break
			}
		}
	}
	return faults
}

// stuckUpgrades gives where the first upgrade stops that each workload holds up.
func (a *Analysis) stuckUpgrades() map[*cluster.Workload]*scenario.EvictionRefusal {
	stops := map[*cluster.Workload]*scenario.EvictionRefusal{}
	for _, h := range slices.Backward(a.harmsWith(Undrained)) {
		if h.Event.Kind == scenario.UpgradePool {
			stops[h.Workload] = h.blockage
		}
	}
	return stops
}

// quietCensus counts a budget's pods when all are healthy and the autoscalers
// are at their minima. It lists the unit's workloads that a drain would evict,
// and counts nothing if the count cannot be known.
func (a *Analysis) quietCensus(b *cluster.Budget) (census cluster.BudgetCounts, members []*cluster.Workload) {
	for _, w := range b.Workloads {
		replicas := w.FewestReplicas()
		switch {
		case w.ReplicasUnknown || w.Refusal() != nil || w.Controller == cluster.DaemonSet && a.sim == nil && !b.NeedsScale():
			return cluster.BudgetCounts{}, nil
		case w.Controller == cluster.DaemonSet:
			replicas = a.desired(w)
		}
		pods := a.cluster.Covered(b, w, replicas)
		census.Count(w.Controller, replicas, pods, pods)
		if pods > 0 && !w.Existing && w.Controller != cluster.DaemonSet {
			members = append(members, w)
		}
	}
	return census, members
}

// blocking returns the budgets that allow no eviction by themselves, and the
// workloads that have more than one.
func blocking(budgetFaults []Fault) map[*manifest.Object]bool {
	objects := map[*manifest.Object]bool{}
	for _, f := range budgetFaults {
		if f.Cause().Reason == BudgetsOverlap {
			objects[f.Workload.Object] = true
		} else {
			objects[f.Cause().Budgets[0].Object] = true
		}
	}
	return objects
}

// drainFaults finds the drains that stop halfway, and those that end but leave
// pods Pending.
func (a *Analysis) drainFaults(budgetFaults []Fault) []Fault {
	var faults []Fault
	blocked := blocking(budgetFaults)
	upgrades := a.stuckUpgrades()
	// An upgrade is made of drains, so what a single drain shows is told once.
	stalled := map[*cluster.Workload]scenario.Kind{}
	leftPending := map[*cluster.Workload]scenario.Kind{}
	for _, h := range a.harmsWith(Undrained) {
		b := h.blockage.Budgets[0]
		if blocked[b.Object] || blocked[h.Workload.Object] ||
			slices.ContainsFunc(
				b.Workloads,
				func(w *cluster.Workload) bool { return w.ReplicasUnknown || w.NotSimulated != "" },
			) {
			continue
		}
		f := h.Fault
		switch first := stalled[f.Workload]; {
		case f.Event.Kind == scenario.UpgradePool && first == scenario.Drain:
			continue
		case f.Event.Kind == scenario.UpgradePool:
			f.Upgrade = h.blockage
		case first == "":
			f.Upgrade = upgrades[f.Workload]
		}
		f.Causes = append(
			[]Cause{
				{
					Reason:   BudgetSpent,
					Workload: h.Workload,
					Budgets:  h.blockage.Budgets,
					Clause:   h.blockage.String(),
					Unready:  h.blockage.Unready,
				},
			},
			f.Causes...)
		f.Severity, f.Size, f.Pool, stalled[h.Workload] = finding.Warning, max(f.Size, 1), a.poolOf(&f), f.Event.Kind
		faults = append(faults, f)
	}
	for _, h := range a.harmsWith(Pending) {
		if f := h.Fault; f.Event.Kind.Evicts() && stalled[f.Workload] == "" &&
			cmp.Or(leftPending[f.Workload], f.Event.Kind) == f.Event.Kind {
			f.Severity, f.Pool, leftPending[f.Workload] = finding.Note, a.poolOf(&f), f.Event.Kind
			faults = append(faults, f)
		}
	}
	return faults
}
