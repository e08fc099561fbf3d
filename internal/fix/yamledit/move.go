package yamledit

import (
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/source"
)

func (e *editor) move(from, to source.Field) error {
	nodes, err := e.followExisting(from)
	if err != nil {
		return err
	}
	if to.Within(from) {
		return e.set(from, nest(to[len(from):], nodes.last()))
	}
	if from.Within(to) && len(to) > 0 {
		return e.set(to, nodes.last())
	}
	target, err := e.follow(to)
	if err != nil {
		return err
	}
	targetExists := target.reaches(to)
	if targetExists && !isEmpty(target.last()) {
		return fmt.Errorf("%s is already set", to)
	}
	parent, i := nodes.slot(from)
	if !targetExists && parent.Kind == yaml.MappingNode && areSiblings(from, to) {
		return e.update(e.rename(parent, i, to[len(to)-1]))
	}
	if err := e.copy(nodes, from, to); err != nil {
		return err
	}
	return e.delete(from)
}

func areSiblings(a, b source.Field) bool { return slices.Equal(a[:len(a)-1], b[:len(b)-1]) }

// copy sets a field to the value at the end of a trail. Where both places are in block
// style, it then puts the value's own text there, with its comments.
func (e *editor) copy(nodes trail, from, to source.Field) error {
	before := e.document
	oldParent, oldIndex := nodes.slot(from)
	if err := e.set(to, nodes.last()); err != nil {
		return err
	}
	target, err := e.follow(to)
	if err != nil {
		return err
	}
	if !target.reaches(to) {
		return ErrLayout
	}
	newParent, newIndex := target.slot(to)
	if !isBlockMapping(oldParent) || !isBlockMapping(newParent) {
		return nil
	}
	start := e.childStart(newParent, newIndex)
	end := e.lineEnd(e.childEnd(newParent, newIndex))
	column := e.column(start)
	var entry strings.Builder
	for comment := range strings.Lines(before.commentsAbove(oldParent, oldIndex)) {
		entry.WriteString(strings.TrimLeft(comment, " ") + spaces(column))
	}
	entry.WriteString(e.text[start:e.indicatorEnd(newParent, newIndex)])
	entry.WriteString(before.reindentedValue(oldParent, oldIndex, column))
	if err := e.update(e.splice(start, end, entry.String())); err != nil {
		return err
	}
	return e.dropComments(from)
}

// dropComments removes the comments in and above a field that has been copied,
// which deleting the field would leave behind.
func (e *editor) dropComments(field source.Field) error {
	if err := e.set(field, stringNode("moved")); err != nil {
		return err
	}
	nodes, err := e.followExisting(field)
	if err != nil {
		return err
	}
	parent, i := nodes.slot(field)
	above := e.commentsAbove(parent, i)
	start := e.lineStart(e.childStart(parent, i))
	return e.update(e.splice(start-len(above), start, ""))
}

// commentsAbove returns the lines of comment directly above an indented key,
// and in line with it. One above a top-level key may be about the whole file.
func (d *document) commentsAbove(mapping *yaml.Node, i int) string {
	key := d.childStart(mapping, i)
	if d.column(key) == 0 || !d.startsLine(key) {
		return ""
	}
	commentStart := d.margin(key) + "#"
	end := d.lineStart(key)
	start := end
	for start > 0 && d.hasAt(d.lineStart(start-1), commentStart) {
		start = d.lineStart(start - 1)
	}
	return d.text[start:end]
}

// reindentedValue returns what follows the colon of a block mapping's entry, as it
// would be written below a key in the given column.
func (d *document) reindentedValue(mapping *yaml.Node, i, column int) string {
	start := d.indicatorEnd(mapping, i)
	end := d.lineEnd(d.childEnd(mapping, i))
	lines := strings.Split(d.text[start:end], "\n")
	shift := column - d.startColumn(mapping)
	for j := 1; j < len(lines); j++ {
		if body := strings.TrimLeft(lines[j], " "); body != "" {
			indent := len(lines[j]) - len(body)
			lines[j] = spaces(indent+shift) + body
		}
	}
	return strings.Join(lines, "\n")
}
