package source

import (
	"fmt"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// extent is how large a node is with its aliases written out.
type extent struct{ values, depth int }

// resolver turns what a parser gave into what Tree promises.
type resolver struct {
	tree   *Tree
	masked bool
	// anchored holds the anchored nodes that have been resolved to their end.
	anchored map[*yaml.Node]extent
	// allowance is how many more values aliases may add.
	allowance int
	err       *Error
}

func resolve(tree *Tree, root *yaml.Node, masked bool) (*yaml.Node, *Error) {
	// The allowance grows with the text, so that many small documents cannot
	// each take all of it.
	r := resolver{tree: tree, masked: masked, allowance: min(MaxAliasValues, 10_000+10*len(tree.Text))}
	root, _ = r.node(root, 0)
	if r.err != nil {
		return nil, r.err
	}
	// Each excerpt takes a pass over the text.
	const mostExcerpts = 100
	for i, duplicate := range tree.Duplicates[:min(len(tree.Duplicates), mostExcerpts)] {
		tree.Duplicates[i].Location.Excerpt = tree.unparsedExcerpt(duplicate.Location)
	}
	return root, nil
}

func (r *resolver) fail(node *yaml.Node, message, remedy string) {
	if r.err == nil {
		r.err = r.tree.errorAt(node.Line, node.Column, message, remedy)
	}
}

func (r *resolver) node(node *yaml.Node, depth int) (*yaml.Node, extent) {
	if node.Line == 1 {
		node.Column += r.tree.indent
	}
	node.Line += r.tree.Line - 1
	if node.Kind == yaml.AliasNode {
		return r.alias(node, depth)
	}
	if depth > MaxDepth {
		r.fail(node, tooDeep, flatten)
	}
	if r.masked {
		node.Value = unmask.Replace(node.Value)
	}
	size := extent{values: 1}
	for i, child := range node.Content {
		if r.err != nil {
			return node, size
		}
		var below extent
		node.Content[i], below = r.node(child, depth+1)
		size = extent{size.values + below.values, max(size.depth, below.depth+1)}
	}
	if node.Kind == yaml.MappingNode && r.err == nil {
		r.mapping(node)
	}
	if node.Anchor != "" {
		if r.anchored == nil {
			r.anchored = map[*yaml.Node]extent{}
		}
		r.anchored[node] = size
	}
	return node, size
}

var tooDeep = fmt.Sprintf("values are nested deeper than the limit of %d levels", MaxDepth)

const flatten = "flatten the document, or exclude the file"

func (r *resolver) alias(node *yaml.Node, depth int) (*yaml.Node, extent) {
	size, complete := r.anchored[node.Alias]
	r.allowance -= size.values
	switch {
	case !complete:
		r.fail(node, "the alias refers to a value that contains it", "refer to an anchor outside this value")
	case r.allowance < 0:
		r.fail(
			node,
			"aliases expand the document beyond the limit for its size",
			"use fewer aliases inside anchored values",
		)
	case depth+size.depth > MaxDepth:
		r.fail(node, tooDeep, flatten)
	}
	return node.Alias, size
}

// mapping drops the keys that are written again, and adds the merged ones.
func (r *resolver) mapping(node *yaml.Node) {
	var merges []*yaml.Node
	kept := keySet{content: node.Content[:0]}
	for i := 0; i < len(node.Content); i += 2 {
		key := node.Content[i]
		value := node.Content[i+1]
		if key.Kind != yaml.ScalarNode {
			r.complexKey(node, key)
			return
		}
		if key.Style == 0 && strings.HasPrefix(key.Value, noBreakSpace) {
			r.err = r.tree.noBreakError(key.Line)
			return
		}
		if key.Value == "<<" && key.Style == 0 {
			merges = append(merges, key, value)
		} else if at := kept.find(key.Value); at >= 0 {
			r.duplicate(kept.content[at], key)
			kept.content[at], kept.content[at+1] = key, value
		} else {
			kept.add(key, value)
		}
	}
	for i := 0; i < len(merges); i += 2 {
		r.merge(&kept, merges[i], merges[i+1])
	}
	node.Content = kept.content
}

func (r *resolver) complexKey(mapping, key *yaml.Node) {
	if mapping.Style&yaml.FlowStyle != 0 && key.Kind == yaml.MappingNode || hasTemplateAction(r.tree.line(key.Line)) {
		r.err = r.tree.templateError(key.Line)
		return
	}
	r.fail(key, "a key is a list or a mapping, but must be text", "quote the key")
}

// maxDuplicates keeps a generated file from flooding the report.
const maxDuplicates = 100

func (r *resolver) duplicate(earlier, key *yaml.Node) {
	if len(r.tree.Duplicates) < maxDuplicates {
		location := Location{Path: r.tree.Path, Line: key.Line, Column: key.Column, EndColumn: key.Column + width(key)}
		r.tree.Duplicates = append(
			r.tree.Duplicates,
			Duplicate{Key: key.Value, Location: location, EarlierLine: earlier.Line},
		)
	}
}

// merge adds the keys that are not there yet: a mapping's own keys win, then
// those of the first mapping merged.
func (r *resolver) merge(kept *keySet, mergeKey, value *yaml.Node) {
	mappings := []*yaml.Node{value}
	if value.Kind == yaml.SequenceNode {
		mappings = value.Content
	}
	for _, mapping := range mappings {
		if mapping.Kind != yaml.MappingNode {
			r.fail(mergeKey, "<< merges something that is not a mapping", "give it a mapping, or a list of mappings")
			return
		}
		for key, value := range Pairs(mapping) {
			if kept.find(key.Value) < 0 {
				kept.add(key, value)
			}
		}
	}
}

// keySet is the content of a mapping, indexed once it is long.
type keySet struct {
	content []*yaml.Node
	index   map[string]int
}

func (s *keySet) find(key string) int {
	if s.index != nil {
		return s.index[key] - 1
	}
	for i := 0; i < len(s.content); i += 2 {
		if s.content[i].Value == key {
			return i
		}
	}
	return -1
}

func (s *keySet) add(key, value *yaml.Node) {
	const longestScan = 64
	s.content = append(s.content, key, value)
	if len(s.content) <= longestScan {
		return
	}
	if s.index == nil {
		s.index = map[string]int{}
	}
	for i := 2 * len(s.index); i < len(s.content); i += 2 {
		s.index[s.content[i].Value] = i + 1
	}
}
