package helm

import (
	"bytes"
	"strings"
)

// mendSeparators turns a template's output into the YAML stream that Helm makes of
// it. Helm cuts at every line that starts with ---, and trims each piece, so
// charts get away with a "-}}" that joins the separator to the next key.
func mendSeparators(text string) string {
	out := make([]byte, 0, len(text)+1)
	atDocumentStart := true
	for line := range strings.Lines(text) {
		marks, rest := cutMarkers(line, "")
		if after, isSeparator := strings.CutPrefix(rest, "---"); isSeparator {
			out = withoutTrailingTabs(out)
			out = append(out, marks+"---"...)
			if _, joined := cutMarkers(after, " \t"); strings.TrimSpace(joined) != "" {
				out = append(out, '\n')
			}
			line = after
			atDocumentStart = true
		}
		if atDocumentStart {
			marks, rest = cutMarkers(line, " \t")
			line = marks + rest
			atDocumentStart = strings.TrimSpace(rest) == ""
		}
		out = append(out, line...)
	}
	return string(withoutTrailingTabs(out))
}

// cutMarkers splits off the markers at the start of a line, and drops the
// blanks among them.
func cutMarkers(line, blanks string) (marks, rest string) {
	for {
		line = strings.TrimLeft(line, blanks)
		if !strings.HasPrefix(line, markerStart) {
			return marks, line
		}
		mark, after, closed := strings.Cut(line, markerEnd)
		if !closed {
			return marks, line
		}
		marks += mark + markerEnd
		line = after
	}
}

// withoutTrailingTabs drops the tabs, which YAML refuses, from the white space at the end
// of a document. The line breaks stay, so that later lines keep their numbers.
func withoutTrailingTabs(text []byte) []byte {
	end := len(bytes.TrimRight(text, " \t\n"))
	return append(text[:end], bytes.ReplaceAll(text[end:], []byte("\t"), nil)...)
}
