package rules

import (
	"fmt"

	"github.com/schedlint/schedlint/internal/sim/analysis"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/provenance"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/text"
)

// blockedDrainDraft starts a finding about a budget that keeps workloads from being drained. It stands on the budget,
// or on the first workload if the budget is not in the unit.
func blockedDrainDraft(b *cluster.Budget, workloads []*cluster.Workload) draft {
	var related []fieldRef
	for _, w := range workloads {
		related = append(related, replicasOf(w))
		if scaler := w.Autoscaler; scaler != nil {
			label := "scales down to " + text.Count(w.FewestReplicas(), "replica")
			related = append(related, inObject(scaler.Object, scaler.MinField, label))
		}
	}
	if b.Provenance == provenance.InUnit {
		return draft{at: settingOf(b, ""), related: related}
	}
	at := related[0]
	related[0] = settingOf(b, "the PodDisruptionBudget in the inventory")
	return draft{at: at, related: related}
}

// addStuckUpgrade says where the upgrade of a pool stops, and what the provider does then.
func (p *pass) addStuckUpgrade(d *draft, f *analysis.Fault) {
	if f.BlockedUpgrade == nil {
		return
	}
	outcome := ""
	if p.Provider.Name != "" {
		outcome = "; " + p.Provider.Title + " " + p.Provider.StuckUpgrade
	}
	if f.Event.Kind == scenario.UpgradePool {
		d.message += outcome
		return
	}
	// This stays out of a drain's message, so that clusters which differ only in their upgrades share the finding.
	label := fmt.Sprintf(
		"an upgrade of pool %s stops at %s%s",
		f.BlockedUpgrade.Node.Pool.Name,
		stopText(f.BlockedUpgrade),
		outcome,
	)
	d.related = append(d.related, settingOf(f.BlockedUpgrade.Budgets[0], label))
}

// stopText writes where an upgrade stops: "node n2, on pod db-1 of StatefulSet shop/db".
func stopText(stop *scenario.EvictionRefusal) string {
	switch {
	case stop.Workload.Controller == cluster.BarePod:
		return fmt.Sprintf("node %s, on %s", stop.Node.Name, stop.Workload.Ref)
	case stop.Pod == "":
		return fmt.Sprintf("node %s, on a pod of %s", stop.Node.Name, stop.Workload.Ref)
	}
	return fmt.Sprintf("node %s, on pod %s of %s", stop.Node.Name, stop.Pod, stop.Workload.Ref)
}
