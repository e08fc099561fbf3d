package source

import (
	"iter"
	"strconv"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// Pairs yields the keys and values of a mapping, and nothing for any other
// node or nil.
func Pairs(node *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		if node == nil || node.Kind != yaml.MappingNode {
			return
		}
		for i := 0; i+1 < len(node.Content); i += 2 {
			if !yield(node.Content[i], node.Content[i+1]) {
				return
			}
		}
	}
}

// Elements returns the items of a sequence, and nil for any other node or nil.
func Elements(node *yaml.Node) []*yaml.Node {
	if node == nil || node.Kind != yaml.SequenceNode {
		return nil
	}
	return node.Content
}

// Get returns the value at a path below node, or nil. The node may be nil.
func Get(node *yaml.Node, steps ...string) *yaml.Node {
	for _, step := range steps {
		_, node = child(node, step)
	}
	return node
}

// GetString returns the text of the scalar at a path below node, or "".
func GetString(node *yaml.Node, steps ...string) string {
	node = Get(node, steps...)
	if TypeOf(node) == Null {
		return ""
	}
	return node.Value
}

// Has reports whether a path below node leads to a value that is not null.
func Has(node *yaml.Node, steps ...string) bool { return TypeOf(Get(node, steps...)) != Null }

// child takes one step of a path. The key is nil for the item of a sequence.
func child(node *yaml.Node, step string) (key, value *yaml.Node) {
	if items := Elements(node); items != nil {
		i, err := strconv.Atoi(step)
		if err != nil || i < 0 || i >= len(items) {
			return nil, nil
		}
		return nil, items[i]
	}
	for key, value := range Pairs(node) {
		if key.Value == step {
			return key, value
		}
	}
	return nil, nil
}
