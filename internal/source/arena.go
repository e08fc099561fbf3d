package source

import "sigs.k8s.io/kustomize/kyaml/yaml"

// arenaChunk is about the size of a small object, so little of it is wasted.
const arenaChunk = 32

// arena allocates the nodes of one tree, and their lists of children, in
// chunks.
type arena struct {
	nodes   []yaml.Node
	lists   []*yaml.Node
	pending []*yaml.Node
}

func (a *arena) node(kind yaml.Kind, line, column int) *yaml.Node {
	if len(a.nodes) == 0 {
		a.nodes = make([]yaml.Node, arenaChunk)
	}
	node := &a.nodes[0]
	a.nodes = a.nodes[1:]
	node.Kind, node.Line, node.Column = kind, line, column
	return node
}

// open starts a list of children, which add fills and close returns.
func (a *arena) open() int { return len(a.pending) }

func (a *arena) add(children ...*yaml.Node) {
	if a.pending == nil {
		a.pending = make([]*yaml.Node, 0, arenaChunk)
	}
	a.pending = append(a.pending, children...)
}

func (a *arena) close(mark int) []*yaml.Node {
	count := len(a.pending) - mark
	if count == 0 {
		return nil
	}
	if len(a.lists) < count {
		a.lists = make([]*yaml.Node, max(count, arenaChunk))
	}
	list := a.lists[:count:count]
	copy(list, a.pending[mark:])
	a.lists, a.pending = a.lists[count:], a.pending[:mark]
	return list
}
