package trace

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/source/origin"
	"github.com/schedlint/schedlint/loader/internal/helm"
	"github.com/schedlint/schedlint/loader/internal/render"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

const fromTemplate = "the field comes from a template"

// Chart is a rendered chart, which can be asked about its output.
type Chart struct {
	Files   *Files
	Runner  render.Runner
	Request helm.Request
	// Holders has the object that holds each layer of values that lies in
	// one, by the layer's index in the request.
	Holders map[int]Document
	Loans   Loans
}

// Template is the output of one of a chart's templates.
type Template struct {
	chart  *Chart
	output helm.Template
	text   func() *file
	lines  func() []helm.Line
}

// Template prepares to trace one template's output.
func (c *Chart) Template(output helm.Template) *Template {
	return &Template{
		chart: c, output: output,
		text: sync.OnceValue(func() *file { return newFile(c.Files.Show(output.Place.Path), []byte(output.Text)) }),
		lines: sync.OnceValue(func() []helm.Line {
			return c.Runner.Run(render.Job{Files: c.Files.FS, Chart: &c.Request, Lines: &output}).Lines
		}),
	}
}

// Read decodes the output, and moves every place in the result to the chart.
func (t *Template) Read(options manifest.Options) manifest.Result {
	path := t.chart.Files.Show(t.output.Place.Path)
	result := manifest.Read(path, []byte(t.output.Text), options)
	inValues := t.valuesIgnores()
	for _, object := range result.Objects {
		written, item := object.Document()
		object.Origin = &Origin{file: path, Document: Part(rendered{t, written.Line}, item)}
		object.Ignores = append(t.moveIgnores(object.Ignores), inValues...)
	}
	for i := range result.Problems {
		failure := &result.Problems[i]
		if failure.Rule == finding.LoadError {
			failure.Message = "in this template's output: " + failure.Message
		}
		failure.Location = t.move(failure.Location)
		for j, related := range failure.Related {
			failure.Related[j].Location = t.move(related.Location)
		}
	}
	for i, skipped := range result.Skipped {
		if skipped.Location.Line > 0 {
			result.Skipped[i].Location = t.move(skipped.Location)
		}
	}
	return result
}

// move turns a place in the output into the template's line, or else its file.
func (t *Template) move(output source.Location) source.Location {
	if line := t.writer(output.Line); line.Number > 0 && line.Place.Member == "" {
		return t.chart.Files.Line(line.Place.Path, line.Number)
	}
	location := t.chart.Files.Line(t.output.Place.Path, 0)
	location.Rendered = output.Excerpt
	return location
}

func (t *Template) moveIgnores(ignores []manifest.Ignore) []manifest.Ignore {
	for i := range ignores {
		ignores[i].Location = t.move(ignores[i].Location)
	}
	return ignores
}

// writer is the template line that wrote a line of the output.
func (t *Template) writer(number int) helm.Line {
	if lines := t.lines(); number >= 1 && number <= len(lines) {
		return lines[number-1]
	}
	return helm.Line{}
}

// Document is one of the output's documents, counted from 0.
func (t *Template) Document(index int) Document { return rendered{t, t.text().documents[index].line} }

// rendered is the document of a template's output that starts on a line.
type rendered struct {
	template *Template
	line     int
}

func (r rendered) index() int {
	return max(
		0,
		slices.IndexFunc(r.template.text().documents, func(document *parsed) bool { return document.line == r.line }),
	)
}

func (r rendered) parsed() *parsed { return r.template.text().documents[r.index()] }

func (r rendered) Root() *yaml.Node { return r.parsed().Root() }

func (r rendered) Ignores() []manifest.Ignore {
	return append(r.template.moveIgnores(r.parsed().Ignores()), r.template.valuesIgnores()...)
}

func (r rendered) Trace(field source.Field) Trace {
	inTemplate, literal := r.templateLine(field)
	if literal {
		return inTemplate
	}
	chart := r.template.chart
	question := helm.Question{Template: r.template.output, Document: r.index(), Field: field}
	answer := chart.Runner.Run(render.Job{Files: chart.Files.FS, Chart: &chart.Request, Probe: &question}).Answer
	if !answer.Found {
		return inTemplate
	}
	key := answer.Supplier.Key
	layer := chart.layer(answer.Supplier)
	switch {
	case answer.Supplier.Layer == helm.FromChart && chart.Loans.of(chart.Files.Show(answer.Supplier.Place.Path)) != nil:
		return chart.override(answer.Key, inTemplate)
	case layer == nil && answer.Supplier.Place.Member != "":
		return inTemplate.noting(fmt.Sprintf("the value is the default of %s in %s", key, answer.Supplier.Place.Member))
	case layer == nil:
		inTemplate.Site.Manual = "the value comes from --set " + key.String()
		return inTemplate.noting(inTemplate.Site.Manual)
	}
	trace := layer.Trace(key.Key(field[answer.Depth:]...))
	if answer.TextLine > 0 {
		trace = chart.Files.textLine(layer, key, answer.TextLine)
	}
	message := "the template that renders " + key.String()
	if source.Get(r.Root(), field[:answer.Depth]...) == nil {
		message = "the template that would render " + key.String() + " below this line"
	}
	trace.Related = append(
		slices.Clone(trace.Related),
		finding.Related{Message: message, Location: inTemplate.Location},
	)
	return trace
}

// override points at where the user's values would replace a remote chart's default.
func (c *Chart) override(key source.Field, inTemplate Trace) Trace {
	layers := c.documents(
		helm.Supplier{Layer: helm.FromChart, Place: helm.Place{Path: filepath.Join(c.Request.Chart, helm.ValuesFile)}},
	)
	for i, values := range c.Request.Values {
		if values.Set == "" {
			layers = append(layers, c.documents(helm.Supplier{Layer: i, Place: helm.Place{Path: values.Path}})...)
		}
	}
	trace, deepest := inTemplate, 0
	for _, layer := range layers {
		if _, _, depth := tree.Find(layer.Root(), key); depth >= deepest && layer.Root() != nil {
			if own := layer.Trace(key); c.Loans.of(own.Location.Path) == nil {
				trace, deepest = own, depth
			}
		}
	}
	trace.Site = origin.Site{
		Path:   trace.Location.Path,
		Manual: "the value is the remote chart's default; set " + key.String() + " in your values",
	}
	trace.Related = []finding.Related{{Message: trace.Site.Manual}}
	return trace
}

func (t Trace) noting(message string) Trace {
	t.Related = append(t.Related, finding.Related{Message: message, Location: t.Location})
	return t
}

// templateLine also reports whether the line spells out the field's value.
func (r rendered) templateLine(field source.Field) (trace Trace, literal bool) {
	files := r.template.chart.Files
	output := r.parsed().tree()
	key, value, depth := tree.Find(output.Root, field)
	line := r.template.writer(tree.Start(key, value).Line)
	if place := r.template.output.Place; line.Number == 0 && place.Member == "" {
		return untraced(files.Show(place.Path), output, field, fromTemplate), false
	} else if line.Number == 0 {
		line.Place = place
	}
	if line.Place.Member != "" {
		trace = untraced(files.Show(line.Place.Path), output, field, "the field comes from a packaged chart")
		return trace.noting(
			fmt.Sprintf("rendered by %s:%d in this archive", line.Place.Member, max(line.Number, 1)),
		), false
	}
	location := files.Line(line.Place.Path, line.Number)
	text := files.open(line.Place.Path).line(line.Number)
	literal = depth == len(field) && value.Kind == yaml.ScalarNode && value.Value != "" &&
		strings.Contains(text, value.Value) &&
		!strings.Contains(text, "{{")
	return Trace{Location: location, Site: origin.Site{Path: location.Path, Manual: fromTemplate}}, literal
}

// layer gives the document that supplies a value, or nil if it is in no file.
func (c *Chart) layer(supplier helm.Supplier) Document {
	for _, document := range slices.Backward(c.documents(supplier)) {
		if _, isWhole := document.(whole); isWhole || source.Get(document.Root(), supplier.Key...) != nil {
			return document
		}
	}
	return nil
}

// documents gives those of a layer of values.
func (c *Chart) documents(supplier helm.Supplier) []Document {
	var values helm.Values
	if supplier.Layer != helm.FromChart {
		values = c.Request.Values[supplier.Layer]
	}
	holder := c.Holders[supplier.Layer]
	path := supplier.Place.Path
	if holder == nil && values.Field != nil {
		holder = c.Files.Document(path, 0)
	}
	var documents []Document
	switch {
	case holder != nil && values.Set != "":
		return []Document{whole{Part(holder, values.Field)}}
	case holder != nil && values.InString:
		return c.Files.embed(holder, values.Field, values.YAML)
	case holder != nil:
		return []Document{Part(holder, values.Field)}
	case path != "" && supplier.Place.Member == "":
		for _, document := range c.Files.open(path).documents {
			documents = append(documents, document)
		}
	}
	return documents
}

// whole is a value that stands for every key below it, as a parameter does.
type whole struct{ Document }

func (w whole) Trace(source.Field) Trace { return inString(w.Document.Trace(nil)) }

// textLine traces a line of a value that is a string of templated YAML.
func (f *Files) textLine(layer Document, key source.Field, number int) Trace {
	trace := layer.Trace(key)
	text := newFile("", []byte(source.GetString(layer.Root(), key...))).line(number)
	if location, found := f.inBlock(trace, source.Location{Line: number}, text); found {
		trace.Location = f.Line(f.Abs(location.Path), location.Line)
	}
	return inString(trace)
}
