// Package loader turns paths into units: the sets of Kubernetes objects that
// are deployed together. It reads plain manifests, renders Helm charts and
// Kustomize overlays, and never touches the network.
package loader

import (
	"io"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/inventory"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/loader/internal/load"
	"github.com/schedlint/schedlint/loader/internal/problem"
	"github.com/schedlint/schedlint/loader/internal/render"
	"github.com/schedlint/schedlint/loader/internal/trace"
)

// Options say what to load and how to render it.
type Options struct {
	// Paths are files and folders; "-" is Stdin. With neither Paths nor
	// Environments, the working folder is loaded.
	Paths []string
	Stdin io.Reader
	// Exclude holds globs, absolute or relative to the working folder.
	Exclude []string
	// Together joins all units into one.
	Together bool
	// Environments each become one unit, which alone holds what they name.
	// If there are Paths too, only those that the Paths touch are loaded.
	Environments []Environment
	// Values, Set, ReleaseName and Namespace apply to every chart, over what
	// an environment says. Namespace is also that of objects that name none.
	Values      []string
	Set         []string
	ReleaseName string
	Namespace   string
	KubeVersion string
	APIVersions []string
	Workloads   []WorkloadMapping
	// Replace gives contents to read in place of the files at these paths.
	Replace map[string][]byte
	// Renderer runs Helm and Kustomize under limits. If it is nil they run in
	// this process, where a template that loops cannot be stopped, and
	// where their warnings go to standard error.
	Renderer *Renderer
	// Progress, if set, is told of each chart or overlay that is done.
	Progress func(done, total int)
}

// Environment is a named set of sources that share a cluster.
type Environment struct {
	Name string
	// KubeVersion, if set, replaces that of Options.
	KubeVersion string
	Sources     []Source
}

// Source is a chart, an overlay, a folder or a file of an Environment.
type Source struct {
	Path        string
	Values      []string
	Set         []string
	ReleaseName string
	Namespace   string
}

// Result is what was loaded, and what was not.
type Result struct {
	// Units are sorted by name. An environment's unit has its name.
	Units []*Unit
	// Problems are the findings of the rules load-error and duplicate-key.
	Problems []Finding
	Skipped  []Skipped
	Objects  int
}

// Load reads and renders. Broken input is listed in Result.Problems and hides
// nothing else; the error is for options that make no sense.
func Load(options Options) (Result, error) {
	files, err := disk.New(options.Replace)
	if err != nil {
		return Result{}, err
	}
	var runner render.Runner = render.InProcess{}
	if options.Renderer != nil {
		runner = options.Renderer.pool
	}
	environments := make([]load.Environment, len(options.Environments))
	for i, environment := range options.Environments {
		environments[i] = load.Environment{Name: environment.Name, KubeVersion: environment.KubeVersion}
		for _, source := range environment.Sources {
			environments[i].Sources = append(environments[i].Sources, load.Source(source))
		}
	}
	result, err := load.Load(load.Options{
		Paths: options.Paths, Stdin: options.Stdin, Exclude: options.Exclude, Together: options.Together, Environments: environments,
		Overrides:   load.Source{Values: options.Values, Set: options.Set, ReleaseName: options.ReleaseName, Namespace: options.Namespace},
		KubeVersion: options.KubeVersion, APIVersions: options.APIVersions, Workloads: options.Workloads,
		Files: files, Runner: runner, Progress: options.Progress,
	})
	return Result(result), err
}

// LoadInventory reads a kubectl dump, the short form, or both. The inventory
// is nil if any of the problems is an error.
func LoadInventory(path string) (*Inventory, []Finding) {
	files, err := disk.New(nil)
	var data []byte
	if path = files.Abs(path); err == nil {
		data, err = files.ReadNamed(path)
	}
	if err != nil {
		failure := problem.At(path, 0, "cannot read the inventory %s: %v", files.Show(path), err).Fix("correct the path")
		return nil, []Finding{(&trace.Files{FS: files}).Finding(failure)}
	}
	state, problems := inventory.Read(files.Show(path), data)
	if state == nil {
		return nil, problems
	}
	return manifest.NewInventory(*state), problems
}
