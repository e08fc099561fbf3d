package trace

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/source/origin"
	"github.com/schedlint/schedlint/loader/internal/helm"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

const fromTemplate = "the field comes from a template"

// Template is the output of one of a chart's templates.
type Template struct {
	chart  *Chart
	output helm.Template
	// These are worked out when first needed, as lines costs a render.
	documents func() []helm.Document
	text      func() *file
	lines     func() []helm.Line
}

// Template prepares to trace one template's output.
func (c *Chart) Template(output helm.Template) *Template {
	text := func() *file { return newFile(c.Files.Show(output.Place.Path), []byte(output.Text)) }
	lines := func() []helm.Line { return c.templateLines(output) }
	return &Template{
		chart:     c,
		output:    output,
		documents: sync.OnceValue(output.Documents),
		text:      sync.OnceValue(text),
		lines:     sync.OnceValue(lines),
	}
}

// Read decodes the output. Every location in the result is in the chart's files, not in the output.
func (t *Template) Read(options manifest.Options) manifest.Result {
	path := t.chart.Files.Show(t.output.Place.Path)
	result := manifest.Read(path, []byte(t.output.Text), options)
	inValues := t.valuesIgnores()
	for _, object := range result.Objects {
		written, item := object.Document()
		document := rendered{template: t, firstLine: written.Line}
		object.Origin = &Origin{file: path, Document: Part(document, item)}
		object.Ignores = append(t.relocateIgnores(object.Ignores), inValues...)
	}
	for i := range result.Problems {
		failure := &result.Problems[i]
		if failure.Rule == finding.LoadError {
			failure.Message = "in this template's output: " + failure.Message
		}
		failure.Location = t.relocate(failure.Location)
		for j, related := range failure.Related {
			failure.Related[j].Location = t.relocate(related.Location)
		}
	}
	for i, skipped := range result.Skipped {
		if skipped.Location.Line > 0 {
			result.Skipped[i].Location = t.relocate(skipped.Location)
		}
	}
	return result
}

// relocate turns a place in the output into the template's line, or else its file.
func (t *Template) relocate(inOutput source.Location) source.Location {
	if line := t.writerOf(inOutput.Line); line.Number > 0 && line.Place.Member == "" {
		return t.chart.Files.Line(line.Place.Path, line.Number)
	}
	location := t.chart.Files.Line(t.output.Place.Path, 0)
	location.Rendered = inOutput.Excerpt
	return location
}

func (t *Template) relocateIgnores(ignores []manifest.Ignore) []manifest.Ignore {
	for i := range ignores {
		ignores[i].Location = t.relocate(ignores[i].Location)
	}
	return ignores
}

// writerOf gives the template line that wrote a line of the output.
func (t *Template) writerOf(number int) helm.Line {
	if lines := t.lines(); number >= 1 && number <= len(lines) {
		return lines[number-1]
	}
	return helm.Line{}
}

// Document is one of the output's documents, counted from 0.
func (t *Template) Document(index int) Document {
	return rendered{template: t, firstLine: t.text().documents[index].firstLine}
}

// rendered is a document of a template's output.
type rendered struct {
	template  *Template
	firstLine int
}

// index is the document's place in the output.
func (r rendered) index() int {
	byLine := func(document *parsed, line int) int { return document.firstLine - line }
	if i, found := slices.BinarySearchFunc(r.template.text().documents, r.firstLine, byLine); found {
		return i
	}
	return 0
}

func (r rendered) parsed() *parsed { return r.template.text().documents[r.index()] }

func (r rendered) Root() *yaml.Node { return r.parsed().Root() }

func (r rendered) Ignores() []manifest.Ignore {
	return append(r.template.relocateIgnores(r.parsed().Ignores()), r.template.valuesIgnores()...)
}

// Trace leads to the value that decides the field, or else to the template's line.
func (r rendered) Trace(field source.Field) Trace {
	inTemplate, isLiteral := r.traceToTemplate(field)
	if isLiteral {
		return inTemplate
	}
	chart := r.template.chart
	answer := chart.probe(helm.Question{Document: r.template.documents()[r.index()], Field: field})
	if !answer.Found {
		return inTemplate
	}
	supplier := answer.Supplier
	if chart.isRemoteDefault(supplier) {
		return chart.whereToOverride(answer.Key, inTemplate)
	}
	values := chart.supplyingDocument(supplier)
	if values == nil {
		return withValueInNoFile(inTemplate, supplier)
	}
	trace := values.Trace(supplier.Key.Key(field[answer.Depth:]...))
	if answer.TextLine > 0 {
		trace = chart.Files.traceLineOfString(values, supplier.Key, answer.TextLine)
	}
	message := "the template that renders " + supplier.Key.String()
	if source.Get(r.Root(), field[:answer.Depth]...) == nil {
		message = "the template that would render " + supplier.Key.String() + " below this line"
	}
	template := finding.Related{Message: message, Location: inTemplate.Location}
	trace.Related = append(slices.Clone(trace.Related), template)
	return trace
}

// withValueInNoFile adds to a template's line that its value comes from an archive or from --set.
func withValueInNoFile(inTemplate Trace, supplier helm.Supplier) Trace {
	if member := supplier.Place.Member; member != "" {
		return inTemplate.withNote(fmt.Sprintf("the value is the default of %s in %s", supplier.Key, member))
	}
	inTemplate.Site.Manual = "the value comes from --set " + supplier.Key.String()
	return inTemplate.withNote(inTemplate.Site.Manual)
}

// traceToTemplate finds the line that wrote a field, and reports whether that spells out its value.
func (r rendered) traceToTemplate(field source.Field) (trace Trace, isLiteral bool) {
	files := r.template.chart.Files
	output := r.parsed().tree()
	key, value, depth := tree.Find(output.Root, field)
	line := r.template.writerOf(tree.Start(key, value).Line)
	if line.Number == 0 {
		line.Place = r.template.output.Place
	}
	if line.Place.Member != "" {
		trace = untraced(files.Show(line.Place.Path), output, field, "the field comes from a packaged chart")
		note := fmt.Sprintf("rendered by %s:%d in this archive", line.Place.Member, max(line.Number, 1))
		return trace.withNote(note), false
	}
	if line.Number == 0 {
		return untraced(files.Show(line.Place.Path), output, field, fromTemplate), false
	}
	location := files.Line(line.Place.Path, line.Number)
	trace = Trace{Location: location, Site: origin.Site{Path: location.Path, Manual: fromTemplate}}
	isPresent := depth == len(field)
	return trace, isPresent && spellsOut(files.open(line.Place.Path).line(line.Number), value)
}

// spellsOut reports whether a line of a template holds a scalar as it is, and no action.
func spellsOut(line string, value *yaml.Node) bool {
	if value.Kind != yaml.ScalarNode || value.Value == "" {
		return false
	}
	return strings.Contains(line, value.Value) && !strings.Contains(line, "{{")
}
