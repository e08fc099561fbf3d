package manifest

import (
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/source"
)

// Origin finds the line to edit for a field. It is safe for concurrent use.
type Origin interface {
	// File is the path of the file that defines the object; it is cheap.
	File() string
	// Locate gives the place of the field or, where the field is absent, of
	// its nearest ancestor. It may parse or render again, so it is called
	// only for findings that are shown. The second result holds further
	// places, such as the template line that a value went through.
	Locate(field source.Field) (source.Location, []finding.Related)
}

// textOrigin is the text that an object was read from, and its default Origin.
// Trees are many times the size of their text, so it parses again on demand.
type textOrigin struct {
	document source.Document
	// listTree gives the tree that the items of a List share. It is nil outside a List.
	listTree func() *source.Tree
	// item leads from the document to the object.
	item     source.Field
	typeMeta typeMeta
	options  *Options
	// edited stands in for the text once Edited has changed the object.
	edited *yaml.Node
}

func (t *textOrigin) tree() *source.Tree {
	if t.listTree != nil {
		return t.listTree()
	}
	return reparse(t.document)
}

// reparse cannot fail, since the document has been parsed before.
func reparse(document source.Document) *source.Tree {
	tree, _ := document.Parse()
	return tree
}

func (t *textOrigin) File() string { return t.document.Path }

// Locate points at the object's kind if no part of the field is written.
func (t *textOrigin) Locate(field source.Field) (source.Location, []finding.Related) {
	tree := t.tree()
	if len(field) == 0 || source.Get(tree.Root, t.item.Key(field[0])...) == nil {
		field = source.Field{"kind"}
	}
	return tree.Locate(t.item.Key(field...)), nil
}

// Node returns the object's mapping, which the caller must not change. Each call parses
// the text again. It is nil for an object that was made in code.
func (o *Object) Node() *yaml.Node {
	if o.readFrom == nil {
		return nil
	}
	if o.readFrom.edited != nil {
		return o.readFrom.edited
	}
	return source.Get(o.readFrom.tree().Root, o.readFrom.item...)
}

// Document returns the text that the object was read from, comments included,
// and the path to the object in it, which is empty unless the text is a List.
func (o *Object) Document() (source.Document, source.Field) {
	if o.readFrom == nil {
		return source.Document{}, nil
	}
	return o.readFrom.document, o.readFrom.item
}

// DocumentLine is the line of that text's first key. The items of a List share the parsing that this takes.
func (o *Object) DocumentLine() int { return o.readFrom.tree().Root.Line }

// APIVersion is the object's apiVersion as it was written.
func (o *Object) APIVersion() string {
	if o.readFrom == nil {
		return ""
	}
	return o.readFrom.typeMeta.apiVersion
}
