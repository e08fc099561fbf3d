package source

import (
	"encoding/json"
	"strings"
	"unicode/utf8"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// whitespace lacks \r, which Text has removed.
const whitespace = " \t\n"

func opensJSONCollection(c byte) bool { return c == '{' || c == '[' }

// skipJSONSpace skips whitespace, and the separators between values.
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
// only matches quotes and brackets, and does not check the syntax.
func skipJSON(text string, at int) int {
	if text[at] == '"' {
		return skipJSONString(text, at)
	}
	if opensJSONCollection(text[at]) {
		return skipJSONCollection(text, at)
	}
	if length := strings.IndexAny(text[at:], ",]}"+whitespace); length >= 0 {
		return at + length
	}
	return len(text)
}

func skipJSONCollection(text string, at int) int {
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

// jsonReader turns valid JSON into nodes. The YAML library cannot: it refuses the escape \/,
// surrogate pairs, keys of over 1,024 characters and a tab before the first brace. It is also
// four times slower on a kubectl dump.
type jsonReader struct {
	text string
	// at is the offset of what comes next, and line and column are its position.
	at, line, column int
}

func parseJSON(text string) *yaml.Node {
	reader := jsonReader{text: text, line: 1, column: 1}
	reader.moveTo(contentStart(text))
	return reader.next()
}

func (r *jsonReader) moveTo(end int) {
	passed := r.text[r.at:end]
	if last := strings.LastIndexByte(passed, '\n'); last >= 0 {
		r.line += strings.Count(passed, "\n")
		r.column = 1
		passed = passed[last+1:]
	}
	r.column += utf8.RuneCountInString(passed)
	r.at = end
}

// next reads a key or a value. It returns nil at the end of an object or array.
func (r *jsonReader) next() *yaml.Node {
	r.moveTo(skipJSONSpace(r.text, r.at))
	switch r.text[r.at] {
	case '}', ']':
		r.moveTo(r.at + 1)
		return nil
	case '{':
		return r.collection(yaml.MappingNode, yaml.NodeTagMap)
	case '[':
		return r.collection(yaml.SequenceNode, yaml.NodeTagSeq)
	}
	return r.scalar()
}

func (r *jsonReader) collection(kind yaml.Kind, tag string) *yaml.Node {
	node := &yaml.Node{Kind: kind, Tag: tag, Style: yaml.FlowStyle, Line: r.line, Column: r.column}
	r.moveTo(r.at + 1)
	for child := r.next(); child != nil; child = r.next() {
		node.Content = append(node.Content, child)
	}
	return node
}

func (r *jsonReader) scalar() *yaml.Node {
	end := skipJSON(r.text, r.at)
	node := &yaml.Node{Kind: yaml.ScalarNode, Value: r.text[r.at:end], Line: r.line, Column: r.column}
	r.moveTo(end)
	if strings.HasPrefix(node.Value, `"`) {
		node.Value = unquoteJSON(node.Value)
		node.Style = yaml.DoubleQuotedStyle
	}
	node.Tag = node.ShortTag()
	return node
}

func unquoteJSON(quoted string) string {
	if !strings.Contains(quoted, `\`) {
		return quoted[1 : len(quoted)-1]
	}
	var text string
	_ = json.Unmarshal([]byte(quoted), &text) // The document is known to be valid.
	return text
}
