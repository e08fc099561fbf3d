package yamledit

import (
	"errors"
	"fmt"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/source"
)

// editor parses again after each change, so that positions are always true.
type editor struct{ document }

func (e *editor) update(text string) error {
	root, err := parse(text)
	if err != nil {
		return err
	}
	e.document = document{text: text, lineStarts: lineStarts(text), root: root}
	e.style = e.detectStyle()
	return nil
}

// trail holds the nodes along a field, from the root, as far as they exist.
type trail []*yaml.Node

func (t trail) last() *yaml.Node { return t[len(t)-1] }

// parent is that of the last node.
func (t trail) parent() *yaml.Node { return t[len(t)-2] }

func (t trail) endsAtRoot() bool { return len(t) == 1 }

func (t trail) reaches(field source.Field) bool { return len(t) > len(field) }

// slot returns the parent of the trail's last node, and its index there.
func (t trail) slot(field source.Field) (parent *yaml.Node, index int) {
	lastStep := field[len(t)-2]
	return t.parent(), childIndex(t.parent(), lastStep)
}

// follow gives the trail of a field. It refuses one whose text also stands for other fields.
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

// followExisting is follow for a value that is about to go. So it also refuses one that
// holds a shared node, or that hides a value which its mapping inherits.
func (e *editor) followExisting(field source.Field) (trail, error) {
	nodes, err := e.follow(field)
	switch {
	case err != nil:
		return nil, err
	case !nodes.reaches(field):
		return nil, notWritten(field)
	case contains(nodes.last(), e.isShared), inherits(nodes.parent(), field[len(field)-1]):
		return nil, ErrShared
	}
	return nodes, nil
}

func notWritten(field source.Field) error { return fmt.Errorf("%s is not written in this file", field) }

// isShared reports whether a node is an alias, or has an anchor that an alias uses.
func (e *editor) isShared(n *yaml.Node) bool {
	if n.Alias != nil {
		return true
	}
	isItsAlias := func(other *yaml.Node) bool { return other.Alias == n }
	return n.Anchor != "" && contains(e.root, isItsAlias)
}

func (e *editor) set(field source.Field, value *yaml.Node) error {
	nodes, err := e.follow(field)
	if err != nil {
		return err
	}
	if !nodes.reaches(field) {
		return e.create(nodes, field, value)
	}
	if sameValue(nodes.last(), value) {
		return nil
	}
	return e.overwrite(nodes, field, value)
}

// create adds a field that is absent, with those of its ancestors that are absent too.
func (e *editor) create(nodes trail, field source.Field, value *yaml.Node) error {
	ancestor := nodes.last()
	absentSteps := field[len(nodes)-1:]
	canTakeKeys := isEmpty(ancestor) || ancestor.Kind == yaml.MappingNode
	if !canTakeKeys || slices.ContainsFunc(absentSteps, isIndex) {
		return notWritten(field)
	}
	addition := nest(absentSteps, value)
	if isEmpty(ancestor) {
		return e.overwrite(nodes, field, addition)
	}
	return e.update(e.extend(ancestor, addition))
}

// overwrite gives the last node of a trail another value.
func (e *editor) overwrite(nodes trail, field source.Field, value *yaml.Node) error {
	old := nodes.last()
	switch {
	case nodes.endsAtRoot():
		return ErrLayout
	case contains(old, e.isShared):
		return ErrShared
	case hasEntries(old) && hasEntries(value):
		return e.setEntries(field, old, value)
	}
	parent, i := nodes.slot(field)
	return e.update(e.replace(parent, i, value))
}

// setEntries replaces a mapping key by key, which spares the lines that agree.
func (e *editor) setEntries(field source.Field, old, value *yaml.Node) error {
	for i := range childCount(value) {
		if err := e.set(field.Key(childName(value, i)), child(value, i)); err != nil {
			return err
		}
	}
	for i := range childCount(old) {
		key := childName(old, i)
		if childIndex(value, key) >= 0 {
			continue
		}
		if err := e.delete(field.Key(key)); err != nil {
			return err
		}
	}
	return nil
}

func (e *editor) append(field source.Field, item *yaml.Node) error {
	nodes, err := e.follow(field)
	if err != nil {
		return err
	}
	items := &yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{item}}
	switch {
	case !nodes.reaches(field) || isEmpty(nodes.last()):
		return e.set(field, items)
	case nodes.last().Kind != yaml.SequenceNode:
		return fmt.Errorf("%s is not a list", field)
	}
	return e.update(e.extend(nodes.last(), items))
}

// delete removes a field, with those of its ancestors that would be left empty.
func (e *editor) delete(field source.Field) error {
	nodes, err := e.followExisting(field)
	if err != nil {
		return err
	}
	for !nodes.endsAtRoot() && childCount(nodes.parent()) == 1 {
		nodes = nodes[:len(nodes)-1]
	}
	if nodes.endsAtRoot() {
		return errors.New("the change would leave the document empty")
	}
	parent, i := nodes.slot(field)
	return e.update(e.remove(parent, i))
}
