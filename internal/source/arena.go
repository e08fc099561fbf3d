package source

import (
	"sync"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// arena allocates the nodes of one tree, and their lists of children. Nodes are
// most of what reading allocates, so Visit uses an arena again and again.
type arena struct {
	nodes   slab[yaml.Node]
	lists   slab[*yaml.Node]
	pending []*yaml.Node
}

var arenas = sync.Pool{New: func() any { return new(arena) }}

// slab hands out parts of a slice, and takes a larger one when that runs out.
type slab[T any] struct{ used []T }

func (s *slab[T]) take(count int) []T {
	const smallest, largest = 32, 4096
	if len(s.used)+count > cap(s.used) {
		s.used = make([]T, 0, max(count, smallest, min(2*cap(s.used), largest)))
	}
	start := len(s.used)
	s.used = s.used[:start+count]
	return s.used[start : start+count : start+count]
}

func (s *slab[T]) reset() {
	clear(s.used)
	s.used = s.used[:0]
}

func (a *arena) reset() {
	a.nodes.reset()
	a.lists.reset()
	a.pending = a.pending[:0]
}

func (a *arena) node(kind yaml.Kind, line, column int) *yaml.Node {
	node := &a.nodes.take(1)[0]
	node.Kind = kind
	node.Line = line
	node.Column = column
	return node
}

// open starts a list of children, which add fills and close returns.
func (a *arena) open() int { return len(a.pending) }

func (a *arena) add(children ...*yaml.Node) { a.pending = append(a.pending, children...) }

func (a *arena) close(mark int) []*yaml.Node {
	list := a.lists.take(len(a.pending) - mark)
	copy(list, a.pending[mark:])
	a.pending = a.pending[:mark]
	return list
}
