// Package run is the pipeline between the command line and the reports: it
// loads, checks, ignores, folds, compares with the baseline and fixes.
package run

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/config"
	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader"
)

// Input says what to load, and onto which cluster. What it sets beats Config.
type Input struct {
	// Load holds the paths and the flags for rendering. What the config says
	// about loading is added to it.
	Load   loader.Options
	Config *config.Config
	Nodes  string
	// Environments selects some of the config's; none selects all.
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
}

func (in Input) progress(stage string) func(done, total int) {
	if in.Progress == nil {
		return nil
	}
	in.Progress(stage, 0, 0)
	return func(done, total int) { in.Progress(stage, done, total) }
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

// NothingFound is the reason given when the input holds no object.
const NothingFound = "no Kubernetes object was found"

// workspace is the loaded input.
type workspace struct {
	Input
	// given is the input before the config was added to it.
	given  Input
	loaded loader.Result
	// excludes is set if the command line leaves paths out.
	excludes bool
	// stdin is kept, since fixes load again.
	stdin []byte
	// clusters holds that of each environment, and under "" that of the rest.
	clusters map[string]cluster
	// earlyProblems and remarks come from reading the inventories, and from fetching.
	earlyProblems []finding.Finding
	remarks       []string
	// inventories holds those that have been read, by their paths.
	inventories map[string]*loader.Inventory
	base        *base
	// trust is nil if every source may have the user's logins.
	trust *loader.Trust
}

// fence bounds what is read and written beside the loader too.
func (in Input) fence() disk.Fence { return *cmp.Or(in.Load.Fence, &disk.Fence{}) }

// prepare settles everything that loading depends on.
func prepare(in Input) (*workspace, error) {
	w, err := prepareWith(in, map[string]*loader.Inventory{"": nil})
	if err == nil {
		w.trust = w.newTrust()
	}
	return w, err
}

func prepareWith(in Input, inventories map[string]*loader.Inventory) (*workspace, error) {
	w := &workspace{
		Input:       in,
		given:       in,
		inventories: inventories,
		clusters:    map[string]cluster{},
		excludes:    len(in.Load.Exclude) > 0,
	}
	for _, name := range in.Environments {
		if err := in.Config.CheckEnvironment(name); err != nil {
			return nil, err
		}
	}
	if in.Nodes == "-" && slices.Contains(in.Load.Paths, "-") {
		return nil, errors.New("standard input can hold the manifests or the inventory, but not both")
	}
	names := slices.Compact(slices.Sorted(slices.Values(in.Environments)))
	if len(names) == 0 {
		names = in.Config.EnvironmentNames()
	}
	if err := w.readClusters(names); err != nil {
		return nil, err
	}
	w.Load.KubeVersion = w.clusters[""].stated
	w.Load.Exclude = slices.Concat(in.Config.Exclude, in.Load.Exclude, w.inventoryGlobs())
	w.Load.Workloads = in.Config.Workloads
	w.Load.Lock = filepath.Join(filepath.Dir(in.Config.Path), LockFile)
	for _, remote := range in.Config.Remotes {
		w.Load.Remotes = append(w.Load.Remotes, loader.Remote(remote))
	}
	for _, name := range names {
		environment := loader.Environment{
			Name:        name,
			KubeVersion: w.clusters[name].stated,
			Destination: in.Config.Environments[name].Destination,
		}
		for _, s := range in.Config.Environments[name].Sources {
			environment.Sources = append(environment.Sources, loader.Source(s))
		}
		w.Load.Environments = append(w.Load.Environments, environment)
	}
	w.Load.Paths = w.paths()
	var err error
	if slices.Contains(w.Load.Paths, "-") {
		w.stdin, err = source.ReadAll(in.Load.Stdin)
		if err != nil {
			return nil, fmt.Errorf("cannot read standard input: %w", err)
		}
	}
	return w, nil
}

// paths narrows those that hold a selected environment to that environment,
// so that `--env prod .` checks prod alone.
func (w *workspace) paths() []string {
	if len(w.Environments) == 0 {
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
	others := slices.DeleteFunc(slices.Clone(w.Load.Paths), func(path string) bool {
		return slices.ContainsFunc(sources, func(source string) bool { return holds(path, source) })
	})
	if len(others) == 0 {
		return nil
	}
	return append(others, sources...)
}

// holds reports whether path is folder, or lies below it.
func holds(folder, path string) bool {
	folder, folderErr := filepath.Abs(folder)
	path, pathErr := filepath.Abs(path)
	relative, err := filepath.Rel(folder, path)
	return errors.Join(folderErr, pathErr, err) == nil && filepath.IsLocal(relative)
}

func (w *workspace) load() (err error) {
	if w.Base != "" {
		w.base, err = w.findBase()
		if err != nil {
			return err
		}
	}
	if w.Fetch {
		fetched, err := w.fetch(false)
		if err != nil {
			return err
		}
		w.earlyProblems = append(w.earlyProblems, fetched.Failures...)
	}
	w.loaded, err = w.read(nil, w.progress("Rendering"))
	if err != nil || w.base == nil {
		return err
	}
	return w.loadBase()
}

func (w *workspace) read(replace map[string][]byte, progress func(done, total int)) (loader.Result, error) {
	options := w.Load
	options.Stdin = bytes.NewReader(w.stdin)
	options.Replace = replace
	options.Progress = progress
	return loader.Load(options)
}

func (w *workspace) clusterOf(unit *loader.Unit) cluster {
	if c, named := w.clusters[unit.Name()]; named {
		return c
	}
	return w.clusters[""]
}

// problems are the findings about input that did not load as it should.
func (w *workspace) problems() []finding.Finding {
	return slices.Concat(w.earlyProblems, w.loaded.Problems)
}

// skipped joins what the loader and the units left out.
func (w *workspace) skipped(ofUnits []finding.Skipped) []finding.Skipped {
	all := slices.Concat(w.loaded.Skipped, ofUnits)
	if w.isEmpty() {
		all = append(all, finding.Skipped{Reason: NothingFound})
	}
	slices.SortFunc(all, func(a, b finding.Skipped) int {
		return cmp.Or(
			strings.Compare(a.Path, b.Path),
			compareObjects(a.Object, b.Object),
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

// isEmpty is false for a change that removes all that there was.
func (w *workspace) isEmpty() bool {
	return w.loaded.Objects == 0 && (w.base == nil || w.base.loaded.Objects == 0)
}

// coversTheProject reports whether the paths hold all that the config is for.
func (w *workspace) coversTheProject() bool {
	return len(w.Environments) == 0 &&
		slices.ContainsFunc(w.Load.Paths, func(path string) bool { return holds(path, w.Load.Lock) })
}

func isLoadError(f finding.Finding) bool { return f.Rule == finding.LoadError }
