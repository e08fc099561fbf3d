package rules

import (
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/sim/cluster/priorities"
	"github.com/schedlint/schedlint/internal/sim/cluster/provenance"
)

var priorityTiersCollide = rule{
	id:         "priority-tiers-collide",
	summary:    "Two PriorityClasses have the same value and preemption policy.",
	severities: onlyNote,
	explanation: `
		The scheduler sees only the value, so the two names suggest a ranking that does not exist. Neither preempts
		the other, and pods of equal priority are not strictly scheduled first come, first served, because retries
		reorder the queue.

		Two such classes still make sense as scopes for different quotas.`,
	example: example{documents: documents{
		priorityClass("high", "value: 1000"),
		priorityClass("urgent", "value: 1000 #-\nvalue: 10000 #+"),
	}},
	check: checkTiersDiffer,
}

func checkTiersDiffer(p *pass) {
	classes := p.userClasses()
	for i, c := range classes {
		isTwin := func(other *priorities.PriorityClass) bool {
			return other.Value == c.Value && other.Preempts == c.Preempts
		}
		earlier := slices.IndexFunc(classes[:i], isTwin)
		if earlier < 0 || c.Provenance != provenance.InUnit {
			continue
		}
		twin := classes[earlier]
		message := fmt.Sprintf("PriorityClasses %s and %s both have the value %d, so neither ranks above the other",
			twin.Name, c.Name, c.Value)
		p.report(draft{
			at:      inClass(c, "value", ""),
			related: []fieldRef{inClass(twin, "value", "the same value")},
			message: message,
			remedy:  "merge them, or give one a different value" + recreateClass,
		})
	}
}
