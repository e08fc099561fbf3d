package helm

import (
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

// candidate is a value that may be behind a field.
type candidate struct {
	// key, depth and textLine are those of the Answer, if this is it.
	key      source.Field
	depth    int
	textLine int
	// insert returns the value with a sentinel in it.
	insert func(value any, s sentinel) any
	// shows reports whether the sentinel came out in the field's value or line.
	shows func(value *yaml.Node, line string, s sentinel) bool
}

// candidates gives groups of values to try, the likeliest group first.
func candidates(values map[string]any, document *yaml.Node, field source.Field) [][]candidate {
	key, node, depth := tree.Find(document, field)
	absentSteps := field[depth:]
	var (
		unset     []candidate // It is empty, and named as a step of the field that is absent.
		sameName  []candidate // It has the field's name and value.
		sameValue []candidate // It has only the field's value.
		texts     []candidate // It is a string of YAML with a line like the field's.
	)
	eachValue(values, nil, func(path source.Field, value any) {
		name := path[len(path)-1]
		if at := slices.Index(absentSteps, name); at >= 0 && isBlank(value) {
			unset = append(unset, newCandidate(path, depth+at+1, value))
		}
		if depth == 0 {
			return
		}
		isAlike := resembles(value, node)
		text, _ := value.(string)
		switch {
		case isAlike && name == field[depth-1]:
			sameName = append(sameName, newCandidate(path, depth, value))
		case isAlike && !isCommonplace(value):
			sameValue = append(sameValue, newCandidate(path, depth, value))
		case strings.Contains(text, "\n"):
			texts = append(texts, lineCandidates(path, depth, text, tree.Start(key, node).Value)...)
		}
	})
	return [][]candidate{unset, sameName, sameValue, texts}
}

// isBlank reports whether a value is one that templates leave out.
func isBlank(value any) bool {
	switch value := value.(type) {
	case map[string]any:
		return len(value) == 0
	case []any:
		return len(value) == 0
	}
	return value == nil || value == ""
}

// isCommonplace reports whether a value is of the sort that charts have hundreds of.
func isCommonplace(value any) bool {
	_, isBool := value.(bool)
	return isBool || isBlank(value)
}

// resembles compares a scalar by its text, and a collection by its keys or length,
// since tpl may have changed what is inside.
func resembles(value any, node *yaml.Node) bool {
	switch value := value.(type) {
	case map[string]any:
		for name := range value {
			if source.Get(node, name) == nil {
				return false
			}
		}
		onlyValueIsEmpty := len(value) == 0 && len(node.Content) > 0
		return node.Kind == yaml.MappingNode && !onlyValueIsEmpty
	case []any:
		return node.Kind == yaml.SequenceNode && len(value) == len(node.Content)
	case float64:
		number, err := strconv.ParseFloat(node.Value, 64)
		return err == nil && number == value
	case nil:
		return node.Tag == yaml.NodeTagNull
	}
	return node.Kind == yaml.ScalarNode && scalarText(value) == node.Value
}

func newCandidate(key source.Field, depth int, value any) candidate {
	switch value.(type) {
	case map[string]any:
		return candidate{key: key, depth: depth, insert: addKey, shows: hasKey}
	case []any:
		return candidate{key: key, depth: depth, insert: addItem, shows: hasItem}
	}
	return candidate{key: key, depth: depth, insert: replaceScalar, shows: isSentinel}
}

// lineCandidates are the lines of a string of YAML that begin with start, as the
// field's line does. Their sentinel is a comment.
func lineCandidates(key source.Field, depth int, text, start string) []candidate {
	if start == "" {
		return nil
	}
	var found []candidate
	for i, line := range strings.Split(text, "\n") {
		if strings.HasPrefix(strings.TrimLeft(line, ` -"'`), start) {
			ofLine := candidate{key: key, depth: depth, textLine: i + 1, insert: addComment(i), shows: hasComment}
			found = append(found, ofLine)
		}
	}
	return found
}
