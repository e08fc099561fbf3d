package trace

import (
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/source/origin"
)

// plain is an object as it is written. It keeps no tree, as there may be very many.
type plain struct {
	object *manifest.Object
	// written is the Origin that the object was read with.
	written manifest.Origin
	// piped is set for what was read from a stream, which cannot be edited.
	piped bool
}

// SetPlainOrigin gives an object of a manifest file its Origin.
func SetPlainOrigin(object *manifest.Object, piped bool) {
	object.Origin = &plainOrigin{plain{object: object, written: object.Origin, piped: piped}}
}

func (p plain) Root() *yaml.Node { return p.object.Node() }

func (p plain) Trace(field source.Field) Trace {
	location, _ := p.written.Locate(field)
	return Trace{Location: location, Site: p.site(field)}
}

func (p plain) site(field source.Field) origin.Site {
	document, item := p.object.Document()
	if p.piped {
		return origin.Site{Path: document.Path, Manual: "the input is a stream, not a file"}
	}
	return origin.Site{Path: document.Path, Line: p.object.DocumentLine(), Field: item.Key(field...)}
}

// Ignores is empty, as the object was given its comments when it was read.
func (p plain) Ignores() []manifest.Ignore { return nil }

// plainOrigin is a cheaper Origin, whose Locate does not parse the document again to find an edit site.
type plainOrigin struct{ plain }

func (p *plainOrigin) File() string { return p.written.File() }

func (p *plainOrigin) Locate(field source.Field) (source.Location, []finding.Related) {
	return p.written.Locate(field)
}

func (p *plainOrigin) EditSite(field source.Field) origin.Site { return p.site(field) }
