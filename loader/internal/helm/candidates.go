package helm

import (
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

// namedValue is a value at any depth of the merged values.
type namedValue struct {
	key   source.Field
	value any
}

func (v *namedValue) name() string { return v.key[len(v.key)-1] }

// allValues lists them in a fixed order, parents first.
func (r *Release) allValues() []*namedValue {
	if r.listedValues == nil {
		eachValue(r.values(), nil, func(key source.Field, value any) {
			r.listedValues = append(r.listedValues, &namedValue{key: key, value: value})
		})
	}
	return r.listedValues
}

// mark is a place for a sentinel.
type mark struct {
	*namedValue
	// textLine counts from 1 in a string of YAML. It is 0 for the value as a whole.
	textLine int
}

// candidate is a value that may be behind a field.
type candidate struct {
	mark
	// depth is that of the Answer, if this is it.
	depth int
}

func marksOf(group []candidate) []mark {
	marks := make([]mark, len(group))
	for i, member := range group {
		marks[i] = member.mark
	}
	return marks
}

// namesakes gives the marks of a group, and those of all other values of the same names.
func (r *Release) namesakes(group []candidate) (marks []mark) {
	if group[0].textLine > 0 {
		return marksOf(group)
	}
	isWanted := map[string]bool{}
	for _, member := range group {
		isWanted[member.name()] = true
	}
	for _, v := range r.allValues() {
		if isWanted[v.name()] {
			marks = append(marks, mark{namedValue: v})
		}
	}
	return marks
}

// candidates gives groups of values to try, the likeliest group first.
func candidates(values []*namedValue, document *yaml.Node, field source.Field) [][]candidate {
	key, node, depth := tree.Find(document, field)
	absentSteps := field[depth:]
	var (
		unset     []candidate // It is empty, and named as a step of the field that is absent.
		sameName  []candidate // It has the field's name and value.
		sameValue []candidate // It has only the field's value.
		texts     []candidate // It is a string of YAML with a line like the field's.
	)
	for _, v := range values {
		whole := mark{namedValue: v}
		if at := slices.Index(absentSteps, v.name()); at >= 0 && isBlank(v.value) {
			unset = append(unset, candidate{mark: whole, depth: depth + at + 1})
		}
		if depth == 0 {
			continue
		}
		isAlike := resembles(v.value, node)
		text, _ := v.value.(string)
		switch {
		case isAlike && v.name() == field[depth-1]:
			sameName = append(sameName, candidate{mark: whole, depth: depth})
		case isAlike && !isCommonplace(v.value):
			sameValue = append(sameValue, candidate{mark: whole, depth: depth})
		case strings.Contains(text, "\n"):
			texts = append(texts, lineCandidates(v, depth, text, tree.Start(key, node).Value)...)
		}
	}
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

// lineCandidates are the lines of a string of YAML that begin with start, as the
// field's line does. Their sentinel is a comment.
func lineCandidates(v *namedValue, depth int, text, start string) []candidate {
	if start == "" {
		return nil
	}
	var found []candidate
	for i, line := range strings.Split(text, "\n") {
		if strings.HasPrefix(strings.TrimLeft(line, ` -"'`), start) {
			found = append(found, candidate{mark: mark{namedValue: v, textLine: i + 1}, depth: depth})
		}
	}
	return found
}
