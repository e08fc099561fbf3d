package rules

import (
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/sim/survey"
	"github.com/schedlint/schedlint/internal/text"
)

var drainStalls = rule{
	id:             "drain-stalls",
	summary:        "A drain stops halfway because an evicted pod's replacement finds no node.",
	severities:     warningOrNote,
	needsInventory: true,
	general:        true,
	explanation: `
		A drain never checks that the pods will fit elsewhere. It evicts as far as the budget allows; if a replacement stays
		Pending, the budget does not recover and the drain waits for ever.

		It is a note when the drain finishes but leaves a replacement Pending, which may hold up the next drain.`,
	example: example{inventory: threeNodes, documents: documents(
		app{spec: "replicas: 6", container: "resources: {requests: {cpu: 2}} #-\nresources: {requests: {cpu: 1}} #+"}, budget("web", "maxUnavailable: 1"+selectsWeb))},
	check: func(p *pass) {
		stalled := map[*scenario.Run]bool{}
		for _, harm := range p.harms(survey.Undrained, always) {
			b := harm.Blockage.Budgets[0]
			guessed := slices.ContainsFunc(b.Workloads, func(w *cluster.Workload) bool { return w.Uncounted || w.NotSimulated != "" })
			if !guessed && !p.claimed(b.Object, eviction) && !p.claimed(harm.Run.Object, eviction) {
				stalled[harm.Run] = true
				p.reportStalledDrain(harm, b)
			}
		}
		for _, harm := range p.harms(survey.Pending, func(kind scenario.Kind) bool { return kind == scenario.Drain }) {
			if !stalled[harm.Run] && len(harm.Losses) == 0 {
				d := p.pendingDraft(harm)
				d.severity = finding.Note
				p.report(d)
			}
		}
	},
}

func (p *pass) reportStalledDrain(harm *survey.Harm, b *cluster.Budget) {
	w := harm.Run.Workload
	d := draft{at: replicasOf(w), scenario: harm.Event.String(), targets: harm.Targets, related: []spot{boundOf(b, "allows no further eviction")},
		message: fmt.Sprintf("a drain of %s stalls on %s: %s", p.anyOf("node", harm.Targets), w.Ref, harm.Blockage),
		remedy:  "let the budget allow more disruption, or have its missing pods replaced"}
	if diagnosis := harm.Diagnosis; diagnosis != nil {
		why, pod := p.explain(diagnosis), "a replacement"
		if diagnosis.Run != harm.Run {
			pod = "a pod of " + diagnosis.Run.Ref.String()
		}
		d.message += fmt.Sprintf("; %s stays Pending, as %s", pod, why.because)
		d.remedy, d.scheduler, d.proposals = why.remedy+"; or let the budget allow more disruption", diagnosis.Message, why.proposals
		d.related = append(append(d.related, why.at), why.related...)
	}
	p.report(d)
}

// pendingDraft words the pods that a drain or an outage leaves Pending.
func (p *pass) pendingDraft(harm *survey.Harm) draft {
	why := p.explain(harm.Diagnosis)
	return draft{at: why.at, related: why.related, remedy: why.remedy, proposals: why.proposals,
		scenario: harm.Event.String(), targets: harm.Targets, scheduler: harm.Diagnosis.Message,
		message: fmt.Sprintf("%s %s Pending%s: %s", share(harm.Pending, harm.Desired, harm.Run.Workload), text.Plural(harm.Pending, "stays", "stay"), p.when(harm), why.because)}
}
