package rules

import (
	"fmt"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/analysis"
)

var budgetBrokenByPreemption = rule{
	id:         "budget-broken-by-preemption",
	summary:    "Preemption takes a workload below its PodDisruptionBudget.",
	severities: warningOrNote,
	explanation: `
		A drain waits on a budget; preemption can break it. The scheduler does not ignore budgets: it prefers the node and the
		victims that violate none. But when there is no such choice it deletes the pods anyway.

		With an inventory this is a warning where the simulation shows it, and a note during a drain or an outage. Without
		one it is a note wherever a higher class could do it.`,
	example: example{inventory: threeNodes, documents: documents(
		class("critical", "value: 100000"),
		app{
			spec:      "replicas: 3\nstrategy: {type: Recreate}",
			container: "resources: {requests: {cpu: 3}}",
		},
		budget("web", "minAvailable: 2"+selectsWeb),
		app{
			name:      "api",
			spec:      "replicas: 3",
			pod:       "priorityClassName: critical",
			container: "resources: {requests: {cpu: 2}} #-\nresources: {requests: {cpu: 500m}} #+",
		},
	)},
	word: func(p *pass, f *analysis.Fault) draft {
		_, bound := f.Budget.Bound()
		d := wordPreemption(p, f)
		d.message = fmt.Sprintf("preemption breaks %s (%s): %s", f.Budget.Title(), bound, d.message)
		d.related = append(d.related, boundOf(f.Budget, "holds back a drain, but not the scheduler"))
		d.remedy += ", or raise the victims' priority"
		return d
	},
	check: (*pass).noteBreakableBudgets,
}

func (p *pass) noteBreakableBudgets() {
	for _, b := range p.Budgets {
		for _, w := range b.Workloads {
			if higher := p.preemptorOf(
				w.Pod.Priority,
			); higher != nil && b.Made == nil && !w.Pod.PriorityUnknown &&
				p.analysis.Played == 0 {
				p.report(
					draft{
						severity: finding.Note,
						at:       classOf(w),
						related: []fieldRef{
							boundOf(b, "holds back a drain, but not the scheduler"),
							inClass(higher, "value", "can preempt it"),
						},
						message: fmt.Sprintf(
							"pods of class %s (%d) can preempt those of %s even where that breaks %s",
							higher.Name,
							higher.Value,
							w.Ref,
							b.Ref,
						),
						remedy: "raise the workload's priority if the budget must hold; --nodes shows whether it happens",
					},
				)
				break
			}
		}
	}
}
