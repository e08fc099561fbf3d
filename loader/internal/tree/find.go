package tree

import (
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/source"
)

// Child finds the value under a key or an index, or gives nil. The key is nil for an item of a sequence.
func Child(node *yaml.Node, step string) (key, value *yaml.Node) {
	for key, value := range source.Pairs(node) {
		if key.Value == step {
			return key, value
		}
	}
	items := source.Elements(node)
	if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(items) {
		return nil, items[i]
	}
	return nil, nil
}

// Find follows a field as far as it is present, and says how many steps that is.
func Find(root *yaml.Node, field source.Field) (key, value *yaml.Node, depth int) {
	value = root
	for ; depth < len(field); depth++ {
		nextKey, next := Child(value, field[depth])
		if next == nil {
			break
		}
		key = nextKey
		value = next
	}
	return key, value, depth
}

// Start gives the first node in the text of what Find gave: its key, its own first key, or the value itself.
func Start(key, value *yaml.Node) *yaml.Node {
	switch {
	case key != nil:
		return key
	case value.Kind == yaml.MappingNode && len(value.Content) > 0:
		return value.Content[0]
	}
	return value
}

// LineOf gives the line of a field, or of its nearest ancestor, in the last
// document that has most of it. It is 0 if none has any.
func LineOf(data []byte, field source.Field) int {
	documents, _ := Parse(data) // What does not parse has no lines.
	line := 0
	deepest := 1
	for _, document := range documents {
		if key, value, depth := Find(document, field); depth >= deepest {
			line = Start(key, value).Line
			deepest = depth
		}
	}
	return line
}

// Pointer splits a JSON pointer.
func Pointer(pointer string) source.Field {
	steps := strings.Split(pointer, "/")[1:]
	for i, step := range steps {
		step = strings.ReplaceAll(step, "~1", "/")
		steps[i] = strings.ReplaceAll(step, "~0", "~")
	}
	return steps
}
