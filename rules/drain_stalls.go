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
	summary:        "A drain stops halfway because an evicted pod's replacement cannot be scheduled.",
	severities:     warningOrNote,
	needsInventory: true,
	explanation: `
		A drain never checks that the pods will fit elsewhere. It evicts as many as the budget allows; if a
		replacement stays Pending, the budget does not recover and the drain waits forever.

		A pool upgrade can stall even if no single drain does: each evicted pod that stays Pending uses up more of the
		budget, the node being drained still counts for a spread constraint, and a Pending pod may take the surge
		node.

		This is a note if the drain finishes but leaves a replacement Pending, which may block the next drain.`,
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
		message: fmt.Sprintf("draining %s stalls on %s: %s", targetsText(f), w.Ref, spent.Clause),
		remedy:  "let the budget allow more disruption, or get its missing pods running again",
	}
	if f.Event.Kind == scenario.UpgradePool {
		d.message = fmt.Sprintf(
			"the upgrade of %s stops at %s: %s",
			targetsText(f),
			stopText(f.BlockedUpgrade),
			spent.Clause,
		)
	}
	if spent.Unready {
		d.message += "; even the pods that are not Ready cannot be evicted"
		d.remedy = "fix its pods, or set unhealthyPodEvictionPolicy: AlwaysAllow on the budget"
	}
	// The scheduler has a message only if a Pending pod uses up the budget. The second cause is then that pod's.
	if f.SchedulerMessage != "" {
		addPendingReplacement(p, &d, w, &f.Causes[1])
	} else if last := &f.Causes[len(f.Causes)-1]; last.Reason == analysis.OverQuota {
		quota := inObject(last.Quota.Object, last.Quota.Field(), "has no room for a replacement")
		d.related = append(d.related, quota)
		d.message += "; a replacement is refused because " + last.Clause
		d.remedy = fmt.Sprintf("raise the quota for %s, or reduce the usage", last.Quota.Name)
	}
	return d
}

func addPendingReplacement(p *pass, d *draft, drained *cluster.Workload, c *analysis.Cause) {
	pod := "a replacement"
	if c.Workload != drained {
		pod = anyPodOf(c.Workload)
	}
	why := p.explain(pendingCause{Cause: c, isOnePod: true})
	d.related = slices.Concat(d.related, []fieldRef{why.at}, why.related)
	d.message += fmt.Sprintf("; %s stays Pending because %s", pod, why.message)
	d.remedy = why.remedy + "; or let the budget allow more disruption"
	d.proposals = why.proposals
}
