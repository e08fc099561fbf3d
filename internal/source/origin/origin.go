// Package origin tells a fixer where in the user's files a field of a loaded object can be
// changed. It holds only the types that the loader and the fixer share.
package origin

import "github.com/schedlint/schedlint/internal/source"

// Editable is implemented by the Origin of every object that package loader
// puts in a unit.
type Editable interface {
	// EditSite gives the place that sets the field, or that would set it if it is absent.
	// It may render again, so it works only until the loader's Renderer is closed.
	EditSite(field source.Field) Site
}

// Site is a field of a YAML document in a user's file.
type Site struct {
	// Path is the file, written as in a source.Location.
	Path string
	// Line is that of the document's first key or item, which tells it from
	// the file's other documents. It is 0 where the text cannot be edited as
	// YAML, as in a template or a --set; Manual is then set.
	Line int
	// EndLine is set when the document is the text of a block string, as an
	// inline patch is. The lines from Line to EndLine, inclusive, then parse as
	// YAML by themselves, and Field starts there.
	EndLine int
	// Field is the path from the top of that document: the object's own field,
	// an item of a List, a key of a values file, a field of a patch, or a
	// kustomization's replicas[i].count. Its last steps may be absent.
	Field source.Field
	// Manual is set if the change can only be shown, not written. It gives the
	// reason, such as "the field comes from a template".
	Manual string
}
