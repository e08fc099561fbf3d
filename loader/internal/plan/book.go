package plan

import (
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/problem"
)

// Place is a line of a user's file. The path is absolute.
type Place struct {
	Path string
	Line int
}

// Problem is one at this line.
func (p Place) Problem(format string, args ...any) *problem.Problem {
	return problem.At(p.Path, p.Line, format, args...)
}

// Draft is a text with the place that wrote each of its lines.
type Draft struct {
	Text   string
	Places []Place
}

// AsWritten is the draft of a text that stands in a file as it is.
func AsWritten(text string, start Place) Draft {
	draft := Draft{Text: text}
	for i := range strings.Count(text, "\n") + 1 {
		draft.Places = append(draft.Places, Place{Path: start.Path, Line: start.Line + i})
	}
	return draft
}

// Book numbers the lines of all the drafts that it parses in one sequence. So a node's Line leads
// to its place, into whatever it has been merged.
type Book struct {
	places []Place
}

// Parse gives the documents of a draft. The error is a problem.Problem.
func (b *Book) Parse(draft Draft) (documents []*source.Tree, err error) {
	offset := len(b.places)
	b.places = append(b.places, draft.Places...)
	for _, document := range source.SplitText("", draft.Text) {
		document.Line += offset
		parsed, syntax := document.Parse()
		if syntax != nil {
			return nil, b.PlaceOfLine(syntax.Location.Line).Problem("%s", syntax.Message).Fix("%s", syntax.Remedy)
		}
		documents = append(documents, parsed)
	}
	return documents, nil
}

// PlaceOf is the zero value for a node that was not parsed.
func (b *Book) PlaceOf(node *yaml.Node) Place { return b.PlaceOfLine(node.Line) }

// PlaceOfLine takes a line as the book counts them.
func (b *Book) PlaceOfLine(line int) Place {
	if line < 1 || len(b.places) == 0 {
		return Place{}
	}
	return b.places[min(line, len(b.places))-1]
}

// LineFor gives a node that is made up the Line that leads to a place.
func (b *Book) LineFor(place Place) int {
	b.places = append(b.places, place)
	return len(b.places)
}
