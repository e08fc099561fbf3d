package rules

import (
	"fmt"
	"strconv"

	"github.com/schedlint/schedlint/internal/sim/analysis"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/text"
)

var spreadMinDomains = rule{
	id:             "spread-min-domains",
	summary:        "Fewer domains than minDomains leave pods Pending.",
	severities:     errorOrWarning,
	needsInventory: true,
	explanation: `
		While there are fewer eligible domains than 'minDomains', the emptiest counts as holding no pod. That does not block
		every pod: each domain still takes 'maxSkew' of them, and the rest wait for a new domain.

		This is meant to make a node autoscaler open one. Where none can, the pods wait for ever.`,
	example: example{
		inventory: threeNodes,
		documents: documents(
			app{spec: "replicas: 5", pod: evenOverZones + "\n    minDomains: 4 #-\n    minDomains: 3 #+"},
		),
	},
	word: wordPending,
}

func explainMinDomains(w *cluster.Workload, d *analysis.Cause) draft {
	spread := d.Spread
	noun := domainNoun(d.Spread.Key())
	at := inSpread(
		w,
		spread,
		"minDomains",
		fmt.Sprintf(
			"asks for %s, and there %s",
			text.Count(spread.MinDomains(), noun),
			text.Plural(d.Domains, "is 1", fmt.Sprintf("are %d", d.Domains)),
		),
	)
	return draft{
		at: at,
		message: fmt.Sprintf(
			"with %s instead of the %d of minDomains, each takes only %s",
			text.Count(d.Domains, noun),
			spread.MinDomains(),
			text.Count(spread.MaxSkew(), "pod"),
		),
		remedy: fmt.Sprintf("lower minDomains to %d, or add nodes in another %s", max(d.Domains, 1), noun),
		proposals: propose(
			fmt.Sprintf("set minDomains: %d", max(d.Domains, 1)),
			fmt.Sprintf(
				"the pods may run in %s instead of %d",
				text.Count(d.Domains, noun),
				spread.MinDomains(),
			),
			set(w.Object, at.field, strconv.Itoa(max(d.Domains, 1))),
		),
	}
}
