package rules

import (
	"fmt"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/analysis"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/priorities"
)

var budgetBrokenByPreemption = rule{
	id:         "budget-broken-by-preemption",
	summary:    "Preemption takes a workload below its PodDisruptionBudget.",
	severities: warningOrNote,
	explanation: `
		A drain respects a budget, but preemption can break it. The scheduler prefers a node and victims that violate
		no budget, but if there is no such choice, it deletes the pods anyway.

		With an inventory, this is a warning if the simulation shows it, or a note if it happens during a drain or an
		outage. Without one, it is a note whenever a higher PriorityClass could cause it.`,
	example: example{inventory: threeNodes, documents: documents{
		priorityClass("critical", "value: 100000"),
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
	}},
	takes: func(f *analysis.Fault) bool {
		isPreemption := f.Effect == analysis.Preempted || f.Effect == analysis.Preempts
		return isPreemption && f.BrokenBudget != nil
	},
	word:  wordBrokenBudget,
	check: checkBreakableBudgets,
}

const powerlessBudgetLabel = "limits evictions, but not preemption"

func wordBrokenBudget(p *pass, f *analysis.Fault) draft {
	d := wordPreemption(p, f)
	d.related = append(d.related, settingOf(f.BrokenBudget, powerlessBudgetLabel))
	d.message = fmt.Sprintf(
		"preemption breaks %s (%s): %s",
		f.BrokenBudget.Title(),
		settingText(f.BrokenBudget),
		d.message,
	)
	d.remedy += ", or raise the victims' priority"
	return d
}

// checkBreakableBudgets says what could happen where no simulation shows what does.
func checkBreakableBudgets(p *pass) {
	if p.analysis.ScenarioCount > 0 {
		return
	}
	for _, b := range p.Budgets {
		if b.OfOperator != nil {
			continue
		}
		for _, w := range b.Workloads {
			higher := p.highestPreemptor(w.Pod.Priority)
			if higher != nil && !w.Pod.PriorityUnknown {
				p.report(breakableBudgetDraft(b, w, higher))
				break
			}
			if higher != nil && !w.Existing {
				p.holdBack(w.Object, "its priority is not known")
			}
		}
	}
}

func breakableBudgetDraft(b *cluster.Budget, w *cluster.Workload, higher *priorities.PriorityClass) draft {
	message := fmt.Sprintf("pods of PriorityClass %s can preempt %s, even if that breaks %s",
		classText(higher), podsOf(w), b.Ref)
	return draft{
		severity: finding.Note,
		at:       priorityOf(w),
		related:  []fieldRef{settingOf(b, powerlessBudgetLabel), inClass(higher, "value", "can preempt it")},
		message:  message,
		remedy:   "raise the workload's priority if the budget must hold; --nodes shows whether it happens",
	}
}
