package manifest

import (
	"fmt"
	"slices"
	"sync"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/parallel"
	"github.com/schedlint/schedlint/internal/source"
)

// part is what one document gave.
type part struct {
	Result
	errors []*source.Error
}

// longText is the size from which a List is read item by item.
const longText = 256 << 10

func readAll(documents []source.Document, options *Options) []part {
	return readEach(documents, func(document source.Document) part { return readDocument(document, options) })
}

func readEach(documents []source.Document, read func(source.Document) part) []part {
	parts := make([]part, len(documents))
	parallel.Each(len(documents), nil, func(i int) { parts[i] = read(documents[i]) })
	return parts
}

func readDocument(document source.Document, options *Options) part {
	if len(document.Text) > longText {
		if list, ok := readLongList(document, options); ok {
			return list
		}
	}
	return readWhole(document, typeMeta{}, options)
}

func readLongList(document source.Document, options *Options) (list part, ok bool) {
	envelope, items, ok := document.Items()
	if !ok {
		return part{}, false
	}
	tree, err := envelope.Parse()
	if err != nil {
		return part{errors: []*source.Error{err}}, true
	}
	kind := typeOf(tree.Root, typeMeta{})
	if !kind.isList() {
		return part{}, false
	}
	for _, item := range readEach(items, func(item source.Document) part { return readWhole(item, kind.item(), options) }) {
		list.add(item.Result)
		list.errors = append(list.errors, item.errors...)
	}
	if len(list.errors) > 0 && len(document.Text) <= source.MaxDocumentBytes {
		// An item may use the anchor of another, and then parses only with it.
		if whole := readWhole(document, typeMeta{}, options); len(whole.errors) == 0 {
			return whole, true
		}
	}
	return list, true
}

// readWhole parses one document. The implied type is that of a typed List's items.
func readWhole(document source.Document, implied typeMeta, options *Options) part {
	tree, err := document.Parse()
	if err != nil {
		return part{errors: []*source.Error{err}}
	}
	return readTree(tree, implied, options)
}

func readTree(tree *source.Tree, implied typeMeta, options *Options) part {
	reader := treeReader{tree: tree, options: options}
	reader.read(tree.Root, nil, implied)
	if len(reader.Objects) > 0 {
		duplicates := DuplicateKeys(tree)
		for i := range duplicates {
			if len(reader.Objects) == 1 {
				duplicates[i].Object = reader.Objects[0].Ref
			}
		}
		reader.Problems = append(reader.Problems, duplicates...)
		if !options.Live {
			attachIgnores(tree, reader.Objects)
		}
	}
	return reader.part
}

// treeReader collects the objects of one tree.
type treeReader struct {
	part
	tree     *source.Tree
	options  *Options
	listTree func() *source.Tree
}

func (r *treeReader) read(node *yaml.Node, item source.Field, implied typeMeta) {
	if r.options.Live && node.Kind == yaml.SequenceNode {
		// This is what `jq .items` makes of a dump.
		r.list(node, item, implied)
		return
	}
	kind := typeOf(node, implied)
	if kind.apiVersion == "" || kind.kind == "" {
		r.untyped(node, kind)
		return
	}
	if items := source.Get(node, "items"); kind.isList() && (items != nil || kind.kind == "List") {
		r.list(items, item.Key("items"), kind.item())
		return
	}
	object := decodeObject(
		node,
		&written{document: r.tree.Document, listTree: r.listTree, item: item, kind: kind, options: r.options},
	)
	if reason, gap := unreadWorkload(object, node); reason != "" && !r.options.Live {
		r.Skipped = append(
			r.Skipped,
			finding.Skipped{
				Path:     r.tree.Path,
				Reason:   reason,
				Object:   object.Ref,
				Gap:      gap,
				Location: r.tree.Locate(item.Key("kind")),
			},
		)
	}
	r.Objects = append(r.Objects, object)
}

func (r *treeReader) list(items *yaml.Node, field source.Field, implied typeMeta) {
	if r.listTree == nil {
		document := r.tree.Document
		r.listTree = sync.OnceValue(func() *source.Tree { return reparse(document) })
	}
	for i, element := range source.Elements(items) {
		r.read(element, field.Index(i), implied)
	}
}

// untyped speaks up for a document that is an object in all but its apiVersion
// or kind. Anything else is some other tool's file.
func (r *treeReader) untyped(node *yaml.Node, kind typeMeta) {
	if r.options.Live && node == r.tree.Root {
		r.Untyped = append(r.Untyped, r.tree.Document)
	}
	if node == r.tree.Root && slices.ContainsFunc(source.Elements(node), isBuiltInObject) {
		reason := fmt.Sprintf(
			"the document at line %d is a bare list, which kubectl does not take; put the objects under the items of a List",
			node.Line,
		)
		r.Skipped = append(r.Skipped, finding.Skipped{Path: r.tree.Path, Reason: reason})
	}
	if source.Get(node, "metadata", "name") == nil || source.Get(node, "spec") == nil {
		return
	}
	missing := "apiVersion"
	if kind.apiVersion != "" {
		missing = "kind"
	} else if !slices.Contains(strictKindNames(), kind.kind) {
		return
	}
	reason := fmt.Sprintf("the document at line %d has no %s, so it is not a Kubernetes object", node.Line, missing)
	r.Skipped = append(r.Skipped, finding.Skipped{Path: r.tree.Path, Reason: reason})
}

// isBuiltInObject reports whether node is a whole object of a kind that matters.
func isBuiltInObject(node *yaml.Node) bool {
	return source.GetString(node, "apiVersion") != "" && source.Get(node, "spec") != nil &&
		slices.Contains(strictKindNames(), source.GetString(node, "kind"))
}
