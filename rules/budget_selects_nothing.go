package rules

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/sim/cluster"
)

var budgetSelectsNothing = rule{
	id:         "budget-selects-nothing",
	summary:    "A PodDisruptionBudget matches no pod.",
	severities: onlyWarning,
	explanation: `
		The budget is accepted and protects nothing, so a drain can evict every replica at once. It matches the labels of
		pods, not those of the workload, and only in its own namespace.

		The rule keeps quiet where the pods may come from elsewhere: an operator's resource in the same namespace, a release
		that was not rendered, or a namespace in which the unit has no workload.`,
	example: example{documents: documents(app{spec: "replicas: 3"}, budget("web", `
maxUnavailable: 1
selector: {matchLabels: {app: website}} #-
selector: {matchLabels: {app: web}} #+`))},
	check: func(p *pass) {
		for _, b := range p.Budgets {
			if len(b.Workloads) > 0 || b.Made != nil || b.Provenance != cluster.InUnit ||
				p.PodsMayAppear(b.Ref.Namespace) {
				continue
			}
			d := draft{
				at:     fieldRef{b.Object, selectorField, "matches no pod"},
				remedy: "select the labels of the pod template that it is meant for",
				message: fmt.Sprintf(
					"%s protects nothing: no pod in its namespace matches %s",
					b.Ref,
					selectorText(b.Spec.Selector),
				),
			}
			elsewhere := p.Matching(
				&cluster.Scope{Selector: cluster.Compile(b.Spec.Selector), NamespaceSelector: labels.Everything()},
			)
			neighbours := slices.DeleteFunc(
				slices.Clone(p.Workloads),
				func(w *cluster.Workload) bool { return w.Ref.Namespace != b.Ref.Namespace },
			)
			switch {
			case b.Spec.Selector == nil:
				d.message = fmt.Sprintf("%s protects nothing: it has no selector", b.Ref)
			case len(elsewhere) > 0 && !b.SelectsAll():
				d.related = allNamed(elsewhere[:1], "matches, but is in another namespace")
				d.remedy = "move the budget to namespace " + elsewhere[0].Ref.Namespace
			case len(neighbours) == 0:
				continue
			}
			if i := slices.IndexFunc(
				neighbours,
				func(w *cluster.Workload) bool { return w.Ref.Name == b.Ref.Name || len(neighbours) == 1 },
			); i >= 0 {
				d.related = append(
					d.related,
					named(neighbours[i], "its pods have "+labels.Set(neighbours[i].Template.Labels).String()),
				)
			}
			p.report(d)
		}
	},
}
