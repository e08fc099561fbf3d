// Package load is the pipeline behind loader.Load: it finds the sources, reads
// or renders each into a part, follows GitOps objects, and makes units.
package load

import (
	"errors"
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/loader/internal/discover"
	"github.com/schedlint/schedlint/loader/internal/remote"
	"github.com/schedlint/schedlint/loader/internal/render"
	"github.com/schedlint/schedlint/loader/internal/trace"
)

// Options are those of loader.Options, which documents them.
type Options struct {
	Paths        []string
	Stdin        io.Reader
	Exclude      []string
	Together     bool
	Environments []Environment
	// Overrides apply to every chart. Its Path is not used.
	Overrides   Source
	KubeVersion string
	APIVersions []string
	Workloads   []manifest.WorkloadMapping
	Remotes     remote.Store
	Files       disk.FS
	Runner      render.Runner
	// Memory may be nil.
	Memory   *Memory
	Progress func(done, total int)
}

// Environment is a named set of sources that share a cluster.
type Environment struct {
	Name        string
	KubeVersion string
	Destination string
	Sources     []Source
}

// Source is a path, with the settings for the charts in it.
type Source struct {
	Path        string
	Values      []string
	Set         []string
	ReleaseName string
	Namespace   string
}

// Result is what was loaded, and what was not.
type Result struct {
	Units    []*manifest.Unit
	Problems []finding.Finding
	Skipped  []finding.Skipped
	Objects  int
	// Unchecked are the findings of not-checked, one for each source and unit.
	Unchecked []finding.Finding
	Clusters  []Environment
	// Uses are the remote sources that were asked for.
	Uses []remote.Use
}

// run is one call of Load.
type run struct {
	options Options
	files   *trace.Files
	finder  *discover.Finder
	// overrides are the settings of the command line.
	overrides settings
	// named holds the paths that were asked for, by the command line or an environment.
	named    []string
	progress progress
	// builtFrom counts the units that each file goes into, once they are known.
	builtFrom map[string]int
	// renderedChart tells whether the overrides had anything to apply to.
	renderedChart atomic.Bool
	// deployed holds what GitOps objects have deployed, by all that decides it.
	deployed map[string]*part
	// fluxSources holds, by repository, a func() of its sources for Flux.
	fluxSources sync.Map
}

// Load reads and renders. The error is for options that make no sense.
func Load(options Options) (Result, error) {
	r, err := newRun(options)
	if err != nil {
		return Result{}, err
	}
	paths := r.paths()
	environments, err := r.environments(paths)
	if err != nil {
		return Result{}, err
	}
	found := r.finder.Find(slices.DeleteFunc(slices.Clone(paths), r.isStream))
	groups, claimed := r.loadEnvironments(environments, len(paths) > 0)
	for _, list := range []*[]string{&found.Overlays, &found.Files, &found.Unused} {
		*list = slices.DeleteFunc(*list, func(path string) bool { return claimed[path] })
	}
	// A chart that declares nothing waits until it is known whether something deploys it.
	declaring, others := r.splitCharts(found.Charts)
	found.Charts = nil
	loose := slices.Concat(r.loadFound(found, r.overrides), r.loadCharts(declaring, claimed))
	for _, path := range paths {
		if r.isStream(path) {
			loose = append(loose, r.readStream(path, r.overrides))
		}
	}
	roots := (&follower{run: r, with: r.overrides}).followAll(loose)
	deployed := inputsOf(roots)
	claimed.Add(deployed)
	loose = slices.DeleteFunc(
		slices.Concat(loose, r.loadCharts(others, claimed)),
		func(p *part) bool { return p.isIn(deployed) },
	)
	if len(found.Projects) > 0 || len(r.deployed) > 0 {
		r.excuseUndeployed(loose)
	}
	var clusters []Environment
	for _, top := range roots {
		var own []group
		own, loose = top.groups(loose)
		groups, clusters = append(groups, own...), append(clusters, r.clustersOf(top, own, found)...)
	}
	rest := r.group(loose)
	if slices.ContainsFunc(roots, (*root).isWhole) {
		r.setApart(rest)
	}
	result := r.assemble(slices.Concat(groups, rest))
	result.Clusters = clusters
	return result, nil
}

func newRun(options Options) (*run, error) {
	r := &run{
		options:   options,
		files:     &trace.Files{FS: options.Files},
		progress:  progress{report: options.Progress},
		builtFrom: map[string]int{},
		deployed:  map[string]*part{},
	}
	var err error
	r.finder, err = discover.NewFinder(options.Files, options.Exclude, options.Remotes.Cache)
	if err != nil {
		return nil, err
	}
	if slices.Contains(options.Paths, "-") && options.Stdin == nil {
		return nil, errors.New("the path - needs a standard input to read")
	}
	r.overrides, err = r.newSettings(options.Overrides, options.KubeVersion)
	return r, err
}

// paths gives the absolute paths to load, each once.
func (r *run) paths() []string {
	given := r.options.Paths
	if len(given) == 0 && len(r.options.Environments) == 0 {
		given = []string{"."}
	}
	var paths []string
	for _, path := range given {
		if path == "-" {
			path = disk.Stdin
		}
		paths = append(paths, r.files.Abs(path))
	}
	slices.Sort(paths)
	r.named = slices.Compact(paths)
	return slices.Clone(r.named)
}

// isNamed reports whether a folder, or something in it, was asked for.
func (r *run) isNamed(dir string) bool {
	return slices.ContainsFunc(r.named, func(path string) bool { return disk.Within(path, dir) })
}

// isStream reports whether a path is standard input or a pipe.
func (r *run) isStream(path string) bool {
	return path == r.files.Abs(disk.Stdin) || r.files.IsStream(path)
}
