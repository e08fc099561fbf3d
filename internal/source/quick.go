package source

import (
	"strings"
	"unicode/utf8"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// quickReader parses the plain block YAML that nearly all manifests and dumps
// are written in, several times faster than the library. It gives up on
// anything else, errors included, and leaves that to the library, whose nodes
// it must match exactly.
type quickReader struct {
	*arena
	// line is the line in hand; from is the text from its start on, and rest
	// the text after it.
	line, from, rest string
	number           int
	// at is the offset in line of what comes next, or endOfText.
	at    int
	ascii bool
	depth int
}

const endOfText = -1

// parseQuickly returns nil where it gives up.
func parseQuickly(text string, nodes *arena) *yaml.Node {
	ascii, printable := classify(text)
	if !printable {
		return nil
	}
	r := quickReader{arena: nodes, rest: text, ascii: ascii}
	r.nextContent()
	if r.at == 0 && isMarker(r.line, "---") && isBlank(r.line[len("---"):]) && !strings.Contains(r.line, "\t") {
		r.nextContent()
	}
	if r.at == endOfText {
		return nil
	}
	if root := r.block(); r.at == endOfText {
		return root
	}
	return nil
}

func classify(text string) (ascii, printable bool) {
	for i := range len(text) {
		if c := text[i]; c-' ' > '~'-' ' && c != '\n' && c != '\t' {
			return false, !strings.ContainsFunc(text[i:], func(r rune) bool {
				return isForbidden(r) || r == '\u0085' || r == '\u2028' || r == '\u2029' || r == '\uFEFF'
			})
		}
	}
	return true, true
}

// nextContent moves to the next line that holds more than a comment.
func (r *quickReader) nextContent() {
	for r.rest != "" {
		r.nextLine()
		if !r.atLineEnd() {
			return
		}
	}
	r.line, r.at = "", endOfText
}

func (r *quickReader) nextLine() {
	r.from, r.at = r.rest, 0
	r.line, r.rest, _ = strings.Cut(r.rest, "\n")
	r.number++
}

// atLineEnd skips spaces, and reports whether at most a comment follows.
func (r *quickReader) atLineEnd() bool {
	for r.at < len(r.line) && r.line[r.at] == ' ' {
		r.at++
	}
	return r.at == len(r.line) || r.line[r.at] == '#' && (r.at == 0 || r.line[r.at-1] == ' ')
}

// isIndicator reports whether the character at an offset is c, standing alone.
func (r *quickReader) isIndicator(at int, c byte) bool {
	return at < len(r.line) && r.line[at] == c && (at+1 == len(r.line) || r.line[at+1] == ' ')
}

func (r *quickReader) here(kind yaml.Kind, tag string) *yaml.Node {
	column := r.at + 1
	if !r.ascii {
		column = utf8.RuneCountInString(r.line[:r.at]) + 1
	}
	node := r.node(kind, r.number, column)
	node.Tag = tag
	return node
}

// block reads the mapping or sequence that starts here.
func (r *quickReader) block() *yaml.Node {
	r.depth++
	if r.depth > MaxDepth {
		return nil
	}
	defer func() { r.depth-- }()
	if r.isIndicator(r.at, '-') {
		return r.sequence()
	}
	return r.mapping()
}

func (r *quickReader) mapping() *yaml.Node {
	node := r.here(yaml.MappingNode, yaml.NodeTagMap)
	indent := r.at
	mark := r.open()
	for r.at == indent {
		key := r.key(false)
		if key == nil {
			return nil
		}
		value := r.value(indent, true)
		if value == nil {
			return nil
		}
		r.add(key, value)
	}
	if r.at > indent {
		return nil
	}
	node.Content = r.close(mark)
	return node
}

func (r *quickReader) sequence() *yaml.Node {
	node := r.here(yaml.SequenceNode, yaml.NodeTagSeq)
	indent := r.at
	mark := r.open()
	for r.at == indent && r.isIndicator(r.at, '-') {
		r.at++
		item := r.value(indent, false)
		if item == nil {
			return nil
		}
		r.add(item)
	}
	if r.at > indent {
		return nil
	}
	node.Content = r.close(mark)
	return node
}

// value reads what follows a key's colon or an item's dash.
func (r *quickReader) value(indent int, ofKey bool) *yaml.Node {
	start := r.at
	if r.atLineEnd() {
		r.at = start
		return r.valueBelow(indent, ofKey)
	}
	start = r.at
	if r.line[start] == '|' {
		return r.literal(indent)
	}
	value := r.inline(false)
	if !ofKey && (r.isIndicator(start, '-') || value != nil && r.isIndicator(r.at, ':')) {
		r.at = start
		return r.block()
	}
	if first := r.line[start]; value == nil && (first == '"' || first == '\'') {
		r.at = start
		value = r.hardQuoted()
	}
	if value == nil || !r.atLineEnd() {
		return nil
	}
	return r.continued(value, indent)
}

// continued moves past the line that a value ends, and adds the lines below
// to a plain scalar that goes on in them.
func (r *quickReader) continued(value *yaml.Node, indent int) *yaml.Node {
	// Joining more lines one by one would take long.
	const longest = 4096
	open := value.Style == 0 && r.at == len(r.line)
	for last := r.number; ; last = r.number {
		r.nextContent()
		if r.at <= indent {
			return value
		}
		more := r.scalar(false)
		if !open || r.number != last+1 || more == nil || more.Style != 0 || r.at != len(r.line) {
			return nil
		}
		value.Value = value.Value + " " + more.Value
		value.Tag = ""
		value.Tag = value.ShortTag()
		if len(value.Value) > longest {
			return nil
		}
	}
}

func (r *quickReader) valueBelow(indent int, ofKey bool) *yaml.Node {
	line := r.line
	number := r.number
	at := r.at
	r.nextContent()
	if r.at > indent || ofKey && r.at == indent && r.isIndicator(r.at, '-') {
		return r.block()
	}
	null := r.node(yaml.ScalarNode, number, utf8.RuneCountInString(line[:at])+1)
	null.Tag = yaml.NodeTagNull
	return null
}

// literal reads a block scalar that starts with | or |-.
func (r *quickReader) literal(parentIndent int) *yaml.Node {
	node := r.here(yaml.ScalarNode, yaml.NodeTagString)
	header := r.line[r.at:]
	indent := len(r.rest) - len(strings.TrimLeft(r.rest, " "))
	if header != "|" && header != "|-" || indent <= parentIndent || indent == len(r.rest) || r.rest[indent] == '\n' ||
		r.rest[indent] == '\t' {
		return nil
	}
	var text strings.Builder
	margin := r.rest[:indent]
	for r.rest != "" {
		line, rest, terminated := strings.Cut(r.rest, "\n")
		content, inside := strings.CutPrefix(line, margin)
		if !inside && strings.TrimLeft(line, " ") != "" {
			break
		}
		if !terminated {
			return nil
		}
		if inside {
			text.WriteString(content)
		}
		text.WriteByte('\n')
		r.rest, r.number = rest, r.number+1
	}
	node.Style = yaml.LiteralStyle
	node.Value = strings.TrimRight(text.String(), "\n")
	if header == "|" {
		node.Value = text.String()[:len(node.Value)+1]
	}
	r.nextContent()
	return node
}
