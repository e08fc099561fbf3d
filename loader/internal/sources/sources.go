// Package sources has one Source for each format in which manifests are kept, a file each, and the
// Table that lists them. The rest of the loader knows formats only through that table.
//
// A Source turns what it has recognized into parts (part.go), with the help of a Loader (loader.go).
// The work of a large format is in a package of its own: helm, kustomize, gitops, helmfile, rootmodule or
// tanka. The last three make a plan, whose releases plan.go and install.go render.
package sources

import (
	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/loader/internal/discover"
	"github.com/schedlint/schedlint/loader/internal/gitops"
)

// Table lists every format. A file or a folder belongs to the first that recognizes it, so plain
// manifests come after all other files.
var Table = []Source{
	helmCharts{},
	kustomizations{},
	jsonnetFiles{},
	helmfiles{},
	terraformModules{},
	plainManifests{},

	flux{},
	argoCD{},
	fluxOperator{},
	k3sHelmController{},
}

// Source is one format. An implementation embeds Defaults, and writes only the methods that it needs.
type Source interface {
	// Format finds the files and folders of this format, and claims those that they are built from.
	discover.Format
	// Variants lists the values files that are kept with an item whose Claim has TakesValues. If
	// nothing says how the item is deployed, it is loaded once more with each.
	Variants(files disk.FS, path string) []Variant
	// Load reads or renders an item. Each part becomes a unit, unless the item is Loose. Every object
	// needs an Origin from package trace, which finds the line to edit. Work that may not end must
	// go through Loader.Render.
	Load(l *Loader, item discover.Item, with Settings) []*Part
	// Controller describes the objects with which this format deploys further sources.
	Controller() Controller
}

// Variant is a values file that is kept with a chart.
type Variant struct {
	Path string
	// IsTest is set for values that only serve the chart's own tests.
	IsTest bool
}

// Controller is a program in the cluster that deploys what its objects name.
type Controller struct {
	Kinds []Kind
	// Markers are texts of which a file must hold one to give an object of these kinds.
	Markers []string
	// ClusterFolder, if set, gives the folder around a part that describes one whole cluster, or "".
	ClusterFolder func(files disk.FS, p *Part) string
}

// Kind is a kind of object that deploys others.
type Kind struct {
	Group, Name string
	// Resolve reads what an object deploys. It may be called several times, as more objects are known.
	Resolve func(*manifest.Object, gitops.Context) gitops.App
	// Deploy loads one of the sources that Resolve gave.
	Deploy func(*Loader, Deployment) *Part
	// IsRelease is set if an object installs a single chart, and so describes no whole cluster.
	IsRelease bool
	// DeploysFolders is set if an object often deploys a folder that has further such objects.
	DeploysFolders bool
	// Generates is set if an object makes others, each with a destination of its own.
	Generates bool
}

// Defaults is a Source that has no files and no objects.
type Defaults struct{}

// Recognize recognizes nothing.
func (Defaults) Recognize(disk.FS, discover.Candidate) (discover.Claim, bool) {
	return discover.Claim{}, false
}

// Outline names nothing.
func (Defaults) Outline(disk.FS, discover.Item) discover.Outline { return discover.Outline{} }

// Variants lists none.
func (Defaults) Variants(disk.FS, string) []Variant { return nil }

// Load gives no part.
func (Defaults) Load(*Loader, discover.Item, Settings) []*Part { return nil }

// Controller has no kinds.
func (Defaults) Controller() Controller { return Controller{} }
