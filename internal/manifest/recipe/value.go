package recipe

import (
	"slices"
	"strconv"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/source"
)

// Value is a part of a resource, or something that a recipe has made. One of the type Null is absent,
// and still knows where it would be written.
type Value struct {
	Type source.Type
	// Field is where it is written, or what it is computed from.
	Field source.Field
	// IsImplied is set if the recipe states it. Field is then only what asks for it.
	IsImplied bool

	// node is a scalar, or a mapping or a sequence of the resource that has not been opened.
	node *yaml.Node
	// items are those of a sequence, or the values of the keys of a mapping.
	keys  []string
	items []*Value
}

// Written is the value of a node, which may be nil, at a field.
func Written(node *yaml.Node, field source.Field) *Value {
	return &Value{Type: source.TypeOf(node), Field: field, node: node}
}

// NewMapping is an empty mapping that a field asks for.
func NewMapping(cause source.Field) *Value {
	return &Value{Type: source.Mapping, Field: cause, IsImplied: true}
}

// NewList is a sequence that a field asks for.
func NewList(cause source.Field, items ...*Value) *Value {
	return &Value{Type: source.Sequence, Field: cause, IsImplied: true, items: items}
}

// NewText is a string that a field asks for.
func NewText(cause source.Field, text string) *Value {
	return newScalar(cause, text, yaml.DoubleQuotedStyle)
}

// newScalar makes a node without a line, which tells it from the resource's own.
func newScalar(cause source.Field, text string, style yaml.Style) *Value {
	node := &yaml.Node{Kind: yaml.ScalarNode, Value: text, Style: style}
	return &Value{Type: source.TypeOf(node), Field: cause, IsImplied: true, node: node}
}

// IsAbsent reports whether the value is missing or null.
func (v *Value) IsAbsent() bool { return v.Type == source.Null }

func (v *Value) isCollection() bool { return v.Type == source.Mapping || v.Type == source.Sequence }

// text is empty for anything but a scalar.
func (v *Value) text() string {
	if v.IsAbsent() || v.isCollection() {
		return ""
	}
	return v.node.Value
}

// open makes a value of each child of a collection.
func (v *Value) open() {
	if v.node == nil || !v.isCollection() {
		return
	}
	for key, child := range source.Pairs(v.node) {
		v.keys = append(v.keys, key.Value)
		v.items = append(v.items, Written(child, v.Field.Key(key.Value)))
	}
	for i, child := range source.Elements(v.node) {
		v.items = append(v.items, Written(child, v.Field.Index(i)))
	}
	v.node = nil
}

// Items lists the items of a sequence or the values of a mapping.
func (v *Value) Items() []*Value {
	v.open()
	return v.items
}

// Step is the key or the index of an item.
func (v *Value) Step(item int) string {
	if v.Type == source.Mapping {
		return v.keys[item]
	}
	return strconv.Itoa(item)
}

// Get follows a path, and never returns nil.
func (v *Value) Get(steps ...string) *Value {
	for _, step := range steps {
		v = v.child(step)
	}
	return v
}

func (v *Value) child(step string) *Value {
	items := v.Items()
	i := slices.Index(v.keys, step)
	if index, err := strconv.Atoi(step); v.Type == source.Sequence && err == nil {
		i = index
	}
	if i >= 0 && i < len(items) {
		return items[i]
	}
	return &Value{Field: v.Field.Key(step), IsImplied: v.IsImplied}
}

// With returns a mapping that has a key set. A mapping may be shared, so it is not changed.
func (v *Value) With(key string, value *Value) *Value {
	changed := v.clone()
	changed.set(key, value)
	return changed
}

// Without returns a mapping that lacks some keys.
func (v *Value) Without(keys ...string) *Value {
	changed := v.clone()
	for _, key := range keys {
		if i := slices.Index(changed.keys, key); i >= 0 {
			changed.keys = slices.Delete(changed.keys, i, i+1)
			changed.items = slices.Delete(changed.items, i, i+1)
		}
	}
	return changed
}

func (v *Value) clone() *Value {
	v.open()
	copied := *v
	copied.keys = slices.Clone(v.keys)
	copied.items = slices.Clone(v.items)
	return &copied
}

func (v *Value) set(key string, value *Value) {
	if i := slices.Index(v.keys, key); i >= 0 {
		v.items[i] = value
		return
	}
	v.Type = source.Mapping
	v.keys = append(v.keys, key)
	v.items = append(v.items, value)
}

// Node is the value as YAML, without the keys whose value is absent.
func (v *Value) Node() *yaml.Node {
	switch {
	case v.node != nil:
		return v.node
	case v.IsAbsent():
		return &yaml.Node{Kind: yaml.ScalarNode}
	}
	node := &yaml.Node{Kind: yaml.SequenceNode}
	if v.Type == source.Mapping {
		node.Kind = yaml.MappingNode
	}
	for i, item := range v.items {
		if v.Type == source.Sequence {
			node.Content = append(node.Content, item.Node())
		} else if !item.IsAbsent() {
			node.Content = append(node.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: v.keys[i]}, item.Node())
		}
	}
	return node
}

// IsAsWritten reports whether the value is known to be a part of the resource, with nothing moved or added.
func (v *Value) IsAsWritten() bool { return v.node != nil && !v.IsImplied }
