// Package yamledit changes fields in the text of a YAML or JSON document, and
// leaves every other line as it was.
package yamledit

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/source"
)

// The reasons for which sound input is left alone, worded for users.
var (
	ErrShared = errors.New("the field is shared through a YAML anchor")
	ErrLayout = errors.New("the file's layout cannot be edited safely")
)

// Apply makes the edits, in order, to the text of one document, whose lines
// end in \n. Their objects are not looked at.
func Apply(text string, edits []finding.Edit) (string, error) {
	e := &editor{}
	if err := e.update(text); err != nil {
		return "", err
	}
	for _, edit := range removalsLast(edits) {
		if err := e.applyChecked(edit); err != nil {
			return "", err
		}
	}
	return e.text, nil
}

// removalsLast postpones the removals that no later edit depends on, so that
// a parent which is to get another child is not taken for empty.
func removalsLast(edits []finding.Edit) []finding.Edit {
	var first, last []finding.Edit
	for i, edit := range edits {
		if edit.Operation == finding.Remove && !slices.ContainsFunc(edits[i+1:], func(later finding.Edit) bool {
			return later.Operation == finding.Move || reach(later).Within(reach(edit)) ||
				reach(edit).Within(reach(later))
		}) {
			last = append(last, edit)
		} else {
			first = append(first, edit)
		}
	}
	return append(first, last...)
}

// reach is the field outside which an edit changes nothing. Taking an item out
// of a list renumbers the rest.
func reach(edit finding.Edit) source.Field {
	if edit.Operation != finding.Remove && edit.Operation != finding.Move {
		return edit.Field
	}
	for i, step := range edit.Field {
		// An object of a List never loses its last field.
		if isIndex(step) && (i != 1 || edit.Field[0] != "items") {
			return edit.Field[:i]
		}
	}
	return edit.Field
}

// editor parses again after each change, so that positions are always true.
type editor struct{ document }

func (e *editor) update(text string) error {
	root, err := parse(text)
	if err != nil {
		return err
	}
	e.text, e.lines, e.root = text, lineStarts(text), root
	e.style = e.detectStyle()
	return nil
}

// applyChecked refuses an edit that changed the meaning of any other field,
// as a line added below a block string can.
func (e *editor) applyChecked(edit finding.Edit) error {
	touched := []source.Field{reach(edit)}
	if edit.Operation == finding.Move {
		touched = append(touched, edit.To)
	}
	before := leavesOutside(e.root, nil, touched)
	if err := e.apply(edit); err != nil {
		return err
	}
	if !slices.Equal(before, leavesOutside(e.root, nil, touched)) {
		return ErrLayout
	}
	return nil
}

func (e *editor) apply(edit finding.Edit) error {
	switch {
	case len(edit.Field) == 0:
		return ErrLayout
	case edit.Operation == finding.Remove:
		return e.delete(edit.Field)
	case edit.Operation == finding.Move:
		return e.move(edit.Field, edit.To)
	}
	value, err := parse(edit.Value)
	if err != nil {
		return fmt.Errorf("the value %q for %s is not YAML", edit.Value, edit.Field)
	}
	if edit.Operation == finding.Append {
		return e.append(edit.Field, value)
	}
	if err := e.set(edit.Field, value); err != nil {
		return err
	}
	if nodes, err := e.followExisting(edit.Field); err != nil || !slices.Equal(leaves(nodes.last()), leaves(value)) {
		return ErrLayout
	}
	return nil
}

// trail holds the nodes along a field, from the root, as far as they exist.
type trail []*yaml.Node

func (t trail) last() *yaml.Node { return t[len(t)-1] }

func (t trail) reaches(field source.Field) bool { return len(t) > len(field) }

// slot returns the parent of the trail's last node, and its place there.
func (t trail) slot(field source.Field) (*yaml.Node, int) {
	parent := t[len(t)-2]
	return parent, childIndex(parent, field[len(t)-2])
}

// follow refuses a field whose text also stands for other fields.
func (e *editor) follow(field source.Field) (trail, error) {
	nodes := trail{e.root}
	for _, step := range field {
		parent := nodes.last()
		i := childIndex(parent, step)
		if i < 0 {
			if inherits(parent, step) {
				return nil, ErrShared
			}
			break
		}
		nodes = append(nodes, child(parent, i))
	}
	if slices.ContainsFunc(nodes, e.isShared) {
		return nil, ErrShared
	}
	return nodes, nil
}

func (e *editor) isShared(n *yaml.Node) bool {
	return n.Alias != nil || n.Anchor != "" && contains(e.root, func(other *yaml.Node) bool { return other.Alias == n })
}

func (e *editor) set(field source.Field, value *yaml.Node) error {
	nodes, err := e.follow(field)
	if err != nil {
		return err
	}
	old := nodes.last()
	missing := field[len(nodes)-1:]
	switch {
	case len(missing) == 0 && sameValue(old, value):
		return nil
	case len(missing) > 0 && (slices.ContainsFunc(missing, isIndex) || !isEmpty(old) && old.Kind != yaml.MappingNode):
		return fmt.Errorf("%s is not written in this file", field)
	case len(missing) > 0 && !isEmpty(old):
		return e.update(e.extend(old, nest(missing, value)))
	case len(nodes) == 1:
		return ErrLayout
	case contains(old, e.isShared):
		return ErrShared
	case old.Kind == yaml.MappingNode && value.Kind == yaml.MappingNode && !isEmpty(old) && !isEmpty(value):
		return e.setEntries(field, old, value)
	}
	parent, i := nodes.slot(field)
	return e.update(e.replace(parent, i, nest(missing, value)))
}

// setEntries replaces a mapping key by key, which spares the lines that agree.
func (e *editor) setEntries(field source.Field, old, value *yaml.Node) error {
	for i := range childCount(value) {
		if err := e.set(field.Key(childName(value, i)), child(value, i)); err != nil {
			return err
		}
	}
	for i := range childCount(old) {
		if key := childName(old, i); childIndex(value, key) < 0 {
			if err := e.delete(field.Key(key)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *editor) append(field source.Field, item *yaml.Node) error {
	nodes, err := e.follow(field)
	items := &yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{item}}
	switch {
	case err != nil:
		return err
	case !nodes.reaches(field) || isEmpty(nodes.last()):
		return e.set(field, items)
	case nodes.last().Kind != yaml.SequenceNode:
		return fmt.Errorf("%s is not a list", field)
	}
	return e.update(e.extend(nodes.last(), items))
}

func (e *editor) delete(field source.Field) error {
	nodes, err := e.followExisting(field)
	if err != nil {
		return err
	}
	for len(nodes) > 1 && childCount(nodes[len(nodes)-2]) == 1 {
		nodes = nodes[:len(nodes)-1]
	}
	if len(nodes) == 1 {
		return errors.New("the change would leave the document empty")
	}
	parent, i := nodes.slot(field)
	return e.update(e.remove(parent, i))
}

// followExisting is follow for a value that is about to go.
func (e *editor) followExisting(field source.Field) (trail, error) {
	nodes, err := e.follow(field)
	switch {
	case err != nil:
		return nil, err
	case !nodes.reaches(field):
		return nil, fmt.Errorf("%s is not written in this file", field)
	case contains(nodes.last(), e.isShared), inherits(nodes[len(nodes)-2], field[len(field)-1]):
		return nil, ErrShared
	}
	return nodes, nil
}

func isIndex(step string) bool {
	_, err := strconv.Atoi(step)
	return err == nil
}
