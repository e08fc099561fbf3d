package loader

import (
	"cmp"
	"io"
	"slices"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/loader/internal/fetch"
	"github.com/schedlint/schedlint/loader/internal/helmfile"
	"github.com/schedlint/schedlint/loader/internal/remote"
	"github.com/schedlint/schedlint/loader/internal/sources"
)

// Options say what to load and how to render it.
type Options struct {
	// Dir is the working folder. Relative paths start there, in these options and in the result.
	// It defaults to that of the process.
	Dir string
	// Paths are files and folders; "-" is Stdin. With neither Paths nor
	// Environments, the working folder is loaded.
	Paths []string
	Stdin io.Reader
	// Exclude holds globs, absolute or relative to the working folder.
	Exclude []string
	// Required holds the absolute paths of charts and overlays that must load, even if nothing
	// deploys them and they are not among Paths.
	Required []string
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
	// Selected picks environments of helmfiles by name. Under a folder, nothing but helmfiles is then loaded.
	Selected []string
	Helmfile HelmfileSettings
	// Variables are for the root modules of Terraform.
	Variables []Variables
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
	// Confinement, if set, takes the place of Confine, and allows nothing merely because these
	// options name it. It is for a caller that takes some of them from the repository being checked.
	Confinement *Confinement

	// Renderer runs Helm and Kustomize under limits. If it is nil they run in
	// this process, where a template that loops cannot be stopped, and
	// where their warnings go to standard error.
	Renderer *Renderer
	// Progress, if set, is told of each chart or overlay that is done.
	Progress func(done, total int)
}

// Environment is a named set of sources that share a cluster.
type Environment struct {
	Name string `json:"-"`
	// KubeVersion, if set, replaces that of Options.
	KubeVersion string   `json:"-"`
	Sources     []Source `json:"sources"`
	// Destination, if set, keeps only what GitOps objects or helmfiles send to the cluster of
	// this name, server or kubeContext.
	Destination string `json:"destination"`
	// Variables take the place of those of Options.
	Variables []Variables `json:"-"`
}

// Source is a chart, an overlay, a folder or a file of an Environment, with the settings for the charts in it.
type Source struct {
	Path        string   `json:"path"`
	Values      []string `json:"values"`
	Set         []string `json:"set"`
	ReleaseName string   `json:"releaseName"`
	Namespace   string   `json:"namespace"`
	// Environment is the one to take of a helmfile. It defaults to the name of the Environment.
	Environment string `json:"environment"`
}

// These types are defined where they are used. They are named here so that callers can fill in the options.
type (
	// Remote says that the sources whose URL matches a glob are at a local Path.
	// Its Chart, if set, narrows it to one chart.
	Remote = remote.Mapping
	// WorkloadMapping says which pods a custom resource makes.
	WorkloadMapping = manifest.WorkloadMapping
	// Confinement allows what is in its Roots, and what is Exempt. Both hold absolute paths that
	// are free of links.
	Confinement = disk.Confinement
	// HelmfileSettings are the variables and the state values that helmfiles get.
	HelmfileSettings = helmfile.Settings
	// Variables are those of the root module at Path, or of all if that is empty.
	Variables = sources.Variables
	// Trust says which sources get the user's logins, and may be at a private address.
	Trust = fetch.Trust
)

// files gives the disk as these options show it.
func (o Options) files() (disk.FS, error) {
	dir, err := disk.NewDir(o.Dir)
	if err != nil {
		return disk.FS{}, err
	}
	confinement, err := o.confinement(dir)
	return disk.New(confinement, o.Replace, o.Absent...), err
}

func (o Options) confinement(dir disk.Dir) (disk.Confinement, error) {
	if o.Confinement != nil {
		confinement := *o.Confinement
		confinement.Dir = dir
		return confinement, nil
	}
	checked := slices.Clone(o.Paths)
	others := slices.Concat([]string{cmp.Or(o.Lock, remote.LockFile)}, o.Values, o.Helmfile.StateValues)
	for _, environment := range o.Environments {
		for _, source := range environment.Sources {
			checked = append(checked, source.Path)
			others = append(others, source.Values...)
		}
	}
	for _, mapping := range o.Remotes {
		others = append(others, mapping.Path)
	}
	confinement, err := dir.Confine(o.Confine, checked...)
	return confinement.Exempting(slices.Concat(checked, others)...), err
}

// store gives the places of remote sources, without the pins of the lock.
func (o Options) store(files disk.FS) remote.Store {
	var store remote.Store
	if cache := o.cacheDir(); cache != "" {
		store.Cache = files.Abs(cache)
	}
	for _, mapping := range o.Remotes {
		mapping.Path = files.Abs(mapping.Path)
		store.Mappings = append(store.Mappings, mapping)
	}
	return store
}

// cacheDir is empty for a user who has no cache folder.
func (o Options) cacheDir() string { return cmp.Or(o.CacheDir, fetch.DefaultCache()) }

func (o Options) lockPath(files disk.FS) string { return files.Abs(cmp.Or(o.Lock, remote.LockFile)) }
