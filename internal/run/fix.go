package run

import (
	"fmt"
	"slices"
	"sync"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/fix"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/triage"
	"github.com/schedlint/schedlint/loader"
)

// FixOptions say what to do with fixes. The zero value tries none.
type FixOptions struct {
	// Suggest attaches them to the findings.
	Suggest bool
	// Apply makes those that can be written, and reports what then remains.
	Apply bool
	// Tradeoffs lets Apply give guarantees up.
	Tradeoffs bool
	// DryRun keeps Apply from writing; the report is of the files as they are.
	DryRun bool
}

func (l *linter) fix() error {
	options := l.options.Fixes
	if !options.Suggest && !options.Apply {
		return nil
	}
	fixer := fix.New(l.project(), l.loaded)
	if options.Apply {
		fixed, applied, err := fixer.Apply(options.Tradeoffs)
		if err != nil {
			return err
		}
		if !options.DryRun {
			l.result.WriteError = fix.Write(l.Dir, fixed.Changes())
		}
		if l.result.WriteError == nil {
			l.result.Applied, l.result.Changes = applied, fixed.Changes()
		}
		if l.result.WriteError == nil && !options.DryRun {
			fixer, l.loaded = fixed, fixed.Loaded
		}
	}
	var settled []fix.Applied
	if options.DryRun && !options.Suggest {
		settled = l.result.Applied
	}
	l.suggestions = fixer.Suggest(settled)
	return nil
}

func (l *linter) project() fix.Project {
	settings := l.options.Settings
	if settings.Record {
		// What is about to be recorded is not yet accepted.
		settings.Baseline, settings.Record = nil, false
	}
	filter := triage.NewFilter(settings, l.Config, l.loaded.Units, l.comparison)
	return fix.Project{
		Dir:      l.Dir,
		Load:     func(replace map[string][]byte) (loader.Result, error) { return l.read(replace, nil) },
		Check:    func(unit *manifest.Unit) (all, wanted []finding.Finding) { return l.checkForFixes(unit, filter) },
		Editable: l.editable(),
		Slow:     l.isSlowToCheck,
		Progress: l.progress("Verifying fixes"),
	}
}

var catalogueOrder = sync.OnceValue(RuleIDs)

// checkForFixes returns all the findings of a unit, and those that would be shown.
func (l *linter) checkForFixes(unit *manifest.Unit, filter *triage.Filter) (all, wanted []finding.Finding) {
	checked := l.check(unit)
	if checked.err != nil {
		return []finding.Finding{failure(unit, checked.err)}, nil
	}
	// The catalogue has causes before their symptoms: a misspelt field comes before the pods that it leaves Pending.
	slices.SortStableFunc(checked.Findings, func(a, b finding.Finding) int {
		return slices.Index(catalogueOrder(), a.Rule) - slices.Index(catalogueOrder(), b.Rule)
	})
	ignores := triage.NewIgnores(l.Config, unit)
	for _, f := range checked.Findings {
		own := f.Severity
		if filter.Decide(&f, ignores) == triage.Shown {
			wanted = append(wanted, f)
		}
		// A fix must not bring a fault, even one whose rule the user has lowered.
		if own.AtLeast(f.Severity) {
			f.Severity = own
		}
		all = append(all, f)
	}
	return all, wanted
}

// isSlowToCheck reports whether a check takes about a tenth of a second or more.
func (l *linter) isSlowToCheck(unit *manifest.Unit) bool {
	const leastInInventory, leastInAll = 50, 1500
	inventory := l.clusterOf(unit).inventory
	if inventory == nil || len(inventory.Objects) < leastInInventory {
		return false
	}
	return len(inventory.Objects)+len(unit.Objects) >= leastInAll
}

// editable keeps fixes to the repositories of the paths that the user has named, however
// wide --confine is.
func (l *linter) editable() func(path string) error {
	named := slices.Concat(l.given.Load.Paths, l.given.Load.Values)
	home := l.Dir.ConfineToProjects(l.given.Load.Paths...).Exempting(named...)
	return func(path string) error {
		if home.Check(path) != nil {
			return fmt.Errorf("%s lies outside the repository", path)
		}
		return l.confinement().Check(path)
	}
}
