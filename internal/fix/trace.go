package fix

import (
	"cmp"
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/source/origin"
)

// document is a YAML document in a user's file. Its fields are those of an origin.Site, or the lines of an entry.
type document struct {
	path          string
	line, endLine int
}

func documentOf(site origin.Site) document {
	return document{path: site.Path, line: site.Line, endLine: site.EndLine}
}

// textEdit is an edit whose fields start at the top of a document, rather than of an object.
type textEdit struct {
	document
	finding.Edit
}

// trace follows the edits of a proposal to the places where their fields are written, such as a
// values file or a patch. Manual says why they may be shown but not written, if that is so. The
// edits are nil if the change cannot be expressed in the user's text at all.
func trace(unit *manifest.Unit, proposal finding.Proposal) (edits []textEdit, manual string) {
	sites := make([]origin.Site, len(proposal.Edits))
	for i, edit := range proposal.Edits {
		sites[i] = siteOf(findObject(unit, edit.Object), edit.Field)
	}
	for i, edit := range proposal.Edits {
		object := findObject(unit, edit.Object)
		site := sites[i]
		if patch, found := patchSite(object, proposal.Edits, sites); found && addsField(object, edit) {
			// A field that replaces one of a patch belongs in that patch, not in the base.
			site = patch
			site.Field = edit.Field
		}
		destination := site
		if edit.Operation == finding.Move {
			destination = siteOf(object, edit.To)
			edit.To = destination.Field
		}
		isYAML := site.Line != 0
		if !isYAML || documentOf(destination) != documentOf(site) {
			return nil, cmp.Or(site.Manual, destination.Manual, "the field would move from one file to another")
		}
		edit.Field = site.Field
		edits = append(edits, textEdit{document: documentOf(site), Edit: edit})
		manual = cmp.Or(manual, site.Manual, destination.Manual)
	}
	return edits, manual
}

func siteOf(object *manifest.Object, field source.Field) origin.Site {
	if editable, ok := object.Origin.(origin.Editable); ok {
		return editable.EditSite(field)
	}
	return origin.Site{Manual: "the object was not read from a file"}
}

// patchSite finds, among the sites of the edits, a writable one in a patch of the object. A patch
// is in another file than the object, but has its fields at the same paths.
func patchSite(object *manifest.Object, edits []finding.Edit, sites []origin.Site) (origin.Site, bool) {
	for i, site := range sites {
		if edits[i].Object != object.Ref || site.Manual != "" {
			continue
		}
		if site.Path != object.Origin.File() && slices.Equal(site.Field, edits[i].Field) {
			return site, true
		}
	}
	return origin.Site{}, false
}

// addsField reports whether an edit is to a field that the object lacks, outside any list.
func addsField(object *manifest.Object, edit finding.Edit) bool {
	node := object.Node()
	for _, step := range edit.Field {
		if source.TypeOf(node) == source.Sequence {
			return false
		}
		node = source.Get(node, step)
	}
	return node == nil
}

// findObject looks among the unit's own objects, and then among the shared ones. It may return nil.
func findObject(unit *manifest.Unit, ref finding.Object) *manifest.Object {
	for _, objects := range [][]*manifest.Object{unit.Objects, unit.Shared} {
		for _, object := range objects {
			if object.Ref == ref {
				return object
			}
		}
	}
	return nil
}
