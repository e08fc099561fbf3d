package source

import (
	"encoding/json"
	"strings"
	"unicode/utf8"
)

// Document is the unparsed text of one YAML document or JSON value. It is
// cheap to keep, where a Tree is not.
type Document struct {
	Path string
	// Text includes the document's --- line and its comments.
	Text string
	// Line is the line of the file on which Text starts.
	Line int

	// indent counts the characters that stand before Text on its first line.
	indent int
	syntax syntax
}

type syntax int

const (
	yamlDocument syntax = iota
	// yamlItem is one entry of a block sequence, with its dash.
	yamlItem
	// jsonValue is known to be valid JSON.
	jsonValue
)

// Split cuts a file, in any encoding that Text knows, into its documents
// without parsing them, so that a broken one hides no other. Documents that
// hold only comments are left out.
func Split(path string, data []byte) []Document { return SplitText(path, Text(data)) }

// SplitText is Split for what Text returned.
func SplitText(path, text string) []Document {
	var documents []Document
	start, startLine, hasContent := 0, 1, false
	flush := func(end int) {
		if hasContent {
			documents = append(documents, splitJSON(Document{Path: path, Text: text[start:end], Line: startLine})...)
		}
		hasContent = false
	}
	offset, number, opened := 0, 1, false
	for line := range strings.Lines(text) {
		switch {
		case isMarker(line, "---"):
			// Comments above a file's first --- belong to its first document.
			if hasContent || opened {
				flush(offset)
				start, startLine = offset, number
			}
			opened, hasContent = true, !isBlank(line[len("---"):])
		case isMarker(line, "..."), isMarker(line, "%YAML"), isMarker(line, "%TAG"):
			flush(offset)
			start, startLine, opened = offset+len(line), number+1, false
		case !hasContent:
			hasContent = !isBlank(line)
		}
		offset += len(line)
		number++
	}
	flush(len(text))
	return documents
}

func isMarker(line, marker string) bool {
	rest, found := strings.CutPrefix(line, marker)
	return found && (rest == "" || rest[0] == '\n' || rest[0] == ' ' || rest[0] == '\t')
}

// isBlank reports whether a line holds at most a comment.
func isBlank(line string) bool {
	line = strings.TrimLeft(line, " \t\n")
	return line == "" || line[0] == '#'
}

// splitJSON cuts JSON objects that stand back to back, as jq prints them. From
// the first thing that is not valid JSON on, the text is left to YAML.
func splitJSON(whole Document) []Document {
	var documents []Document
	rest := whole
	for {
		trimmed := strings.TrimLeft(rest.Text, jsonSpace)
		if trimmed == "" {
			return documents
		}
		if trimmed[0] != '{' && trimmed[0] != '[' {
			if isComments(trimmed) && len(documents) > 0 {
				return append(documents[:len(documents)-1], whole.from(documents[len(documents)-1], rest))
			}
			return append(documents, rest)
		}
		end := skipJSON(rest.Text, len(rest.Text)-len(trimmed))
		if !json.Valid([]byte(rest.Text[:end])) {
			return append(documents, rest)
		}
		value := rest
		value.Text, value.syntax = rest.Text[:end], jsonValue
		documents = append(documents, value)
		rest = rest.after(end)
	}
}

func isComments(text string) bool {
	for line := range strings.Lines(text) {
		if !isBlank(line) {
			return false
		}
	}
	return true
}

// from joins two neighbouring parts of d that reach to its end.
func (d Document) from(first, last Document) Document {
	first.Text = d.Text[len(d.Text)-len(first.Text)-len(last.Text):]
	return first
}

// after returns what is left of d beyond its first n bytes.
func (d Document) after(n int) Document {
	skipped := d.Text[:n]
	if last := strings.LastIndexByte(skipped, '\n'); last >= 0 {
		d.Line += strings.Count(skipped, "\n")
		d.indent, skipped = 0, skipped[last+1:]
	}
	d.indent += utf8.RuneCountInString(skipped)
	d.Text = d.Text[n:]
	return d
}
