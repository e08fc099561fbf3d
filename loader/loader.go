// Package loader turns paths into units: the sets of Kubernetes objects that
// are deployed together. It reads plain manifests, renders Helm charts and
// Kustomize overlays, and never touches the network.
package loader

import (
	"errors"
	"io"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
)

type (
	// Unit is what is deployed together; package rules checks it.
	Unit = manifest.Unit
	// Inventory is the cluster that units are placed on.
	Inventory = manifest.Inventory
	// WorkloadMapping tells where a custom resource keeps its pods.
	WorkloadMapping = manifest.WorkloadMapping
)

// Options say what to load and how to render it.
type Options struct {
	// Paths are files and folders; "-" is Stdin.
	Paths []string
	Stdin io.Reader
	// Exclude holds globs, relative to the working folder.
	Exclude []string
	// Together joins all units into one.
	Together bool
	// Environments each become one unit, which alone holds what they name.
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
	// this process, where a template that loops cannot be stopped.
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
	Problems []finding.Finding
	Skipped  []finding.Skipped
	Objects  int
}

// Load reads and renders. Broken input is listed in Result.Problems and hides
// nothing else; the error is for options that make no sense.
func Load(options Options) (Result, error) {
	return Result{}, errors.New("the loader is not built yet")
}

// LoadInventory reads a kubectl dump, the short form, or both. The inventory
// is nil if any of the problems is an error.
func LoadInventory(path string) (*Inventory, []finding.Finding) { return nil, nil }

// Renderer is a pool of children of this program, with time and memory limits.
type Renderer struct{}

// NewRenderer returns a pool that starts children when they are first needed.
// A program that uses it must call ServeRenderer first thing in main.
func NewRenderer() *Renderer { return &Renderer{} }

// Close stops the children.
func (r *Renderer) Close() {}

// ServeRenderer reports whether this process is a Renderer's child. If so, it
// has served the parent until told to stop, and the caller should exit.
func ServeRenderer() bool { return false }
