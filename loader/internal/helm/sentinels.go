package helm

import (
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/source"
)

// sentinel is what Probe puts into a value, to recognise it in the output.
type sentinel int

// firstSentinel is small enough for a template to loop over, and unusual enough to be nobody's value.
const firstSentinel sentinel = 613

// sentinelOf gives the sentinel of the mark at an index of its group.
func sentinelOf(index int) sentinel { return firstSentinel + sentinel(index) }

func (s sentinel) digits() string { return strconv.Itoa(int(s)) }

func (s sentinel) word() string { return "schedlint" + s.digits() }

// insert puts a sentinel into a copy of the marked value.
func (m mark) insert(value any, s sentinel) any {
	switch value := value.(type) {
	case map[string]any:
		return addKey(value, s)
	case []any:
		return addItem(value, s)
	case string:
		if m.textLine > 0 {
			return addComment(value, m.textLine, s)
		}
	}
	return replaceScalar(value, s)
}

// shows reports whether the sentinel came out in a field's value, or on its line.
func (m mark) shows(node *yaml.Node, line string, s sentinel) bool {
	switch m.value.(type) {
	case map[string]any:
		return hasKey(node, s)
	case []any:
		return hasItem(node, s)
	}
	if m.textLine > 0 {
		return strings.HasSuffix(line, "# "+s.word())
	}
	return isSentinel(node, s)
}

func addKey(mapping map[string]any, s sentinel) map[string]any {
	mapping[s.word()] = s.word()
	return mapping
}

func hasKey(node *yaml.Node, s sentinel) bool { return source.Get(node, s.word()) != nil }

// addItem appends an item that a template can treat as it does the others.
func addItem(items []any, s sentinel) []any {
	if len(items) == 0 {
		return []any{addKey(map[string]any{}, s)}
	}
	if last, isMap := items[len(items)-1].(map[string]any); isMap {
		return append(items, addKey(cloneMap(last), s))
	}
	return append(items, s.word())
}

func hasItem(node *yaml.Node, s sentinel) bool {
	isAdded := func(item *yaml.Node) bool { return hasKey(item, s) || isSentinel(item, s) }
	return node.Kind == yaml.SequenceNode && slices.ContainsFunc(node.Content, isAdded)
}

// replaceScalar keeps a number a number, since a template may compute with it.
func replaceScalar(value any, s sentinel) any {
	switch value := value.(type) {
	case float64:
		return float64(s)
	case int64:
		return int64(s)
	case string:
		if _, err := strconv.Atoi(value); err == nil {
			return s.digits()
		}
	}
	return s.word()
}

func isSentinel(node *yaml.Node, s sentinel) bool {
	return node.Value == s.word() || node.Value == s.digits()
}

// addComment ends a line of a text, counted from 1, with the sentinel.
func addComment(text string, line int, s sentinel) string {
	lines := strings.Split(text, "\n")
	lines[line-1] += " # " + s.word()
	return strings.Join(lines, "\n")
}
