package yamledit

import (
	"slices"
	"strconv"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/source"
)

func isBlock(n *yaml.Node) bool { return len(n.Content) > 0 && n.Style&yaml.FlowStyle == 0 }

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.ShortTag() == yaml.NodeTagNull }

// isAbsent tells the value of `key:` from a null that is spelt out.
func isAbsent(n *yaml.Node) bool { return isNull(n) && n.Value == "" }

func isEmpty(n *yaml.Node) bool {
	return isNull(n) || len(n.Content) == 0 && (n.Kind == yaml.MappingNode || n.Kind == yaml.SequenceNode)
}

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

func childName(n *yaml.Node, i int) string {
	if n.Kind == yaml.MappingNode {
		return n.Content[2*i].Value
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

// inherits reports whether a mapping gets a key through `<<`.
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
		// A base that merges in turn is not followed: aliases may form a cycle.
		return childIndex(base, key) >= 0 || childIndex(base, "<<") >= 0
	})
}

func text(value string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: yaml.NodeTagString, Value: value}
}

// nest puts value below the keys of field.
func nest(field source.Field, value *yaml.Node) *yaml.Node {
	for _, key := range slices.Backward(field) {
		value = &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{text(key), value}}
	}
	return value
}

func sameValue(a, b *yaml.Node) bool {
	return a.Kind == b.Kind && a.Value == b.Value && a.ShortTag() == b.ShortTag() &&
		slices.EqualFunc(a.Content, b.Content, sameValue)
}

func leaves(n *yaml.Node) []string { return slices.Sorted(slices.Values(leavesOutside(n, nil, nil))) }

// leavesOutside lists the scalars of n that lie within none of the fields.
func leavesOutside(n *yaml.Node, at source.Field, fields []source.Field) []string {
	if slices.ContainsFunc(fields, at.Within) {
		return nil
	}
	var found []string
	for i := range childCount(n) {
		found = append(found, leavesOutside(child(n, i), at.Key(childName(n, i)), fields)...)
	}
	if len(n.Content) == 0 && !slices.ContainsFunc(fields, func(f source.Field) bool { return f.Within(at) }) {
		found = append(found, at.String()+n.ShortTag()+n.Value)
	}
	return found
}
