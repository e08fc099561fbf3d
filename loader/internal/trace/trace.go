// Package trace finds the line to edit for a field of a loaded object.
//
// Everything that a field can come from is a Document, and documents are made
// of each other: a chart's value may lie in a HelmRelease, which an overlay
// has patched with a string in its kustomization.
package trace

import (
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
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
	// shared is asked only for an edit, as it may search the repository.
	shared func() bool
}

// exact reports whether the location is the field's own line.
func (t Trace) exact() bool { return t.Location.Rendered == "" }

// manual returns the trace with a reason not to write, unless it has one.
func (t Trace) manual(reason string) Trace {
	if t.Site.Manual == "" {
		t.Site.Manual = reason
	}
	return t
}

// Origin is the manifest.Origin of a loaded object.
type Origin struct {
	Document
	file string

	mutex sync.Mutex
	known map[string]func() Trace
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
	o.mutex.Lock()
	if o.known == nil {
		o.known = map[string]func() Trace{}
	}
	trace, known := o.known[key]
	if !known {
		trace = sync.OnceValue(func() Trace { return o.Document.Trace(field) })
		o.known[key] = trace
	}
	o.mutex.Unlock()
	return trace()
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
	if trace.shared != nil && trace.shared() {
		trace = trace.manual("the field comes from a base that several units share")
	}
	return trace.Site
}
