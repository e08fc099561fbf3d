// Package fix turns the remedies that rules propose into changes to the user's
// files, and offers only those that it has seen work.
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
	// Load reads the manifests, with other contents for some files.
	Load func(replace map[string][]byte) (loader.Result, error)
	// Check returns every finding of a unit, even those that the user has
	// silenced, and then the ones that the user would like fixed.
	Check func(*manifest.Unit) (all, wanted []finding.Finding)
	// Editable says why a file may not be fixed, or returns nil.
	Editable func(path string) error
	// Slow reports whether a unit takes so long to check that its fixes must be tried together.
	Slow func(*manifest.Unit) bool
	// Progress, if set, is told of each finding whose remedies have been tried.
	Progress func(done, total int)
}

// Fixer is a project in one state: as it is on disk, or with some fixes.
type Fixer struct {
	*session
	// Loaded is the project in this state.
	Loaded loader.Result
	// files holds the contents of those that the fixes have changed.
	files map[string][]byte

	// findings and wanted have an entry for each unit.
	findings, wanted [][]finding.Finding
	// readers counts the units that get an object from each file.
	readers map[string]int
}

// session is what the states of one project share.
type session struct {
	Project
	disk originals
	// unwritable gives the reason for each fix that failed only in Apply.
	unwritable map[finding.Statement]string
	// failed holds the candidates of slow units that did not help.
	failed map[attempt]bool
}

// New checks the project as it was loaded.
func New(project Project, loaded loader.Result) *Fixer {
	return (&session{Project: project, unwritable: map[finding.Statement]string{}, failed: map[attempt]bool{}}).state(
		loaded,
		map[string][]byte{},
	)
}

func (s *session) state(loaded loader.Result, files map[string][]byte) *Fixer {
	count := len(loaded.Units)
	f := &Fixer{
		session: s, Loaded: loaded, files: files, readers: map[string]int{},
		findings: make([][]finding.Finding, count), wanted: make([][]finding.Finding, count),
	}
	parallel.Each(count, nil, func(i int) { f.findings[i], f.wanted[i] = s.Check(loaded.Units[i]) })
	for _, unit := range loaded.Units {
		paths := map[string]bool{}
		for _, object := range slices.Concat(unit.Objects, unit.Shared) {
			paths[object.Origin.File()] = true
		}
		for path := range paths {
			f.readers[path]++
		}
	}
	return f
}

// with loads and checks the project with further files changed.
func (f *Fixer) with(changed map[string][]byte) (*Fixer, error) {
	files := maps.Clone(f.files)
	maps.Copy(files, changed)
	loaded, err := f.Load(files)
	if err != nil {
		return nil, err
	}
	return f.state(loaded, files), nil
}

func (f *Fixer) allFindings() []finding.Finding {
	return append(slices.Concat(f.findings...), f.Loaded.Problems...)
}

// target is a finding with proposals, and the index of its unit.
type target struct {
	finding.Finding
	index int
}

func (f *Fixer) targets() []target {
	var targets []target
	for i, wanted := range f.wanted {
		for _, found := range wanted {
			if len(found.Proposals) > 0 {
				targets = append(targets, target{found, i})
			}
		}
	}
	return targets
}

// Suggest returns a verified fix for each finding that has one, but for those
// that are settled. It prefers one that gives no guarantee up, and then one
// that can be written.
func (f *Fixer) Suggest(settled []Applied) map[finding.Statement]*finding.Fix {
	skip := map[finding.Statement]bool{}
	for _, applied := range settled {
		skip[applied.Finding.Statement()] = true
	}
	targets := slices.DeleteFunc(f.targets(), func(t target) bool { return skip[t.Statement()] })
	offers := make([]*offer, len(targets))
	cleared := f.clearTogether(targets)
	parallel.Each(len(targets), f.Progress, func(i int) {
		for _, proposal := range byPreference(&targets[i].Finding) {
			c := candidate{target: targets[i], proposal: proposal}
			c.cleared = cleared[c.attempt()]
			if !c.cleared && f.isSlow(c.target) {
				continue
			}
			best := offers[i]
			if best != nil && (best.fix.Manual == "" || best.fix.Tradeoff == "" && proposal.Tradeoff != "") {
				return
			}
			if tried := f.try(c); tried != nil && (best == nil || tried.fix.Manual == "") {
				offers[i] = tried
			}
		}
	})
	fixes := map[finding.Statement]*finding.Fix{}
	for _, o := range offers {
		if o != nil {
			fixes[o.target.Statement()] = &o.fix
		}
	}
	return fixes
}

// byPreference keeps the rule's order, but puts trade-offs last.
func byPreference(f *finding.Finding) []finding.Proposal {
	var faithful, trading []finding.Proposal
	for _, proposal := range f.Proposals {
		if proposal.Tradeoff == "" {
			faithful = append(faithful, proposal)
		} else {
			trading = append(trading, proposal)
		}
	}
	return append(faithful, trading...)
}
