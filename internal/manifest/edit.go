package manifest

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/source"
)

// Edited returns the object as it would be after the edits, all of which it
// applies whatever their Object. The result keeps the Origin and the Ignores,
// and the object itself is not changed.
func Edited(object *Object, edits []finding.Edit) (*Object, error) {
	root := object.Node()
	if root == nil {
		return nil, fmt.Errorf("%s was not read from a file", object.Ref)
	}
	root, err := EditedNode(root, edits)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", object.Ref, err)
	}
	from := *object.written
	from.edited, from.kind = root, typeOf(root, from.kind)
	// Whoever read the object may have put it in another namespace since.
	options := *from.options
	options.Namespace, from.options = object.Ref.Namespace, &options
	edited := decodeObject(root, &from)
	edited.Origin = object.Origin
	edited.Ignores = object.Ignores
	edited.Assumption = object.Assumption
	edited.Sync = object.Sync
	return edited, nil
}

// EditedNode is Edited for any parsed document.
func EditedNode(root *yaml.Node, edits []finding.Edit) (*yaml.Node, error) {
	root = copyNode(root)
	for _, edit := range edits {
		if err := apply(root, edit); err != nil {
			return nil, fmt.Errorf("cannot edit %s: %w", edit.Field, err)
		}
	}
	return root, nil
}

// WithShortestRelease gives the object as a release with a name of one letter
// would have it, or nil unless it was rendered as MadeUpRelease.
func WithShortestRelease(object *Object) *Object {
	if object.written == nil || !object.written.options.NamelessRelease {
		return nil
	}
	from := *object.written
	options := *object.written.options
	options.NamelessRelease = false
	from.options, from.edited = &options, copyNode(object.Node())
	for nodes := []*yaml.Node{from.edited}; len(nodes) > 0; nodes = append(nodes[1:], nodes[0].Content...) {
		nodes[0].Value = strings.ReplaceAll(nodes[0].Value, MadeUpRelease, "r")
	}
	return decodeObject(from.edited, &from)
}

// copyNode also parts the nodes that aliases share.
func copyNode(node *yaml.Node) *yaml.Node {
	copied := *node
	copied.Anchor = ""
	copied.Content = make([]*yaml.Node, len(node.Content))
	for i, child := range node.Content {
		copied.Content[i] = copyNode(child)
	}
	return &copied
}

var errAbsent = errors.New("the field is absent")

func apply(root *yaml.Node, edit finding.Edit) error {
	if len(edit.Field) == 0 {
		return errAbsent
	}
	if edit.Operation == finding.Remove || edit.Operation == finding.Move {
		return takeOut(root, edit)
	}
	value, syntaxErr := source.ParseOne("the new value", []byte(edit.Value))
	if syntaxErr != nil {
		return syntaxErr
	}
	target, err := makePath(root, edit.Field)
	switch {
	case err != nil:
		return err
	case edit.Operation == finding.Set:
		*target = *value.Root
	case source.TypeOf(target) == source.Null:
		*target = yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{value.Root}}
	case target.Kind == yaml.SequenceNode:
		target.Content = append(target.Content, value.Root)
	default:
		return errors.New("the field is not a list")
	}
	return nil
}

func takeOut(root *yaml.Node, edit finding.Edit) error {
	value := source.Get(root, edit.Field...)
	if value == nil {
		return errAbsent
	}
	field := edit.Field
	detach(root, field)
	if edit.Operation == finding.Move {
		target, err := makePath(root, edit.To)
		if err != nil {
			return err
		}
		if source.TypeOf(target) != source.Null {
			return fmt.Errorf("%s is already set", edit.To)
		}
		*target = *value
	}
	for field = field[:len(field)-1]; len(field) > 0 && len(source.Get(root, field...).Content) == 0; field = field[:len(field)-1] {
		detach(root, field)
	}
	return nil
}

// detach removes a field that exists.
func detach(root *yaml.Node, field source.Field) {
	parent := source.Get(root, field[:len(field)-1]...)
	at := slices.Index(parent.Content, source.Get(root, field...))
	if parent.Kind == yaml.MappingNode {
		parent.Content = slices.Delete(parent.Content, at-1, at+1)
	} else {
		parent.Content = slices.Delete(parent.Content, at, at+1)
	}
}

// makePath returns the node of a field, and makes a null one if it is absent.
func makePath(node *yaml.Node, field source.Field) (*yaml.Node, error) {
	for i, step := range field {
		if next := source.Get(node, step); next != nil {
			node = next
			continue
		}
		if source.TypeOf(node) == source.Null {
			*node = yaml.Node{Kind: yaml.MappingNode}
			if step == "0" {
				node.Kind = yaml.SequenceNode
			}
		}
		next := &yaml.Node{Kind: yaml.ScalarNode}
		switch {
		case node.Kind == yaml.MappingNode:
			node.Content = append(node.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: step}, next)
		case node.Kind == yaml.SequenceNode && step == strconv.Itoa(len(node.Content)):
			node.Content = append(node.Content, next)
		default:
			return nil, fmt.Errorf("%s cannot hold %s", field[:i], step)
		}
		node = next
	}
	return node, nil
}
