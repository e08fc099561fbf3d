// Package gitops reads what the objects of Flux and Argo CD deploy.
package gitops

import (
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/fill"
	"github.com/schedlint/schedlint/loader/internal/helm"
	"github.com/schedlint/schedlint/loader/internal/kustomize"
	"github.com/schedlint/schedlint/loader/internal/remote"
	"github.com/schedlint/schedlint/loader/internal/trace"
)

// Context is what lies around a GitOps object.
type Context struct {
	Files *trace.Files
	// Roots are the folders that may be the top of the repository, the likeliest first.
	Roots   []string
	Remotes remote.Store
	// Objects lists the loaded objects of a kind, the nearest first. An empty
	// name stands for any.
	Objects func(kind, name string) []*manifest.Object
	// Fill runs Go templates.
	Fill func(fill.Request) ([]string, error)
}

// App is what one GitOps object deploys.
type App struct {
	Sources []Source
	// Generated are the Applications of a set.
	Generated   []*manifest.Object
	Destination Destination
	Gaps        []Gap
	// Assumption, if set, is what the sources are rendered on.
	Assumption string
	Faults     []Fault
	// Uses are the remote sources, without their places.
	Uses []remote.Use
	// Waiting counts the objects that it looked for in vain, and that may yet be loaded.
	Waiting int
}

// Destination is a cluster. The zero value is the one that holds the object.
type Destination struct{ Name, Server string }

// Gap is something that cannot be followed. Without a Cause, it loses no pods.
type Gap struct {
	finding.Gap
	Reason string
}

// Fault is a field of the object that names something that cannot be used.
type Fault struct {
	Field           source.Field
	Message, Remedy string
}

// Source is a chart, an overlay or a folder of manifests.
type Source struct {
	Path string
	// Root is the top of the repository, and Remote what that is a copy of, if anything.
	Root   string
	Remote remote.Source
	// Namespace is that of objects that name none.
	Namespace string
	// Chart is set for a chart, and Directory for manifests that are applied
	// as they are. Anything else goes through Kustomize.
	Chart     *Chart
	Directory *Directory
	// Holder has the Additions.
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
	// Ignore is that of the GitRepository.
	Ignore string
	// Variables is nil for a chart.
	Variables *Variables
	// NoHooksAt are the actions, install and upgrade, that run no hooks.
	NoHooksAt []string
	// BareHooks keeps the Additions from hooks.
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
}

// readers holds, by group and kind, how to read each object that deploys others.
var readers = map[[2]string]func(*resolver){
	{"helm.toolkit.fluxcd.io", "HelmRelease"}:        (*resolver).helmRelease,
	{"kustomize.toolkit.fluxcd.io", "Kustomization"}: (*resolver).fluxKustomization,
	{"argoproj.io", "Application"}:                   (*resolver).application,
	{"argoproj.io", "ApplicationSet"}:                (*resolver).applicationSet,
	{"fluxcd.controlplane.io", "ResourceSet"}:        unread("flux-operator build resourceset -f FILE"),
	{"helm.cattle.io", "HelmChart"}:                  unread("helm template CHART -f VALUES"),
}

func unread(command string) func(*resolver) {
	return func(r *resolver) {
		r.gap(
			finding.Gap{
				Cause:  "their controller renders them in the cluster",
				Remedy: "pipe the result in: " + command + " | schedlint -",
			},
			"its controller renders it in the cluster",
		)
	}
}

// Markers are texts of which a file holds one, if it can give an object that deploys others.
var Markers = []string{"argoproj.io/v1alpha1", "toolkit.fluxcd.io/", "fluxcd.controlplane.io/", "helm.cattle.io/"}

// Deploys reports whether an object is one that Resolve knows.
func Deploys(object *manifest.Object) bool {
	return readers[[2]string{object.Ref.Group, object.Ref.Kind}] != nil
}

// Resolve reads an object for which Deploys is true.
func Resolve(object *manifest.Object, context Context) App {
	r := resolver{Context: context, object: object, holder: trace.Of(object), root: object.Node()}
	r.app.Assumption = object.Assumption
	readers[[2]string{object.Ref.Group, object.Ref.Kind}](&r)
	return r.app
}
