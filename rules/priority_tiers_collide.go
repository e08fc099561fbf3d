package rules

import (
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/sim/cluster"
)

var priorityTiersCollide = rule{
	id:         "priority-tiers-collide",
	summary:    "Two PriorityClasses have the same value and preemption policy.",
	severities: onlyNote,
	explanation: `
		The scheduler sees only the number, so the two names promise a ranking that does not exist. Neither preempts the
		other, and among equal priorities the queue is not strictly first come, first served: retries reorder it.

		Two such classes still make sense as scopes for different quotas.`,
	example: example{
		documents: documents(class("high", "value: 1000"), class("urgent", "value: 1000 #-\nvalue: 10000 #+")),
	},
	check: func(p *pass) {
		classes := p.userClasses()
		for i, c := range classes {
			twin := slices.IndexFunc(
				classes[:i],
				func(other *cluster.PriorityClass) bool { return other.Value == c.Value && other.Preempts == c.Preempts },
			)
			if twin >= 0 && c.Provenance == cluster.InUnit {
				p.report(
					draft{
						at:      inClass(c, "value", ""),
						related: []fieldRef{inClass(classes[twin], "value", "the same value")},
						message: fmt.Sprintf(
							"PriorityClasses %s and %s both have the value %d, so neither ranks above the other",
							classes[twin].Name,
							c.Name,
							c.Value,
						),
						remedy: "merge them, or give one another value",
					},
				)
			}
		}
	},
}
