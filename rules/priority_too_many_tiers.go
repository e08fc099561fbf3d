package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/sim/cluster/priorities"
	"github.com/schedlint/schedlint/internal/sim/cluster/provenance"
	"github.com/schedlint/schedlint/internal/text"
)

var priorityTooManyTiers = rule{
	id:         "priority-too-many-tiers",
	summary:    "The manifests define more than six priority tiers.",
	severities: onlyWarning,
	explanation: `
		Any difference in value, however small, lets one workload preempt another. With many tiers it is hard to tell
		which workload preempts which, and one preemption can cascade through the lower tiers.

		A tier is a distinct value among the user-defined classes, whether or not they are used. The rule's option
		'max' sets the limit.`,
	example: example{
		config: "version: 1\nrules: {priority-too-many-tiers: {max: 2}}",
		documents: documents{
			priorityClass("critical", "value: 100000"),
			priorityClass("web", "value: 1000"),
			priorityClass("api", "value: 1001 #-\nvalue: 1000 #+"),
		},
	},
	check: checkTierCount,
}

// defaultMaxTiers leaves room for platform, critical, standard, batch, best-effort and placeholder work.
const defaultMaxTiers = 6

func checkTierCount(p *pass) {
	tiers := slices.CompactFunc(
		p.userClasses(),
		func(a, b *priorities.PriorityClass) bool { return a.Value == b.Value },
	)
	limit := cmp.Or(p.options.MaxTiers, defaultMaxTiers)
	unknown := p.ownClassesOfUnknownValue()
	if len(tiers) <= limit && len(tiers)+len(unknown) > limit {
		p.holdBack(unknown[0].Object, unknownClassValue)
	}

	// Every unit sees all the classes, so only the one that defines the first class too many reports it.
	if len(tiers) <= limit || tiers[limit].Provenance != provenance.InUnit {
		return
	}
	var names []string
	for _, c := range tiers {
		names = append(names, classText(c))
	}
	message := fmt.Sprintf("there are %d priority tiers, more than the %d allowed, "+
		"and each can preempt all lower ones: %s",
		len(tiers), limit, text.List(names))
	p.report(draft{
		at:      inClass(tiers[limit], "value", fmt.Sprintf("tier %d of %d", limit+1, len(tiers))),
		message: message,
		remedy:  "merge the tiers whose workloads should not preempt each other",
	})
}
