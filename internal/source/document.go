package source

import (
	"encoding/json"
	"strings"
	"unicode/utf8"
)

// Document is the unparsed text of one YAML document or JSON value. It takes
// far less memory than its Tree.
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

// syntax says how a document is parsed.
type syntax int

const (
	yamlDocument syntax = iota
	// yamlItem is one item of a block sequence, with its dash.
	yamlItem
	// jsonValue is valid JSON. YAML comments may stand before and after it.
	jsonValue
)

// Split cuts a file into its documents without parsing them, so that a broken
// one hides no other. Documents that hold only comments are left out.
func Split(path string, data []byte) []Document { return SplitText(path, Text(data)) }

// SplitText is Split for a file that Text has decoded.
func SplitText(path, text string) []Document {
	var (
		documents []Document
		// These describe the document that is being collected.
		start      int
		startLine  = 1
		hasMarker  bool
		hasContent bool
	)
	finishAt := func(end int) {
		if hasContent {
			document := Document{Path: path, Text: text[start:end], Line: startLine}
			documents = append(documents, splitJSON(document)...)
		}
	}
	offset := 0
	number := 1
	for line := range strings.Lines(text) {
		switch {
		case isMarker(line, "---"):
			// Comments above a file's first --- belong to its first document.
			if hasContent || hasMarker {
				finishAt(offset)
				start = offset
				startLine = number
			}
			hasMarker = true
			hasContent = !isBlank(line[len("---"):])
		case isMarker(line, "..."), isMarker(line, "%YAML"), isMarker(line, "%TAG"):
			finishAt(offset)
			start = offset + len(line)
			startLine = number + 1
			hasMarker = false
			hasContent = false
		case !hasContent:
			hasContent = !isBlank(line)
		}
		offset += len(line)
		number++
	}
	finishAt(len(text))
	return documents
}

// SplitDump is SplitText for what kubectl prints. It also separates the outputs
// of several commands that were appended to one file, since kubectl starts none with ---.
func SplitDump(path, text string) []Document {
	var documents []Document
	for _, document := range SplitText(path, text) {
		documents = append(documents, splitOutputs(document)...)
	}
	return documents
}

// splitOutputs cuts a document where apiVersion or kind comes again after both have been seen.
func splitOutputs(whole Document) []Document {
	if whole.syntax != yamlDocument {
		return []Document{whole}
	}
	var outputs []Document
	seen := map[string]bool{}
	length := 0
	rest := whole
	for line := range strings.Lines(whole.Text) {
		if key := typeKey(line); key != "" {
			if seen[key] && len(seen) == 2 {
				outputs = append(outputs, rest.before(length))
				rest = rest.after(length)
				length = 0
				clear(seen)
			}
			seen[key] = true
		}
		length += len(line)
	}
	return append(outputs, rest)
}

// typeKey gives "apiVersion" or "kind" for a line that sets that top-level key, and otherwise "".
func typeKey(line string) string {
	switch {
	case strings.HasPrefix(line, "apiVersion:"):
		return "apiVersion"
	case strings.HasPrefix(line, "kind:"):
		return "kind"
	}
	return ""
}

// splitJSON cuts JSON values that stand back to back, as jq prints them. From
// the first thing that is not valid JSON on, the text is left to YAML. Comments
// stay with the value that follows them, or else with the last.
func splitJSON(rest Document) []Document {
	var documents []Document
	for {
		end, isJSON := leadingJSON(rest.Text)
		if !isJSON {
			return append(documents, rest)
		}
		value := rest
		value.syntax = jsonValue
		trailing := rest.Text[end:]
		if contentStart(trailing) == len(trailing) {
			return append(documents, value)
		}
		documents = append(documents, value.before(end))
		rest = rest.after(end)
	}
}

// leadingJSON gives the end of the valid JSON object or array with which a text starts.
func leadingJSON(text string) (end int, found bool) {
	start := contentStart(text)
	if start == len(text) || !opensJSONCollection(text[start]) {
		return 0, false
	}
	end = skipJSON(text, start)
	return end, json.Valid([]byte(text[start:end]))
}

// isMarker reports whether a line starts with a marker such as ---, as a word of its own.
func isMarker(line, marker string) bool {
	rest, found := strings.CutPrefix(line, marker)
	if !found {
		return false
	}
	return rest == "" || rest[0] == '\n' || rest[0] == ' ' || rest[0] == '\t'
}

// isBlank reports whether a line holds at most a comment.
func isBlank(line string) bool {
	line = strings.TrimLeft(line, whitespace)
	return line == "" || line[0] == '#'
}

// indentOf counts the spaces with which a line starts.
func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

// contentStart gives the offset after any leading whitespace, comments and --- marker.
func contentStart(text string) int {
	rest := text
	for {
		rest = strings.TrimLeft(rest, whitespace)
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

// before returns the first n bytes of d as a document.
func (d Document) before(n int) Document {
	d.Text = d.Text[:n]
	return d
}

// after returns what is left of d beyond its first n bytes.
func (d Document) after(n int) Document {
	skipped := d.Text[:n]
	if last := strings.LastIndexByte(skipped, '\n'); last >= 0 {
		d.Line += strings.Count(skipped, "\n")
		d.indent = 0
		skipped = skipped[last+1:]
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

// line returns a line of the file, as far as it lies in the document.
func (d Document) line(number int) string {
	at := d.Line
	for line := range strings.Lines(d.Text) {
		if at == number {
			return strings.TrimSuffix(line, "\n")
		}
		at++
	}
	return ""
}
