package yamledit

import (
	"strings"
	"unicode/utf8"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// document is a parsed text, in which offsets count bytes.
type document struct {
	text string
	// lineStarts holds the offset of each line.
	lineStarts []int
	root       *yaml.Node
	style      style
}

// start is the offset of a node, past its anchor and tag.
func (d *document) start(n *yaml.Node) int {
	if isBlockMapping(n) {
		return d.position(n.Content[0])
	}
	const anchor, tag = "&", "!"
	at := d.position(n)
	for d.hasAt(at, anchor) || d.hasAt(at, tag) {
		at = d.find(at, " \t\n,]}")
		if !isAbsent(n) {
			at = d.skipSpaceAndComments(at)
		}
	}
	return at
}

func (d *document) startColumn(n *yaml.Node) int { return d.column(d.start(n)) }

// position is the offset of the line and column that the parser gives a node.
func (d *document) position(n *yaml.Node) int {
	if n.Line > len(d.lineStarts) {
		return len(d.text)
	}
	at := d.lineStarts[n.Line-1]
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
		return d.pastClosingBracket(at + 1)
	}
	last := d.childEnd(n, childCount(n)-1)
	// A single pair in a flow sequence, as in [a: b], has no braces.
	hasBrackets := !isBlock(n) && at != d.position(n.Content[0])
	if !hasBrackets {
		return last
	}
	if comma, ok := d.commaAfter(last); ok {
		last = comma + 1
	}
	return d.pastClosingBracket(last)
}

func (d *document) pastClosingBracket(at int) int { return d.skipSpaceAndComments(at) + 1 }

func (d *document) scalarEnd(n *yaml.Node, at int) int {
	if isQuoted(n) {
		return d.quotedEnd(at)
	}
	if isBlockScalar(n) {
		at = d.lineEnd(at) // The value starts below the | or >.
	}
	// Folding changes only white space, so the other characters can be counted off.
	for _, c := range []byte(n.Value) {
		if !isSpace(c) {
			at = min(d.skip(at, whiteSpace)+1, len(d.text))
		}
	}
	// The blank lines that end a |+ or >+ string are a part of it.
	if isBlockScalar(n) {
		finalBreaks := len(n.Value) - len(strings.TrimRight(n.Value, "\n"))
		for range finalBreaks - 1 {
			nextLine := min(d.lineEnd(at)+1, len(d.text))
			at = d.lineEnd(nextLine)
		}
	}
	return at
}

func (d *document) quotedEnd(start int) int {
	quote := d.text[start]
	escape := `\`
	if quote != '"' {
		escape = "''"
	}
	for at := start + 1; at < len(d.text); at++ {
		switch {
		case d.hasAt(at, escape):
			at++ // An escape takes two characters.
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
		return d.position(childKey(parent, i))
	case !isBlock(parent):
		return d.position(parent.Content[i])
	case i == 0:
		return d.start(parent)
	}
	return d.skipSpaceAndComments(d.childEnd(parent, i-1))
}

// indicatorEnd is the offset just past an entry's colon, or an item's dash.
func (d *document) indicatorEnd(parent *yaml.Node, i int) int {
	if parent.Kind != yaml.MappingNode {
		return d.childStart(parent, i) + 1
	}
	end := d.end(childKey(parent, i))
	if colon := d.skipSpaceAndComments(end); d.hasAt(colon, ":") {
		return colon + 1
	}
	return end // A key may stand alone, as in {a, b}.
}

func (d *document) childEnd(parent *yaml.Node, i int) int {
	value := child(parent, i)
	if parent.Kind == yaml.MappingNode && isAbsent(value) && value.Anchor == "" {
		return d.indicatorEnd(parent, i)
	}
	return d.end(value)
}

// blockEnd is the end of the last line of a block collection's child, with
// the comments that are indented below it.
func (d *document) blockEnd(parent *yaml.Node, i int) int {
	end := d.lineEnd(d.childEnd(parent, i))
	column := d.startColumn(parent)
	for {
		next := d.skip(end, whiteSpace)
		if !d.hasAt(next, "#") || d.column(next) <= column {
			return end
		}
		end = d.lineEnd(next)
	}
}
