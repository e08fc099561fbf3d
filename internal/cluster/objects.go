package cluster

import (
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/validate"
)

// readObjects validates the unit's objects, and sets loose patches aside.
func (c *Cluster) readObjects(objects []*manifest.Object) {
	for _, object := range objects {
		faults := validate.Object(object, c.Version)
		if isPatch(object, faults) {
			c.skip(object, "it is incomplete and its path calls it a patch, so it is not checked by itself")
			continue
		}
		if c.Objects = append(c.Objects, object); len(faults) > 0 {
			c.Faults[object] = faults
		}
	}
}

// isPatch recognises a fragment that some tool merges into a whole object.
func isPatch(object *manifest.Object, faults []manifest.Fault) bool {
	lacksEssential := func(f manifest.Fault) bool {
		return len(f.Field) > 0 && slices.Contains([]string{"image", "containers", "selector", "template"}, f.Field[len(f.Field)-1])
	}
	if !slices.ContainsFunc(faults, lacksEssential) {
		return false
	}
	words := strings.FieldsFunc(strings.ToLower(object.Origin.File()), func(r rune) bool { return strings.ContainsRune("/-_. ", r) })
	return !slices.Contains(words, "templates") && (slices.Contains(words, "patch") || slices.Contains(words, "patches"))
}

// Rejects reports whether the API server refuses the object outright.
func (c *Cluster) Rejects(object *manifest.Object) bool {
	return slices.ContainsFunc(c.Faults[object], func(f manifest.Fault) bool { return !f.Tolerated && !f.PodsOnly })
}

// usable reports whether an object takes effect, and in a way that is known.
func (c *Cluster) usable(object *manifest.Object) bool {
	if len(object.Unchecked) > 0 {
		c.skip(object, object.Unchecked[0].String()+" holds a placeholder, so the object is left out")
		return false
	}
	return !c.Rejects(object)
}

func (c *Cluster) skip(object *manifest.Object, reason string) {
	skipped := finding.Skipped{Reason: reason, Object: object.Ref}
	if object.Origin != nil {
		skipped.Path = object.Origin.File()
	}
	c.Skipped = append(c.Skipped, skipped)
}
