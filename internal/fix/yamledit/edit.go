// Package yamledit changes fields in the text of a YAML or JSON document, and
// leaves every other line as it was.
//
// Apply works through the edits, and checks after each that no other field has
// changed (edit.go). An editor finds the nodes of a field and chooses what to do
// (editor.go, move.go). A document knows where each node lies in the text
// (document.go, text.go) and splices new text in (splice.go), which is written
// in the style of the rest (render.go).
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

// The reasons for which a valid document is not edited, worded for users.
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
		if edit.Operation == finding.Remove && canGoAfter(edit, edits[i+1:]) {
			last = append(last, edit)
		} else {
			first = append(first, edit)
		}
	}
	return append(first, last...)
}

func canGoAfter(removal finding.Edit, laterEdits []finding.Edit) bool {
	removed := affectedField(removal)
	for _, later := range laterEdits {
		affected := affectedField(later)
		overlaps := affected.Within(removed) || removed.Within(affected)
		if overlaps || later.Operation == finding.Move {
			return false
		}
	}
	return true
}

// affectedField is the one outside which an edit changes nothing. For an edit
// that may take an item out of a list, and so renumber the rest, it is the list.
func affectedField(edit finding.Edit) source.Field {
	if edit.Operation != finding.Remove && edit.Operation != finding.Move {
		return edit.Field
	}
	for i, step := range edit.Field {
		// An object of a List never loses its last field, and so is never taken out.
		isObjectOfList := i == 1 && edit.Field[0] == "items"
		if isIndex(step) && !isObjectOfList {
			return edit.Field[:i]
		}
	}
	return edit.Field
}

// applyChecked refuses an edit that changed the meaning of any other field,
// as a line added below a block string can.
func (e *editor) applyChecked(edit finding.Edit) error {
	touched := []source.Field{affectedField(edit)}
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
	if !e.hasValue(edit.Field, value) {
		return ErrLayout
	}
	return nil
}

func (e *editor) hasValue(field source.Field, value *yaml.Node) bool {
	nodes, err := e.followExisting(field)
	return err == nil && slices.Equal(sortedLeaves(nodes.last()), sortedLeaves(value))
}

func isIndex(step string) bool {
	_, err := strconv.Atoi(step)
	return err == nil
}
