package yamledit

import (
	"fmt"
	"slices"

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
	home, j := target.slot(to)
	if !isBlockMapping(parent) || !isBlockMapping(home) {
		return nil
	}
	raw := origin.cut(parent, i, e.column(e.start(home)))
	if err := e.update(e.splice(e.introEnd(home, j), e.lineEnd(e.childEnd(home, j)), raw)); err != nil {
		return err
	}
	// The comments have moved, and must not also stay behind.
	return e.set(from, text("moved"))
}

func isBlockMapping(n *yaml.Node) bool { return n.Kind == yaml.MappingNode && isBlock(n) }
