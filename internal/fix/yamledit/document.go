package yamledit

import (
	"strings"
	"unicode/utf8"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// document is a parsed text, in which offsets count bytes.
type document struct {
	text  string
	lines []int // the offset of each line
	root  *yaml.Node
	style style
}

func lineStarts(text string) []int {
	starts := []int{0}
	for line := range strings.Lines(text) {
		starts = append(starts, starts[len(starts)-1]+len(line))
	}
	return starts
}

// start is the offset of a node, past its anchor and tag.
func (d *document) start(n *yaml.Node) int {
	if isBlock(n) && n.Kind == yaml.MappingNode {
		return d.position(n.Content[0])
	}
	at := d.position(n)
	for at < len(d.text) && (d.text[at] == '&' || d.text[at] == '!') {
		at = d.find(at, " \t\n,]}")
		if !isAbsent(n) {
			at = d.skipTrivia(at)
		}
	}
	return at
}

func (d *document) position(n *yaml.Node) int {
	if n.Line > len(d.lines) {
		return len(d.text)
	}
	at := d.lines[n.Line-1]
	for range n.Column - 1 {
		_, size := utf8.DecodeRuneInString(d.text[at:])
		at += size
	}
	return at
}

// end is the offset just past a node. The parser does not record it.
func (d *document) end(n *yaml.Node) int {
	at := d.start(n)
	switch {
	case n.Kind == yaml.AliasNode:
		return at + len("*") + len(n.Value)
	case n.Kind == yaml.ScalarNode:
		return d.scalarEnd(n, at)
	case len(n.Content) == 0:
		return d.skipTrivia(at+1) + 1
	}
	last := d.childEnd(n, childCount(n)-1)
	// A single pair in a flow sequence has no braces.
	if isBlock(n) || at == d.position(n.Content[0]) {
		return last
	}
	if comma, ok := d.commaAfter(last); ok {
		last = comma + 1
	}
	return d.skipTrivia(last) + 1
}

func (d *document) scalarEnd(n *yaml.Node, at int) int {
	switch {
	case n.Style&(yaml.DoubleQuotedStyle|yaml.SingleQuotedStyle) != 0:
		return d.quotedEnd(at)
	case n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		at = d.lineEnd(at)
	}
	// Folding changes only white space, so the rest can be counted off.
	for _, c := range []byte(n.Value) {
		if !isSpace(c) {
			at = min(d.skip(at, " \t\n")+1, len(d.text))
		}
	}
	// The blank lines that end a |+ or >+ string are a part of it.
	if n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 {
		for range len(n.Value) - len(strings.TrimRight(n.Value, "\n")) - 1 {
			at = d.lineEnd(min(d.lineEnd(at)+1, len(d.text)))
		}
	}
	return at
}

func (d *document) quotedEnd(start int) int {
	quote := d.text[start]
	for at := start + 1; at < len(d.text); at++ {
		switch {
		case quote == '"' && d.text[at] == '\\', quote == '\'' && strings.HasPrefix(d.text[at:], "''"):
			at++
		case d.text[at] == quote:
			return at + 1
		}
	}
	return len(d.text)
}

// childStart is the offset of an entry's key, or of an item's dash.
func (d *document) childStart(parent *yaml.Node, i int) int {
	switch {
	case parent.Kind == yaml.MappingNode:
		return d.position(parent.Content[2*i])
	case !isBlock(parent):
		return d.position(parent.Content[i])
	case i == 0:
		return d.start(parent)
	}
	return d.skipTrivia(d.childEnd(parent, i-1))
}

// introEnd is the offset just past an entry's colon, or an item's dash.
func (d *document) introEnd(parent *yaml.Node, i int) int {
	if parent.Kind != yaml.MappingNode {
		return d.childStart(parent, i) + 1
	}
	end := d.end(parent.Content[2*i])
	if colon := d.skipTrivia(end); d.has(colon, ":") {
		return colon + 1
	}
	return end // a key may stand alone, as in {a, b}
}

func (d *document) childEnd(parent *yaml.Node, i int) int {
	value := child(parent, i)
	if parent.Kind == yaml.MappingNode && isAbsent(value) && value.Anchor == "" {
		return d.introEnd(parent, i)
	}
	return d.end(value)
}

// blockEnd is the end of the last line of a block collection's child, with
// the comments that are indented below it.
func (d *document) blockEnd(parent *yaml.Node, i int) int {
	end := d.lineEnd(d.childEnd(parent, i))
	column := d.column(d.start(parent))
	for {
		next := d.skip(end, " \t\n")
		if !d.has(next, "#") || d.column(next) <= column {
			return end
		}
		end = d.lineEnd(next)
	}
}

func (d *document) commaAfter(at int) (int, bool) {
	at = d.skipTrivia(at)
	return at, d.has(at, ",")
}

// skipTrivia passes over white space and comments.
func (d *document) skipTrivia(at int) int {
	for at = d.skip(at, " \t\n"); d.has(at, "#"); {
		at = d.skip(d.lineEnd(at), " \t\n")
	}
	return at
}

func (d *document) has(at int, prefix string) bool {
	return at < len(d.text) && strings.HasPrefix(d.text[at:], prefix)
}

func (d *document) skip(at int, set string) int {
	return len(d.text) - len(strings.TrimLeft(d.text[min(at, len(d.text)):], set))
}

func (d *document) find(at int, set string) int {
	if i := strings.IndexAny(d.text[min(at, len(d.text)):], set); i >= 0 {
		return at + i
	}
	return len(d.text)
}

func (d *document) lineStart(at int) int { return strings.LastIndexByte(d.text[:at], '\n') + 1 }

// lineEnd is the offset of the line's ending.
func (d *document) lineEnd(at int) int { return d.find(at, "\n") }

func (d *document) column(at int) int { return at - d.lineStart(at) }

// margin is the white space that the line at an offset starts with.
func (d *document) margin(at int) string {
	start := d.lineStart(at)
	return d.text[start:d.skip(start, " \t")]
}

func (d *document) startsLine(at int) bool { return len(d.margin(at)) == d.column(at) }

func (d *document) sameLine(from, to int) bool { return d.lineEnd(from) >= to }

func (d *document) splice(from, to int, text string) string {
	return d.text[:from] + text + d.text[max(from, to):]
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\n' }
