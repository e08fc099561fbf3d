package run

import (
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/text"
)

// finishBaseline remarks on the baseline's stale entries. When a baseline is being
// recorded, it instead carries over the old entries that this run has not checked.
func (l *linter) finishBaseline() {
	baseline := l.options.Baseline
	if baseline == nil {
		return
	}
	if l.options.Record {
		isChecked := func(unit, rule string) bool { return l.ranOnUnitNamed(unit, rule) || l.isUnitGone(unit) }
		l.result.Kept = baseline.KeepUnchecked(isChecked)
		return
	}
	if stale := baseline.Stale(l.ranOnUnitNamed); len(stale) > 0 {
		l.result.Report.Remarks = append(l.result.Report.Remarks, staleRemark(stale))
	}
}

// unitNamed also finds joined units. It may return nil.
func (l *linter) unitNamed(name string) *manifest.Unit {
	units := slices.Concat(l.loaded.Units, l.joined)
	if i := slices.IndexFunc(units, isNamed(name)); i >= 0 {
		return units[i]
	}
	return nil
}

func (l *linter) ranOnUnitNamed(name, rule string) bool {
	unit := l.unitNamed(name)
	if unit == nil {
		return false
	}
	// A run on a part of the project makes a joined unit of the same name, but with fewer members.
	lacksMembers := slices.Contains(l.joined, unit) && !l.coversTheProject()
	return !lacksMembers && l.ran(unit, rule)
}

// isUnitGone reports whether the project has no unit of this name. Only a run on all of it
// can tell, and only with an inventory, since units are not joined without one.
func (l *linter) isUnitGone(name string) bool {
	seesAllUnits := l.coversTheProject() && !l.excludes && l.clusters[""].inventory != nil
	return seesAllUnits && l.unitNamed(name) == nil
}

func staleRemark(stale []string) string {
	if len(stale) == 1 {
		return fmt.Sprintf("1 baseline entry is stale (%s); --write-baseline drops it", stale[0])
	}
	examples := text.Some(stale, 3)
	return fmt.Sprintf("%d baseline entries are stale (%s); --write-baseline drops them", len(stale), examples)
}
