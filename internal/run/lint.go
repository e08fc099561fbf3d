package run

import (
	"cmp"
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/fix"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/parallel"
	"github.com/schedlint/schedlint/internal/triage"
	"github.com/schedlint/schedlint/report"
	"github.com/schedlint/schedlint/rules"
)

// LintOptions say what to check, which findings count, and what to do about them.
type LintOptions struct {
	Input
	triage.Settings
	Fixes FixOptions
	// Placements adds the clusters that the HTML report draws.
	Placements bool
	// KeepsUnchanged adds the findings that the base has too, which takes the time to locate them.
	KeepsUnchanged bool
	// OnlyReplaced leaves out the units that are not made from a file of Load.Replace, whose paths are then free of links.
	OnlyReplaced bool
	// IfChangedSince is a revision. Nothing is checked if no file that differs from it can affect the result.
	IfChangedSince string
	// Named are the files that the user has named for reading, such as the config and the inventory.
	Named []string
}

// LintResult is a report, and what else the run has to say.
type LintResult struct {
	Report  report.Lint
	Verdict Verdict
	// Applied are the fixes that were written or, on a dry run, would be.
	Applied []fix.Applied
	Changes []fix.Change
	// WriteError says why the changes are not all on disk.
	WriteError error
	// Kept counts the entries that a recorded baseline has taken over from the last one.
	Kept int
}

// linter is one run of Lint or Diagnose.
type linter struct {
	*workspace
	options LintOptions
	// comparison is nil without a base.
	comparison  *triage.Comparison
	suggestions map[finding.Statement]*finding.Fix
	filter      *triage.Filter
	// failed holds the units whose check did not finish.
	failed map[*manifest.Unit]bool
	// unreached holds the units that are not checked, as the change does not reach them.
	unreached map[*manifest.Unit]bool
	// skippedInBase is what the checks of the base's units have left out.
	skippedInBase []finding.Skipped
	// joined are the sets of units that were checked together.
	joined []*manifest.Unit
	result LintResult
}

// Lint checks every unit. Broken input is among the findings. The error is for
// options that make no sense, and for a canceled context.
func Lint(options LintOptions) (LintResult, error) {
	w, err := prepare(options.Input)
	if err != nil {
		return LintResult{}, err
	}
	l := &linter{workspace: w, options: options}
	if l.reachesNothing() {
		return LintResult{
			Report: report.Lint{Base: l.Base, Rules: rules.All(), Summary: report.Summary{ReachesNothing: true}},
		}, nil
	}
	if err := w.load(); err != nil {
		return LintResult{}, err
	}
	if w.base != nil {
		l.checkBase()
	}
	if err := l.fix(); err != nil {
		return LintResult{}, err
	}
	l.lint()
	return l.result, w.Context.Err()
}

// lint runs the stages that follow loading. Each returns data for the next.
func (l *linter) lint() {
	l.unreached = l.findUnreached()
	alone := l.checkEach(l.reached(l.units()), "Checking")
	together := l.checkTogether(alone)

	l.filter = triage.NewFilter(l.options.Settings, l.Config, l.loaded.Units, l.comparison)
	checked := slices.Concat(alone, together)
	for _, c := range checked {
		l.triageUnit(c)
	}
	l.locate(checked)

	l.writeReport(checked, l.checkPools(checked))
}

// triageUnit keeps the findings that are shown, and gives them their fixes.
func (l *linter) triageUnit(c *checkedUnit) {
	c.Findings = l.filter.Apply(c.Findings, triage.NewIgnores(l.Config, c.unit))
	for i := range c.Findings {
		c.Findings[i].Fix = l.suggestions[c.Findings[i].Statement()]
	}
	if l.base != nil {
		c.Findings = triage.OnePerFault(c.Findings)
	}
}

// locate looks up the lines of the findings that are left, which may render their charts again.
func (l *linter) locate(checked []*checkedUnit) {
	parallel.Each(len(checked), nil, func(i int) {
		c := checked[i]
		err := catchPanic(func() error {
			for j := range c.Findings {
				c.Findings[j].Locate()
			}
			return nil
		})
		c.err = cmp.Or(c.err, err)
	})
}

// RuleIDs lists the catalogue, in its order.
func RuleIDs() (ids []string) {
	for _, rule := range rules.All() {
		ids = append(ids, rule.ID)
	}
	return ids
}
