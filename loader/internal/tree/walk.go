package tree

import (
	"iter"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/source"
)

// Walk yields a node, which may be nil, and all below it in the order written.
func Walk(root *yaml.Node) iter.Seq[*yaml.Node] {
	return func(yield func(*yaml.Node) bool) { walk(root, yield) }
}

func walk(node *yaml.Node, yield func(*yaml.Node) bool) bool {
	if node == nil {
		return true
	}
	if !yield(node) {
		return false
	}
	for _, child := range node.Content {
		if !walk(child, yield) {
			return false
		}
	}
	return true
}

// Objects yields a document's object, or the items of a List, with their paths.
func Objects(root *yaml.Node) iter.Seq2[source.Field, *yaml.Node] {
	return func(yield func(source.Field, *yaml.Node) bool) { objects(root, nil, yield) }
}

func objects(node *yaml.Node, field source.Field, yield func(source.Field, *yaml.Node) bool) bool {
	if source.TypeOf(node) == source.Null {
		return true
	}
	if isMapping(node) && len(node.Content) == 0 {
		return true
	}
	items := source.Get(node, "items")
	if items == nil || !strings.HasSuffix(source.GetString(node, "kind"), "List") {
		return yield(field, node)
	}
	for i, item := range source.Elements(items) {
		if !objects(item, field.Key("items").Index(i), yield) {
			return false
		}
	}
	return true
}

// Scalars yields each scalar below a node, with its path.
func Scalars(root *yaml.Node) iter.Seq2[source.Field, *yaml.Node] {
	return func(yield func(source.Field, *yaml.Node) bool) {
		for field, entry := range Fields(root) {
			if entry.Value.Kind == yaml.ScalarNode && !yield(field, entry.Value) {
				return
			}
		}
	}
}

// Entry is a value with its key, which is nil for the root and for the item of a sequence.
type Entry struct{ Key, Value *yaml.Node }

// Fields yields a node and all the values below it, with their paths.
func Fields(root *yaml.Node) iter.Seq2[source.Field, Entry] {
	return func(yield func(source.Field, Entry) bool) { fields(Entry{Value: root}, nil, yield) }
}

func fields(entry Entry, field source.Field, yield func(source.Field, Entry) bool) bool {
	if entry.Value != nil && !yield(field, entry) {
		return false
	}
	for key, value := range source.Pairs(entry.Value) {
		if !fields(Entry{Key: key, Value: value}, field.Key(key.Value), yield) {
			return false
		}
	}
	for i, item := range source.Elements(entry.Value) {
		if !fields(Entry{Value: item}, field.Index(i), yield) {
			return false
		}
	}
	return true
}
