package run

import (
	"cmp"
	"maps"
	"slices"

	"github.com/schedlint/schedlint/internal/baseline"
	"github.com/schedlint/schedlint/internal/config"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/finding/fingerprint"
	"github.com/schedlint/schedlint/internal/fix"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/parallel"
	"github.com/schedlint/schedlint/internal/sim/placement"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/report"
	"github.com/schedlint/schedlint/rules"
)

// LintOptions say which findings count, and what to do about them.
type LintOptions struct {
	Input
	// FailOn may be config.Never, or lower than MinSeverity.
	MinSeverity, FailOn finding.Severity
	// Enable shows rules that the config turns off, or MinSeverity hides.
	Enable, Disable []string
	// Baseline, if set, holds findings to leave out. With Record it is empty,
	// and gets those of this run.
	Baseline *baseline.Baseline
	Record   bool
	Fixes    FixOptions
	// Placements adds the clusters that the HTML report draws.
	Placements bool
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

// Lint checks every unit. Broken input is among the findings; the error is for
// options that make no sense.
func Lint(options LintOptions) (LintResult, error) {
	w, err := prepare(options.Input)
	if err == nil {
		err = w.load()
	}
	if err != nil {
		return LintResult{}, err
	}
	l := &linter{workspace: w, options: options}
	if w.base != nil {
		l.compared = l.checkBase()
	}
	if err := l.fix(); err != nil {
		return LintResult{}, err
	}
	l.check()
	return l.result, nil
}

// RuleIDs lists the catalogue.
func RuleIDs() []string {
	var ids []string
	for _, rule := range rules.All() {
		ids = append(ids, rule.ID)
	}
	return ids
}

type linter struct {
	*workspace
	options     LintOptions
	compared    *comparison
	suggestions map[fix.Key]*finding.Fix
	// failed holds the units whose check did not finish.
	failed map[*manifest.Unit]bool
	// joined are the sets of units that were checked together.
	joined []*manifest.Unit
	result LintResult
}

// checkUnit returns the findings that keep lets through, with their lines.
func (l *linter) checkUnit(unit *manifest.Unit, keep func(*finding.Finding) bool) (result rules.Result, err error) {
	c := l.clusterOf(unit)
	var progress func(done, total int)
	if len(l.loaded.Units) == 1 {
		progress = l.progress("Playing scenarios")
	}
	err = guarded(func() error {
		result, err = rules.Find(unit, rules.Options{
			Inventory:    c.inventory,
			Base:         l.before(unit),
			KubeVersion:  c.stated,
			FeatureGates: l.Config.FeatureGates,
			Progress:     progress,
			Policy:       l.Config.Policy,
			Sidecars:     l.Config.Sidecars,
			MaxTiers:     l.Config.Rules[config.TiersRule].Max,
		})
		var kept []finding.Finding
		for _, f := range result.Findings {
			f.Unit = unit.Name()
			if keep(&f) {
				f.Locate()
				kept = append(kept, f)
			}
		}
		result.Findings = kept
		return err
	})
	return result, err
}

// checkedUnit is what the check of one unit gave.
type checkedUnit struct {
	rules.Result
	err     error
	ignores *ignoreSet
}

// checkEach gives the sieve those findings of each unit that count.
func (l *linter) checkEach(
	units []*manifest.Unit,
	stage string,
	s *sieve,
	counts func(*finding.Finding) bool,
) []checkedUnit {
	checked := make([]checkedUnit, len(units))
	if len(units) == 0 {
		return checked
	}
	parallel.Each(len(units), l.progress(stage), func(i int) {
		c := &checked[i]
		c.ignores = newIgnoreSet(l.Config, units[i])
		c.Result, c.err = l.checkUnit(units[i], func(f *finding.Finding) bool {
			f.Fix = l.suggestions[fix.KeyOf(*f)]
			return counts(f) && s.keep(f, c.ignores)
		})
	})
	return checked
}

func (l *linter) check() {
	units := l.units()
	s := newSieve(l.options, l.workspace, l.compared)
	l.compared.forget()
	alone := &seenAlone{findings: map[fingerprint.Identity]finding.Severity{}}
	checked := l.checkEach(units, "Checking", s, func(f *finding.Finding) bool {
		alone.add(f)
		return true
	})

	out := &l.result.Report
	everywhere := newIgnoreSet(l.Config, units...)
	out.Rules = rules.All()
	out.Remarks = l.remarks
	l.failed = map[*manifest.Unit]bool{}
	out.Findings = s.sift(l.problems(), everywhere)
	unchecked := slices.Clone(l.loaded.Unchecked)
	for i, c := range checked {
		unchecked = append(unchecked, finding.Unchecked(c.Skipped, units[i].Name())...)
		if c.err != nil {
			l.failed[units[i]] = true
			out.Findings = append(out.Findings, failure(units[i], c.err))
		}
		l.gather(units[i], c.Result)
		maps.Copy(everywhere.used, c.ignores.used)
	}
	l.checkShared(s, alone, everywhere.used)
	out.Findings, out.Summary.Unchecked = append(out.Findings, s.sift(unchecked, everywhere)...), len(fold(unchecked))
	audit := ignoreAudit{l.workspace, RuleIDs(), everywhere.used, l.ran}
	out.Findings = byCause(fold(append(out.Findings, s.sift(audit.findings(), everywhere)...)))
	if out.Summary.Workloads == 0 {
		out.Findings = gapsFirst(out.Findings)
	}
	l.settleBaseline()
	if l.options.Placements {
		l.addPlacements()
	}
	if l.compared != nil {
		l.tellOfTheBase(s)
	}
	out.Skipped = l.skipped(out.Skipped)
	out.Summary.Units = len(l.loaded.Units)
	out.Summary.Objects = l.loaded.Objects
	out.Summary.Hidden += len(s.leftOut[hidden])
	out.Summary.Ignored = len(s.leftOut[ignored])
	out.Summary.Baselined = len(s.leftOut[baselined])
	l.result.Verdict = l.verdict(out.Findings, s.failing)
}

func (l *linter) gather(unit *manifest.Unit, result rules.Result) {
	out := &l.result.Report
	if l.base != nil {
		result.Findings = oneForEachFault(result.Findings)
		if len(result.Change.Workloads) > 0 {
			out.Changes = append(out.Changes, result.Change)
		} else {
			result.Remarks = nil
		}
	}
	out.Findings = append(out.Findings, result.Findings...)
	out.Skipped = append(out.Skipped, result.Skipped...)
	out.Summary.Workloads += result.Workloads
	out.Summary.Scenarios += result.Scenarios
	for _, remark := range result.Remarks {
		if len(l.loaded.Units) > 1 {
			remark = unit.Name() + ": " + remark
		}
		out.Remarks = append(out.Remarks, remark)
	}
}

func (l *linter) tellOfTheBase(s *sieve) {
	out := &l.result.Report
	out.Base = l.Base
	out.Summary.Unchanged = len(s.leftOut[unchanged])
	// What no longer loads has lost its findings, but is not mended.
	if !slices.ContainsFunc(out.Findings, isLoadError) {
		out.Summary.Fixed = l.compared.fixed()
	}
	for _, f := range l.problems() {
		if isLoadError(f) && s.leftOut[unchanged][foldKey(f)] {
			out.Skipped = append(
				out.Skipped,
				finding.Skipped{Path: f.Location.Path, Reason: "as in the base: " + cmp.Or(f.SharedCause, f.Message)},
			)
		}
	}
}

// ran reports whether a rule's silence about a unit means that all is well.
func (l *linter) ran(unit *manifest.Unit, id string) bool {
	if l.options.isOff(id) || l.failed[unit] || id != finding.NotChecked && unit.Incomplete {
		return false
	}
	return l.clusterOf(unit).inventory != nil ||
		!slices.ContainsFunc(
			l.result.Report.Rules,
			func(rule finding.Rule) bool { return rule.ID == id && rule.NeedsInventory },
		)
}

func (l *linter) addPlacements() {
	out := &l.result.Report
	options := placement.Options{WhatIfs: true}
	for _, f := range out.Findings {
		options.Mapped = append(options.Mapped, f.Scenario)
	}
	if l.base != nil {
		options.Scenario = string(scenario.Change)
	}
	asItIs := func(unit *manifest.Unit) *manifest.Unit { return unit }
	for _, played := range l.play(slices.Concat(l.units(), l.joined), options, asItIs) {
		switch {
		case played.err != nil:
			out.Skipped = append(
				out.Skipped,
				finding.Skipped{
					Path:   played.unit.Name(),
					Reason: "the placement map could not be drawn: " + played.err.Error(),
				},
			)
		case len(played.value.Workloads) > 0:
			out.Clusters = append(out.Clusters, played.value)
		}
	}
}
