// Package loader turns paths into units: the sets of Kubernetes objects that
// are deployed together. It reads plain manifests, renders Helm charts and
// Kustomize overlays, and follows the objects of Flux and Argo CD. Only Fetch
// touches the network.
package loader

import (
	"cmp"
	"io"
	"slices"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/inventory"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/fetch"
	"github.com/schedlint/schedlint/loader/internal/load"
	"github.com/schedlint/schedlint/loader/internal/remote"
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
	// KubeVersion, if it is empty, is 1.34 or what a chart asks for.
	KubeVersion string
	APIVersions []string
	Workloads   []WorkloadMapping
	// Remotes are local copies of remote sources. The others are sought in
	// CacheDir, as Lock pins them. CacheDir defaults to SCHEDLINT_CACHE, else the
	// user's cache folder, and Lock to schedlint.lock in the working folder.
	Remotes        []Remote
	CacheDir, Lock string
	// Replace gives contents to read in place of the files at these paths, which
	// need not exist. Absent lists files to take as not there.
	Replace map[string][]byte
	Absent  []string
	// Confine is the folder outside which nothing is read or written, but for what these
	// options name there. It defaults to the git work trees that hold the paths or, outside
	// git, to what holds them and the working folder. What leads out is a load-error.
	Confine string
	// Fence takes the place of Confine for the command, which does not trust all that
	// these options name: some of it comes from the repository's config.
	Fence *disk.Fence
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
	// Destination, if set, keeps only what GitOps objects send to the cluster of
	// this name or server.
	Destination string
}

// Remote says that the sources whose URL matches a glob are at a local path.
// Chart, if set, narrows it to one chart.
type Remote struct{ URL, Chart, Path string }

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
	// Unchecked has a finding of the rule not-checked for each of Skipped that
	// makes pods, in each unit.
	Unchecked []Finding
	// Clusters are those that the GitOps objects outside any environment deploy
	// to. Each has the name of its root.
	Clusters []Environment
}

// Load reads and renders. Broken input is listed in Result.Problems and hides
// nothing else; the error is for options that make no sense.
func Load(options Options) (Result, error) {
	files, err := options.files()
	if err != nil {
		return Result{}, err
	}
	store, lock := options.store(files)
	pins, broken := remote.ReadLock(files, lock)
	store.Pins = pins
	loaded, err := options.load(files, store)
	result := Result{
		Units:     loaded.Units,
		Problems:  loaded.Problems,
		Skipped:   loaded.Skipped,
		Objects:   loaded.Objects,
		Unchecked: loaded.Unchecked,
	}
	if broken != nil {
		result.Problems = append(result.Problems, (&trace.Files{FS: files}).Finding(broken))
	}
	for _, cluster := range loaded.Clusters {
		environment := Environment{Name: cluster.Name, Destination: cluster.Destination}
		for _, source := range cluster.Sources {
			environment.Sources = append(environment.Sources, Source(source))
		}
		result.Clusters = append(result.Clusters, environment)
	}
	return result, err
}

func (o Options) files() (disk.FS, error) {
	files, err := disk.New(o.Replace, o.Absent...)
	if err == nil {
		files.Fence, err = o.fence()
	}
	return files, err
}

func (o Options) fence() (disk.Fence, error) {
	if o.Fence != nil {
		return *o.Fence, nil
	}
	paths := slices.Clone(o.Paths)
	others := append([]string{cmp.Or(o.Lock, remote.LockFile)}, o.Values...)
	for _, environment := range o.Environments {
		for _, source := range environment.Sources {
			paths = append(paths, source.Path)
			others = append(others, source.Values...)
		}
	}
	for _, mapping := range o.Remotes {
		others = append(others, mapping.Path)
	}
	fence, err := disk.NewFence(o.Confine, paths...)
	return fence.Exempting(slices.Concat(paths, others)...), err
}

func (o Options) store(files disk.FS) (_ remote.Store, lock string) {
	store := remote.Store{Cache: cmp.Or(o.CacheDir, fetch.UsualCache())}
	if store.Cache != "" {
		store.Cache = files.Abs(store.Cache)
	}
	for _, mapping := range o.Remotes {
		store.Mappings = append(
			store.Mappings,
			remote.Mapping{URL: mapping.URL, Chart: mapping.Chart, Path: files.Abs(mapping.Path)},
		)
	}
	return store, files.Abs(cmp.Or(o.Lock, remote.LockFile))
}

func (o Options) load(files disk.FS, store remote.Store) (load.Result, error) {
	// The cache also holds what other repositories have fetched.
	files.Fence.Exempt = slices.Concat(files.Fence.Exempt, store.Entries())
	var runner render.Runner = render.InProcess{}
	var memory *load.Memory
	if o.Renderer != nil {
		runner = o.Renderer.pool
		memory = o.Renderer.memory
	}
	environments := make([]load.Environment, len(o.Environments))
	for i, environment := range o.Environments {
		environments[i] = load.Environment{
			Name:        environment.Name,
			KubeVersion: environment.KubeVersion,
			Destination: environment.Destination,
		}
		for _, source := range environment.Sources {
			environments[i].Sources = append(environments[i].Sources, load.Source(source))
		}
	}
	return load.Load(load.Options{
		Paths: o.Paths, Stdin: o.Stdin, Exclude: o.Exclude, Together: o.Together, Environments: environments,
		Overrides:   load.Source{Values: o.Values, Set: o.Set, ReleaseName: o.ReleaseName, Namespace: o.Namespace},
		KubeVersion: o.KubeVersion, APIVersions: o.APIVersions, Workloads: o.Workloads, Remotes: store,
		Files: files, Runner: runner, Memory: memory, Progress: o.Progress,
	})
}

// LoadInventory reads a kubectl dump, the short form, or both. The inventory
// is nil if any of the problems is an error.
func LoadInventory(path string) (*Inventory, []Finding) {
	files, err := disk.New(nil)
	if err != nil {
		return nil, []Finding{manifest.LoadError(&source.Error{Location: Location{Path: path}, Message: err.Error()})}
	}
	return inventory.Load(files, path)
}
