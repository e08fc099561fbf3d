package source

import (
	"encoding/json"
	"strings"
	"unicode/utf8"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

const jsonSpace = " \t\n"

// skipJSONSpace passes blanks and the separators between values.
func skipJSONSpace(text string, at int) int {
	for at < len(text) {
		switch text[at] {
		case ' ', '\t', '\n', ',', ':':
			at++
		default:
			return at
		}
	}
	return at
}

// skipJSON returns the end of the value that starts at the given offset. It
// only matches quotes and brackets.
func skipJSON(text string, at int) int {
	switch text[at] {
	case '"':
		return skipJSONString(text, at)
	case '{', '[':
	default:
		if length := strings.IndexAny(text[at:], ",]}"+jsonSpace); length >= 0 {
			return at + length
		}
		return len(text)
	}
	for depth := 0; at < len(text); at++ {
		switch text[at] {
		case '"':
			at = skipJSONString(text, at) - 1
		case '{', '[':
			depth++
		case '}', ']':
			depth--
			if depth == 0 {
				return at + 1
			}
		}
	}
	return len(text)
}

func skipJSONString(text string, at int) int {
	for at++; at < len(text); at++ {
		switch text[at] {
		case '\\':
			at++
		case '"':
			return at + 1
		}
	}
	return len(text)
}

// jsonReader turns valid JSON into nodes. The YAML parser would refuse some of
// it: the escape \/, surrogate pairs and very long keys.
type jsonReader struct {
	text             string
	at, line, column int
}

func parseJSON(text string) *yaml.Node {
	reader := jsonReader{text: text, line: 1, column: 1}
	reader.moveTo(contentStart(text))
	return reader.value()
}

func (r *jsonReader) moveTo(end int) {
	passed := r.text[r.at:end]
	if last := strings.LastIndexByte(passed, '\n'); last >= 0 {
		r.line += strings.Count(passed, "\n")
		r.column, passed = 1, passed[last+1:]
	}
	r.column += utf8.RuneCountInString(passed)
	r.at = end
}

// value returns nil at the end of an object or array.
func (r *jsonReader) value() *yaml.Node {
	r.moveTo(skipJSONSpace(r.text, r.at))
	first := r.text[r.at]
	if first == '}' || first == ']' {
		r.moveTo(r.at + 1)
		return nil
	}
	node := &yaml.Node{Kind: yaml.ScalarNode, Line: r.line, Column: r.column}
	if first == '{' || first == '[' {
		node.Kind = yaml.MappingNode
		node.Tag = yaml.NodeTagMap
		node.Style = yaml.FlowStyle
		if first == '[' {
			node.Kind = yaml.SequenceNode
			node.Tag = yaml.NodeTagSeq
		}
		r.moveTo(r.at + 1)
		for child := r.value(); child != nil; child = r.value() {
			node.Content = append(node.Content, child)
		}
		return node
	}
	end := skipJSON(r.text, r.at)
	node.Value = r.text[r.at:end]
	r.moveTo(end)
	if first == '"' {
		node.Value = unquoteJSON(node.Value)
		node.Style = yaml.DoubleQuotedStyle
	}
	node.Tag = node.ShortTag()
	return node
}

func unquoteJSON(quoted string) string {
	var text string
	if !strings.Contains(quoted, `\`) || json.Unmarshal([]byte(quoted), &text) != nil {
		return quoted[1 : len(quoted)-1]
	}
	return text
}
