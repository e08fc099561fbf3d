package rules

import (
	"fmt"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/text"
)

var budgetOverlap = rule{
	id:         "budget-overlap",
	summary:    "Two PodDisruptionBudgets select the same pod.",
	severities: onlyWarning,
	explanation: `
		The eviction API does not combine budgets. It answers with an error for a pod that has more than one, whatever they
		allow, so the drain fails. A budget with an empty selector covers its whole namespace, and overlaps with every other.`,
	example: example{documents: documents(app{spec: "replicas: 3"}, app{name: "api", spec: "replicas: 3"}, budget("web", "maxUnavailable: 1"+selectsWeb),
		budget("others", "maxUnavailable: 1\nselector: {} #-\nselector: {matchLabels: {app: api}} #+"))},
	check: func(p *pass) {
		for _, w := range p.Accepted() {
			if len(w.Budgets) < 2 || w.Controller == cluster.DaemonSet {
				continue
			}
			for _, pod := range p.PodsOf(w) {
				if budgets := p.BudgetsOf(pod); len(budgets) > 1 {
					p.reportOverlap(w, budgets)
					break
				}
			}
		}
	},
}

func (p *pass) reportOverlap(w *cluster.Workload, budgets []*cluster.Budget) {
	p.claim(w.Object, eviction)
	d := draft{at: named(w, ""), remedy: "narrow the selectors so that each pod has one budget"}
	d.scenario, d.targets = p.drainScenario([]*cluster.Workload{w})
	var names []string
	for _, b := range budgets {
		names = append(names, b.Ref.Name)
		d.related = append(d.related, spot{b.Object, selectorField, "selects " + selectorText(b.Spec.Selector)})
	}
	d.message = fmt.Sprintf("the pods of %s are selected by the budgets %s, so their eviction fails whatever the budgets allow, and the drain with it", w.Ref, text.List(names))
	p.report(d)
}

var selectorField = source.Field{"spec", "selector"}
