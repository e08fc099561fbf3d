package helm

import (
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/source"
)

// sentinel is what Probe puts into a value, to recognise it in the output.
// Each way to put one in is followed here by the test that it came out.
type sentinel int

// firstSentinel is small enough for a template to loop over, and unusual enough to be nobody's value.
const firstSentinel sentinel = 613

// sentinelOf gives the sentinel of the candidate at an index of its group.
func sentinelOf(index int) sentinel { return firstSentinel + sentinel(index) }

func (s sentinel) digits() string { return strconv.Itoa(int(s)) }

func (s sentinel) word() string { return "schedlint" + s.digits() }

func addKey(value any, s sentinel) any {
	if mapping, ok := value.(map[string]any); ok {
		mapping[s.word()] = s.word()
	}
	return value
}

func hasKey(node *yaml.Node, _ string, s sentinel) bool { return source.Get(node, s.word()) != nil }

// addItem appends an item that a template can treat as it does the others.
func addItem(value any, s sentinel) any {
	items, _ := value.([]any)
	if len(items) == 0 {
		return []any{addKey(map[string]any{}, s)}
	}
	if last, isMap := items[len(items)-1].(map[string]any); isMap {
		return append(items, addKey(cloneMap(last), s))
	}
	return append(items, s.word())
}

func hasItem(node *yaml.Node, _ string, s sentinel) bool {
	isAdded := func(item *yaml.Node) bool { return hasKey(item, "", s) || isSentinel(item, "", s) }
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

func isSentinel(node *yaml.Node, _ string, s sentinel) bool {
	return node.Value == s.word() || node.Value == s.digits()
}

// addComment gives a function that ends a line of a string, counted from 0, with the sentinel.
func addComment(line int) func(any, sentinel) any {
	return func(value any, s sentinel) any {
		lines := strings.Split(value.(string), "\n")
		lines[line] += " # " + s.word()
		return strings.Join(lines, "\n")
	}
}

func hasComment(_ *yaml.Node, line string, s sentinel) bool {
	return strings.HasSuffix(line, "# "+s.word())
}
