package plan

import (
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/helm"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

// Layer is a layer of values.
type Layer struct {
	helm.Values
	// Places are those of a Text, for a layer that is Generated.
	Places map[string]Place
	// Lacks says what an Unread layer stands for.
	Lacks string
}

// Unread is a layer that is not known. The target is its one key, or empty if it may set any.
func Unread(what, target string) Layer {
	return Layer{Values: helm.Values{Unread: true, Target: target}, Lacks: what}
}

// LayersOf turns a generated document into a layer, followed by an Unread one for each value in it that has a mark.
func (b *Book) LayersOf(root *yaml.Node, unknowns Unknowns) ([]Layer, error) {
	switch what := unknowns.In(root.Value); {
	case what != "":
		return []Layer{Unread(what, "")}, nil
	case source.TypeOf(root) == source.Null:
		return nil, nil
	case root.Kind != yaml.MappingNode:
		return nil, b.PlaceOf(root).Problem("values must be a mapping").Fix("write keys with their values")
	}
	text := b.TextOf(root)
	values := helm.Values{YAML: text.YAML, Path: b.PlaceOf(root).Path, Generated: true}
	layers := []Layer{{Values: values, Places: text.Places}}
	if FirstMark(string(text.YAML)) == "" {
		return layers, nil
	}
	for field, entry := range tree.Fields(root) {
		if entry.Key != nil && unknowns.In(entry.Key.Value) != "" {
			layers = append(layers, Unread(unknowns.In(entry.Key.Value), targetOf(field[:len(field)-1])))
		} else {
			layers = append(layers, unreadFor(unknowns.In(entry.Value.Value), targetOf(field))...)
		}
	}
	return layers, nil
}

// SetLayers gives the layer of a --set whose value is written at a node, and an Unread one if that has a mark.
func (b *Book) SetLayers(set helm.Values, value *yaml.Node, unknowns Unknowns) []Layer {
	target, _, _ := strings.Cut(set.Set, "=")
	if what := unknowns.In(target); what != "" {
		return []Layer{Unread(what, "")}
	}
	text := b.TextOf(value)
	set.Path = b.PlaceOf(value).Path
	set.YAML = text.YAML
	set.Generated = true
	return append([]Layer{{Values: set, Places: text.Places}}, unreadFor(unknowns.In(set.Set), target)...)
}

// unreadFor gives nothing for a credential, which decides nothing about scheduling.
func unreadFor(what, target string) []Layer {
	if what == "" || source.LooksSecret(target+": x") {
		return nil
	}
	return []Layer{Unread(what, target)}
}

// HasMarks reports whether some of the layer is not known.
func (l Layer) HasMarks() bool { return FirstMark(l.Set+string(l.YAML)) != "" }

// WithoutMarks leaves out the values that are mere marks, for a chart that refuses a word in their place.
func WithoutMarks(layers []Layer) (known []Layer) {
	for _, layer := range layers {
		if layer.HasMarks() && layer.Set != "" {
			continue
		}
		if layer.HasMarks() {
			roots, _ := tree.Parse(layer.YAML) // It was written from nodes.
			layer.YAML = tree.Emit(withoutMarks(roots[0]))
		}
		known = append(known, layer)
	}
	return known
}

func withoutMarks(node *yaml.Node) *yaml.Node {
	if node.Kind != yaml.MappingNode {
		return node
	}
	kept := tree.Mapping()
	for key, value := range source.Pairs(node) {
		if value.Value == "" || FirstMark(value.Value) != value.Value {
			kept.Content = append(kept.Content, key, withoutMarks(value))
		}
	}
	return kept
}

var keyEscaper = strings.NewReplacer(".", `\.`, ",", `\,`, "=", `\=`, "[", `\[`)

// targetOf spells a field as --set does.
func targetOf(field source.Field) string {
	var target strings.Builder
	for i, step := range field {
		switch {
		case i == 0:
			target.WriteString(keyEscaper.Replace(step))
		case source.IsIndex(step):
			target.WriteString("[" + step + "]")
		default:
			target.WriteString("." + keyEscaper.Replace(step))
		}
	}
	return target.String()
}
