package run

import (
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/triage"
	"github.com/schedlint/schedlint/rules"
)

// mostSets bounds the sets that are checked, since each costs as much as all its units.
const mostSets = 24

// checkTogether finds what shows only when units share their nodes.
func (l *linter) checkTogether(alone []*checkedUnit) []*checkedUnit {
	l.joined, l.result.Report.Skipped = l.joinedUnits()
	if l.base != nil {
		var before []*manifest.Unit
		for _, unit := range l.joined {
			before = append(before, l.before(unit))
		}
		l.compareWith(lists.Without(before, nil), true)
	}
	checked := l.checkEach(l.reached(l.joined), "Checking the units together")
	if len(checked) == 0 {
		return nil
	}
	seen := triage.SeenAlone{}
	for _, c := range alone {
		seen.Add(c.Findings)
	}
	for _, c := range checked {
		// The members have reported their own workloads, changes and gaps.
		c.Result = rules.Result{Findings: seen.OnlyTogether(c.Findings), Scenarios: c.Scenarios, Remarks: c.Remarks}
	}
	return checked
}

// joinedUnits gives the sets of several units as one unit each, the largest first.
func (l *linter) joinedUnits() (joined []*manifest.Unit, skipped []finding.Skipped) {
	sets := lists.Filter(l.sharedSets(), func(set sharedSet) bool { return set.joined != nil && set.makesPods() })
	slices.SortStableFunc(sets, func(a, b sharedSet) int { return len(b.Units) - len(a.Units) })
	const tooMany = "it was checked alone, and not beside the other units, as they make more than %d combinations; " +
		"an environment in the config says which run"
	inEarlierSet := map[*manifest.Unit]bool{}
	for i, set := range sets {
		if i < mostSets {
			joined = append(joined, set.joined)
			if lists.All(set.Units, func(unit *manifest.Unit) bool { return l.unreached[unit] }) {
				l.unreached[set.joined] = true
			}
		}
		for _, unit := range set.Units {
			if i >= mostSets && !inEarlierSet[unit] {
				skipped = append(skipped, finding.Skipped{Path: unit.Name(), Reason: fmt.Sprintf(tooMany, mostSets)})
			}
			inEarlierSet[unit] = true
		}
	}
	return joined, skipped
}
