// Package fix turns the edits that rules propose into changes to the user's files. It offers
// only those that it has seen work.
//
// A proposal is first made on the loaded objects, which are then checked again (offer.go,
// verify.go). Next it is traced to the places where its fields are written (trace.go), and made in
// the text of those files (rewrite.go, splice.go, entry.go, textfile.go). Suggest picks the best fix for each finding
// (suggest.go). Apply makes fixes in rounds (apply.go, round.go), and only Write touches the disk
// (write.go). The diffs of reports and patches leave secrets out (describe.go, patch.go, hunk.go).
package fix

import (
	"maps"
	"slices"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/parallel"
	"github.com/schedlint/schedlint/loader"
)

// Project is the user's manifests, and the way they are checked. Its functions
// must be safe for concurrent use.
type Project struct {
	// Dir is where the paths of the files start.
	Dir disk.Dir
	// Unsaved has the contents that take the place of some files, by their paths free of links.
	Unsaved map[string][]byte
	// Load reads the manifests, with other contents for some files.
	Load func(replace map[string][]byte) (loader.Result, error)
	// Check returns every finding of a unit, even those that the user has
	// silenced, and then the ones that the user would like fixed.
	Check func(*manifest.Unit) (all, wanted []finding.Finding)
	// Editable says why a file may not be fixed, or returns nil.
	Editable func(path string) error
	// Slow reports whether a unit takes so long to check that its fixes must be tried together.
	Slow func(*manifest.Unit) bool
	// Progress, if set, is called after each finding whose proposals have been tried.
	Progress func(done, total int)
}

// Fixer is a project in one state: as it is on disk, or with some fixes.
type Fixer struct {
	*session
	// Loaded is the project in this state.
	Loaded loader.Result
	// files holds the contents of the files that the fixes have changed.
	files  map[string][]byte
	opened parallel.Memo[string, *editableFile]

	// findings and wanted hold the results of Check, in the order of Loaded.Units.
	findings, wanted [][]finding.Finding
	// readers counts, for each file, the units that get an object from it.
	readers map[string]int
}

// session is what all the states of one project share.
type session struct {
	Project
	originals originals
	// unwritable holds the findings whose fix worked when it was tried, but not when Apply loaded
	// the edited text. The value is the reason to show.
	unwritable map[finding.Statement]string
	// failed holds the proposals that Apply has tried in vain in slow units.
	failed map[proposalKey]bool
}

// New checks the project as it was loaded.
func New(project Project, loaded loader.Result) *Fixer {
	s := &session{
		Project:    project,
		unwritable: map[finding.Statement]string{},
		failed:     map[proposalKey]bool{},
	}
	return s.newFixer(loaded, map[string][]byte{})
}

func (s *session) newFixer(loaded loader.Result, files map[string][]byte) *Fixer {
	units := loaded.Units
	f := &Fixer{
		session:  s,
		Loaded:   loaded,
		files:    files,
		findings: make([][]finding.Finding, len(units)),
		wanted:   make([][]finding.Finding, len(units)),
		readers:  countReaders(units),
	}
	parallel.Each(len(units), nil, func(i int) { f.findings[i], f.wanted[i] = s.Check(units[i]) })
	return f
}

func countReaders(units []*manifest.Unit) map[string]int {
	readers := map[string]int{}
	for _, unit := range units {
		paths := map[string]bool{}
		for _, object := range slices.Concat(unit.Objects, unit.Shared) {
			paths[object.Origin.File()] = true
		}
		for path := range paths {
			readers[path]++
		}
	}
	return readers
}

// withSplices loads and checks the project with further files changed.
func (f *Fixer) withSplices(splices map[string][]splice) (*Fixer, error) {
	changed, err := f.rewrite(splices)
	if err != nil {
		return nil, err
	}
	files := maps.Clone(f.files)
	maps.Copy(files, changed)
	loaded, err := f.Load(files)
	if err != nil {
		return nil, err
	}
	return f.newFixer(loaded, files), nil
}

func (f *Fixer) allFindings() []finding.Finding {
	return append(slices.Concat(f.findings...), f.Loaded.Problems...)
}

// target is a finding that the user would like fixed, and that has at least one proposal.
type target struct {
	finding.Finding
	unitIndex int
}

func (f *Fixer) targets() []target {
	var targets []target
	for i, wanted := range f.wanted {
		for _, found := range wanted {
			if len(found.Proposals) > 0 {
				targets = append(targets, target{Finding: found, unitIndex: i})
			}
		}
	}
	return targets
}

func (f *Fixer) unitOf(t target) *manifest.Unit { return f.Loaded.Units[t.unitIndex] }

func (f *Fixer) isSlow(t target) bool { return f.Slow != nil && f.Slow(f.unitOf(t)) }

// candidates lists the target's proposals in the rule's order, but with the trade-offs last.
func (t target) candidates() []candidate {
	var plain, tradeoffs []candidate
	for _, proposal := range t.Proposals {
		c := candidate{target: t, proposal: proposal}
		if c.isTradeoff() {
			tradeoffs = append(tradeoffs, c)
		} else {
			plain = append(plain, c)
		}
	}
	return append(plain, tradeoffs...)
}

// candidate is one proposal for one finding.
type candidate struct {
	target   target
	proposal finding.Proposal
	// skipTrial and skipReload spare a candidate the checks that are made for a whole group instead.
	// The trial checks the edited objects, and the reload checks the edited text.
	skipTrial, skipReload bool
}

func (c candidate) isTradeoff() bool { return c.proposal.Tradeoff != "" }

// proposalKey identifies a candidate from one state of the project to the next.
type proposalKey struct {
	finding finding.Statement
	title   string
}

func (c candidate) key() proposalKey {
	return proposalKey{finding: c.target.Statement(), title: c.proposal.Title}
}
