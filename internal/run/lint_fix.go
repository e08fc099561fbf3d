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
	// Only, if set, picks the findings to fix. They have no lines yet.
	Only func(finding.Finding) bool
}

// fix applies the fixes, if that is asked for, and finds suggestions for the findings that remain.
func (l *linter) fix() error {
	options := l.options.Fixes
	if !options.Suggest && !options.Apply {
		return nil
	}
	fixer := fix.New(l.fixProject(), l.loaded)
	if options.Apply {
		fixed, applied, err := fixer.Apply(options.Tradeoffs)
		if err != nil {
			return err
		}
		if isWritten := l.writeFixes(fixed.Changes(), applied); isWritten {
			fixer = fixed
			l.loaded = fixed.Loaded
		}
	}
	// The patch of a dry run shows its fixes already, so they are repeated only on request.
	var inPatch []fix.Applied
	if options.DryRun && !options.Suggest {
		inPatch = l.result.Applied
	}
	l.suggestions = fixer.Suggest(inPatch)
	return nil
}

// writeFixes saves the changes, except on a dry run, and notes the outcome in the result.
func (l *linter) writeFixes(changes []fix.Change, applied []fix.Applied) (isWritten bool) {
	isDryRun := l.options.Fixes.DryRun
	if !isDryRun {
		if err := fix.Write(l.Dir, changes); err != nil {
			l.result.WriteError = err
			return false
		}
	}
	l.result.Applied = applied
	l.result.Changes = changes
	return !isDryRun
}

// fixProject tells the fixer how this run loads and checks.
func (l *linter) fixProject() fix.Project {
	settings := l.options.Settings
	if settings.Record {
		// The findings that are about to be recorded are not yet accepted, so they are fixed first.
		settings.Baseline = nil
		settings.Record = false
	}
	filter := triage.NewFilter(settings, l.Config, l.loaded.Units, l.comparison)
	return fix.Project{
		Dir:      l.Dir,
		Unsaved:  l.Load.Replace,
		Load:     func(replace map[string][]byte) (loader.Result, error) { return l.read(replace, nil) },
		Check:    func(unit *manifest.Unit) (all, wanted []finding.Finding) { return l.checkForFixes(unit, filter) },
		Editable: l.newEditableCheck(),
		Slow:     l.isSlowToCheck,
		Progress: l.progress("Verifying fixes"),
	}
}

var catalogueOrder = sync.OnceValue(RuleIDs)

func compareByCatalogue(a, b finding.Finding) int {
	return slices.Index(catalogueOrder(), a.Rule) - slices.Index(catalogueOrder(), b.Rule)
}

// checkForFixes returns all the findings of a unit, and those that would be shown.
func (l *linter) checkForFixes(unit *manifest.Unit, filter *triage.Filter) (all, wanted []finding.Finding) {
	checked := l.check(unit)
	if checked.err != nil {
		return []finding.Finding{failureFinding(unit, checked.err)}, nil
	}
	// The catalogue has causes before their symptoms, so a misspelt field
	// is fixed before the pods that it leaves Pending.
	slices.SortStableFunc(checked.Findings, compareByCatalogue)
	ignores := triage.NewIgnores(l.Config, unit)
	only := l.options.Fixes.Only
	for _, f := range checked.Findings {
		ruleSeverity := f.Severity
		if filter.Decide(&f, ignores) == triage.Shown && (only == nil || only(f)) {
			wanted = append(wanted, f)
		}
		// Decide has set the configured severity. The graver of the two counts here, since
		// a fix must not bring a fault even if the user has lowered its rule.
		if ruleSeverity.AtLeast(f.Severity) {
			f.Severity = ruleSeverity
		}
		all = append(all, f)
	}
	return all, wanted
}

// isSlowToCheck reports whether a check takes about a tenth of a second or more.
func (l *linter) isSlowToCheck(unit *manifest.Unit) bool {
	const (
		minInventoryObjects = 50
		minObjectsInAll     = 1500
	)
	inventory := l.clusterOf(unit).inventory
	if inventory == nil || len(inventory.Objects) < minInventoryObjects {
		return false
	}
	return len(inventory.Objects)+len(unit.Objects) >= minObjectsInAll
}

// newEditableCheck keeps fixes to the repositories of the paths that the user has named, however
// wide --confine is.
func (l *linter) newEditableCheck() func(path string) error {
	named := slices.Concat(l.given.Load.Paths, l.given.Load.Values)
	repositories := l.Dir.ConfineToProjects(l.given.Load.Paths...).Exempting(named...)
	return func(path string) error {
		if repositories.Check(path) != nil {
			return fmt.Errorf("%s lies outside the repository", path)
		}
		return l.confinement().Check(path)
	}
}
