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
	parent, i := nodes.slot(from)
	switch {
	case err != nil:
		return err
	case target.reaches(to) && !isEmpty(target.last()):
		return fmt.Errorf("%s is already set", to)
	case !target.reaches(to) && parent.Kind == yaml.MappingNode && slices.Equal(from[:len(from)-1], to[:len(to)-1]):
		return e.update(e.rename(parent, i, to[len(to)-1]))
	}
	if err := e.copy(nodes, from, to); err != nil {
		return err
	}
	return e.delete(from)
}

// copy carries the value's own text over, comments and all, where both places
// are in block style.
func (e *editor) copy(nodes trail, from, to source.Field) error {
	origin := e.document
	parent, i := nodes.slot(from)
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
	home, j := target.slot(to)
	if !isBlockMapping(parent) || !isBlockMapping(home) {
		return nil
	}
	key := e.childStart(home, j)
	var moved strings.Builder
	for comment := range strings.Lines(origin.commentsAbove(parent, i)) {
		moved.WriteString(strings.TrimLeft(comment, " ") + spaces(e.column(key)))
	}
	moved.WriteString(e.text[key:e.introEnd(home, j)] + origin.cut(parent, i, e.column(key)))
	if err := e.update(e.splice(key, e.lineEnd(e.childEnd(home, j)), moved.String())); err != nil {
		return err
	}
	return e.dropComments(from)
}

// dropComments clears a value, and the comments above its key, that have moved.
func (e *editor) dropComments(field source.Field) error {
	if err := e.set(field, text("moved")); err != nil {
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

func isBlockMapping(n *yaml.Node) bool { return n.Kind == yaml.MappingNode && isBlock(n) }

// commentsAbove returns the lines of comment directly above an indented key,
// and in line with it. One above a top-level key may be about the whole file.
func (d *document) commentsAbove(mapping *yaml.Node, i int) string {
	key := d.childStart(mapping, i)
	end := d.lineStart(key)
	start := end
	for start > 0 && d.column(key) > 0 && d.startsLine(key) && d.has(d.lineStart(start-1), d.margin(key)+"#") {
		start = d.lineStart(start - 1)
	}
	return d.text[start:end]
}
