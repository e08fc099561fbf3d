package rules

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/sim/survey"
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
	example: example{documents: documents(app{spec: "replicas: 2"}, budget("web", "minAvailable: 2 #-\nmaxUnavailable: 1 #+"+selectsWeb))},
	check: func(p *pass) {
		for _, b := range p.Budgets {
			census, members := p.quietCensus(b)
			if len(members) == 0 || b.Allowed(census) > 0 || unscalable(b, census) {
				continue
			}
			p.claim(b.Object, eviction)
			d := p.drainDraft(b, members)
			d.at.label = "allows no eviction"
			d.message = fmt.Sprintf("%s never allows an eviction, so a drain of any node with a pod of %s waits for ever: %s", b.Ref, refs(members), whyNoEviction(b, census, members))
			d.remedy = "use maxUnavailable: 1"
			if b.Spec.MinAvailable != nil {
				d.remedy += ", or run more replicas than the budget asks for"
			}
			if b.Provenance == cluster.InUnit {
				d.proposals = allowOneEviction(b, census)
			}
			p.report(d)
		}
	},
}

// quietCensus counts a budget's pods when all are healthy and the autoscalers
// are at their minima. It lists the unit's workloads that a drain would evict,
// and none if the count cannot be known.
func (p *pass) quietCensus(b *cluster.Budget) (cluster.Census, []*cluster.Workload) {
	var census cluster.Census
	var members []*cluster.Workload
	for _, w := range b.Workloads {
		replicas := w.FewestReplicas()
		switch {
		case w.Uncounted || w.Refusal() != nil || w.Controller == cluster.DaemonSet && p.survey == nil && !b.NeedsScale():
			return census, nil
		case w.Controller == cluster.DaemonSet && p.survey != nil:
			replicas = p.survey.Sim.Desired(p.survey.Sim.RunOf(w))
		}
		pods := p.Covered(b, w, replicas)
		census.Count(w.Controller, replicas, pods, pods)
		if pods > 0 && !w.Resident && w.Controller != cluster.DaemonSet {
			members = append(members, w)
		}
	}
	return census, members
}

func whyNoEviction(b *cluster.Budget, census cluster.Census, members []*cluster.Workload) string {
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
func (p *pass) drainDraft(b *cluster.Budget, members []*cluster.Workload) draft {
	d := draft{at: boundOf(b, "")}
	d.scenario, d.targets = p.drainScenario(members)
	for _, w := range members {
		d.related = append(d.related, replicasOf(w))
		if scaler := w.Autoscaler; scaler != nil {
			d.related = append(d.related, spot{scaler.Object, scaler.MinField, "as few as " + text.Count(w.FewestReplicas(), "replica")})
		}
	}
	if b.Provenance != cluster.InUnit {
		d.at, d.related[0] = d.related[0], boundOf(b, "the inventory's budget")
	}
	return d
}

// drainScenario names the drains that the workloads were seen to block, if any.
func (p *pass) drainScenario(workloads []*cluster.Workload) (string, []string) {
	var nodes []string
	for _, w := range workloads {
		for _, harm := range p.harmsOf(w) {
			if harm.Injury == survey.Undrained {
				nodes = append(nodes, harm.Targets...)
			}
		}
	}
	if slices.Sort(nodes); len(nodes) == 0 {
		return string(scenario.Drain), nil
	}
	return scenario.Event{Kind: scenario.Drain, Target: nodes[0]}.String(), slices.Compact(nodes)
}

func allowOneEviction(b *cluster.Budget, census cluster.Census) []finding.Proposal {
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
	return append(propose("use maxUnavailable: 1 instead of minAvailable", tradeoff, edits...),
		propose(fmt.Sprintf("set minAvailable: %d", census.Pods-1), tradeoff, set(b.Object, least, strconv.Itoa(census.Pods-1)))...)
}
