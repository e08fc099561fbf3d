package rules

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/schedlint/schedlint/internal/lists"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/analysis"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/provenance"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/text"
)

var budgetBlocksDrain = rule{
	id:         "budget-blocks-drain",
	summary:    "A PodDisruptionBudget allows no eviction even when every pod is healthy.",
	severities: onlyWarning,
	explanation: `
		A drain cannot override a budget: by default it waits forever, and so does the node upgrade or scale-down.
		Percentages round up, so 'minAvailable: 80%' of three pods is all three. Pods are counted across all workloads
		that the budget selects, at the autoscaler's minimum.

		Such a budget does not even keep the pods safe. Preemption and node failures remove them anyway, and so does a
		rollout, because controllers delete pods without using the eviction API.`,
	example: example{
		documents: documents{
			app{spec: "replicas: 2"},
			budget("web", "minAvailable: 2 #-\nmaxUnavailable: 1 #+"+selectsWeb),
		},
	},
	otherReasons: []analysis.Reason{analysis.BudgetAllowsNone},
	word:         wordBlockingBudget,
	check:        checkUncountedBudgets,
}

func wordBlockingBudget(_ *pass, f *analysis.Fault) draft {
	c := f.Cause()
	b := c.Budgets[0]
	d := blockedDrainDraft(b, c.Others)
	if b.Provenance == provenance.InUnit {
		d.at.label = "allows no eviction"
	}
	d.message = fmt.Sprintf("%s never allows an eviction, so draining a node that runs %s hangs forever: %s",
		b.Title(), anyPodOf(c.Others...), whyNoEviction(b, c.BudgetCounts, c.Others))
	if b.OfOperator != nil {
		d.related = nil
		d.remedy = b.OfOperator.Remedy
		d.proposals = proposeNoOperatorBudget(b)
		return d
	}
	d.remedy = oneEvictionRemedy(b, c.BudgetCounts, c.Others)
	if b.Provenance == provenance.InUnit {
		d.proposals = proposeOneEviction(b, c.BudgetCounts.Pods)
	}
	return d
}

func oneEvictionRemedy(b *cluster.Budget, counts cluster.BudgetCounts, workloads []*cluster.Workload) string {
	hasReplicaCount := lists.All(workloads, func(w *cluster.Workload) bool { return w.Controller.Scales() })
	switch {
	case !hasReplicaCount:
		// With maxUnavailable, a budget allows no eviction of such pods.
		return fmt.Sprintf("let minAvailable: %d be its only limit", max(counts.Pods-1, 0))
	case b.Spec.MinAvailable == nil:
		return "use maxUnavailable: 1"
	case b.Spec.MinAvailable.String() == "100%":
		return "use maxUnavailable: 1 instead of minAvailable"
	}
	return "use maxUnavailable: 1 instead of minAvailable, or run more replicas than the budget requires"
}

func whyNoEviction(b *cluster.Budget, counts cluster.BudgetCounts, workloads []*cluster.Workload) string {
	if b.OfOperator != nil && b.OfOperator.Reason != "" {
		return b.OfOperator.Reason
	}
	if b.Spec.MinAvailable == nil {
		return "it has " + settingText(b)
	}
	pods := text.Plural(counts.Pods, "there is only 1", fmt.Sprintf("there are only %d", counts.Pods))
	if slices.ContainsFunc(workloads, func(w *cluster.Workload) bool { return w.Autoscaler != nil }) {
		pods += " at the autoscaler's minimum"
	}
	required := b.Desired(counts)
	if b.NeedsScale() {
		return fmt.Sprintf("%s rounds up to %s, and %s", settingText(b), text.Count(required, "pod"), pods)
	}
	return fmt.Sprintf("it requires %s, and %s", text.Count(required, "available pod"), pods)
}

const onlyPodTradeoff = "a drain may take the only pod down"

// proposeNoOperatorBudget switches off an operator's budget, if its resource has a field for that.
func proposeNoOperatorBudget(b *cluster.Budget) []finding.Proposal {
	field := b.OfOperator.Off
	if field == nil {
		return nil
	}
	return propose("set "+field[len(field)-1]+": false", onlyPodTradeoff, set(b.Object, field, "false"))
}

func proposeOneEviction(b *cluster.Budget, pods int) []finding.Proposal {
	tradeoff := fmt.Sprintf("a drain may take one of the %d pods down", pods)
	if pods == 1 {
		tradeoff = onlyPodTradeoff
	}
	maxUnavailable := source.Field{"spec", "maxUnavailable"}
	allowOne := set(b.Object, maxUnavailable, "1")
	if b.Spec.MinAvailable == nil {
		return propose("set maxUnavailable: 1", tradeoff, allowOne)
	}
	minAvailable := source.Field{"spec", "minAvailable"}
	rename := move(b.Object, minAvailable, maxUnavailable)
	// The second is for a chart that has a value for minAvailable and none for maxUnavailable.
	oneFewer := strconv.Itoa(pods - 1)
	return slices.Concat(
		propose("use maxUnavailable: 1 instead of minAvailable", tradeoff, rename, allowOne),
		propose("set minAvailable: "+oneFewer, tradeoff, set(b.Object, minAvailable, oneFewer)),
	)
}

// checkUncountedBudgets names the budgets that the analysis passes over, since their pods cannot be counted.
func checkUncountedBudgets(p *pass) {
	isUncounted := func(w *cluster.Workload) bool { return w.ReplicasUnknown }
	for _, b := range p.Budgets {
		// Any maxUnavailable but 0 allows an eviction of any number of pods.
		if b.Spec.MinAvailable != nil && !b.NeverAllows() && slices.ContainsFunc(b.Workloads, isUncounted) {
			p.holdBack(b.Object, unknownReplicas)
		}
	}
}
