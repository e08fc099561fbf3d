package gitops

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/helm"
	"github.com/schedlint/schedlint/loader/internal/kustomize"
	"github.com/schedlint/schedlint/loader/internal/problem"
	"github.com/schedlint/schedlint/loader/internal/trace"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

// The reasons for which an object's pods go unchecked.
var (
	NotFetched = finding.Gap{Cause: "they are remote, and have not been fetched", Remedy: problem.FetchRemedy}
	notFound   = finding.Gap{
		Cause:  "what they name was not found",
		Remedy: "correct the name, or check the folder that defines it too",
	}
	unsettled = finding.Gap{
		Cause:  "where they lie depends on a variable",
		Remedy: "check the cluster's folder, which defines the variables",
	}
	plugin = finding.Gap{
		Cause:  "they are rendered by a plugin",
		Remedy: "pipe the result in: argocd app manifests APP | schedlint -",
	}
	Jsonnet = finding.Gap{
		Cause:  "they are written in Jsonnet",
		Remedy: "pipe the result in: jsonnet -y FILE | schedlint -",
	}
)

// resolver reads one object.
type resolver struct {
	Context
	object *manifest.Object
	// root is the object as its controller sees it, and holder traces that.
	root   *yaml.Node
	holder trace.Document
	app    App
}

func spec(steps ...string) source.Field { return source.Field{"spec"}.Key(steps...) }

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

func (r *resolver) texts(list source.Field) []string {
	var texts []string
	for _, item := range source.Elements(r.get(list)) {
		texts = append(texts, item.Value)
	}
	return texts
}

func (r *resolver) gap(kind finding.Gap, format string, args ...any) {
	r.app.Gaps = append(r.app.Gaps, Gap{kind, source.Redact(fmt.Sprintf(format, args...))})
}

// without notes a setting that cannot be had, and that the sources are rendered without.
func (r *resolver) without(format string, args ...any) {
	missing := fmt.Sprintf(format, args...)
	r.gap(finding.Gap{}, "it is rendered without %s", missing)
	r.app.Assumption = cmp.Or(r.app.Assumption, r.object.Ref.String()+" is the same without "+missing)
}

// checkKeys speaks up for the settings that are not known.
func (r *resolver) checkKeys(settings source.Field, known ...string) {
	for key := range source.Pairs(r.get(settings)) {
		if !slices.Contains(known, key.Value) {
			r.without("%s, which schedlint does not know", source.Clip(settings.Key(key.Value).String()))
		}
	}
}

func (r *resolver) fault(field source.Field, remedy, format string, args ...any) {
	r.app.Faults = append(
		r.app.Faults,
		Fault{field, r.object.Ref.String() + " " + fmt.Sprintf(format, args...), remedy},
	)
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
	if homeless == nil {
		r.app.Waiting++
	}
	return homeless
}

// dataOf reads a key of a ConfigMap, or of a Secret that is not encrypted.
func dataOf(holder *manifest.Object, key string) (field source.Field, text string, ok bool) {
	if holder == nil {
		return nil, "", false
	}
	root := holder.Node()
	for _, field := range []source.Field{{"stringData", key}, {"data", key}} {
		node := source.Get(root, field...)
		if node == nil || source.Get(root, "sops") != nil {
			continue
		}
		if holder.Ref.Kind == "Secret" && field[0] == "data" {
			decoded, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(node.Value), ""))
			return field, string(decoded), err == nil
		}
		return field, node.Value, true
	}
	return nil, "", false
}

// ownValues makes a layer that stands at a field of the object.
func (r *resolver) ownValues(layer helm.Values, field source.Field) Values {
	layer.Path = r.Files.Abs(r.object.Origin.File())
	layer.Field = field
	return Values{layer, r.holder}
}

// inlineValues gives the layer for a mapping of the object, if it has one.
func (r *resolver) inlineValues(field source.Field) []Values {
	if source.TypeOf(r.get(field)) != source.Mapping {
		return nil
	}
	return []Values{r.ownValues(helm.Values{YAML: tree.Emit(r.get(field))}, field)}
}

// addition takes some keys of a mapping that has the form of a kustomization,
// and lays further settings over them.
func (r *resolver) addition(field source.Field, further *yaml.Node, keys ...string) kustomize.Addition {
	picked := tree.Mapping()
	for _, key := range keys {
		picked = tree.Merge(picked, tree.Under(yaml.CopyYNode(r.get(field.Key(key))), key))
	}
	for _, entry := range source.Elements(source.Get(picked, "replicas")) {
		// Argo CD also takes a count in quotes.
		if _, err := strconv.Atoi(source.GetString(entry, "count")); err == nil {
			count := source.Get(entry, "count")
			count.Tag, count.Style = yaml.NodeTagInt, 0
		}
	}
	return kustomize.Addition{YAML: tree.Emit(tree.Merge(picked, further)), Field: field}
}

func list(items ...*yaml.Node) *yaml.Node { return &yaml.Node{Kind: yaml.SequenceNode, Content: items} }
