package trace

import (
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
)

// embedded is a document that another holds as a string, as an inline patch is.
type embedded struct {
	files *Files
	// The string is under field in holder.
	holder Document
	field  source.Field
	// text is the whole string, and inner this one of its documents.
	text  *file
	inner *parsed
}

// embeddedIn returns the documents in the string under a field.
func (f *Files) embeddedIn(holder Document, field source.Field, text []byte) []Document {
	var documents []Document
	opened := newFile("", text)
	for _, inner := range opened.documents {
		documents = append(documents, embedded{files: f, holder: holder, field: field, text: opened, inner: inner})
	}
	return documents
}

func (e embedded) Root() *yaml.Node { return e.inner.Root() }

func (e embedded) Trace(field source.Field) Trace {
	outer := e.holder.Trace(e.field)
	inner := e.inner.Trace(field)
	location, found := e.files.locateInBlock(outer, inner.Location, e.text)
	if !found {
		return outer.inString()
	}
	if mayBeSecret := outer.Location.Excerpt == ""; mayBeSecret {
		location.Excerpt = ""
	}
	trace := outer
	trace.Location = location
	if isEditable := outer.Site.Line > 0; isEditable {
		keyLine := outer.Location.Line
		trace.Site.Line = keyLine + inner.Site.Line
		trace.Site.EndLine = keyLine + e.inner.lastLine()
		trace.Site.Field = field
	}
	return trace
}

func (e embedded) Ignores() []manifest.Ignore {
	ignores := e.inner.Ignores()
	for i, ignore := range ignores {
		outer := e.holder.Trace(e.field)
		location, found := e.files.locateInBlock(outer, ignore.Location, e.text)
		if !found {
			location = outer.Location
		}
		ignores[i].Location = location
	}
	return ignores
}

// traceLineOfString traces a line of a chart's value that is a string of templated YAML.
func (f *Files) traceLineOfString(values Document, key source.Field, number int) Trace {
	trace := values.Trace(key)
	text := newFile("", []byte(source.GetString(values.Root(), key...)))
	if location, found := f.locateInBlock(trace, source.Location{Line: number}, text); found {
		trace.Location = f.Line(f.Abs(location.Path), location.Line)
	}
	return trace.inString()
}

// locateInBlock turns a place in the text of a string into one in the file that holds the
// string, at outer. That works only for a block string, whose lines follow the line of its
// key, so the line in the file must be that of the text with more indentation.
func (f *Files) locateInBlock(outer Trace, inner source.Location, text *file) (_ source.Location, found bool) {
	inText := text.line(inner.Line)
	if !outer.isExact() || strings.TrimSpace(inText) == "" {
		return source.Location{}, false
	}
	number := outer.Location.Line + inner.Line
	inFile := f.open(f.Abs(outer.Location.Path)).line(number)
	indent, found := strings.CutSuffix(inFile, inText)
	if !found || strings.TrimSpace(indent) != "" {
		return source.Location{}, false
	}
	inner.Path = outer.Location.Path
	inner.Line = number
	inner.Column += len(indent)
	if inner.EndColumn > 0 {
		inner.EndColumn += len(indent)
	}
	if inner.Excerpt != "" {
		inner.Excerpt = indent + inner.Excerpt
	}
	return inner, true
}
