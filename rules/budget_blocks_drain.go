package rules

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/analysis"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/text"
)

var budgetBlocksDrain = rule{
	id:         "budget-blocks-drain",
	summary:    "A PodDisruptionBudget allows no eviction even when every pod is healthy.",
	severities: onlyWarning,
	explanation: `
		A drain cannot override a budget: it waits, by default for ever, and with it the node upgrade or the scale-down.
		Percentages round up, so 'minAvailable: 80%' of three pods is all three. The count is summed over every workload that
		the budget selects, at the autoscaler's minimum.

		Such a budget does not even keep the pods safe. Preemption and a failed node take them regardless, and so does a
		rollout, since controllers delete pods without asking.`,
	example: example{
		documents: documents(
			app{spec: "replicas: 2"},
			budget("web", "minAvailable: 2 #-\nmaxUnavailable: 1 #+"+selectsWeb),
		),
	},
	word: func(_ *pass, f *analysis.Fault) draft {
		b := f.Cause().Budgets[0]
		census := f.Cause().BudgetCounts
		members := f.Cause().Others
		d := drainDraft(b, members)
		d.remedy = "use maxUnavailable: 1"
		if b.Provenance == cluster.InUnit {
			d.at.label = "allows no eviction"
		}
		d.message = fmt.Sprintf(
			"%s never allows an eviction, so a drain of any node with a pod of %s waits for ever: %s",
			b.Title(),
			refs(members),
			whyNoEviction(b, census, members),
		)
		if b.Spec.MinAvailable != nil {
			d.remedy += ", or run more replicas than the budget asks for"
		}
		if b.Made != nil {
			d.remedy, d.related = b.Made.Remedy, nil
			if b.Made.Off != nil {
				d.proposals = propose(
					"set "+b.Made.Off[len(b.Made.Off)-1]+": false",
					"a drain may take the only pod down",
					set(b.Object, b.Made.Off, "false"),
				)
			}
		} else if b.Provenance == cluster.InUnit {
			d.proposals = allowOneEviction(b, census)
		}
		return d
	},
}

func whyNoEviction(b *cluster.Budget, census cluster.BudgetCounts, members []*cluster.Workload) string {
	_, bound := b.Bound()
	pods := text.Plural(census.Pods, "there is only 1", fmt.Sprintf("there are %d", census.Pods))
	if slices.ContainsFunc(members, func(w *cluster.Workload) bool { return w.Autoscaler != nil }) {
		pods += " at the autoscaler's minimum"
	}
	switch {
	case b.Spec.MinAvailable == nil:
		return "it has " + bound
	case b.NeedsScale():
		return fmt.Sprintf("%s rounds up to %s, and %s", bound, text.Count(b.Desired(census), "pod"), pods)
	}
	return fmt.Sprintf("it asks for %s, and %s", text.Count(b.Desired(census), "available pod"), pods)
}

// drainDraft starts a finding on a budget that keeps workloads from being drained.
func drainDraft(b *cluster.Budget, members []*cluster.Workload) draft {
	d := draft{at: boundOf(b, "")}
	for _, w := range members {
		d.related = append(d.related, replicasOf(w))
		if scaler := w.Autoscaler; scaler != nil {
			d.related = append(
				d.related,
				fieldRef{scaler.Object, scaler.MinField, "as few as " + text.Count(w.FewestReplicas(), "replica")},
			)
		}
	}
	if b.Provenance != cluster.InUnit {
		d.at, d.related[0] = d.related[0], boundOf(b, "the inventory's budget")
	}
	return d
}

func allowOneEviction(b *cluster.Budget, census cluster.BudgetCounts) []finding.Proposal {
	tradeoff := fmt.Sprintf("a drain may take one of the %d pods down", census.Pods)
	if census.Pods == 1 {
		tradeoff = "a drain may take the only pod down"
	}
	field := source.Field{"spec", "maxUnavailable"}
	edits := []finding.Edit{set(b.Object, field, "1")}
	if b.Spec.MinAvailable == nil {
		return propose("set maxUnavailable: 1", tradeoff, edits...)
	}
	least := source.Field{"spec", "minAvailable"}
	edits = slices.Insert(edits, 0, finding.Edit{Object: b.Ref, Operation: finding.Move, Field: least, To: field})
	// A chart may have a value for minAvailable and none for maxUnavailable.
	return append(
		propose("use maxUnavailable: 1 instead of minAvailable", tradeoff, edits...),
		propose(
			fmt.Sprintf("set minAvailable: %d", census.Pods-1),
			tradeoff,
			set(b.Object, least, strconv.Itoa(census.Pods-1)),
		)...)
}
