package tree

import (
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/source"
)

// Mapping makes a mapping of strings from keys and values in turn.
func Mapping(pairs ...string) *yaml.Node {
	mapping := &yaml.Node{Kind: yaml.MappingNode}
	for _, text := range pairs {
		mapping.Content = append(mapping.Content, Text(text))
	}
	return mapping
}

// Text makes a scalar that stays a string, whatever it looks like.
func Text(text string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: yaml.NodeTagString, Style: yaml.DoubleQuotedStyle, Value: text}
}

// Under puts a value at a path of keys in a new mapping. For nil it gives nil.
func Under(value *yaml.Node, keys ...string) *yaml.Node {
	if value == nil {
		return nil
	}
	for _, key := range slices.Backward(keys) {
		value = &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{Text(key), value}}
	}
	return value
}

// Merge lays nodes over each other as JSON merge patches: a null deletes, and a
// list is replaced whole. It changes none of them, and passes over nil.
func Merge(base *yaml.Node, patches ...*yaml.Node) *yaml.Node {
	for _, patch := range patches {
		switch {
		case isMapping(base) && isMapping(patch):
			base = mergeMappings(base, patch)
		case patch != nil:
			base = patch
		}
	}
	return base
}

func mergeMappings(base, patch *yaml.Node) *yaml.Node {
	merged := Mapping()
	for key, value := range source.Pairs(base) {
		_, inPatch := Child(patch, key.Value)
		isDeleted := inPatch != nil && source.TypeOf(inPatch) == source.Null
		if !isDeleted {
			merged.Content = append(merged.Content, key, Merge(value, inPatch))
		}
	}
	for key, value := range source.Pairs(patch) {
		_, inBase := Child(base, key.Value)
		if inBase == nil && source.TypeOf(value) != source.Null {
			merged.Content = append(merged.Content, key, value)
		}
	}
	return merged
}

func isMapping(node *yaml.Node) bool { return node != nil && node.Kind == yaml.MappingNode }

// List makes a sequence.
func List(items ...*yaml.Node) *yaml.Node { return &yaml.Node{Kind: yaml.SequenceNode, Content: items} }
