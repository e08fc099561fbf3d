package manifest

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/source"
)

// Edited returns a copy of an object with the edits applied, whichever Object they
// name. The copy keeps the Origin and the Ignores.
func Edited(object *Object, edits []finding.Edit) (*Object, error) {
	root := object.Node()
	if root == nil {
		return nil, fmt.Errorf("%s was not read from a file", object.Ref)
	}
	root, err := EditedNode(root, edits)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", object.Ref, err)
	}
	options := *object.readFrom.options
	// The caller of Read may have put the object in another namespace since.
	options.Namespace = object.Ref.Namespace
	from := *object.readFrom
	from.edited = root
	from.typeMeta = typeOf(root, from.typeMeta)
	from.options = &options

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

// copyNode makes a deep copy, in which aliases share no nodes.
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
		return removeOrMove(root, edit)
	}
	return setOrAppend(root, edit)
}

func setOrAppend(root *yaml.Node, edit finding.Edit) error {
	value, syntaxErr := source.ParseOne("the new value", []byte(edit.Value))
	if syntaxErr != nil {
		return syntaxErr
	}
	target, err := makePath(root, edit.Field)
	if err != nil {
		return err
	}
	if edit.Operation == finding.Set {
		*target = *value.Root
		return nil
	}
	if !source.Has(target) {
		*target = yaml.Node{Kind: yaml.SequenceNode}
	}
	if target.Kind != yaml.SequenceNode {
		return errors.New("the field is not a list")
	}
	target.Content = append(target.Content, value.Root)
	return nil
}

func removeOrMove(root *yaml.Node, edit finding.Edit) error {
	value := source.Get(root, edit.Field...)
	if value == nil {
		return errAbsent
	}
	detach(root, edit.Field)
	if edit.Operation == finding.Move {
		target, err := makePath(root, edit.To)
		if err != nil {
			return err
		}
		if source.Has(target) {
			return fmt.Errorf("%s is already set", edit.To)
		}
		*target = *value
	}
	detachEmpty(root, edit.Field.Parent())
	return nil
}

// detachEmpty removes a field if it is empty, and then each ancestor that this leaves empty.
func detachEmpty(root *yaml.Node, field source.Field) {
	for len(field) > 0 && len(source.Get(root, field...).Content) == 0 {
		detach(root, field)
		field = field.Parent()
	}
}

// detach removes a field that exists.
func detach(root *yaml.Node, field source.Field) {
	parent := source.Get(root, field.Parent()...)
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
		if !source.Has(node) {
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
