// Package gitops reads what the objects of Flux and Argo CD deploy from the
// repository that holds them.
package gitops

import (
	"fmt"
	"strconv"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/helm"
	"github.com/schedlint/schedlint/loader/internal/kustomize"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

// Context is what lies around a GitOps object.
type Context struct {
	Files disk.FS
	// Roots are the folders that may be the top of the object's repository,
	// the likeliest first.
	Roots []string
	// Objects lists the loaded objects of a kind, the nearest first. An empty
	// name stands for any.
	Objects func(kind, name string) []*manifest.Object
}

// App is what one GitOps object deploys.
type App struct {
	Sources []Source
	// Gaps say what it deploys, or deploys with, that cannot be read offline.
	Gaps   []string
	Faults []Fault
}

// Fault is a field of the object that names something that cannot be used.
type Fault struct {
	Field           source.Field
	Message, Remedy string
}

// Source is a chart, an overlay or a folder of manifests.
type Source struct {
	Path string
	// Root is the top of the repository.
	Root string
	// Namespace is that of a release, and of objects that name none.
	Namespace string
	// Chart is set for a chart, and Directory for manifests that are applied
	// as they are. Anything else goes through Kustomize.
	Chart     *Chart
	Directory *Directory
	Additions []kustomize.Addition
	// Variables are substituted in the result.
	Variables map[string]string
}

// Chart holds the settings of a release.
type Chart struct {
	ReleaseName            string
	Values                 []Values
	NoDefaults, SkipSchema bool
}

// Values is a layer of values, with the object that holds it if one does.
type Values struct {
	helm.Values
	Holder *manifest.Object `json:"-"`
}

// Directory selects the files of a folder, by globs that start there.
type Directory struct {
	Recurse          bool
	Include, Exclude string
}

// Deploys reports whether an object is one that Resolve knows.
func Deploys(object *manifest.Object) bool { return readerOf(object) != nil }

func readerOf(object *manifest.Object) func(*resolver) {
	switch ref := object.Ref; {
	case ref.Kind == "HelmRelease" && ref.Group == "helm.toolkit.fluxcd.io":
		return (*resolver).helmRelease
	case ref.Kind == "Kustomization" && ref.Group == "kustomize.toolkit.fluxcd.io":
		return (*resolver).fluxKustomization
	case ref.Kind == "Application" && ref.Group == "argoproj.io":
		return (*resolver).application
	case ref.Kind == "ApplicationSet" && ref.Group == "argoproj.io":
		return func(r *resolver) { r.gap("its Applications are generated in the cluster") }
	}
	return nil
}

// Resolve reads an object for which Deploys is true.
func Resolve(object *manifest.Object, context Context) App {
	r := resolver{Context: context, object: object, root: object.Node()}
	readerOf(object)(&r)
	return r.app
}

type resolver struct {
	Context
	object *manifest.Object
	root   *yaml.Node
	app    App
}

func (r *resolver) get(field source.Field) *yaml.Node { return source.Get(r.root, field...) }

func (r *resolver) text(field source.Field) string { return source.GetString(r.root, field...) }

func (r *resolver) isOn(field source.Field) bool { return isOn(r.get(field)) }

func isOn(node *yaml.Node) bool { return source.TypeOf(node) == source.Bool && source.IsTrue(node) }

// items gives the fields of a list's items.
func (r *resolver) items(list source.Field) []source.Field {
	fields := make([]source.Field, len(source.Elements(r.get(list))))
	for i := range fields {
		fields[i] = list.Index(i)
	}
	return fields
}

func (r *resolver) gap(format string, args ...any) {
	r.app.Gaps = append(r.app.Gaps, fmt.Sprintf(format, args...))
}

func (r *resolver) fault(field source.Field, remedy, format string, args ...any) {
	r.app.Faults = append(r.app.Faults, Fault{field, r.object.Ref.String() + " " + fmt.Sprintf(format, args...), remedy})
}

// find prefers the given namespace, but takes an object that names none: an
// overlay or another GitOps object may yet give it one.
func (r *resolver) find(kind, namespace, name string) *manifest.Object {
	var homeless *manifest.Object
	for _, object := range r.Objects(kind, name) {
		switch {
		case object.Ref.Name != name:
		case object.Ref.Namespace == namespace:
			return object
		case homeless == nil && source.Get(object.Node(), "metadata", "namespace") == nil:
			homeless = object
		}
	}
	return homeless
}

// inlineValues gives the layer for a mapping of the object, if it has one.
func (r *resolver) inlineValues(field source.Field) []Values {
	node := r.get(field)
	if source.TypeOf(node) != source.Mapping {
		return nil
	}
	return []Values{{helm.Values{YAML: tree.Emit(node), Path: r.Files.Abs(r.object.Origin.File()), Field: field}, r.object}}
}

// addition copies some keys of a mapping that has the form of a kustomization.
func (r *resolver) addition(field source.Field, keys ...string) *yaml.RNode {
	picked := yaml.NewMapRNode(nil)
	for _, key := range keys {
		if value := r.get(field.Key(key)); value != nil {
			picked.YNode().Content = append(picked.YNode().Content, yaml.NewStringRNode(key).YNode(), yaml.CopyYNode(value))
		}
	}
	for _, entry := range source.Elements(source.Get(picked.YNode(), "replicas")) {
		// Argo CD also takes a count in quotes.
		if _, err := strconv.Atoi(source.GetString(entry, "count")); err == nil {
			count := source.Get(entry, "count")
			count.Tag, count.Style = yaml.NodeTagInt, 0
		}
	}
	return picked
}
