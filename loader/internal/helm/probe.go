package helm

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

// maxProbes bounds the renders that one question may cost.
const maxProbes = 12

// Question asks which value is behind a field of a template's output.
type Question struct {
	Template Template
	// Document counts the output's documents from 0.
	Document int
	// Field may be absent from the document.
	Field source.Field
}

// Answer is a value that was seen to decide the field.
type Answer struct {
	Found    bool
	Supplier Supplier
	// Depth is how many steps of the field the value stands for. The other steps lie within the value.
	Depth int
	// Key is where a values file of the outermost chart would set it.
	Key source.Field
	// TextLine counts from 1 within the value, when that is a string of YAML.
	TextLine int
}

// Probe finds the value behind a field. It puts a different sentinel into each value
// that looks like the field, renders again, and sees which sentinel the field shows.
func (r *Release) Probe(question Question) Answer {
	documents, err := tree.Parse([]byte(question.Template.Text))
	if err != nil || question.Document >= len(documents) {
		return Answer{}
	}
	document := documents[question.Document]
	kind := source.GetString(document, "kind")
	probe := prober{
		release:     r,
		question:    question,
		kind:        kind,
		indexInKind: len(ofKind(documents[:question.Document], kind)),
		rendersLeft: maxProbes,
	}
	for _, group := range candidates(r.values(), document, question.Field) {
		match, found := probe.search(group)
		if !found {
			continue
		}
		if supplier, ok := r.supplier(match.key); ok {
			return Answer{Found: true, Supplier: supplier, Key: match.key, Depth: match.depth, TextLine: match.textLine}
		}
	}
	return Answer{}
}

// prober runs the renders for one question.
type prober struct {
	release  *Release
	question Question
	// The document is known by its place among those of its kind, since a
	// changed value may rename it or switch others on.
	kind        string
	indexInKind int
	rendersLeft int
}

// search tries the candidates together, and in halves if that breaks the render.
func (p *prober) search(group []candidate) (candidate, bool) {
	if len(group) == 0 || p.rendersLeft == 0 {
		return candidate{}, false
	}
	p.rendersLeft--
	document, lines := p.render(group)
	fieldRendered := false
	for i, tried := range group {
		key, value, depth := tree.Find(document, p.question.Field[:tried.depth])
		if document == nil || depth < tried.depth {
			continue
		}
		line := lines[tree.Start(key, value).Line-1]
		if tried.shows(value, line, sentinelOf(i)) {
			return tried, true
		}
		fieldRendered = true
	}
	if fieldRendered || len(group) == 1 {
		return candidate{}, false
	}
	half := len(group) / 2
	if match, found := p.search(group[:half]); found {
		return match, true
	}
	return p.search(group[half:])
}

// render gives the document, and the lines of its template's output, with a sentinel
// in each candidate. The document is nil if it does not render with those.
func (p *prober) render(group []candidate) (document *yaml.Node, lines []string) {
	values := cloneMap(p.release.values())
	for i, tried := range slices.Backward(group) {
		if value, ok := valueAt(values, tried.key); ok {
			setValue(values, tried.key, tried.insert(value, sentinelOf(i)))
		}
	}
	name := p.question.Template.Name
	texts, err := p.release.run(values, p.release.othersEmptied(name))
	if err != nil {
		return nil, nil
	}
	output := []byte(texts[name])
	documents, _ := tree.Parse(output) // Output that does not parse has no documents.
	documents = ofKind(documents, p.kind)
	if p.indexInKind >= len(documents) {
		return nil, nil
	}
	return documents[p.indexInKind], strings.Split(source.Text(output), "\n")
}

func ofKind(documents []*yaml.Node, kind string) []*yaml.Node {
	return lists.Filter(documents, func(document *yaml.Node) bool { return source.GetString(document, "kind") == kind })
}
