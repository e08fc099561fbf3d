package source

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// Locate gives the place of a field or, where it is absent, of its nearest
// ancestor. The span covers the key, and the value if that shares its line.
// It is safe for concurrent use.
func (t *Tree) Locate(field Field) Location {
	var key *yaml.Node
	value := t.Root
	for _, step := range field {
		nextKey, nextValue := child(value, step)
		if nextValue == nil {
			break
		}
		key = nextKey
		value = nextValue
	}
	return t.At(key, value)
}

// At gives the place of a value of this tree. The span starts at its key, which may be nil.
func (t *Tree) At(key, value *yaml.Node) Location {
	if key == nil && startsWithFirstKey(value) {
		key = value.Content[0]
		value = value.Content[1]
	}
	first := cmp.Or(key, value)
	location := Location{Path: t.Path, Line: first.Line, Column: first.Column}
	if first.Kind == yaml.ScalarNode {
		location.EndColumn = first.Column + width(first)
	}
	t.indexed.Do(t.index)
	if !t.canShow(location, len(t.lines)) {
		return location
	}
	index := first.Line - t.Line
	line := clip(t.lines[index], longestExcerpt)
	last := first
	if isWrittenAfter(value, first) {
		last = value
	}
	location.EndColumn = max(first.Column+1, endColumn(line, last))
	if !t.secretLines[first.Line] && !IsSecretLine(t.lines, index) {
		location.Excerpt = line
	}
	return location
}

// startsWithFirstKey reports whether a node is a block mapping, which has no text of its own to point at.
func startsWithFirstKey(node *yaml.Node) bool {
	isBlockMapping := node.Kind == yaml.MappingNode && node.Style == 0
	return isBlockMapping && len(node.Content) > 0 && node.Content[0].Line == node.Line
}

// isWrittenAfter reports whether a value has text that follows another node on its line.
func isWrittenAfter(value, first *yaml.Node) bool {
	hasText := value.Value != "" || value.Style != 0
	return hasText && value.Line == first.Line && value.Column >= first.Column
}

func (t *Tree) index() {
	t.lines = strings.Split(t.Text, "\n")
	t.secretLines = map[int]bool{}
	markSecrets(t.Root, t.secretLines)
	if len(t.Duplicates) == 0 {
		return
	}
	// The earlier value of a duplicate key is not in the tree, so markSecrets cannot judge it.
	if MayHoldSecret(t.Text) || strings.Contains(t.Text, "env") {
		for _, duplicate := range t.Duplicates {
			t.secretLines[duplicate.EarlierLine] = true
		}
	}
}

// width is the length of a scalar that is written without escapes.
func width(node *yaml.Node) int {
	length := utf8.RuneCountInString(node.Value)
	if isQuoted := node.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0; isQuoted {
		length += 2
	}
	return length
}

// endColumn is one past the last character of node on its first line.
func endColumn(line string, node *yaml.Node) int {
	characters := []rune(line)
	lineEnd := len(characters) + 1
	if node.Column >= lineEnd {
		return lineEnd
	}
	written := string(characters[node.Column-1:])
	switch {
	case written[0] == '"' || opensJSONCollection(written[0]):
		written = written[:skipJSON(written, 0)]
	case node.Style == yaml.SingleQuotedStyle:
		doubledQuotes := strings.Count(node.Value, "'")
		return min(lineEnd, node.Column+width(node)+doubledQuotes)
	case node.Value != "" && strings.HasPrefix(written, node.Value):
		written = node.Value
	default:
		written, _, _ = strings.Cut(written, " #")
	}
	return node.Column + utf8.RuneCountInString(strings.TrimRight(written, " \t"))
}
