package rules

import (
	"fmt"
	"strconv"

	"github.com/schedlint/schedlint/internal/sim/analysis"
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
		documents: documents{
			app{spec: "replicas: 5", pod: evenOverZones + "\n    minDomains: 4 #-\n    minDomains: 3 #+"},
		},
	},
	explains: explainers{analysis.TooFewDomains: explainTooFewDomains},
	word:     wordPending,
}

func explainTooFewDomains(_ *pass, c *analysis.Cause) draft {
	w := c.Workload
	noun := domainNoun(c.Spread.Key())
	wanted := c.Spread.MinDomains()
	existing := text.Count(c.Domains, noun)
	lowered := strconv.Itoa(max(c.Domains, 1))

	thereAre := text.Plural(c.Domains, "there is 1", fmt.Sprintf("there are %d", c.Domains))
	at := inSpread(w, c.Spread, "minDomains", fmt.Sprintf("asks for %s, and %s", text.Count(wanted, noun), thereAre))
	message := fmt.Sprintf("with %s instead of the %d of minDomains, each takes only %s",
		existing, wanted, text.Count(c.Spread.MaxSkew(), "pod"))
	tradeoff := fmt.Sprintf("the pods may run in %s instead of %d", existing, wanted)
	return draft{
		at:        at,
		message:   message,
		remedy:    fmt.Sprintf("lower minDomains to %s, or add nodes in another %s", lowered, noun),
		proposals: propose("set minDomains: "+lowered, tradeoff, set(w.Object, at.field, lowered)),
	}
}
