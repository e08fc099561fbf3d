package analysis

import (
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scenario"
)

// drainFaults finds the drains that stop halfway, and those that end but leave pods Pending.
// An upgrade is made of drains, so it is reported only if no single drain shows the same.
func (a *Analysis) drainFaults(budgetFaults []Fault) []Fault {
	stalled := a.stalledDrains(budgetFaults)
	return append(stalled, a.pendingAfterDrains(stalled)...)
}

// stalledDrains finds the budgets that run out because an evicted pod does not come back.
func (a *Analysis) stalledDrains(budgetFaults []Fault) (faults []Fault) {
	isReported := objectsBlamedBy(budgetFaults)
	blockedUpgrades := a.blockedUpgrades()
	hasUnknownPods := func(w *cluster.Workload) bool { return w.ReplicasUnknown || w.NotSimulated != "" && !w.Gated }
	// Drains are observed before upgrades.
	stallsDrain := map[*cluster.Workload]bool{}
	for _, seen := range a.observed(Undrained) {
		w := seen.Workload
		budget := seen.refusal.Budgets[0]
		if isReported[budget.Object] || isReported[w.Object] || slices.ContainsFunc(budget.Workloads, hasUnknownPods) {
			continue
		}
		f := a.stalledDrainFault(seen)
		if f.Event.Kind == scenario.UpgradePool {
			if stallsDrain[w] {
				continue
			}
			f.BlockedUpgrade = seen.refusal
		} else if !stallsDrain[w] {
			// The workload's first stalled drain also stands for the upgrade.
			f.BlockedUpgrade = blockedUpgrades[w]
			stallsDrain[w] = true
		}
		faults = append(faults, f)
	}
	return faults
}

func (a *Analysis) stalledDrainFault(seen *observation) Fault {
	spent := Cause{
		Reason:   BudgetSpent,
		Workload: seen.Workload,
		Budgets:  seen.refusal.Budgets,
		Clause:   seen.refusal.String(),
		Unready:  seen.refusal.Unready,
	}
	f := seen.Fault
	f.Causes = append([]Cause{spent}, f.Causes...)
	f.Severity = finding.Warning
	f.Size = max(f.Size, 1)
	f.Pool = a.poolOfTargets(&f)
	return f
}

// pendingAfterDrains leaves out the workloads that stall a drain, which is the worse fault.
func (a *Analysis) pendingAfterDrains(stalled []Fault) (faults []Fault) {
	hasStalled := map[*cluster.Workload]bool{}
	for _, f := range stalled {
		hasStalled[f.Workload] = true
	}
	reportedFor := map[*cluster.Workload]scenario.Kind{}
	for _, seen := range a.observed(Pending) {
		f := seen.Fault
		if !f.Event.Kind.Evicts() || hasStalled[f.Workload] {
			continue
		}
		if kind, isReported := reportedFor[f.Workload]; isReported && kind != f.Event.Kind {
			continue
		}
		reportedFor[f.Workload] = f.Event.Kind
		f.Severity = finding.Note
		f.Pool = a.poolOfTargets(&f)
		faults = append(faults, f)
	}
	return faults
}
