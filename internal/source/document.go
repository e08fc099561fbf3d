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
	// jsonValue is known to be valid JSON from contentStart on, but for comments
	// after it.
	jsonValue
)

// Split cuts a file, in any encoding that Text knows, into its documents
// without parsing them, so that a broken one hides no other. Documents that
// hold only comments are left out.
func Split(path string, data []byte) []Document { return SplitText(path, Text(data)) }

// SplitText is Split for what Text returned.
func SplitText(path, text string) []Document {
	var documents []Document
	start := 0
	startLine := 1
	hasContent := false
	flush := func(end int) {
		if hasContent {
			documents = append(
				documents,
				splitJSON(Document{Path: path, Text: text[start:end], Line: startLine, syntax: yamlDocument})...)
		}
		hasContent = false
	}
	offset := 0
	number := 1
	opened := false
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
			start = offset + len(line)
			startLine = number + 1
			opened = false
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

// splitJSON cuts JSON values that stand back to back, as jq prints them. From
// the first thing that is not valid JSON on, the text is left to YAML. Comments
// stay with the value that follows them, or else with the last.
func splitJSON(rest Document) []Document {
	var documents []Document
	for {
		start := contentStart(rest.Text)
		if start == len(rest.Text) || rest.Text[start] != '{' && rest.Text[start] != '[' {
			return append(documents, rest)
		}
		end := skipJSON(rest.Text, start)
		if !json.Valid([]byte(rest.Text[start:end])) {
			return append(documents, rest)
		}
		value := rest
		value.syntax = jsonValue
		if end+contentStart(rest.Text[end:]) == len(rest.Text) {
			return append(documents, value)
		}
		value.Text = rest.Text[:end]
		documents, rest = append(documents, value), rest.after(end)
	}
}

// contentStart passes blanks, comments and a --- marker.
func contentStart(text string) int {
	rest := text
	for {
		rest = strings.TrimLeft(rest, jsonSpace)
		switch {
		case isMarker(rest, "---"):
			rest = rest[len("---"):]
		case strings.HasPrefix(rest, "#"):
			_, rest, _ = strings.Cut(rest, "\n")
		default:
			return len(text) - len(rest)
		}
	}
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

// position gives the line and column in the file of an offset in d.Text.
func (d Document) position(offset int) (line, column int) {
	rest := d.after(offset)
	return rest.Line, rest.indent + 1
}
