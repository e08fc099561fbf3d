package analysis

import (
	"slices"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/provenance"
	"github.com/schedlint/schedlint/internal/sim/scenario"
)

// budgetFaults finds the PodDisruptionBudgets that block a drain even when every pod is healthy.
func (a *Analysis) budgetFaults() (faults []Fault) {
	for _, budget := range a.cluster.Budgets {
		if f, found := a.budgetThatAllowsNothing(budget); found {
			faults = append(faults, f)
		}
	}
	for _, w := range a.cluster.Accepted() {
		if f, found := a.overlappingBudgets(w); found {
			faults = append(faults, f)
		}
	}
	a.addBlockedEvents(faults)
	return faults
}

func newBudgetFault(w *cluster.Workload, cause Cause) Fault {
	f := newFault(Undrained, w, scenario.Drain, cause)
	f.Size = cause.BudgetCounts.Pods
	return f
}

func (a *Analysis) budgetThatAllowsNothing(budget *cluster.Budget) (f Fault, found bool) {
	isInUnit := budget.Provenance == provenance.InUnit
	coversOnlyExisting := lists.All(budget.Workloads, func(w *cluster.Workload) bool { return w.Existing })
	if !isInUnit && coversOnlyExisting {
		return Fault{}, false
	}
	counts, evicted := a.countWhenHealthy(budget)
	cause := Cause{Budgets: []*cluster.Budget{budget}, BudgetCounts: counts, Others: evicted}

	// maxUnavailable and percentages are worked out from the owners' replicas. Without those, nothing is allowed.
	lacksScale := counts.Pods > 0 && (counts.Unscalable || counts.Scale == 0)
	if budget.NeedsScale() && lacksScale {
		if len(evicted) == 0 && !isInUnit {
			return Fault{}, false
		}
		cause.Reason = BudgetUnscalable
		f = newBudgetFault(slices.Concat(evicted, budget.Workloads)[0], cause)
		f.Rivals = workloadsWithoutScale(budget, counts)
		return f, true
	}
	if len(evicted) > 0 && budget.Allowed(counts) == 0 {
		cause.Reason = BudgetAllowsNone
		return newBudgetFault(evicted[0], cause), true
	}
	return Fault{}, false
}

// workloadsWithoutScale lists those to blame for a budget that has no replica count to go by.
func workloadsWithoutScale(budget *cluster.Budget, counts cluster.BudgetCounts) []*cluster.Workload {
	return lists.Filter(budget.Workloads, func(w *cluster.Workload) bool {
		if w.Controller.Scales() || w.Replicas == 0 {
			return false
		}
		// A pod without an owner only adds nothing to the count, so it is to blame only if no owner is.
		return w.Controller != cluster.BarePod || !counts.Unscalable
	})
}

// countWhenHealthy counts a budget's pods when all are healthy and the autoscalers are at their minima. It also
// lists the unit's workloads among them that a drain would evict. It returns nothing if the count cannot be known.
func (a *Analysis) countWhenHealthy(budget *cluster.Budget) (counts cluster.BudgetCounts, evicted []*cluster.Workload) {
	for _, w := range budget.Workloads {
		// A DaemonSet's count needs the nodes. A budget that needs a scale fails on it whatever the count.
		needsNodes := isDaemonSet(w) && a.sim == nil && !budget.NeedsScale()
		needsReplicas := w.ReplicasUnknown && !budget.NeverAllows()
		if needsReplicas || w.Refusal() != nil || needsNodes {
			return cluster.BudgetCounts{}, nil
		}
		replicas := w.FewestReplicas()
		if isDaemonSet(w) {
			replicas = a.desiredPods(w)
		}
		pods := a.cluster.Covered(budget, w, replicas)
		counts.Count(w.Controller, replicas, pods, pods)
		if pods > 0 && !w.Existing && !isDaemonSet(w) {
			evicted = append(evicted, w)
		}
	}
	return counts, evicted
}

// overlappingBudgets finds a pod that several budgets select, which the eviction API always refuses.
func (a *Analysis) overlappingBudgets(w *cluster.Workload) (f Fault, found bool) {
	if len(w.Budgets) < 2 || isDaemonSet(w) {
		return Fault{}, false
	}
	for _, pod := range a.cluster.PodsOf(w) {
		if budgets := a.cluster.BudgetsOf(pod); len(budgets) > 1 {
			cause := Cause{
				Reason:       BudgetsOverlap,
				Budgets:      budgets,
				BudgetCounts: cluster.BudgetCounts{Pods: w.Replicas},
				Others:       []*cluster.Workload{w},
			}
			return newBudgetFault(w, cause), true
		}
	}
	return Fault{}, false
}

// addBlockedEvents tells each budget's fault which of the simulated drains and upgrades it blocked.
func (a *Analysis) addBlockedEvents(faults []Fault) {
	blockedNodes := map[*cluster.Workload][]string{}
	for _, seen := range a.observed(Undrained) {
		if seen.Event.Kind == scenario.Drain {
			blockedNodes[seen.Workload] = append(blockedNodes[seen.Workload], seen.Targets...)
		}
	}
	blockedUpgrades := a.blockedUpgrades()
	for i := range faults {
		f := &faults[i]
		budget := f.Cause().Budgets[0]
		for _, w := range f.Cause().Others {
			f.Targets = append(f.Targets, blockedNodes[w]...)
			refusal := blockedUpgrades[w]
			if f.BlockedUpgrade == nil && refusal != nil && slices.Contains(refusal.Budgets, budget) {
				f.BlockedUpgrade = refusal
			}
		}
		if len(f.Targets) > 0 {
			slices.Sort(f.Targets)
			f.Targets = slices.Compact(f.Targets)
			f.Event.Target = f.Targets[0]
		}
	}
}

// blockedUpgrades gives, for each workload that blocks an upgrade, the refused eviction in the first such upgrade.
func (a *Analysis) blockedUpgrades() map[*cluster.Workload]*scenario.EvictionRefusal {
	refusals := map[*cluster.Workload]*scenario.EvictionRefusal{}
	for _, seen := range a.observed(Undrained) {
		if seen.Event.Kind == scenario.UpgradePool && refusals[seen.Workload] == nil {
			refusals[seen.Workload] = seen.refusal
		}
	}
	return refusals
}

// objectsBlamedBy returns the budgets that allow no eviction, and the workloads that have overlapping budgets.
func objectsBlamedBy(budgetFaults []Fault) map[*manifest.Object]bool {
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
