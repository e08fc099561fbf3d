package source

import (
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// resolver turns the parser's nodes into those of a Tree. It moves them to the lines of
// the file, resolves aliases and merge keys, drops duplicate keys, and enforces the limits.
type resolver struct {
	tree      *Tree
	isEscaped bool
	// anchored holds the sizes of the anchored nodes that have been resolved to their end.
	anchored map[*yaml.Node]expandedSize
	// allowance is how many more values aliases may add.
	allowance int
	// err is the first error.
	err *Error
}

// expandedSize is how large a node is with its aliases written out.
type expandedSize struct{ values, depth int }

// maxDuplicates keeps a generated file from flooding the report.
const maxDuplicates = 100

func resolve(tree *Tree, root *yaml.Node, isEscaped bool) (*yaml.Node, *Error) {
	// The allowance grows with the text, so that many small documents cannot each take the maximum.
	const baseAllowance, allowancePerByte = 10_000, 10
	allowance := min(MaxAliasValues, baseAllowance+allowancePerByte*len(tree.Text))
	r := resolver{tree: tree, isEscaped: isEscaped, allowance: allowance}
	root, _ = r.resolveNode(root, 0)
	if r.err != nil {
		return nil, r.err
	}
	for i := range tree.Duplicates {
		location := &tree.Duplicates[i].Location
		location.Excerpt = tree.maskedExcerpt(*location)
	}
	return root, nil
}

func (r *resolver) fail(node *yaml.Node, message, remedy string) {
	if r.err == nil {
		r.err = r.tree.errorAt(node.Line, node.Column, message, remedy)
	}
}

// resolveNode returns the node that takes this one's place.
func (r *resolver) resolveNode(node *yaml.Node, depth int) (*yaml.Node, expandedSize) {
	if node.Line == 1 {
		node.Column += r.tree.indent
	}
	node.Line += r.tree.Line - 1
	if node.Kind == yaml.AliasNode {
		return r.resolveAlias(node, depth)
	}
	if depth > MaxDepth {
		r.fail(node, tooDeepMessage, tooDeepRemedy)
	}
	if r.isEscaped {
		node.Value = unescaper.Replace(node.Value)
	}
	size := expandedSize{values: 1}
	for i, child := range node.Content {
		if r.err != nil {
			return node, size
		}
		resolved, childSize := r.resolveNode(child, depth+1)
		node.Content[i] = resolved
		size.values += childSize.values
		size.depth = max(size.depth, childSize.depth+1)
	}
	if node.Kind == yaml.MappingNode && r.err == nil {
		r.resolveKeys(node)
	}
	if node.Anchor != "" {
		if r.anchored == nil {
			r.anchored = map[*yaml.Node]expandedSize{}
		}
		r.anchored[node] = size
	}
	return node, size
}

func (r *resolver) resolveAlias(node *yaml.Node, depth int) (*yaml.Node, expandedSize) {
	size, isComplete := r.anchored[node.Alias]
	r.allowance -= size.values
	switch {
	case !isComplete:
		r.fail(node, "the alias refers to a value that contains it", "refer to an anchor outside this value")
	case r.allowance < 0:
		const message = "aliases expand the document beyond the limit for its size"
		r.fail(node, message, "use fewer aliases inside anchored values")
	case depth+size.depth > MaxDepth:
		r.fail(node, tooDeepMessage, tooDeepRemedy)
	}
	return node.Alias, size
}

// resolveKeys keeps the last value of each key of a mapping, and adds the keys that << merges in.
func (r *resolver) resolveKeys(mapping *yaml.Node) {
	var merges []*yaml.Node
	kept := keySet{content: mapping.Content[:0]}
	for i := 0; i < len(mapping.Content); i += 2 {
		key := mapping.Content[i]
		value := mapping.Content[i+1]
		if key.Kind != yaml.ScalarNode {
			r.refuseComplexKey(mapping, key)
			return
		}
		isPlain := key.Style == 0
		if isPlain && strings.HasPrefix(key.Value, noBreakSpace) {
			r.err = r.tree.noBreakError(key.Line)
			return
		}
		if isPlain && key.Value == "<<" {
			merges = append(merges, key, value)
			continue
		}
		if at, isDuplicate := kept.find(key.Value); isDuplicate {
			r.recordDuplicate(kept.content[at], key)
			kept.content[at] = key
			kept.content[at+1] = value
			continue
		}
		kept.add(key, value)
	}
	for i := 0; i < len(merges); i += 2 {
		r.merge(&kept, merges[i], merges[i+1])
	}
	mapping.Content = kept.content
}

func (r *resolver) refuseComplexKey(mapping, key *yaml.Node) {
	// YAML reads a template's {{ x }} as a flow mapping whose key is a mapping.
	isDoubleBraces := mapping.Style&yaml.FlowStyle != 0 && key.Kind == yaml.MappingNode
	if isDoubleBraces || hasTemplateAction(r.tree.line(key.Line)) {
		r.err = r.tree.templateError(key.Line)
		return
	}
	r.fail(key, "a key is a list or a mapping, but must be text", "quote the key")
}

func (r *resolver) recordDuplicate(earlier, key *yaml.Node) {
	if len(r.tree.Duplicates) >= maxDuplicates {
		return
	}
	location := Location{Path: r.tree.Path, Line: key.Line, Column: key.Column, EndColumn: key.Column + width(key)}
	duplicate := Duplicate{Key: key.Value, Location: location, EarlierLine: earlier.Line}
	r.tree.Duplicates = append(r.tree.Duplicates, duplicate)
}

// merge adds the keys that are not there yet: a mapping's own keys win, then
// those of the first mapping merged.
func (r *resolver) merge(kept *keySet, mergeKey, merged *yaml.Node) {
	mappings := []*yaml.Node{merged}
	if merged.Kind == yaml.SequenceNode {
		mappings = merged.Content
	}
	for _, mapping := range mappings {
		if mapping.Kind != yaml.MappingNode {
			r.fail(mergeKey, "<< merges something that is not a mapping", "give it a mapping, or a list of mappings")
			return
		}
		for key, value := range Pairs(mapping) {
			if _, isSet := kept.find(key.Value); !isSet {
				kept.add(key, value)
			}
		}
	}
}

// keySet holds the alternating keys and values of a mapping. It searches a
// short one in order, and indexes a long one.
type keySet struct {
	content []*yaml.Node
	// index maps each key to its position in content.
	index map[string]int
}

func (s *keySet) find(key string) (at int, found bool) {
	if s.index != nil {
		at, found = s.index[key]
		return at, found
	}
	for i := 0; i < len(s.content); i += 2 {
		if s.content[i].Value == key {
			return i, true
		}
	}
	return 0, false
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
		s.index[s.content[i].Value] = i
	}
}
