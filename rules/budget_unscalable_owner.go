package rules

import (
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/sim/cluster"
)

var budgetUnscalableOwner = rule{
	id:         "budget-unscalable-owner",
	summary:    "A budget that needs a replica count selects pods of a Job or DaemonSet.",
	severities: onlyWarning,
	explanation: `
		'maxUnavailable' and percentages are worked out from the replicas of the pods' owners. Jobs and DaemonSets have none,
		so while one of their pods is selected the budget allows no eviction at all, not even of its other pods.

		It is often a migration Job that shares the application's labels. Only a whole number in 'minAvailable' needs no owner.`,
	example: example{documents: documents(app{spec: "replicas: 3"}, app{kind: "Job", name: "migrate", label: "web"},
		budget("web", "maxUnavailable: 1 #-\nminAvailable: 2 #+"+selectsWeb))},
	check: func(p *pass) {
		for _, b := range p.Budgets {
			census, members := p.quietCensus(b)
			if !unscalable(b, census) {
				continue
			}
			culprits := slices.DeleteFunc(slices.Clone(b.Workloads), func(w *cluster.Workload) bool {
				return w.Controller.Scales() || w.Replicas == 0 || w.Controller == cluster.BarePod && census.Unscalable
			})
			if len(members) == 0 && b.Provenance != cluster.InUnit {
				continue
			}
			p.claim(b.Object, eviction)
			_, bound := b.Bound()
			d := p.drainDraft(b, slices.DeleteFunc(slices.Clone(members), func(w *cluster.Workload) bool {
				return b.Provenance == cluster.InUnit && slices.Contains(culprits, w)
			}))
			d.scenario, d.targets = p.drainScenario(members)
			d.related = append(d.related, allNamed(culprits, "has no replica count")...)
			d.message = fmt.Sprintf("%s allows no eviction while it selects pods of %s: %s needs a replica count, which only Deployments, StatefulSets and their like have",
				b.Ref, refs(culprits), bound)
			d.remedy = "narrow the selector so that it leaves those pods out, or use minAvailable with a whole number"
			p.report(d)
		}
	},
}

// unscalable reports whether a budget needs a scale that its pods do not give.
func unscalable(b *cluster.Budget, census cluster.Census) bool {
	return b.NeedsScale() && census.Pods > 0 && (census.Unscalable || census.Scale == 0)
}
