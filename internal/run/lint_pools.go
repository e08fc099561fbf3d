package run

import (
	"cmp"
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/parallel"
	"github.com/schedlint/schedlint/internal/poolchange"
	"github.com/schedlint/schedlint/internal/sim/outcome"
	"github.com/schedlint/schedlint/internal/triage"
	"github.com/schedlint/schedlint/rules"
)

// poolReport is what the changes to pools add to a report.
type poolReport struct {
	findings  []finding.Finding
	summaries []outcome.UnitChange
}

// checkPools takes from the units the findings that a changed pool causes, and makes one of those of each pool.
func (l *linter) checkPools(checked []*checkedUnit) (report poolReport) {
	if l.base == nil {
		return report
	}
	changes := make([]poolChange, len(checked))
	blamed := make([][]poolchange.Harm, len(checked))
	played := make([][]poolchange.Harm, len(checked))
	parallel.Each(len(checked), nil, func(i int) {
		c := checked[i]
		c.err = cmp.Or(c.err, catchPanic(func() error {
			p := l.poolChangeOf(c.unit)
			changes[i] = p
			if len(p.changes) > 0 {
				blamed[i] = poolchange.Blame(p.changes, p.before, l.takeFindingsOfPools(c, p))
			}
			if len(p.changes) > 0 && !slices.Contains(l.joined, c.unit) {
				played[i] = poolchange.Transitions(p.changes, p.before)
			}
			return nil
		}))
	})

	harms := slices.Concat(blamed...)
	for i, c := range checked {
		harms = append(harms, l.shown(played[i], c.unit)...)
	}
	for _, p := range fullestOfEachInventory(changes) {
		harms = append(harms, l.shown(poolchange.DisplacedPods(p.changes, p.before, p.after), p.after.Unit)...)
		pools := poolchange.Summarize(p.changes, p.before, p.after)
		report.summaries = append(report.summaries, outcome.UnitChange{Unit: p.after.Inventory.Path, Pools: pools})
	}
	report.findings = poolchange.Fold(harms)
	return report
}

// takeFindingsOfPools removes the errors and warnings that the unit would not have on the old pools.
func (l *linter) takeFindingsOfPools(c *checkedUnit, p poolChange) (taken []finding.Finding) {
	isLoud := func(f finding.Finding) bool { return f.Severity.AtLeast(finding.Warning) }
	if !slices.ContainsFunc(c.Findings, isLoud) {
		return nil
	}
	onOldPools := poolchange.OnOldPools(p.before, p.after)
	options := l.ruleOptions(c.unit)
	options.Inventory = onOldPools.Inventory
	without, _ := rules.Find(onOldPools.Unit, options) // The same options have served the unit's own check.

	c.Findings = slices.DeleteFunc(c.Findings, func(f finding.Finding) bool {
		isAsBad := func(other finding.Finding) bool {
			isSame := other.Identity().InAnyRevision() == f.Identity().InAnyRevision()
			isAsGrave := other.Severity.AtLeast(f.Severity) || l.Config.Rules[f.Rule].Severity != ""
			return isSame && isAsGrave && other.Size >= f.Size
		}
		isOfPools := isLoud(f) && !slices.ContainsFunc(without.Findings, isAsBad)
		if isOfPools {
			taken = append(taken, f)
		}
		return isOfPools
	})
	return taken
}

// shown passes harms through the filter, as any other finding.
func (l *linter) shown(harms []poolchange.Harm, unit *manifest.Unit) (kept []poolchange.Harm) {
	for _, harm := range harms {
		for _, f := range l.filter.Apply([]finding.Finding{harm.Finding}, triage.NewIgnores(l.Config, unit)) {
			kept = append(kept, poolchange.Harm{Finding: f, Pool: harm.Pool})
		}
	}
	return kept
}

// fullestOfEachInventory picks the unit with the most objects, by which the headroom is measured.
func fullestOfEachInventory(changes []poolChange) (fullest []poolChange) {
	for _, p := range changes {
		hasSameNodes := func(other poolChange) bool { return other.after.Inventory == p.after.Inventory }
		i := slices.IndexFunc(fullest, hasSameNodes)
		switch {
		case len(p.changes) == 0:
		case i < 0:
			fullest = append(fullest, p)
		case len(p.after.Unit.Objects) > len(fullest[i].after.Unit.Objects):
			fullest[i] = p
		}
	}
	return fullest
}
