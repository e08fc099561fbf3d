package rules

import (
	"fmt"
	"slices"
	"strings"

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

		The pods may come from elsewhere: an operator's resource in the same namespace, a release that was not
		rendered, or another unit. The budget is then listed under "Not checked", unless its name or its labels show
		that it is meant for a known workload.`,
	example: example{documents: documents{app{spec: "replicas: 3"}, budget("web", `
maxUnavailable: 1
selector: {matchLabels: {app: website}} #-
selector: {matchLabels: {app: web}} #+`)}},
	check: checkBudgetSelectors,
}

func checkBudgetSelectors(p *pass) {
	for _, b := range p.Budgets {
		if len(b.Workloads) == 0 && isWrittenInUnit(b) {
			checkEmptyBudget(p, b)
		}
	}
}

func checkEmptyBudget(p *pass, b *cluster.Budget) {
	neighbours := lists.Filter(p.Workloads, func(w *cluster.Workload) bool {
		return w.Ref.Namespace == b.Ref.Namespace
	})
	target, meant := likelyTarget(b, neighbours)
	if len(neighbours) == 1 {
		target = neighbours[0]
	}
	d := emptyBudgetDraft(b, target)
	if b.Spec.Selector == nil {
		d.message = fmt.Sprintf("%s protects nothing: it has no selector", b.Ref)
		p.report(d)
		return
	}

	stray := matchInOtherNamespace(p, b)
	if stray != nil {
		d.related = slices.Insert(d.related, 0, nameOf(stray, "matches, but is in another namespace"))
		// A second budget would keep those pods from being evicted at all.
		if meant == unrelated && len(stray.Budgets) == 0 {
			d.remedy = "move the budget to namespace " + stray.Ref.Namespace
			meant = sameApplication
			target = stray
		}
	}

	doubt := unseenPods(p, b, neighbours, target, meant)
	switch {
	case doubt != "":
	case stray != nil && strings.ContainsAny(b.Ref.Namespace+stray.Ref.Namespace, "${"):
		doubt = "a namespace holds a placeholder"
	case stray == nil && len(neighbours) == 0:
		doubt = "its unit has no workload in that namespace, and another unit may have"
	default:
		p.report(d)
		return
	}
	p.holdBack(b.Object, "it selects no known pod, but "+doubt)
}

// emptyBudgetDraft is given the workload that the budget is probably meant for, or nil.
func emptyBudgetDraft(b *cluster.Budget, target *cluster.Workload) draft {
	selector := selectorText(b.Spec.Selector)
	d := draft{
		at:      inObject(b.Object, selectorField, "matches no pod"),
		message: fmt.Sprintf("%s protects nothing: no pod in its namespace matches %s", b.Ref, selector),
		remedy:  "match the labels in the pod template of the workload that it should protect",
	}
	if target == nil {
		return d
	}

	d.related = []fieldRef{nameOf(target, "its pods have "+labels.Set(target.Template.Labels).String())}
	if len(target.Budgets) > 0 {
		d.remedy = fmt.Sprintf("%s has a budget already: delete this one, or point it at other pods", target.Ref)
	}
	return d
}

// matchInOtherNamespace returns a workload whose pods have the labels that a budget selects, or nil.
func matchInOtherNamespace(p *pass, b *cluster.Budget) *cluster.Workload {
	everywhere := &selectors.Scope{Selector: selectors.Compile(b.Spec.Selector), NamespaceSelector: labels.Everything()}
	if matching := p.Matching(everywhere); len(matching) > 0 && !b.SelectsAll() {
		return matching[0]
	}
	return nil
}
