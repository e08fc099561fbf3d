package rules

import (
	"fmt"

	"github.com/schedlint/schedlint/internal/sim/analysis"
)

var drainStalls = rule{
	id:             "drain-stalls",
	summary:        "A drain stops halfway because an evicted pod's replacement finds no node.",
	severities:     warningOrNote,
	needsInventory: true,
	explanation: `
		A drain never checks that the pods will fit elsewhere. It evicts as far as the budget allows; if a replacement stays
		Pending, the budget does not recover and the drain waits for ever.

		It is a note when the drain finishes but leaves a replacement Pending, which may hold up the next drain.`,
	example: example{inventory: threeNodes, documents: documents(
		app{spec: "replicas: 6", container: "resources: {requests: {cpu: 2}} #-\nresources: {requests: {cpu: 1}} #+"}, budget("web", "maxUnavailable: 1"+selectsWeb))},
	word: func(p *pass, f *analysis.Fault) draft {
		if f.Effect == analysis.Pending {
			return wordPending(p, f)
		}
		w, spent := f.Workload, f.Cause()
		d := draft{at: replicasOf(w), related: []spot{boundOf(spent.Budgets[0], "allows no further eviction")},
			message: fmt.Sprintf("a drain of %s stalls on %s: %s", anyOf(f), w.Ref, spent.Clause),
			remedy:  "let the budget allow more disruption, or have its missing pods replaced"}
		if f.Scheduler != "" {
			why, pod := p.explain(&f.Causes[1]), "a replacement"
			if waiting := f.Causes[1].Workload; waiting != w {
				pod = "a pod of " + waiting.Ref.String()
			}
			d.message += fmt.Sprintf("; %s stays Pending, as %s", pod, why.message)
			d.remedy, d.proposals = why.remedy+"; or let the budget allow more disruption", why.proposals
			d.related = append(append(d.related, why.at), why.related...)
		}
		return d
	},
}
