package manifest

import (
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/source"
)

// written is the text that an object was read from, and its default Origin.
// Trees are many times the size of their text, so it parses again on demand.
type written struct {
	document source.Document
	// listTree gives the tree that the items of a List share.
	listTree func() *source.Tree
	// item leads from the document to the object.
	item    source.Field
	kind    typeMeta
	options *Options
	// edited stands in for the text once Edited has changed the object.
	edited *yaml.Node
}

func (w *written) tree() *source.Tree {
	if w.listTree != nil {
		return w.listTree()
	}
	return reparse(w.document)
}

// reparse cannot fail, since the document has been parsed before.
func reparse(document source.Document) *source.Tree {
	tree, _ := document.Parse()
	return tree
}

func (w *written) File() string { return w.document.Path }

func (w *written) Locate(field source.Field) (source.Location, []finding.Related) {
	tree := w.tree()
	if len(field) == 0 || source.Get(tree.Root, w.item.Key(field[0])...) == nil {
		field = source.Field{"kind"}
	}
	return tree.Locate(slices.Concat(w.item, field)), nil
}

// Node parses the object's text again and returns its mapping, which the
// caller must not change. It is nil for an object that was made in code.
func (o *Object) Node() *yaml.Node {
	switch {
	case o.written == nil:
		return nil
	case o.written.edited != nil:
		return o.written.edited
	}
	return source.Get(o.written.tree().Root, o.written.item...)
}

// Document returns the text that the object was read from, comments included,
// and the path to the object in it, which is empty unless the text is a List.
func (o *Object) Document() (source.Document, source.Field) {
	if o.written == nil {
		return source.Document{}, nil
	}
	return o.written.document, o.written.item
}

// APIVersion is the object's apiVersion as it was written.
func (o *Object) APIVersion() string {
	if o.written == nil {
		return ""
	}
	return o.written.kind.apiVersion
}
