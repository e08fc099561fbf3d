package helmfile

import (
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

// mergeFunc settles a key that two mappings have.
type mergeFunc func(key string, earlier, later *yaml.Node) *yaml.Node

// mergeKeys lays one mapping over another, and changes neither. If either is no mapping, the later one wins.
func mergeKeys(earlier, later *yaml.Node, settle mergeFunc) *yaml.Node {
	switch {
	case later == nil:
		return earlier
	case earlier == nil || earlier.Kind != yaml.MappingNode || later.Kind != yaml.MappingNode:
		return later
	}
	merged := &yaml.Node{Kind: yaml.MappingNode, Line: later.Line, Content: slices.Clone(earlier.Content)}
	indexOf := make(map[string]int, len(earlier.Content)/2)
	for i := 0; i < len(earlier.Content); i += 2 {
		indexOf[earlier.Content[i].Value] = i
	}
	for key, value := range source.Pairs(later) {
		if i, isInBoth := indexOf[key.Value]; isInBoth {
			merged.Content[i+1] = settle(key.Value, merged.Content[i+1], value)
		} else {
			merged.Content = append(merged.Content, key, value)
		}
	}
	return merged
}

// mergeValues merges state values. Mappings are merged at any depth, and all else is replaced, though not by null.
func mergeValues(layers ...*yaml.Node) (merged *yaml.Node) {
	for _, layer := range layers {
		if source.TypeOf(layer) != source.Null {
			merged = mergeKeys(merged, layer, func(_ string, a, b *yaml.Node) *yaml.Node { return mergeValues(a, b) })
		}
		if merged == nil {
			merged = layer
		}
	}
	return merged
}

// overriding is how the entries of one list of state values merge. There, null does replace a value.
func overriding(_ string, earlier, later *yaml.Node) *yaml.Node {
	return mergeKeys(earlier, later, overriding)
}

// replacing is how a later part overrides an earlier one. What is empty or false counts as not set, as it does in Go.
func replacing(_ string, earlier, later *yaml.Node) *yaml.Node {
	isEmpty := len(later.Content) == 0 && source.GetString(later) == ""
	if isEmpty || isFalse(later) {
		return earlier
	}
	return mergeKeys(earlier, later, func(_ string, _, entry *yaml.Node) *yaml.Node { return entry })
}

// appending is how bases and inherited templates combine.
func appending(key string, earlier, later *yaml.Node) *yaml.Node {
	switch {
	case earlier.Kind == yaml.SequenceNode && later.Kind == yaml.SequenceNode:
		return tree.List(slices.Concat(earlier.Content, later.Content)...)
	case key == "environments":
		return mergeKeys(earlier, later, func(_ string, a, b *yaml.Node) *yaml.Node {
			if source.TypeOf(b) == source.Null {
				return a
			}
			return mergeKeys(a, b, appending)
		})
	}
	return replacing(key, earlier, later)
}

// without gives a mapping that lacks some keys.
func without(mapping *yaml.Node, keys ...string) *yaml.Node {
	kept := &yaml.Node{Kind: yaml.MappingNode, Line: mapping.Line}
	for key, value := range source.Pairs(mapping) {
		if !slices.Contains(keys, key.Value) {
			kept.Content = append(kept.Content, key, value)
		}
	}
	return kept
}

func isTrue(node *yaml.Node) bool { return source.TypeOf(node) == source.Bool && source.IsTrue(node) }

func isFalse(node *yaml.Node) bool { return source.TypeOf(node) == source.Bool && !source.IsTrue(node) }
