package helm

import (
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

// suspects gives groups of values to try, the likeliest group first.
func suspects(values map[string]any, document *yaml.Node, field source.Field) [][]suspect {
	key, node, depth := tree.Find(document, field)
	var blank, namesakes, alike, texts []suspect
	eachValue(values, nil, func(path source.Field, value any) {
		name := path[len(path)-1]
		if at := slices.Index(field[depth:], name); at >= 0 && isBlank(value) {
			blank = append(blank, newSuspect(path, depth+at+1, value))
		}
		if depth == 0 {
			return
		}
		switch text, _ := value.(string); {
		case resembles(value, node) && name == field[depth-1]:
			namesakes = append(namesakes, newSuspect(path, depth, value))
		case resembles(value, node) && !isSwitch(value):
			alike = append(alike, newSuspect(path, depth, value))
		case strings.Contains(text, "\n"):
			texts = append(texts, textSuspects(path, depth, text, key, node)...)
		}
	})
	return [][]suspect{blank, namesakes, alike, texts}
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

// isSwitch reports whether a value is of the sort that charts have hundreds of.
func isSwitch(value any) bool {
	_, isBool := value.(bool)
	return isBool || isBlank(value)
}

// resembles compares a scalar by its text, and a collection by its outline,
// since tpl may have changed what is inside.
func resembles(value any, node *yaml.Node) bool {
	switch value := value.(type) {
	case map[string]any:
		for name := range value {
			if source.Get(node, name) == nil {
				return false
			}
		}
		return node.Kind == yaml.MappingNode && (len(value) > 0 || len(node.Content) == 0)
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

func newSuspect(key source.Field, depth int, value any) suspect {
	candidate := suspect{key: key, depth: depth}
	switch value.(type) {
	case map[string]any:
		candidate.change = addKey
		candidate.shows = hasKey
	case []any:
		candidate.change = addItem
		candidate.shows = hasItem
	default:
		candidate.change = replaceScalar
		candidate.shows = isSign
	}
	return candidate
}

func addKey(value any, sign int) any {
	if mapping, ok := value.(map[string]any); ok {
		mapping[signText(sign)] = signText(sign)
	}
	return value
}

func hasKey(node *yaml.Node, _ string, sign int) bool { return source.Get(node, signText(sign)) != nil }

// addItem appends an item that a template can treat as it does the others.
func addItem(value any, sign int) any {
	items, _ := value.([]any)
	if len(items) == 0 {
		return []any{addKey(map[string]any{}, sign)}
	}
	if last, isMap := items[len(items)-1].(map[string]any); isMap {
		return append(items, addKey(clone(last), sign))
	}
	return append(items, signText(sign))
}

func hasItem(node *yaml.Node, _ string, sign int) bool {
	return node.Kind == yaml.SequenceNode && slices.ContainsFunc(node.Content, func(item *yaml.Node) bool {
		return hasKey(item, "", sign) || isSign(item, "", sign)
	})
}

func replaceScalar(value any, sign int) any {
	switch value := value.(type) {
	case float64:
		return float64(sign)
	case int64:
		return int64(sign)
	case string:
		if _, err := strconv.Atoi(value); err == nil {
			return strconv.Itoa(sign)
		}
	}
	return signText(sign)
}

func isSign(node *yaml.Node, _ string, sign int) bool {
	return node.Value == signText(sign) || node.Value == strconv.Itoa(sign)
}

// textSuspects are the lines of a string of YAML that could have become the
// field's line. Their sign is a comment.
func textSuspects(path source.Field, depth int, text string, key, node *yaml.Node) []suspect {
	start := tree.Start(key, node).Value
	var found []suspect
	for i, line := range strings.Split(text, "\n") {
		if start == "" || !strings.HasPrefix(strings.TrimLeft(line, ` -"'`), start) {
			continue
		}
		change := func(value any, sign int) any {
			lines := strings.Split(value.(string), "\n")
			lines[i] += " # " + signText(sign)
			return strings.Join(lines, "\n")
		}
		found = append(found, suspect{key: path, depth: depth, textLine: i + 1, change: change, shows: hasComment})
	}
	return found
}

func hasComment(_ *yaml.Node, line string, sign int) bool {
	return strings.HasSuffix(line, "# "+signText(sign))
}
