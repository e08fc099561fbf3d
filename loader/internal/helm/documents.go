package helm

import (
	"regexp"
	"strings"

	"github.com/schedlint/schedlint/internal/source"
)

// Document is one document of a template's output. In another render it is known by its place
// among those of its kind, since a changed value may rename it or switch others on.
type Document struct {
	Template, Text           string
	Kind                     string
	IndexInKind, CountOfKind int
}

// Documents lists those that source.Split finds.
func (t Template) Documents() (documents []Document) {
	counts := map[string]int{}
	for _, part := range source.Split("", []byte(t.Text)) {
		kind := kindOf(part)
		documents = append(
			documents,
			Document{Template: t.Name, Text: part.Text, Kind: kind, IndexInKind: counts[kind]},
		)
		counts[kind]++
	}
	for i := range documents {
		documents[i].CountOfKind = counts[documents[i].Kind]
	}
	return documents
}

var kindLine = regexp.MustCompile(`^kind: +(\w+) *\n`)

// kindOf parses only a document that is written in an unusual way.
func kindOf(document source.Document) string {
	for line := range strings.Lines(document.Text) {
		if match := kindLine.FindStringSubmatch(line); match != nil {
			return match[1]
		}
	}
	parsed, err := document.Parse()
	if err != nil {
		return ""
	}
	return source.GetString(parsed.Root, "kind")
}
