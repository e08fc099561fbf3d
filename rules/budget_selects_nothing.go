package rules

import (
	"fmt"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/selectors"
)

var budgetSelectsNothing = rule{
	id:         "budget-selects-nothing",
	summary:    "A PodDisruptionBudget matches no pod.",
	severities: onlyWarning,
	explanation: `
		The budget is accepted but protects nothing, so a drain can evict every replica at once. A budget matches the
		labels of pods, not those of the workload, and only in its own namespace.

		This is not reported if the pods may come from elsewhere: an operator's resource in the same namespace, a
		release that was not rendered, or a namespace in which the unit has no workload.`,
	example: example{documents: documents{app{spec: "replicas: 3"}, budget("web", `
maxUnavailable: 1
selector: {matchLabels: {app: website}} #-
selector: {matchLabels: {app: web}} #+`)}},
	check: checkBudgetSelectors,
}

func checkBudgetSelectors(p *pass) {
	for _, b := range p.Budgets {
		if len(b.Workloads) == 0 && isWrittenInUnit(b) && !p.PodsMayAppear(b.Ref.Namespace) {
			checkEmptyBudget(p, b)
		}
	}
}

func checkEmptyBudget(p *pass, b *cluster.Budget) {
	selector := b.Spec.Selector
	d := draft{
		at:      inObject(b.Object, selectorField, "matches no pod"),
		message: fmt.Sprintf("%s protects nothing: no pod in its namespace matches %s", b.Ref, selectorText(selector)),
		remedy:  "match the labels in the pod template of the workload that it should protect",
	}
	elsewhere := p.Matching(
		&selectors.Scope{Selector: selectors.Compile(selector), NamespaceSelector: labels.Everything()},
	)
	inNamespace := lists.Filter(p.Workloads, func(w *cluster.Workload) bool {
		return w.Ref.Namespace == b.Ref.Namespace
	})
	switch {
	case selector == nil:
		d.message = fmt.Sprintf("%s protects nothing: it has no selector", b.Ref)
	case len(elsewhere) > 0 && !b.SelectsAll():
		d.related = []fieldRef{nameOf(elsewhere[0], "matches, but is in another namespace")}
		d.remedy = "move the budget to namespace " + elsewhere[0].Ref.Namespace
	case len(inNamespace) == 0:
		// Its pods are probably deployed by another unit.
		return
	}
	if w := likelyTarget(b, inNamespace); w != nil {
		d.related = append(d.related, nameOf(w, "its pods have "+labels.Set(w.Template.Labels).String()))
	}
	p.report(d)
}

// likelyTarget is the only candidate, or the one with the budget's name, or nil.
func likelyTarget(b *cluster.Budget, candidates []*cluster.Workload) *cluster.Workload {
	for _, w := range candidates {
		if len(candidates) == 1 || w.Ref.Name == b.Ref.Name {
			return w
		}
	}
	return nil
}
