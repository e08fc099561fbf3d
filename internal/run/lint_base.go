package run

import (
	"cmp"
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/parallel"
	"github.com/schedlint/schedlint/internal/triage"
)

// checkBase checks, with the base's own config, those of its units that the change touches.
func (l *linter) checkBase() {
	b := l.base
	settings := l.options.Settings
	settings.Baseline, settings.Record = nil, false
	l.comparison = triage.NewComparison(b.files, triage.NewFilter(settings, b.Config, b.loaded.Units, nil))

	var changed []*manifest.Unit
	for _, p := range b.pairs {
		if p.unchanged == nil {
			changed = append(changed, p.sources...)
		}
	}
	ofNoUnit := slices.Concat(b.problems(), b.loaded.Unchecked)
	for _, c := range l.compareWith(lists.Union(changed), false) {
		ofNoUnit = append(ofNoUnit, c.notChecked()...)
		l.skippedInBase = append(l.skippedInBase, c.Skipped...)
	}
	l.comparison.Add(nil, ofNoUnit, triage.NewIgnores(b.Config, b.loaded.Units...), false)
}

// compareWith checks units of the base, and adds their findings to the comparison. If such
// a check fails, the findings of the unit's successor count as new.
func (l *linter) compareWith(units []*manifest.Unit, areJoined bool) []*checkedUnit {
	checked := l.base.checkEach(units, "Checking the base")
	for _, c := range checked {
		l.comparison.Add(c.unit, c.Findings, triage.NewIgnores(l.base.Config, c.unit), areJoined)
	}
	for name, p := range l.base.pairs {
		l.comparison.Predecessors[name] = triage.Predecessor{Units: p.sources, IsSame: p.unchanged != nil}
	}
	return checked
}

// reportBase adds to the report how the findings compare with the base's.
func (l *linter) reportBase() {
	out := &l.result.Report
	out.Base = l.Base
	out.Summary.Unchanged = l.filter.Count(triage.Unchanged)
	if l.options.KeepsUnchanged {
		unchanged := l.filter.Unchanged()
		parallel.Each(len(unchanged), nil, func(i int) { unchanged[i].Locate() })
		out.Unchanged = triage.Fold(unchanged)
	}
	// What no longer loads has lost its findings, but is not mended.
	if !slices.ContainsFunc(out.Findings, isLoadError) {
		out.Summary.Fixed = l.comparison.Fixed()
	}
	for _, f := range l.problems() {
		if isLoadError(f) && l.filter.WasUnchanged(f) {
			reason := "as in the base: " + cmp.Or(f.SharedCause, f.Message)
			skipped := finding.Skipped{Path: f.Location.Path, Reason: reason}
			out.Skipped = append(out.Skipped, skipped)
			l.skippedInBase = append(l.skippedInBase, skipped)
		}
	}
}
