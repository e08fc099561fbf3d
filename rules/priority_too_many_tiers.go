package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/text"
)

// defaultMaxTiers leaves room for platform, critical, standard, batch,
// best-effort and placeholder work.
const defaultMaxTiers = 6

var priorityTooManyTiers = rule{
	id:         "priority-too-many-tiers",
	summary:    "The manifests define more than six priority tiers.",
	severities: onlyWarning,
	explanation: `
		Any difference in value, however small, lets one workload preempt another. With many tiers nobody can say who evicts
		whom, and one preemption can set off a chain down the ladder.

		A tier is a distinct value among the user's own classes, used or not. The limit is the rule's option 'max'.`,
	example: example{config: "version: 1\nrules: {priority-too-many-tiers: {max: 2}}", documents: documents(
		class(
			"critical",
			"value: 100000",
		),
		class("web", "value: 1000"),
		class("api", "value: 1001 #-\nvalue: 1000 #+"),
	)},
	check: func(p *pass) {
		tiers := slices.CompactFunc(
			p.userClasses(),
			func(a, b *cluster.PriorityClass) bool { return a.Value == b.Value },
		)
		most := cmp.Or(p.options.MaxTiers, defaultMaxTiers)
		// Every unit sees all the classes; only the one with this class speaks.
		if len(tiers) <= most || tiers[most].Provenance != cluster.InUnit {
			return
		}
		var ladder []string
		for _, c := range tiers {
			ladder = append(ladder, fmt.Sprintf("%s (%d)", c.Name, c.Value))
		}
		p.report(draft{
			at: inClass(tiers[most], "value", fmt.Sprintf("tier %d of %d", most+1, len(tiers))),
			message: fmt.Sprintf(
				"there are %d priority tiers, more than the %d allowed, and each can preempt all below it: %s",
				len(tiers),
				most,
				text.List(ladder),
			),
			remedy: "merge the tiers whose workloads should not preempt each other",
		})
	},
}
