// Package gitops reads what the objects of Flux and Argo CD deploy. It renders nothing: each kind
// has a function that returns an App, which names charts, overlays and folders with their settings.
//
// The files are named after the tool and the kind. resolver.go and repository.go have what both
// tools share: reading an object's fields, and finding a path in this or another repository.
package gitops

import (
	"cmp"
	"strings"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/jsonnet"
	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/parallel"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/helm"
	"github.com/schedlint/schedlint/loader/internal/kustomize"
	"github.com/schedlint/schedlint/loader/internal/problem"
	"github.com/schedlint/schedlint/loader/internal/remote"
	"github.com/schedlint/schedlint/loader/internal/render"
	"github.com/schedlint/schedlint/loader/internal/trace"
)

// Context is what lies around a GitOps object.
type Context struct {
	Files *trace.Files
	// Roots are the folders that may be the top of the repository, the likeliest first.
	Roots   []string
	Remotes remote.Store
	// Addresses keeps those of each root's remotes, for all the objects of a load.
	Addresses *parallel.Memo[string, []string]
	// Runner runs the templates of an ApplicationSet.
	Runner render.Runner
	// Objects lists the loaded objects of a kind, the nearest first. An empty name stands for any.
	Objects func(kind, name string) []*manifest.Object
	// Search, if set, is Objects for the whole repository, of which only a part may be loaded.
	// It reads only the files that mention the marker.
	Search func(marker, kind, name string) []*manifest.Object
}

// App is what one GitOps object deploys.
type App struct {
	Sources []Source
	// Generated are the Applications of a set.
	Generated   []*manifest.Object
	Destination Destination
	Sync        Sync
	Gaps        []Gap
	Faults      []Fault
	// Assumption, if set, must hold for the sources to render as they do in the cluster.
	Assumption string
	// LacksOnlyValues is set if all that is assumed is about the unread layers of its charts.
	LacksOnlyValues bool
	// Uses are the remote sources that it names. They have no File and Line.
	Uses []remote.Use
	// Read and Consulted are the files and the other objects that were used to work this out.
	Read      []string
	Consulted []*manifest.Object
	// Waiting counts the objects that it looked for in vain, and that may yet be loaded.
	Waiting int
}

// Destination is a cluster. The zero value is the one that holds the object.
type Destination struct{ Name, Server string }

// inCluster is how Argo CD names the cluster that it runs in.
var inCluster = Destination{Name: "in-cluster", Server: "https://kubernetes.default.svc"}

// Is reports whether a name or a server is that of the destination.
func (d Destination) Is(name string) bool {
	d = cmp.Or(d, inCluster)
	return name == d.Name || name == d.Server
}

func (d Destination) String() string { return cmp.Or(d.Name, d.Server, inCluster.Name) }

// Gap is something that cannot be followed. One without a Cause loses no pods.
type Gap struct {
	finding.Gap
	Reason string
}

// The reasons for which an object's pods go unchecked.
var (
	NotFetched = finding.Gap{Cause: "they are remote, and have not been fetched", Remedy: problem.FetchRemedy}
	notFound   = finding.Gap{
		Cause:  "what they name was not found",
		Remedy: "correct the name, or check the folder that defines it too",
	}
	dependsOnVariable = finding.Gap{
		Cause:  "where they lie depends on a variable",
		Remedy: "check the cluster's folder, which defines the variables",
	}
	byPlugin = finding.Gap{
		Cause:  "they are rendered by a plugin",
		Remedy: "pipe the result in: argocd app manifests APP | schedlint -",
	}
	notGenerated = finding.Gap{
		Cause:  "only the cluster can generate their Applications",
		Remedy: "pipe the Applications in: argocd appset generate FILE -o yaml | schedlint -",
	}
)

// Fault is a field of the object that names something that cannot be used.
type Fault struct {
	Field           source.Field
	Message, Remedy string
}

// Source is a chart, an overlay or a folder of manifests.
type Source struct {
	Path string
	// Root is the top of the repository. Remote is what that is a copy of, if anything.
	Root   string
	Remote remote.Source
	// Namespace is that of objects that name none.
	Namespace string
	// Chart is set for a chart, and Directory for manifests that are applied
	// as they are. Anything else goes through Kustomize.
	Chart     *Chart
	Directory *Directory
	// Additions are laid over the kustomization. Holder is the object in which they are written.
	Additions []kustomize.Addition
	Holder    trace.Document `json:"-"`
	// Flux is set for what Flux deploys.
	Flux *Flux
	// KubeVersion, unless 0, and APIVersions are for the charts.
	KubeVersion kube.Version
	APIVersions []string
}

// Flux holds what only Flux does to a source.
type Flux struct {
	// Ignore has the patterns of the GitRepository's field of that name.
	Ignore             string
	RecursesSubmodules bool
	// Variables is nil for a chart.
	Variables *Variables
	// NoHooksAt are the actions, install and upgrade, that run no hooks.
	NoHooksAt []string
	// BareHooks is set if the post-renderers, which are the Additions, leave hooks alone.
	BareHooks bool
}

// Chart holds the settings of a release.
type Chart struct {
	ReleaseName string
	// Namespace, if set, is what the templates see in place of the source's.
	Namespace              string
	Values                 []Values
	NoDefaults, SkipSchema bool
}

// Values is a layer of values, with the object that holds it if one does.
type Values struct {
	helm.Values
	Holder trace.Document `json:"-"`
}

// Directory selects the files of a folder, by globs that start there.
type Directory struct {
	Recurse          bool
	Include, Exclude string
	Jsonnet          jsonnet.Options
}

// Selects reports whether Argo CD applies a file, given its path from the folder.
func (d Directory) Selects(relative string) bool {
	isWithinReach := d.Recurse || !strings.Contains(relative, "/")
	isIncluded := d.Include == "" || disk.MatchAcross(d.Include, relative)
	isExcluded := d.Exclude != "" && disk.MatchAcross(d.Exclude, relative)
	return isWithinReach && isIncluded && !isExcluded
}
