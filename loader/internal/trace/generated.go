package trace

import (
	"path/filepath"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/source/origin"
	"github.com/schedlint/schedlint/internal/terraform"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

// Locator gives the line behind a field, or behind its nearest ancestor, and how many steps lead to that one.
// The line is 0 if only the file is known.
type Locator func(root *yaml.Node, field source.Field) (path string, line, depth int)

// generated is a document that a tool has made from the user's files.
type generated struct {
	files  *Files
	result *parsed
	locate Locator
}

// Generated returns the document of a text that a tool has made.
func (f *Files) Generated(text []byte, locate Locator) Document {
	return generated{files: f, result: newParsed(source.Document{Text: string(text), Line: 1}), locate: locate}
}

// ReadGenerated decodes the objects of such a text, which count as defined in a file.
func (f *Files) ReadGenerated(path string, text []byte, locate Locator, options manifest.Options) manifest.Result {
	whole := f.Generated(text, locate)
	result := manifest.Read(f.Show(path), text, options)
	ignoreAnnotation := source.Field{"metadata", "annotations", "schedlint/ignore"}
	for _, object := range result.Objects {
		_, item := object.Document()
		document := Part(whole, item)
		object.Origin = &Origin{file: f.Show(path), Document: document}
		// The text has no comments, so any ignores come from the annotation.
		for i := range object.Ignores {
			object.Ignores[i].Location = document.Trace(ignoreAnnotation).Location
		}
	}
	for i := range result.Problems {
		result.Problems[i].Location = whole.Trace(nil).Location
		result.Problems[i].Related = nil
	}
	for i, skipped := range result.Skipped {
		if skipped.Location.Line > 0 {
			result.Skipped[i].Location = whole.Trace(source.Field{"kind"}).Location
		}
	}
	return result
}

func (g generated) Root() *yaml.Node { return g.result.Root() }

func (g generated) Ignores() []manifest.Ignore { return nil }

const fromCode = "the field comes from code or from a template"

// Trace leads to a field that can be edited if the line behind it is YAML that spells it out.
func (g generated) Trace(field source.Field) Trace {
	path, line, depth := g.locate(g.Root(), field)
	if line == 0 {
		return untraced(g.files.Show(path), g.result.tree(), field, fromCode)
	}
	location := g.files.Line(path, line)
	switch name := filepath.Base(path); {
	case terraform.IsVarFile(name):
		location.Excerpt = "" // Anything in it may be secret.
	case !terraform.IsCodeFile(name):
		if document, written := g.writtenAt(path, line, field[:depth]); document != nil {
			return document.Trace(written.Key(field[depth:]...))
		}
	}
	return Trace{Location: location, Site: origin.Site{Path: location.Path, Manual: fromCode}}
}

// writtenAt finds the value of a field among those on a line. Of several, it takes the one whose path ends most alike.
func (g generated) writtenAt(path string, line int, field source.Field) (holder Document, written source.Field) {
	wanted := source.Get(g.Root(), field...)
	best := -1
	for _, document := range g.files.open(path).documents {
		if wanted == nil || line < document.firstLine || line > document.lastLine() {
			continue
		}
		for other, entry := range tree.Fields(document.Root()) {
			isOnLine := tree.Start(entry.Key, entry.Value).Line == line
			isSame := entry.Value.Kind == wanted.Kind && entry.Value.Value == wanted.Value
			isUnparsed := len(other) == 0 && len(entry.Value.Content) == 0
			if likeness := commonEnd(other, field); isOnLine && isSame && !isUnparsed && likeness > best {
				holder = document
				written = other
				best = likeness
			}
		}
	}
	return holder, written
}

func commonEnd(a, b source.Field) (steps int) {
	for steps < min(len(a), len(b)) && slices.Equal(a[len(a)-steps-1:], b[len(b)-steps-1:]) {
		steps++
	}
	return steps
}

// setValue is the value of a --set, to which every field leads.
type setValue struct{ Document }

func (s setValue) Trace(source.Field) Trace { return s.Document.Trace(nil) }
