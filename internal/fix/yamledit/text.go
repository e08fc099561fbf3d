package yamledit

import (
	"strings"
)

// The functions here move about in a document's text, and know nothing of its nodes.

const (
	blanks     = " \t"
	whiteSpace = " \t\n"
)

func isSpace(c byte) bool { return strings.IndexByte(whiteSpace, c) >= 0 }

func lineStarts(text string) []int {
	starts := []int{0}
	for line := range strings.Lines(text) {
		starts = append(starts, starts[len(starts)-1]+len(line))
	}
	return starts
}

// rest is the text from an offset on, which may lie past the end.
func (d *document) rest(at int) string { return d.text[min(at, len(d.text)):] }

func (d *document) hasAt(at int, prefix string) bool { return strings.HasPrefix(d.rest(at), prefix) }

// skip gives the offset of the next character that is not in a set.
func (d *document) skip(at int, set string) int {
	return len(d.text) - len(strings.TrimLeft(d.rest(at), set))
}

// find gives the offset of the next character that is in a set, or the end of the text.
func (d *document) find(at int, set string) int {
	if i := strings.IndexAny(d.rest(at), set); i >= 0 {
		return at + i
	}
	return len(d.text)
}

func (d *document) skipSpaceAndComments(at int) int {
	at = d.skip(at, whiteSpace)
	for d.hasAt(at, "#") {
		at = d.skip(d.lineEnd(at), whiteSpace)
	}
	return at
}

// commaAfter gives the offset of the next token, and reports whether that is a comma.
func (d *document) commaAfter(at int) (int, bool) {
	at = d.skipSpaceAndComments(at)
	return at, d.hasAt(at, ",")
}

func (d *document) lineStart(at int) int { return strings.LastIndexByte(d.text[:at], '\n') + 1 }

// lineEnd is the offset of the line break, or the end of the text.
func (d *document) lineEnd(at int) int { return d.find(at, "\n") }

// column counts from 0.
func (d *document) column(at int) int { return at - d.lineStart(at) }

// margin is the white space that the line at an offset starts with.
func (d *document) margin(at int) string {
	start := d.lineStart(at)
	return d.text[start:d.skip(start, blanks)]
}

// startsLine reports whether an offset is that of the first token on its line.
func (d *document) startsLine(at int) bool { return len(d.margin(at)) == d.column(at) }

func (d *document) sameLine(from, to int) bool { return d.lineEnd(from) >= to }

// splice returns the document's text with another text between two offsets.
func (d *document) splice(from, to int, text string) string {
	return d.text[:from] + text + d.text[max(from, to):]
}

// pastComment is the end of the line if only a comment follows, else at.
func (d *document) pastComment(at int) int {
	if d.skipSpaceAndComments(at) >= d.lineEnd(at) {
		return d.lineEnd(at)
	}
	return at
}
