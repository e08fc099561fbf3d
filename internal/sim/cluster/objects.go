package cluster

import (
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/parallel"
	"github.com/schedlint/schedlint/internal/validate"
)

func (c *Cluster) readObjects(objects []*manifest.Object) {
	c.Objects = objects
	faults := make([][]manifest.Fault, len(objects))
	parallel.Each(len(objects), nil, func(i int) { faults[i] = validate.Object(objects[i], c.Release) })
	for i, object := range objects {
		if len(faults[i]) > 0 {
			c.Faults[object] = faults[i]
		}
	}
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
