// Package tree holds the operations on parsed YAML that the loader's parts share.
package tree

import (
	"bytes"
	"cmp"
	"errors"
	"iter"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/source"
)

// SyntaxError is a source.Error whose text leaves the place to the caller.
type SyntaxError struct {
	Line            int
	Message, Remedy string
}

func (e *SyntaxError) Error() string { return e.Message }

// Line gives the line of a SyntaxError, and 0 for any other error.
func Line(err error) int {
	var syntax *SyntaxError
	if errors.As(err, &syntax) {
		return syntax.Line
	}
	return 0
}

// Parse gives the root of each document that source.Split finds.
func Parse(data []byte) ([]*yaml.Node, error) {
	roots, _, err := ParseChecked(data)
	return roots, err
}

// ParseChecked is Parse that also tells whether a mapping has a key twice.
func ParseChecked(data []byte) (roots []*yaml.Node, duplicates bool, _ error) {
	for _, document := range source.Split("", data) {
		parsed, err := document.Parse()
		if err != nil {
			return nil, false, &SyntaxError{err.Location.Line, err.Message, err.Remedy}
		}
		roots = append(roots, parsed.Root)
		duplicates = duplicates || len(parsed.Duplicates) > 0
	}
	return roots, duplicates, nil
}

// Emit writes a node in block style, without its anchors and comments.
func Emit(node *yaml.Node) []byte {
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	// What the parser gave can be written, and a buffer takes anything.
	_ = encoder.Encode(bare(node))
	_ = encoder.Close()
	return text.Bytes()
}

func bare(node *yaml.Node) *yaml.Node {
	copied := &yaml.Node{Kind: node.Kind, Tag: node.Tag, Value: node.Value, Style: node.Style &^ yaml.FlowStyle}
	if strings.Contains(node.Value, "\n") {
		// The encoder does not always keep the blanks of block strings.
		copied.Style = yaml.DoubleQuotedStyle | node.Style&yaml.TaggedStyle
	}
	for _, child := range node.Content {
		copied.Content = append(copied.Content, bare(child))
	}
	return copied
}

// Child takes one step down. The key is nil for an item of a sequence.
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
		key, value = nextKey, next
	}
	return key, value, depth
}

// Start is the node with which a value that Find gave begins on the page.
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
	documents, _ := Parse(data)
	line, deepest := 0, 1
	for _, document := range documents {
		if key, value, depth := Find(document, field); depth >= deepest {
			line = Start(key, value).Line
			deepest = depth
		}
	}
	return line
}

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
	if source.TypeOf(node) == source.Null || node.Kind == yaml.MappingNode && len(node.Content) == 0 {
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

// Pointer splits a JSON pointer.
func Pointer(pointer string) source.Field {
	steps := strings.Split(pointer, "/")[1:]
	for i, step := range steps {
		steps[i] = strings.ReplaceAll(strings.ReplaceAll(step, "~1", "/"), "~0", "~")
	}
	return steps
}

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

// Under puts a value, which may be nil, at a path of keys in a new mapping.
func Under(value *yaml.Node, keys ...string) *yaml.Node {
	for _, key := range slices.Backward(keys) {
		if value != nil {
			value = &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{Text(key), value}}
		}
	}
	return value
}

// Merge lays nodes over each other as JSON merge patches: a null deletes, and a
// list is replaced whole. It changes none of them, and passes over nil.
func Merge(base *yaml.Node, patches ...*yaml.Node) *yaml.Node {
	for _, patch := range patches {
		if patch == nil || patch.Kind != yaml.MappingNode || base == nil || base.Kind != yaml.MappingNode {
			base = cmp.Or(patch, base)
			continue
		}
		merged := Mapping()
		for key, value := range source.Pairs(base) {
			if _, over := Child(patch, key.Value); over == nil || source.TypeOf(over) != source.Null {
				merged.Content = append(merged.Content, key, Merge(value, over))
			}
		}
		for key, value := range source.Pairs(patch) {
			if _, under := Child(base, key.Value); under == nil && source.TypeOf(value) != source.Null {
				merged.Content = append(merged.Content, key, value)
			}
		}
		base = merged
	}
	return base
}

// Scalars yields each scalar below a node, with its path.
func Scalars(root *yaml.Node) iter.Seq2[source.Field, *yaml.Node] {
	return func(yield func(source.Field, *yaml.Node) bool) { scalars(root, nil, yield) }
}

func scalars(node *yaml.Node, field source.Field, yield func(source.Field, *yaml.Node) bool) bool {
	for key, value := range source.Pairs(node) {
		if !scalars(value, field.Key(key.Value), yield) {
			return false
		}
	}
	for i, item := range source.Elements(node) {
		if !scalars(item, field.Index(i), yield) {
			return false
		}
	}
	return node == nil || node.Kind != yaml.ScalarNode || yield(field, node)
}
