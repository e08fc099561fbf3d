package run

import (
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/fix"
	"github.com/schedlint/schedlint/internal/manifest"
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
	options := l.options
	// What is about to be recorded is not yet accepted.
	if options.Record {
		options.Record = false
		options.Baseline = nil
	}
	s := newSieve(options, l.workspace, l.compared)
	return fix.Project{
		Dir:      l.Dir,
		Load:     func(replace map[string][]byte) (loader.Result, error) { return l.read(replace, nil) },
		Progress: l.progress("Verifying fixes"),
		Editable: l.editable(),
		Slow: func(unit *manifest.Unit) bool {
			// About here, a check takes a tenth of a second.
			const objects = 1500
			state := l.clusterOf(unit).inventory
			return state != nil && len(state.Objects) >= 50 && len(state.Objects)+len(unit.Objects) >= objects
		},
		Check: func(unit *manifest.Unit) (all, wanted []finding.Finding) {
			ignores := newIgnoreSet(l.Config, unit)
			_, err := l.checkUnit(unit, func(f *finding.Finding) bool {
				own := f.Severity
				if s.decide(f, ignores) == shown {
					wanted = append(wanted, *f)
				}
				// A fault stays one when the user has made little of its rule.
				if own.AtLeast(f.Severity) {
					f.Severity = own
				}
				all = append(all, *f)
				return false
			})
			if err != nil {
				all = append(all, failure(unit, err))
			}
			return all, wanted
		},
	}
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
		return l.fence().Check(path)
	}
}
