package helm

import (
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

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
	Found bool
	// Supplier's Key stands for the first Depth steps of the field.
	Supplier Supplier
	Depth    int
	// Key is where a values file of the outermost chart would set it.
	Key source.Field
	// TextLine counts from 1 within the value, when that is a string of YAML.
	TextLine int
}

// suspect is a value that may be behind a field, and a change that would show.
type suspect struct {
	key      source.Field
	depth    int
	textLine int
	// change returns the value with the sign put in.
	change func(value any, sign int) any
	// shows reports whether the sign came out in the field's value or line.
	shows func(value *yaml.Node, line string, sign int) bool
}

// Probe changes the values that look like the field, each in its own way,
// renders again, and sees which change comes out.
func (r *Release) Probe(question Question) Answer {
	documents, err := tree.Parse([]byte(question.Template.Text))
	if err != nil || question.Document >= len(documents) {
		return Answer{}
	}
	run := prober{
		release:  r,
		question: question,
		kind:     source.GetString(documents[question.Document], "kind"),
		budget:   maxProbes,
	}
	for _, earlier := range documents[:question.Document] {
		if source.GetString(earlier, "kind") == run.kind {
			run.ordinal++
		}
	}
	for _, group := range suspects(r.values(), documents[question.Document], question.Field) {
		culprit, found := run.search(group)
		if !found {
			continue
		}
		if supplier, ok := r.supplier(culprit.key); ok {
			return Answer{
				Found:    true,
				Supplier: supplier,
				Key:      culprit.key,
				Depth:    culprit.depth,
				TextLine: culprit.textLine,
			}
		}
	}
	return Answer{}
}

type prober struct {
	release  *Release
	question Question
	// The document is known by its place among those of its kind, since a
	// changed value may rename it or switch others on.
	kind    string
	ordinal int
	budget  int
}

// search tries the suspects together, and in halves if that breaks the render.
func (p *prober) search(group []suspect) (suspect, bool) {
	if len(group) == 0 || p.budget == 0 {
		return suspect{}, false
	}
	p.budget--
	document, lines := p.render(group)
	intact := false
	for i, candidate := range group {
		key, value, depth := tree.Find(document, p.question.Field[:candidate.depth])
		if document == nil || depth < candidate.depth {
			continue
		}
		if candidate.shows(value, lines[tree.Start(key, value).Line-1], sign(i)) {
			return candidate, true
		}
		intact = true
	}
	if intact || len(group) == 1 {
		return suspect{}, false
	}
	if culprit, found := p.search(group[:len(group)/2]); found {
		return culprit, true
	}
	return p.search(group[len(group)/2:])
}

func (p *prober) render(group []suspect) (document *yaml.Node, lines []string) {
	values := clone(p.release.values()).(map[string]any)
	for i, candidate := range slices.Backward(group) {
		if value, ok := valueAt(values, candidate.key); ok {
			setValue(values, candidate.key, candidate.change(value, sign(i)))
		}
	}
	name := p.question.Template.Name
	texts, err := p.release.run(values, p.release.othersEmptied(name))
	if err != nil {
		return nil, nil
	}
	documents, _ := tree.Parse([]byte(texts[name]))
	documents = slices.DeleteFunc(
		documents,
		func(document *yaml.Node) bool { return source.GetString(document, "kind") != p.kind },
	)
	if p.ordinal >= len(documents) {
		return nil, nil
	}
	return documents[p.ordinal], strings.Split(source.Text([]byte(texts[name])), "\n")
}

// sign is small enough for a template to loop over, and odd enough to be nobody's value.
func sign(i int) int { return 613 + i }

func signText(sign int) string { return "schedlint" + strconv.Itoa(sign) }
