// Package run is the pipeline between the command line and the reports. A workspace holds
// the loaded input with its base and inventories. Lint, Diagnose, Simulate and Capacity each
// take one through their stages, and return a report as data.
package run

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/schedlint/schedlint/internal/config"
	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/inventory"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader"
	"github.com/schedlint/schedlint/report"
)

// Input says what to load, and onto which cluster. What it sets beats Config.
type Input struct {
	// Dir is the working folder, at which every relative path of the run starts, those of Load and
	// of the results too. It defaults to that of the process.
	Dir disk.Dir
	// Context, if set, ends the run early once it is canceled.
	Context context.Context
	// Load holds the paths and the flags for rendering. What the config says
	// about loading is added to it.
	Load   loader.Options
	Config *config.Config
	// Nodes are the paths of the inventory. NodeOptions, but for its path, adds to those or to the config's.
	Nodes       []string
	NodeOptions inventory.Input
	// Environments selects some of the config's or of the helmfiles'; none selects all.
	Environments []string
	// Base is a git revision or a folder to compare with, if any.
	Base string
	// Fetch downloads the remote sources first.
	Fetch bool
	// Untrusted takes the place of Base in saying which sources get the user's logins. It
	// may be NothingTrusted. AllowedHosts get them for any source.
	Untrusted    string
	AllowedHosts []string
	// Progress, if set, is told how far a long stage has come.
	Progress func(stage string, done, total int)

	// readStdin gives the same for the base, and for each load after a fix.
	readStdin func() ([]byte, error)
}

// progress announces a stage, and returns the function that reports its steps, or nil.
func (in Input) progress(stage string) func(done, total int) {
	if in.Progress == nil {
		return nil
	}
	in.Progress(stage, 0, 0)
	return func(done, total int) { in.Progress(stage, done, total) }
}

// confinement is the loader's confinement, for what the run reads and writes beside the loader.
func (in Input) confinement() disk.Confinement {
	var confinement disk.Confinement
	if in.Load.Confinement != nil {
		confinement = *in.Load.Confinement
	}
	confinement.Dir = in.Dir
	return confinement
}

// Verdict is how a run ends. Its values are the exit statuses.
type Verdict int

const (
	// Clean means that nothing grave enough was found.
	Clean Verdict = iota
	// Faulty means that something was.
	Faulty
	// Incomplete means that some of the job was not done.
	Incomplete
)

// workspace is the loaded input.
type workspace struct {
	// Input has its Dir and Context set, and what the config says added to its Load.
	Input
	// given is the input before the config was added to it.
	given Input
	// loaded has the units, and the files that each was made from.
	loaded loader.Result
	// excludes is set if the command line leaves paths out.
	excludes bool
	// stdin is kept, since fixes load again.
	stdin []byte
	// clusters holds that of each environment, and under "" that of the rest.
	clusters map[string]target
	// earlyProblems and remarks come from reading the inventories, and from fetching.
	earlyProblems []finding.Finding
	remarks       []string
	inventories   inventories
	// ofChange is set in a base, which shares the inventories that the change has not edited.
	ofChange inventories
	base     *base
	// trust is nil if every source may have the user's logins.
	trust *loader.Trust
}

// withDefaults sets the working folder and the context, where the caller has not.
func (in Input) withDefaults() (_ Input, err error) {
	in.Dir, err = disk.NewDir(string(in.Dir))
	in.Load.Dir = string(in.Dir)
	if in.Context == nil {
		in.Context = context.Background()
	}
	stdin := in.Load.Stdin
	in.readStdin = sync.OnceValues(func() ([]byte, error) { return source.ReadAll(stdin) })
	return in, err
}

// prepare settles everything that loading depends on.
func prepare(in Input) (w *workspace, err error) {
	in, err = in.withDefaults()
	if err != nil {
		return nil, err
	}
	w, err = prepareWith(in, nil)
	if err != nil {
		return nil, err
	}
	w.trust = w.newTrust()
	if w.Base != "" {
		w.base, err = w.findBase()
	}
	return w, err
}

// prepareWith is given the inventories of the change if it prepares a base.
func prepareWith(in Input, ofChange inventories) (*workspace, error) {
	if slices.Contains(in.Nodes, "-") && slices.Contains(in.Load.Paths, "-") {
		return nil, errors.New("standard input can hold the manifests or the inventory, but not both")
	}
	w := &workspace{
		Input:       in,
		given:       in,
		inventories: inventories{},
		ofChange:    ofChange,
		clusters:    map[string]target{},
		excludes:    len(in.Load.Exclude) > 0,
	}
	isSelected := func(name string) bool { return len(in.Environments) == 0 || slices.Contains(in.Environments, name) }
	environments := lists.Filter(in.Config.EnvironmentNames(), isSelected)
	isOfHelmfiles := func(name string) bool { return !slices.Contains(environments, name) }
	w.Load.Selected = lists.Filter(in.Environments, isOfHelmfiles)
	if err := w.readClusters(environments); err != nil {
		return nil, err
	}
	w.addConfig(environments)
	w.Load.Paths = w.paths()
	if slices.Contains(w.Load.Paths, "-") {
		var err error
		w.stdin, err = in.readStdin()
		if err != nil {
			return nil, fmt.Errorf("cannot read standard input: %w", err)
		}
	}
	return w, nil
}

// addConfig adds to the loader's options what the config and the inventories say.
func (w *workspace) addConfig(environments []string) {
	w.Load.KubeVersion = w.clusters[""].stated
	w.Load.Exclude = slices.Concat(w.Config.Exclude, w.Load.Exclude, w.inventoryGlobs())
	w.Load.Workloads = w.Config.Workloads
	w.Load.Lock = filepath.Join(filepath.Dir(w.Config.Path), LockFile)
	w.Load.Remotes = slices.Concat(w.Load.Remotes, w.Config.Remotes)
	w.Load.Helmfile = w.Config.Helmfile
	w.Load.Variables = w.variables(config.Environment{})
	for _, name := range environments {
		environment := w.Config.Environments[name].Environment
		environment.Variables = w.variables(w.Config.Environments[name])
		environment.Name = name
		environment.KubeVersion = w.clusters[name].stated
		w.Load.Environments = append(w.Load.Environments, environment)
	}
}

// paths gives those to load. One that holds a source of a selected environment is narrowed to that
// environment, so that `--env prod .` checks prod alone.
func (w *workspace) paths() []string {
	if len(w.Environments) == 0 || len(w.Load.Selected) > 0 {
		if len(w.Load.Paths) == 0 {
			return []string{"."}
		}
		return w.Load.Paths
	}
	var sources []string
	for _, environment := range w.Load.Environments {
		for _, s := range environment.Sources {
			sources = append(sources, s.Path)
		}
	}
	others := lists.Filter(w.Load.Paths, func(path string) bool {
		return lists.All(sources, func(source string) bool { return !w.holds(path, source) })
	})
	if len(others) == 0 {
		return nil
	}
	return append(others, sources...)
}

// holds reports whether path is folder, or lies below it.
func (w *workspace) holds(folder, path string) bool {
	return disk.Within(w.Dir.Abs(path), w.Dir.Abs(folder))
}

// load fetches, if that is asked for, and loads the input and its base.
func (w *workspace) load() (err error) {
	if w.Fetch {
		fetched, err := w.fetch(false)
		if err != nil {
			return err
		}
		w.earlyProblems = append(w.earlyProblems, fetched.Failures...)
	}
	w.loaded, err = w.read(nil, w.progress("Rendering"))
	if err != nil {
		return err
	}
	if err := errors.Join(w.checkSelected(w.loaded.Environments), w.checkVariables()); err != nil || w.base == nil {
		return err
	}
	return w.loadBase()
}

// checkSelected returns an error for an environment that neither the config nor a helmfile has.
func (w *workspace) checkSelected(ofHelmfiles []string) error {
	for _, name := range w.Load.Selected {
		if err := w.Config.CheckEnvironment(name, ofHelmfiles...); err != nil {
			return err
		}
	}
	return nil
}

// read loads the input, with other contents for some files, beside those that its options replace.
func (w *workspace) read(replace map[string][]byte, progress func(done, total int)) (loader.Result, error) {
	options := w.Load
	options.Stdin = bytes.NewReader(w.stdin)
	options.Replace = map[string][]byte{}
	maps.Copy(options.Replace, w.Load.Replace)
	for path, data := range replace {
		options.Replace[w.Dir.Target(path)] = data
	}
	options.Progress = progress
	return loader.LoadContext(w.Context, options)
}

// problems are the findings about input that did not load as it should.
func (w *workspace) problems() []finding.Finding {
	return slices.Concat(w.earlyProblems, w.loaded.Problems)
}

// skipped joins what the loader and the units left out.
func (w *workspace) skipped(ofUnits []finding.Skipped) []finding.Skipped {
	all := slices.Concat(w.loaded.Skipped, ofUnits)
	if w.isEmpty() {
		all = append(all, finding.Skipped{Reason: report.NothingFound})
	}
	slices.SortFunc(all, func(a, b finding.Skipped) int {
		return cmp.Or(
			strings.Compare(a.Path, b.Path),
			a.Object.Compare(b.Object),
			strings.Compare(a.Reason, b.Reason),
		)
	})
	return slices.Compact(all)
}

func (w *workspace) verdict(findings []finding.Finding, faulty bool) Verdict {
	switch {
	case w.isEmpty() || slices.ContainsFunc(findings, isLoadError):
		return Incomplete
	case faulty:
		return Faulty
	}
	return Clean
}

// isEmpty reports whether there is no object to check. It is false for a change that removes them all.
func (w *workspace) isEmpty() bool {
	return w.loaded.Objects == 0 && (w.base == nil || w.base.loaded.Objects == 0)
}

// coversTheProject reports whether the paths hold all that the config is for. That is the config's
// folder, in which the lock lies too.
func (w *workspace) coversTheProject() bool {
	holdsLock := func(path string) bool { return w.holds(path, w.Load.Lock) }
	return len(w.Environments) == 0 && slices.ContainsFunc(w.Load.Paths, holdsLock)
}

func isLoadError(f finding.Finding) bool { return f.Rule == finding.LoadError }
