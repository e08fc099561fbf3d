package yamledit

import (
	"slices"
	"strconv"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/source"
)

// isBlock reports whether a node is a collection that is written without brackets.
func isBlock(n *yaml.Node) bool { return len(n.Content) > 0 && n.Style&yaml.FlowStyle == 0 }

func isBlockMapping(n *yaml.Node) bool { return n.Kind == yaml.MappingNode && isBlock(n) }

func isBlockScalar(n *yaml.Node) bool { return n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 }

func isQuoted(n *yaml.Node) bool { return n.Style&(yaml.DoubleQuotedStyle|yaml.SingleQuotedStyle) != 0 }

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.ShortTag() == yaml.NodeTagNull }

// isAbsent tells the value of `key:` from a null that is spelt out.
func isAbsent(n *yaml.Node) bool { return isNull(n) && n.Value == "" }

func isEmpty(n *yaml.Node) bool {
	isCollection := n.Kind == yaml.MappingNode || n.Kind == yaml.SequenceNode
	return isNull(n) || (isCollection && len(n.Content) == 0)
}

func hasEntries(n *yaml.Node) bool { return n.Kind == yaml.MappingNode && len(n.Content) > 0 }

// childCount counts the entries of a mapping, or the items of a sequence.
func childCount(n *yaml.Node) int {
	if n.Kind == yaml.MappingNode {
		return len(n.Content) / 2
	}
	return len(n.Content)
}

func child(n *yaml.Node, i int) *yaml.Node {
	if n.Kind == yaml.MappingNode {
		return n.Content[2*i+1]
	}
	return n.Content[i]
}

func childKey(mapping *yaml.Node, i int) *yaml.Node { return mapping.Content[2*i] }

// childName is the step of a field that leads to a child.
func childName(n *yaml.Node, i int) string {
	if n.Kind == yaml.MappingNode {
		return childKey(n, i).Value
	}
	return strconv.Itoa(i)
}

// childIndex returns -1 for a missing step. Of duplicate keys the last counts.
func childIndex(n *yaml.Node, step string) int {
	for i := childCount(n) - 1; i >= 0; i-- {
		if childName(n, i) == step {
			return i
		}
	}
	return -1
}

// contains reports whether n or a node below it passes the test.
func contains(n *yaml.Node, test func(*yaml.Node) bool) bool {
	return test(n) || slices.ContainsFunc(n.Content, func(c *yaml.Node) bool { return contains(c, test) })
}

// allNodes lists n and all below it, in the order in which they are written.
func allNodes(n *yaml.Node) []*yaml.Node {
	nodes := []*yaml.Node{n}
	for _, below := range n.Content {
		nodes = append(nodes, allNodes(below)...)
	}
	return nodes
}

// inherits reports whether a mapping may get a key through `<<`.
func inherits(mapping *yaml.Node, key string) bool {
	i := childIndex(mapping, "<<")
	if i < 0 {
		return false
	}
	bases := []*yaml.Node{child(mapping, i)}
	if bases[0].Kind == yaml.SequenceNode {
		bases = bases[0].Content
	}
	return slices.ContainsFunc(bases, func(base *yaml.Node) bool {
		if base.Alias != nil {
			base = base.Alias
		}
		// A base that merges in turn is assumed to have the key. Following it might go round a cycle of aliases.
		return childIndex(base, key) >= 0 || childIndex(base, "<<") >= 0
	})
}

func stringNode(value string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: yaml.NodeTagString, Value: value}
}

// nest puts value below the keys of field.
func nest(field source.Field, value *yaml.Node) *yaml.Node {
	for _, key := range slices.Backward(field) {
		value = &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{stringNode(key), value}}
	}
	return value
}

func sameValue(a, b *yaml.Node) bool {
	sameNode := a.Kind == b.Kind && a.Value == b.Value && a.ShortTag() == b.ShortTag()
	return sameNode && slices.EqualFunc(a.Content, b.Content, sameValue)
}

// sortedLeaves describes a value in a way that does not depend on its layout or the order of its keys.
func sortedLeaves(n *yaml.Node) []string {
	leaves := leavesOutside(n, nil, nil)
	slices.Sort(leaves)
	return leaves
}

// leavesOutside writes the path, tag and value of each node without children below n, which
// is at the given path. It leaves out those that lie within one of the fields, or on the way to one.
func leavesOutside(n *yaml.Node, at source.Field, fields []source.Field) []string {
	if slices.ContainsFunc(fields, at.Within) {
		return nil
	}
	var found []string
	for i := range childCount(n) {
		found = append(found, leavesOutside(child(n, i), at.Key(childName(n, i)), fields)...)
	}
	liesBelow := func(field source.Field) bool { return field.Within(at) }
	if len(n.Content) == 0 && !slices.ContainsFunc(fields, liesBelow) {
		found = append(found, at.String()+n.ShortTag()+n.Value)
	}
	return found
}
