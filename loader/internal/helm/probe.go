package helm

import (
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

// maxProbes bounds the renders that one question may cost.
const maxProbes = 12

// Question asks which value is behind a field of a template's output.
type Question struct {
	Document Document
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
	parsed, err := source.ParseOne("", []byte(question.Document.Text))
	if err != nil {
		return Answer{}
	}
	probe := prober{release: r, question: question, rendersLeft: maxProbes}
	for _, group := range candidates(r.allValues(), parsed.Root, question.Field) {
		match, found := probe.find(group)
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
	release     *Release
	question    Question
	rendersLeft int
}

// manyOfAKind is the number of documents from which a template is taken to loop over its values.
const manyOfAKind = 8

// find gives the candidate that shows in the field. In a loop, it first marks all values that are
// named as the candidates are, since that one render answers the same question for every document.
func (p *prober) find(group []candidate) (candidate, bool) {
	if len(group) > 0 && p.question.Document.CountOfKind >= manyOfAKind {
		if match, found, isDecided := p.try(group, p.release.namesakes(group)); isDecided {
			return match, found
		}
	}
	return p.search(group)
}

// search tries the candidates together, and in halves if that breaks the render.
func (p *prober) search(group []candidate) (candidate, bool) {
	if len(group) == 0 || p.rendersLeft == 0 {
		return candidate{}, false
	}
	p.rendersLeft--
	match, found, isDecided := p.try(group, marksOf(group))
	if isDecided || len(group) == 1 {
		return match, found
	}
	half := len(group) / 2
	if match, found := p.search(group[:half]); found {
		return match, true
	}
	return p.search(group[half:])
}

// try renders with some marks, among which are those of the group. The outcome
// is not decided if the field is then not rendered at all.
func (p *prober) try(group []candidate, marks []mark) (match candidate, found, isDecided bool) {
	asked := p.question.Document
	marked := p.release.renderMarked(asked.Template, marks)
	ofKind := marked.documents[asked.Kind]
	if asked.IndexInKind >= len(ofKind) {
		return candidate{}, false, false
	}
	text := ofKind[asked.IndexInKind].Text
	parsed, err := source.ParseOne("", []byte(text))
	if err != nil {
		return candidate{}, false, false
	}
	lines := strings.Split(text, "\n")
	for _, tried := range group {
		key, value, depth := tree.Find(parsed.Root, p.question.Field[:tried.depth])
		if depth < tried.depth {
			continue
		}
		if tried.shows(value, lines[tree.Start(key, value).Line-1], marked.sentinels[tried.mark]) {
			return tried, true, true
		}
		isDecided = true
	}
	return candidate{}, false, isDecided
}

// markedOutput is what a template gives with a sentinel at each of some marks.
type markedOutput struct {
	template  string
	marks     []mark
	sentinels map[mark]sentinel
	// documents has them by kind. It is empty if the template does not render with those values.
	documents map[string][]Document
}

// maxMarkedOutputs is enough for all the fields that the findings of one document ask about.
const maxMarkedOutputs = 32

func (r *Release) renderMarked(template string, marks []mark) markedOutput {
	for _, known := range r.markedOutputs {
		if known.template == template && slices.Equal(known.marks, marks) {
			return known
		}
	}
	marked := markedOutput{template: template, marks: marks, sentinels: map[mark]sentinel{}}
	values := cloneMap(r.values())
	for i, m := range slices.Backward(marks) {
		marked.sentinels[m] = sentinelOf(i)
		if value, ok := valueAt(values, m.key); ok {
			setValue(values, m.key, m.insert(value, sentinelOf(i)))
		}
	}
	texts, _ := r.run(values, r.othersEmptied(template)) // A failure gives none.
	marked.documents = map[string][]Document{}
	for _, document := range (Template{Name: template, Text: texts[template]}).Documents() {
		marked.documents[document.Kind] = append(marked.documents[document.Kind], document)
	}
	r.markedOutputs = slices.Insert(r.markedOutputs[:min(len(r.markedOutputs), maxMarkedOutputs-1)], 0, marked)
	return marked
}
