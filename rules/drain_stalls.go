package rules

import (
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/sim/analysis"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scenario"
)

var drainStalls = rule{
	id:             "drain-stalls",
	summary:        "A drain stops halfway because an evicted pod's replacement finds no node.",
	severities:     warningOrNote,
	needsInventory: true,
	explanation: `
		A drain never checks that the pods will fit elsewhere. It evicts as far as the budget allows; if a replacement stays
		Pending, the budget does not recover and the drain waits for ever.

		The upgrade of a pool can stall where no single drain does: each evicted pod that stays Pending uses up more of the
		budget, the node being drained still counts for a spread constraint, and a Pending pod may take the surge node.

		It is a note when the drain finishes but leaves a replacement Pending, which may hold up the next drain.`,
	example: example{inventory: threeNodes, documents: documents{
		app{
			spec:      "replicas: 6",
			container: "resources: {requests: {cpu: 2}} #-\nresources: {requests: {cpu: 1}} #+",
		},
		budget("web", "maxUnavailable: 1"+selectsWeb),
	}},
	otherReasons: []analysis.Reason{analysis.BudgetSpent},
	takes:        func(f *analysis.Fault) bool { return f.Effect == analysis.Pending && f.Event.Kind.Evicts() },
	word:         wordDrain,
}

func wordDrain(p *pass, f *analysis.Fault) draft {
	if f.Effect == analysis.Pending {
		return wordPending(p, f)
	}
	w := f.Workload
	spent := f.Cause()
	d := draft{
		at:      replicasOf(w),
		related: []fieldRef{settingOf(spent.Budgets[0], "allows no further eviction")},
		message: fmt.Sprintf("a drain of %s stalls on %s: %s", targetsText(f), w.Ref, spent.Clause),
		remedy:  "let the budget allow more disruption, or have its missing pods replaced",
	}
	if f.Event.Kind == scenario.UpgradePool {
		d.message = fmt.Sprintf("the upgrade of %s stops at %s: %s", targetsText(f), stopText(f.Upgrade), spent.Clause)
	}
	if spent.Unready {
		d.message += "; not even those that are not Ready can be evicted"
		d.remedy = "mend its pods, or set unhealthyPodEvictionPolicy: AlwaysAllow in the budget"
	}
	// The scheduler has a message only if a Pending pod uses up the budget. The second cause is then that pod's.
	if f.Scheduler != "" {
		addPendingReplacement(p, &d, w, &f.Causes[1])
	}
	return d
}

func addPendingReplacement(p *pass, d *draft, drained *cluster.Workload, c *analysis.Cause) {
	pod := "a replacement"
	if c.Workload != drained {
		pod = "a pod of " + c.Workload.Ref.String()
	}
	why := p.explain(c)
	d.related = slices.Concat(d.related, []fieldRef{why.at}, why.related)
	d.message += fmt.Sprintf("; %s stays Pending, as %s", pod, why.message)
	d.remedy = why.remedy + "; or let the budget allow more disruption"
	d.proposals = why.proposals
}
