package source

import (
	"strings"
	"unicode/utf8"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// Locate gives the place of a field or, where it is absent, of its nearest
// ancestor. The span covers the key, and the value if that shares its line.
// It is safe for concurrent use.
func (t *Tree) Locate(field Field) Location {
	key, value := (*yaml.Node)(nil), t.Root
	for _, step := range field {
		nextKey, next := child(value, step)
		if next == nil {
			break
		}
		key, value = nextKey, next
	}
	return t.At(key, value)
}

// At gives the place of a value of this tree, from its key on unless key is
// nil.
func (t *Tree) At(key, value *yaml.Node) Location {
	if key == nil && value.Kind == yaml.MappingNode && len(value.Content) > 0 && value.Content[0].Line == value.Line &&
		value.Style == 0 {
		key = value.Content[0]
		value = value.Content[1]
	}
	first := key
	if first == nil {
		first = value
	}
	t.once.Do(t.index)
	location := Location{Path: t.Path, Line: first.Line, Column: first.Column}
	if first.Kind == yaml.ScalarNode {
		location.EndColumn = first.Column + width(first)
	}
	at := first.Line - t.Line
	if at < 0 || at >= len(t.lines) || at == 0 && t.indent > 0 || first.Column > longestExcerpt {
		return location
	}
	line := clip(t.lines[at], longestExcerpt)
	last := first
	if value.Line == first.Line && value.Column >= first.Column && (value.Value != "" || value.Style != 0) {
		last = value
	}
	location.EndColumn = max(first.Column+1, endColumn(line, last))
	if !t.secret[first.Line] && !IsSecretLine(t.lines, at) {
		location.Excerpt = line
	}
	return location
}

func (t *Tree) index() {
	t.lines = strings.Split(t.Text, "\n")
	t.secret = map[int]bool{}
	markSecrets(t.Root, t.secret)
	// The tree no longer holds a duplicate's lost value, so nothing vouches for it.
	if len(t.Duplicates) > 0 && (MayHoldSecret(t.Text) || strings.Contains(t.Text, "env")) {
		for _, duplicate := range t.Duplicates {
			t.secret[duplicate.EarlierLine] = true
		}
	}
}

// width is the length of a scalar that is written without escapes.
func width(node *yaml.Node) int {
	length := utf8.RuneCountInString(node.Value)
	if node.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 {
		length += 2
	}
	return length
}

// endColumn is one past the last character of node on its first line.
func endColumn(line string, node *yaml.Node) int {
	characters := []rune(line)
	if node.Column > len(characters) {
		return len(characters) + 1
	}
	rest := string(characters[node.Column-1:])
	switch {
	case rest[0] == '"' || rest[0] == '{' || rest[0] == '[':
		rest = rest[:skipJSON(rest, 0)]
	case node.Style == yaml.SingleQuotedStyle:
		return min(len(characters)+1, node.Column+width(node)+strings.Count(node.Value, "'"))
	case node.Value != "" && strings.HasPrefix(rest, node.Value):
		rest = node.Value
	default:
		rest, _, _ = strings.Cut(rest, " #")
	}
	return node.Column + utf8.RuneCountInString(strings.TrimRight(rest, " \t"))
}

// line returns a line of the file, as far as it lies in the document.
func (d Document) line(number int) string {
	at := d.Line
	for line := range strings.Lines(d.Text) {
		if at == number {
			return strings.TrimSuffix(line, "\n")
		}
		at++
	}
	return ""
}
