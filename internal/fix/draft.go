package fix

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/disk/atomicfile"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/source/origin"
)

// document is a YAML document in a user's file, as an origin.Site names it.
type document struct {
	path          string
	line, endLine int
}

// textEdit is an edit whose fields start at the top of a document.
type textEdit struct {
	document
	finding.Edit
}

// region is the part of a file within which one edit can renumber the fields
// of another: a document, or an item of a List.
type region struct {
	document
	item string
}

func (e textEdit) region() region {
	if len(e.Field) > 2 && e.Field[0] == "items" {
		return region{e.document, e.Field[1]}
	}
	return region{document: e.document}
}

// draft is a proposal, traced to the places where its fields are written.
type draft struct {
	// edits is nil when the change cannot be expressed in the user's text.
	edits []textEdit
	// manual says why the change may not be written, if it may not.
	manual string
}

func trace(unit *manifest.Unit, proposal finding.Proposal) draft {
	sites := make([]origin.Site, len(proposal.Edits))
	for i, edit := range proposal.Edits {
		sites[i] = siteOf(findObject(unit, edit.Object), edit.Field)
	}
	var d draft
	for i, edit := range proposal.Edits {
		object := findObject(unit, edit.Object)
		site := sites[i]
		if patch, found := patchAmong(sites, proposal.Edits, object); found && isNew(object, edit) {
			// What replaces a patch's field belongs in that patch, not in the base.
			site = patch
			site.Field = edit.Field
		}
		target := site
		if edit.Operation == finding.Move {
			target = siteOf(object, edit.To)
			edit.To = target.Field
		}
		if site.Line == 0 || documentOf(target) != documentOf(site) {
			return draft{manual: cmp.Or(site.Manual, target.Manual, "the field would move from one file to another")}
		}
		edit.Field = site.Field
		d.edits = append(d.edits, textEdit{documentOf(site), edit})
		d.manual = cmp.Or(d.manual, site.Manual, target.Manual)
	}
	return d
}

func siteOf(object *manifest.Object, field source.Field) origin.Site {
	if editable, ok := object.Origin.(origin.Editable); ok {
		return editable.EditSite(field)
	}
	return origin.Site{Manual: "the object was not read from a file"}
}

// patchAmong finds a site that has the object's shape, in another file than its own.
func patchAmong(sites []origin.Site, edits []finding.Edit, object *manifest.Object) (origin.Site, bool) {
	for i, site := range sites {
		if edits[i].Object == object.Ref && site.Manual == "" && site.Path != object.Origin.File() &&
			slices.Equal(site.Field, edits[i].Field) {
			return site, true
		}
	}
	return origin.Site{}, false
}

// isNew reports whether an edit adds a field, outside any list.
func isNew(object *manifest.Object, edit finding.Edit) bool {
	node := object.Node()
	for _, step := range edit.Field {
		if source.TypeOf(node) == source.Sequence {
			return false
		}
		node = source.Get(node, step)
	}
	return node == nil
}

func documentOf(site origin.Site) document { return document{site.Path, site.Line, site.EndLine} }

// findObject returns nil if the unit neither holds nor sees the object.
func findObject(unit *manifest.Unit, ref finding.Object) *manifest.Object {
	for _, objects := range [][]*manifest.Object{unit.Objects, unit.Shared} {
		if i := slices.IndexFunc(objects, func(o *manifest.Object) bool { return o.Ref == ref }); i >= 0 {
			return objects[i]
		}
	}
	return nil
}

// rewrite returns the new unit of the files that the edits touch.
func (f *Fixer) rewrite(edits []textEdit) (map[string][]byte, error) {
	byDocument := map[document][]finding.Edit{}
	for _, edit := range edits {
		byDocument[edit.document] = append(byDocument[edit.document], edit.Edit)
	}
	texts := map[string]string{}
	// From the bottom up, so that no edit moves a document that is yet to come.
	for _, at := range slices.SortedFunc(maps.Keys(byDocument), func(a, b document) int {
		return cmp.Or(strings.Compare(a.path, b.path), b.line-a.line)
	}) {
		text, started := texts[at.path]
		if !started {
			var err error
			text, err = f.editableText(at.path)
			if err != nil {
				return nil, err
			}
		}
		start, end, err := at.span(text)
		if err != nil {
			return nil, err
		}
		edited, err := editDocument(text[start:end], byDocument[at])
		if err != nil {
			return nil, err
		}
		texts[at.path] = text[:start] + edited + text[end:]
	}
	files := map[string][]byte{}
	for path, text := range texts {
		data, _ := f.read(path) // it was read above, and is remembered
		saved, err := save(data, text)
		if err != nil {
			return nil, err
		}
		files[path] = saved
	}
	return files, nil
}

// editableText gives the text of a file, or says why it may not be changed.
func (f *Fixer) editableText(path string) (string, error) {
	if err := f.Editable(path); err != nil {
		return "", err
	}
	data, err := f.read(path)
	if err != nil {
		return "", err
	}
	text := source.Text(data)
	switch {
	case isEncrypted(text):
		return "", errEncrypted
	case atomicfile.IsReadOnly(f.Dir.Path(path)):
		return "", fmt.Errorf("%s is read-only", path)
	}
	return text, nil
}

// span gives the offsets of the document in its file's text.
func (d document) span(text string) (start, end int, err error) {
	if d.endLine > 0 {
		return lineOffset(text, d.line), lineOffset(text, d.endLine+1), nil
	}
	for _, candidate := range slices.Backward(source.SplitText(d.path, text)) {
		blank := len(candidate.Text) - len(strings.TrimLeft(candidate.Text, " \t\n"))
		if candidate.Line+strings.Count(candidate.Text[:blank], "\n") > d.line {
			continue
		}
		start = lineOffset(text, candidate.Line)
		if within := strings.Index(text[start:], candidate.Text); within >= 0 {
			return start + within, start + within + len(candidate.Text), nil
		}
	}
	return 0, 0, errors.New("the file holds no document to edit")
}

func lineOffset(text string, line int) int {
	offset := 0
	for content := range strings.Lines(text) {
		line--
		if line <= 0 {
			break
		}
		offset += len(content)
	}
	return offset
}

// read gives a file as the fixes so far have left it.
func (f *Fixer) read(path string) ([]byte, error) {
	if data, edited := f.files[path]; edited {
		return data, nil
	}
	data, err := f.disk.read(f.Dir, path)
	if err != nil {
		return nil, fmt.Errorf("the file cannot be read: %w", err)
	}
	return data, nil
}
