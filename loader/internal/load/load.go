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
	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/parallel"
	"github.com/schedlint/schedlint/loader/internal/discover"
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
	Files       disk.FS
	Runner      render.Runner
	Progress    func(done, total int)
}

// Environment is a named set of sources that share a cluster.
type Environment struct {
	Name        string
	KubeVersion string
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
	var groups []group
	for _, environment := range environments {
		groups = append(groups, r.loadEnvironment(environment))
		environment.claim(&found)
	}
	loose := r.loadFound(found, r.overrides)
	for _, path := range paths {
		if r.isStream(path) {
			loose = append(loose, r.readStream(path, r.overrides))
		}
	}
	loose, deployed := r.followGitOps(loose, r.overrides)
	return r.assemble(slices.Concat(groups, deployed, r.group(loose))), nil
}

func newRun(options Options) (*run, error) {
	r := &run{options: options, files: &trace.Files{FS: options.Files}, progress: progress{report: options.Progress}, builtFrom: map[string]int{}}
	var err error
	if r.finder, err = discover.NewFinder(options.Files, options.Exclude); err != nil {
		return nil, err
	}
	if slices.Contains(options.Paths, "-") && options.Stdin == nil {
		return nil, errors.New("the path - needs a standard input to read")
	}
	version, err := kube.ParseVersion(options.KubeVersion)
	if err != nil {
		return nil, err
	}
	r.overrides, err = r.newSettings(options.Overrides, version)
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

// isStream reports whether a path is standard input or a pipe.
func (r *run) isStream(path string) bool {
	return path == r.files.Abs(disk.Stdin) || r.files.IsStream(path)
}

// progress counts renders. The total grows as GitOps objects are found.
type progress struct {
	mutex       sync.Mutex
	report      func(done, total int)
	done, total int
}

// render does the tasks, and reports each as it ends.
func (p *progress) render(tasks []func() *part) []*part {
	p.mutex.Lock()
	p.total += len(tasks)
	p.mutex.Unlock()
	counted := make([]func() *part, len(tasks))
	for i, task := range tasks {
		counted[i] = func() *part {
			defer p.step()
			return task()
		}
	}
	// One more than the renderers keeps them busy while a result is decoded.
	return parallel.Collect(render.Workers()+1, counted)
}

func (p *progress) step() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.done++; p.report != nil {
		p.report(p.done, p.total)
	}
}
