package sources

import (
	"slices"

	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/plan"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

// leaveMarksOpen takes each field that a mark has ended up in as not known, and reports those that bear on scheduling.
func (i installer) leaveMarksOpen(p *Part) {
	for _, object := range p.Objects {
		if document, _ := object.Document(); object.Value == nil || plan.FirstMark(document.Text) == "" {
			continue
		}
		root := object.Node()
		for field, scalar := range tree.Scalars(root) {
			what := i.Unknowns.In(scalar.Value)
			// A mark is a valid label, and matches itself as the real value would.
			if what == "" || isLabel(field) {
				continue
			}
			object.LeaveOpen(field)
			if object.AffectsScheduling(root, field) {
				gap := i.gap(i.Lacking, "%s of %s comes from %s", field, object.Ref, what)
				gap.Object = object.Ref
				p.Skipped = append(p.Skipped, gap)
			}
		}
	}
}

func isLabel(field source.Field) bool {
	return slices.Contains([]string{"labels", "matchLabels", "selector"}, field.Parent().Last())
}
