// Package trace finds the line to edit for a field of a loaded object.
//
// Everything that a field can come from is a Document, and documents are made
// of each other: a chart's value may lie in a HelmRelease, which an overlay
// has patched with a string in its kustomization. So each kind of Document
// finds where a field lies in the one that it is made of, and asks that in turn.
//
// Each way to make an object has a file: plain.go, piped.go, template.go with
// chart.go, overlay.go, and merged.go. The building blocks are in documents.go
// and files.go, and remote.go keeps every result out of downloaded files.
package trace

import (
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/parallel"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/source/origin"
)

// Document is YAML whose fields can be followed to a user's file. It is safe
// for concurrent use.
type Document interface {
	// Root is nil if the text cannot be read any more.
	Root() *yaml.Node
	// Trace follows a field or, where it is absent, its nearest ancestor.
	Trace(field source.Field) Trace
	// Ignores are the document's ignore comments.
	Ignores() []manifest.Ignore
}

// Trace is where a field comes from.
type Trace struct {
	Location source.Location
	Related  []finding.Related
	Site     origin.Site
	// isShared, if set, reports whether other units are built from the same file.
	// It is called only for an edit, as it may search the repository.
	isShared func() bool
}

// isExact reports whether the location is the field's own line.
func (t Trace) isExact() bool { return t.Location.Rendered == "" }

// manual returns the trace with a reason why a fix must be made by hand, unless it has one.
func (t Trace) manual(reason string) Trace {
	if t.Site.Manual == "" {
		t.Site.Manual = reason
	}
	return t
}

// inString returns the trace for a field that lies somewhere within the string that t leads to.
func (t Trace) inString() Trace {
	t.Site.Line = 0
	t.Site.EndLine = 0
	t.Site.Field = nil
	return t.manual("the field is written inside a string")
}

// withNote returns the trace with a remark on its own location.
func (t Trace) withNote(message string) Trace {
	t.Related = append(t.Related, finding.Related{Message: message, Location: t.Location})
	return t
}

// Origin is the manifest.Origin of a loaded object.
type Origin struct {
	Document
	file string

	traces parallel.Memo[string, Trace]
}

var _ origin.Editable = (*Origin)(nil)

// Of returns the document of an object that one of this package's functions
// has given an Origin.
func Of(object *manifest.Object) Document { return object.Origin.(Document) }

// File is the path of the file that defines the object.
func (o *Origin) File() string { return o.file }

// Trace remembers its answers, as some cost a render.
func (o *Origin) Trace(field source.Field) Trace {
	key := strings.Join(field, "\x00")
	return o.traces.Get(key, func() Trace { return o.Document.Trace(field) })
}

// Locate gives the line to edit, and the lines that the value went through.
func (o *Origin) Locate(field source.Field) (source.Location, []finding.Related) {
	if len(field) == 0 {
		field = source.Field{"kind"}
	}
	trace := o.Trace(field)
	return trace.Location, append([]finding.Related(nil), trace.Related...)
}

// EditSite gives the place where the field can be changed.
func (o *Origin) EditSite(field source.Field) origin.Site {
	trace := o.Trace(field)
	if trace.isShared != nil && trace.isShared() {
		trace = trace.manual("the field comes from a base that several units share")
	}
	return trace.Site
}
