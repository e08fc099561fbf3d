package gitops

import (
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
	"github.com/schedlint/schedlint/loader/internal/trace"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

// resolver reads one object into an App.
type resolver struct {
	Context
	object *manifest.Object
	// root is the object as its controller sees it, and holder traces its fields to their lines.
	root   *yaml.Node
	holder trace.Document
	app    App
}

func newResolver(object *manifest.Object, context Context) *resolver {
	return &resolver{
		Context: context,
		object:  object,
		root:    object.Node(),
		holder:  trace.Of(object),
		app:     App{Assumption: object.Assumption},
	}
}

// spec gives a field below the object's spec.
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

// texts gives the items of a list of strings.
func (r *resolver) texts(list source.Field) []string {
	var texts []string
	for _, item := range source.Elements(r.get(list)) {
		texts = append(texts, item.Value)
	}
	return texts
}

func (r *resolver) readFile(path string) ([]byte, error) {
	data, err := r.Files.Read(path)
	if err == nil {
		r.app.Read = append(r.app.Read, path)
	}
	return data, err
}

// gap notes something that cannot be followed.
func (r *resolver) gap(kind finding.Gap, format string, args ...any) {
	r.app.Gaps = append(r.app.Gaps, Gap{Gap: kind, Reason: source.Redact(fmt.Sprintf(format, args...))})
}

// without notes a setting that cannot be had, and that the sources are rendered without.
func (r *resolver) without(format string, args ...any) {
	missing := fmt.Sprintf(format, args...)
	r.gap(finding.Gap{}, "it is rendered without %s", missing)
	if r.app.Assumption == "" {
		r.app.Assumption = r.object.Ref.String() + " is the same without " + missing
	}
	r.app.LacksOnlyValues = false
}

// unreadValues is without for a layer of values. The target is its one key, or empty if it may set any.
func (r *resolver) unreadValues(target, format string, args ...any) Values {
	lacksOnlyValues := r.app.Assumption == "" || r.app.LacksOnlyValues
	r.without("its values from "+format, args...)
	r.app.LacksOnlyValues = lacksOnlyValues
	return Values{Values: helm.Values{Unread: true, Target: target}}
}

// checkKeys notes each key of the settings that is not among the known ones.
func (r *resolver) checkKeys(settings source.Field, known ...string) {
	for key := range source.Pairs(r.get(settings)) {
		if !slices.Contains(known, key.Value) {
			r.without("%s, which schedlint does not know", source.Clip(settings.Key(key.Value).String()))
		}
	}
}

// fault notes an error at a field. The message gets the object's name as its subject.
func (r *resolver) fault(field source.Field, remedy, format string, args ...any) {
	message := r.object.Ref.String() + " " + fmt.Sprintf(format, args...)
	r.app.Faults = append(r.app.Faults, Fault{Field: field, Message: message, Remedy: remedy})
}

// dataOf reads a key of a ConfigMap, or of a Secret that is not encrypted.
func dataOf(holder *manifest.Object, key string) (field source.Field, text string, ok bool) {
	if holder == nil {
		return nil, "", false
	}
	root := holder.Node()
	if isEncrypted(root) {
		return nil, "", false
	}
	for _, section := range []string{"stringData", "data"} {
		field := source.Field{section, key}
		node := source.Get(root, field...)
		if node == nil {
			continue
		}
		if holder.Ref.Kind == "Secret" && section == "data" {
			withoutSpace := strings.Join(strings.Fields(node.Value), "")
			decoded, err := base64.StdEncoding.DecodeString(withoutSpace)
			return field, string(decoded), err == nil
		}
		return field, node.Value, true
	}
	return nil, "", false
}

func isEncrypted(object *yaml.Node) bool { return source.Get(object, "sops") != nil }

// ownValues makes a layer that is written at a field of the object.
func (r *resolver) ownValues(layer helm.Values, field source.Field) Values {
	layer.Path = r.Files.Abs(r.object.Origin.File())
	layer.Field = field
	return Values{Values: layer, Holder: r.holder}
}

// inlineValues gives the layer for a mapping of the object, if it has one.
func (r *resolver) inlineValues(field source.Field) []Values {
	if source.TypeOf(r.get(field)) != source.Mapping {
		return nil
	}
	return []Values{r.ownValues(helm.Values{YAML: tree.Emit(r.get(field))}, field)}
}

// addition makes part of a kustomization. It copies some keys from the mapping at a field, which
// mean there what they mean to Kustomize, and lays further settings over them.
func (r *resolver) addition(field source.Field, further *yaml.Node, keys ...string) kustomize.Addition {
	picked := tree.Mapping()
	for _, key := range keys {
		value := yaml.CopyYNode(r.get(field.Key(key)))
		picked = tree.Merge(picked, tree.Under(value, key))
	}
	for _, entry := range source.Elements(source.Get(picked, "replicas")) {
		// Argo CD also takes a count in quotes.
		if _, err := strconv.Atoi(source.GetString(entry, "count")); err == nil {
			count := source.Get(entry, "count")
			count.Tag = yaml.NodeTagInt
			count.Style = 0
		}
	}
	return kustomize.Addition{YAML: tree.Emit(tree.Merge(picked, further)), Field: field}
}
