package run

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/finding/fingerprint"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/parallel"
	"github.com/schedlint/schedlint/internal/sim/scenario"
)

// comparison holds the base's findings. It is safe for concurrent use.
type comparison struct {
	base *base
	// sieve has the base's own settings.
	sieve *sieve
	mutex sync.Mutex
	// ofUnit has under nil those that no check of a unit made.
	ofUnit map[*manifest.Unit]map[fingerprint.Identity][]*earlier
}

// earlier is a finding of the base.
type earlier struct {
	finding.Finding
	// visible is set if it was shown, and met if the change has it too.
	visible, met bool
}

// keyOf is what a finding keeps when its file, line or unit's name changes.
func keyOf(f finding.Finding) fingerprint.Identity {
	id := fingerprint.Of(f)
	id.Unit, id.Field = "", ""
	if id.Path != "" {
		id.Message = strings.ReplaceAll(id.Message, id.Path, "")
	}
	id.Path = ""
	return id
}

// checkBase checks, with the base's own settings, its units that the change touches.
func (l *linter) checkBase() *comparison {
	b := l.base
	options := l.options
	options.Input = b.Input
	options.Baseline = nil
	c := &comparison{
		base:   b,
		sieve:  newSieve(options, b.workspace, nil),
		ofUnit: map[*manifest.Unit]map[fingerprint.Identity][]*earlier{nil: {}},
	}
	var units []*manifest.Unit
	for _, p := range b.pairs {
		if p.same == nil {
			units = union(units, p.sources)
		}
	}
	gaps := l.checkInBase(c, units)
	everywhere := newIgnoreSet(b.Config, b.loaded.Units...)
	for _, f := range slices.Concat(b.problems(), b.loaded.Unchecked, gaps) {
		c.note(nil, &f, everywhere)
	}
	return c
}

// checkInBase notes the findings of some of the base's units, and returns their gaps.
func (l *linter) checkInBase(c *comparison, units []*manifest.Unit) []finding.Finding {
	for _, unit := range units {
		c.ofUnit[unit] = map[fingerprint.Identity][]*earlier{}
	}
	old := &linter{workspace: c.base.workspace, options: c.sieve.LintOptions}
	gaps := make([][]finding.Finding, len(units))
	parallel.Each(len(units), l.progress("Checking the base"), func(i int) {
		ignores := newIgnoreSet(c.base.Config, units[i])
		// If the check fails, the unit's findings count as new.
		result, _ := old.checkUnit(units[i], func(f *finding.Finding) bool {
			c.note(units[i], f, ignores)
			return false
		})
		gaps[i] = finding.Unchecked(result.Skipped, units[i].Name())
	})
	return slices.Concat(gaps...)
}

func (c *comparison) note(unit *manifest.Unit, f *finding.Finding, ignores *ignoreSet) {
	if decided := c.sieve.decide(f, ignores); decided == shown || decided == hidden {
		c.ofUnit[unit][keyOf(*f)] = append(c.ofUnit[unit][keyOf(*f)], &earlier{Finding: *f, visible: decided == shown})
	}
}

// isOld reports whether the base had a finding, and as bad. If not, it marks the finding.
func (c *comparison) isOld(f *finding.Finding) bool {
	if c == nil {
		return false
	}
	units := []*manifest.Unit{nil}
	p := c.base.pairs[f.Unit]
	if p != nil {
		units = append(units, p.sources...)
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	var like []*earlier
	for _, unit := range units {
		like = append(like, c.ofUnit[unit][keyOf(*f)]...)
	}
	// An item that is put in a list moves the fields of those after it, and a harm to pods may get another cause.
	like = slices.DeleteFunc(like, func(e *earlier) bool {
		return e.Field != f.Field && f.Size == 0 &&
			strings.ReplaceAll(e.Message, e.Field, "") != strings.ReplaceAll(f.Message, f.Field, "")
	})
	f.Change = finding.New
	for _, e := range like {
		e.met = true
		if f.Change != "" {
			f.Change = finding.Worse
		}
		if e.Severity.AtLeast(f.Severity) && f.Size <= e.Size {
			f.Change = ""
		}
	}
	switch {
	case isLoadError(*f):
		if f.Change == "" && c.mayHideTheChange(f) {
			f.Change = finding.Worse
		}
	case f.Rule == finding.UnusedIgnore && !c.base.files.Touch(c.base.files.Abs(f.Location.Path), false),
		p != nil && p.same != nil && f.Object != (finding.Object{}):
		f.Change = ""
	}
	return f.Change == ""
}

// mayHideTheChange reports whether an old failure to load keeps the change from being checked.
func (c *comparison) mayHideTheChange(f *finding.Finding) bool {
	files := c.base.files
	path, _, _ := strings.Cut(f.Unit, "[")
	return files.Touch(files.Abs(filepath.Dir(f.Location.Path)), true) ||
		path != "" && files.Touch(files.Abs(path), true)
}

// forget undoes what the trials of fixes have met.
func (c *comparison) forget() {
	c.each(func(e *earlier) { e.met = false })
}

func (c *comparison) each(visit func(*earlier)) {
	if c == nil {
		return
	}
	for _, findings := range c.ofUnit {
		for _, like := range findings {
			for _, e := range like {
				visit(e)
			}
		}
	}
}

// fixed counts the base's findings that were shown, and are gone.
func (c *comparison) fixed() int {
	gone := map[sameFinding]bool{}
	c.each(func(e *earlier) {
		if e.visible && !e.met {
			gone[foldKey(e.Finding)] = true
		}
	})
	return len(gone)
}

// oneForEachFault is for the findings of one unit. The change may meet the very fault
// that applying or a rollout has: the graver finding stays, else that of the change.
func oneForEachFault(findings []finding.Finding) []finding.Finding {
	ofChange := func(f finding.Finding) bool { return f.Scenario == string(scenario.Change) }
	alike := func(change, other finding.Finding) bool {
		return ofChange(change) && change.Object == other.Object &&
			slices.Contains(
				[]string{string(scenario.Applied), string(scenario.Rollout), "admission"},
				other.Scenario,
			) &&
			(change.Rule == other.Rule || change.Size > 0 && other.Size > 0 && (change.Scheduler == "") == (other.Scheduler == ""))
	}
	return slices.DeleteFunc(slices.Clone(findings), func(f finding.Finding) bool {
		return slices.ContainsFunc(findings, func(other finding.Finding) bool {
			return alike(f, other) && !f.Severity.AtLeast(other.Severity) ||
				alike(other, f) && other.Severity.AtLeast(f.Severity)
		})
	})
}
