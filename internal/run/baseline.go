package run

import (
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/text"
)

// settleBaseline tells of the entries that are stale or, when recording, keeps those that were not checked.
func (l *linter) settleBaseline() {
	switch {
	case l.options.Baseline == nil:
	case l.options.Record:
		l.result.Kept = l.options.Baseline.KeepUnchecked(
			func(unit, rule string) bool { return l.ranOn(unit, rule) || l.isGone(unit) },
		)
	default:
		l.result.Report.Remarks = append(l.result.Report.Remarks, staleRemarks(l.options.Baseline.Stale(l.ranOn))...)
	}
}

func (l *linter) unitNamed(name string) *manifest.Unit {
	for _, unit := range slices.Concat(l.loaded.Units, l.joined) {
		if unit.Name() == name {
			return unit
		}
	}
	return nil
}

func (l *linter) ranOn(name, rule string) bool {
	unit := l.unitNamed(name)
	// A part of the project makes a joined unit of the same name, but with fewer members.
	partial := slices.Contains(l.joined, unit) && !l.coversTheProject()
	return unit != nil && !partial && l.ran(unit, rule)
}

// isGone reports whether a run on the whole project, and on its nodes, has no such unit.
func (l *linter) isGone(name string) bool {
	return l.coversTheProject() && !l.excludes && l.clusters[""].inventory != nil && l.unitNamed(name) == nil
}

func staleRemarks(stale []string) []string {
	switch len(stale) {
	case 0:
		return nil
	case 1:
		return []string{fmt.Sprintf("1 baseline entry is stale (%s); --write-baseline drops it", stale[0])}
	}
	return []string{
		fmt.Sprintf("%d baseline entries are stale (%s); --write-baseline drops them", len(stale), text.Some(stale, 3)),
	}
}
