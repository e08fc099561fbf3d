package finding

import (
	"slices"

	"github.com/schedlint/schedlint/internal/source"
)

// Locator finds the lines of an object's fields.
type Locator interface {
	// Locate gives the place of the field or, where the field is absent, of its nearest
	// ancestor. The second result holds further places, such as the template line that a
	// value went through. It may parse or render again, so it is costly.
	Locate(field source.Field) (source.Location, []Related)
}

// FieldRef is a field whose line has not been looked up.
type FieldRef struct {
	// In is nil for an object that is written in no file.
	In    Locator
	Field source.Field
}

// FieldRefs stand for the locations of a finding until it is known to be shown.
type FieldRefs struct {
	At FieldRef
	// Related is parallel to the first of the finding's related places.
	Related []FieldRef
}

// mostLocated bounds the related places whose lines are looked up.
const mostLocated = 12

// Locate looks up the lines of a finding, unless it has them.
func (f *Finding) Locate() {
	refs := f.Unlocated
	if refs == nil {
		return
	}
	f.Unlocated = nil
	f.Related = slices.Clone(f.Related)
	for i, ref := range refs.Related[:min(len(refs.Related), mostLocated)] {
		if ref.In != nil {
			f.Related[i].Location, _ = ref.In.Locate(ref.Field)
		}
	}
	var through []Related
	f.Location, through = refs.At.In.Locate(refs.At.Field)
	f.Related = append(f.Related, through...)
}
