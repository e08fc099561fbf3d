package rules

import (
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/sim/analysis"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/provenance"
)

var budgetUnscalableOwner = rule{
	id:         "budget-unscalable-owner",
	summary:    "A budget that needs a replica count selects pods of a Job or DaemonSet.",
	severities: onlyWarning,
	explanation: `
		'maxUnavailable' and percentages are computed from the replica count of the pods' owners. Jobs and DaemonSets
		have none, so while the budget selects one of their pods, it allows no eviction at all, even of its other
		pods.

		The usual cause is a migration Job that shares the application's labels. Only an integer 'minAvailable' works
		without a replica count.`,
	example: example{documents: documents{
		app{spec: "replicas: 3"},
		app{kind: "Job", name: "migrate", label: "web"},
		budget("web", "maxUnavailable: 1 #-\nminAvailable: 2 #+"+selectsWeb),
	}},
	otherReasons: []analysis.Reason{analysis.BudgetUnscalable},
	word:         wordUnscalableOwner,
}

func wordUnscalableOwner(_ *pass, f *analysis.Fault) draft {
	b := f.Cause().Budgets[0]
	unscalable := f.Rivals
	blocked := f.Cause().Others
	// The finding of any other budget needs a workload to stand on, even an unscalable one.
	if b.Provenance == provenance.InUnit {
		blocked = lists.Filter(blocked, func(w *cluster.Workload) bool { return !slices.Contains(unscalable, w) })
	}
	d := blockedDrainDraft(b, blocked)
	d.related = append(d.related, namesOf(unscalable, "has no replica count")...)
	d.message = fmt.Sprintf("%s allows no eviction while it selects %s: "+
		"%s needs a replica count, which only scalable workloads such as Deployments have",
		b.Ref, podsOf(unscalable...), settingText(b))
	d.remedy = "narrow the selector to exclude those pods, or use minAvailable with an integer"
	return d
}
