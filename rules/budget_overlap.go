package rules

import (
	"fmt"

	"github.com/schedlint/schedlint/internal/sim/analysis"
	"github.com/schedlint/schedlint/internal/text"
)

var budgetOverlap = rule{
	id:         "budget-overlap",
	summary:    "Two PodDisruptionBudgets select the same pod.",
	severities: onlyWarning,
	explanation: `
		The eviction API does not combine budgets. It returns an error for a pod that has more than one, whatever they
		allow, so the drain fails. A budget with an empty selector covers its whole namespace, and overlaps with every
		other budget there.`,
	example: example{
		documents: documents{
			app{spec: "replicas: 3"},
			app{name: "api", spec: "replicas: 3"},
			budget("web", "maxUnavailable: 1"+selectsWeb),
			budget("others", "maxUnavailable: 1\nselector: {} #-\nselector: {matchLabels: {app: api}} #+"),
		},
	},
	otherReasons: []analysis.Reason{analysis.BudgetsOverlap},
	word:         wordOverlap,
}

func wordOverlap(_ *pass, f *analysis.Fault) draft {
	d := draft{at: nameOf(f.Workload, ""), remedy: "narrow the selectors so that each pod has one budget"}
	var names []string
	for _, b := range f.Cause().Budgets {
		name := b.Ref.Name
		if b.OfOperator != nil {
			name = "the operator's own"
		}
		names = append(names, name)
		d.related = append(d.related, inObject(b.Object, selectorField, "selects "+selectorText(b.Spec.Selector)))
	}
	d.message = fmt.Sprintf("the pods of %s are selected by the budgets %s, "+
		"so evicting them always fails, and so does the drain",
		f.Workload.Ref, text.List(names))
	return d
}
