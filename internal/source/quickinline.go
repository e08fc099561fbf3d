package source

import (
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// inline reads a value that ends on the line in hand.
func (r *quickReader) inline(inFlow bool) *yaml.Node {
	if r.at == len(r.line) {
		return nil
	}
	switch r.line[r.at] {
	case '{':
		return r.flow(r.here(yaml.MappingNode, yaml.NodeTagMap), '}')
	case '[':
		return r.flow(r.here(yaml.SequenceNode, yaml.NodeTagSeq), ']')
	}
	return r.scalar(inFlow)
}

func (r *quickReader) flow(node *yaml.Node, closer byte) *yaml.Node {
	r.depth++
	if r.depth > MaxDepth {
		return nil
	}
	defer func() { r.depth-- }()
	mark := r.open()
	for r.at++; !r.atLineEnd(); {
		if r.line[r.at] == closer {
			r.at++
			node.Style, node.Content = yaml.FlowStyle, r.close(mark)
			return node
		}
		if !r.flowEntry(node.Kind == yaml.MappingNode) || r.atLineEnd() {
			return nil
		}
		if r.line[r.at] == ',' {
			r.at++
		} else if r.line[r.at] != closer {
			return nil
		}
	}
	return nil
}

func (r *quickReader) flowEntry(keyed bool) bool {
	if keyed {
		key := r.key(true)
		if key == nil || r.atLineEnd() {
			return false
		}
		r.add(key)
	}
	value := r.inline(true)
	r.add(value)
	return value != nil
}

// key reads a key and its colon.
func (r *quickReader) key(inFlow bool) *yaml.Node {
	// The library looks no further than this for the colon.
	const longest = 1000
	start := r.at
	key := r.scalar(inFlow)
	if key == nil || !r.isIndicator(r.at, ':') || r.at-start > longest {
		return nil
	}
	r.at++
	return key
}

func (r *quickReader) scalar(inFlow bool) *yaml.Node {
	text := r.line[r.at:]
	switch text[0] {
	case '"', '\'':
		return r.quoted(text)
	case '-':
		if len(text) == 1 || text[1] == ' ' || r.at == 0 && strings.HasPrefix(text, "---") {
			return nil
		}
	case '.':
		if r.at == 0 && strings.HasPrefix(text, "...") {
			return nil
		}
	case '?', ':', ',', '[', ']', '{', '}', '#', '&', '*', '!', '|', '>', '%', '@', '`', '<':
		return nil
	}
	end := plainEnd(text, inFlow)
	if end <= 0 {
		return nil
	}
	node := r.here(yaml.ScalarNode, yaml.NodeTagString)
	node.Value = strings.TrimRight(text[:end], " ")
	r.at += len(node.Value)
	if first := text[0] | ' '; first < 'a' || first > 'z' ||
		len(node.Value) <= len("false") && (first == 't' || first == 'f' || first == 'n') {
		node.Tag = ""
		node.Tag = node.ShortTag()
	}
	return node
}

// plainEnd returns the length of a plain scalar, or -1 to give up.
func plainEnd(text string, inFlow bool) int {
	for i := range len(text) {
		switch text[i] {
		case ':':
			if i+1 == len(text) || text[i+1] == ' ' {
				return i
			}
		case '#':
			if text[i-1] == ' ' {
				return i
			}
		case ',', '[', ']', '{', '}', '?':
			if inFlow {
				return i
			}
		case '\t':
			return -1
		}
	}
	return len(text)
}

func (r *quickReader) quoted(text string) *yaml.Node {
	node := r.here(yaml.ScalarNode, yaml.NodeTagString)
	if text[0] == '\'' {
		value, after, closed := strings.Cut(text[1:], "'")
		if !closed || strings.HasPrefix(after, "'") {
			return nil
		}
		node.Style = yaml.SingleQuotedStyle
		node.Value = value
		r.at = r.at + len(value) + 2
		return node
	}
	quoted, err := strconv.QuotedPrefix(text)
	if err != nil || !hasCommonEscapes(quoted) {
		return nil
	}
	node.Style = yaml.DoubleQuotedStyle
	r.at = r.at + len(quoted)
	node.Value, _ = strconv.Unquote(quoted)
	return node
}

// hardQuoted has the library read just one quoted scalar that spans lines or
// has rare escapes, as the long messages and annotations of a dump do.
func (r *quickReader) hardQuoted() *yaml.Node {
	node := r.here(yaml.ScalarNode, yaml.NodeTagString)
	text := r.from[r.at:]
	end := 0
	if text[0] == '"' {
		end = skipJSONString(text, 0)
	}
	for text[0] == '\'' && strings.HasPrefix(text[end:], "'") {
		length := strings.IndexByte(text[end+1:], '\'')
		if length < 0 {
			return nil
		}
		end += length + len("''")
	}
	parsed, err := parseYAML(text[:end])
	if err != nil {
		return nil
	}
	for range strings.Count(text[:end], "\n") {
		r.nextLine()
	}
	node.Style = parsed.Style
	node.Value = parsed.Value
	r.at = len(r.from) - len(text) + end
	return node
}

// hasCommonEscapes reports whether every escape means the same in YAML and Go.
func hasCommonEscapes(quoted string) bool {
	for i := 0; i < len(quoted); i++ {
		if quoted[i] == '\\' {
			i++
			if strings.IndexByte(`"\nt`, quoted[i]) < 0 {
				return false
			}
		}
	}
	return true
}
