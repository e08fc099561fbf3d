package rules

import (
	"fmt"
	"strconv"

	"github.com/schedlint/schedlint/internal/sim/analysis"
	"github.com/schedlint/schedlint/internal/text"
)

var spreadMinDomains = rule{
	id:             "spread-min-domains",
	summary:        "Pods stay Pending because there are fewer domains than minDomains.",
	severities:     errorOrWarning,
	needsInventory: true,
	explanation: `
		While there are fewer eligible domains than 'minDomains', the global minimum counts as 0. That does not block
		every pod: each domain still takes 'maxSkew' pods, and the rest wait for a new domain.

		This is meant to make a node autoscaler add one. If none can, the pods wait forever.`,
	example: example{
		inventory: threeNodes,
		documents: documents{
			app{spec: "replicas: 5", pod: evenOverZones + "\n    minDomains: 4 #-\n    minDomains: 3 #+"},
		},
	},
	explains: explainers{analysis.TooFewDomains: explainTooFewDomains},
	word:     wordPending,
}

func explainTooFewDomains(_ *pass, c pendingCause) draft {
	w := c.Workload
	noun := domainNoun(c.Spread.Key())
	wanted := c.Spread.MinDomains()
	existing := text.Count(c.Domains, noun)
	lowered := strconv.Itoa(max(c.Domains, 1))

	thereAre := text.Plural(c.Domains, "there is only 1", fmt.Sprintf("there are only %d", c.Domains))
	at := inSpread(w, c.Spread, "minDomains", fmt.Sprintf("requires %s, and %s", text.Count(wanted, noun), thereAre))
	message := fmt.Sprintf("its spread constraint has minDomains: %d and finds only %s, which limits each %s to %s",
		wanted, existing, noun, text.Count(c.Spread.MaxSkew(), "pod"))
	tradeoff := fmt.Sprintf("the pods may run in %s instead of %d", existing, wanted)
	return draft{
		at:        at,
		message:   message,
		remedy:    fmt.Sprintf("lower minDomains to %s, or add nodes in another %s", lowered, noun),
		proposals: propose("set minDomains: "+lowered, tradeoff, set(w.Object, at.field, lowered)),
	}
}
