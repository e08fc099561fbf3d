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

// partialResult is what some documents gave, with their errors not yet among its Problems.
type partialResult struct {
	Result
	errors []*source.Error
}

func (p *partialResult) add(other partialResult) {
	p.Objects = append(p.Objects, other.Objects...)
	p.Problems = append(p.Problems, other.Problems...)
	p.Skipped = append(p.Skipped, other.Skipped...)
	p.Untyped = append(p.Untyped, other.Untyped...)
	p.errors = append(p.errors, other.errors...)
}

// finish reports the errors as problems.
func (p partialResult) finish() Result {
	for _, err := range p.errors[:min(len(p.errors), maxFaults)] {
		p.Problems = append(p.Problems, LoadError(err))
	}
	p.Incomplete = len(p.errors) > 0
	return p.Result
}

func readDocuments(documents []source.Document, options *Options) partialResult {
	all := readInParallel(documents, func(document source.Document) partialResult {
		return readDocument(document, options)
	})
	readable := all.Objects[:0]
	for _, object := range all.Objects {
		if err := unreadableError(object); err != nil {
			all.errors = append(all.errors, err)
		} else {
			readable = append(readable, object)
		}
	}
	all.Objects = readable
	return all
}

// unreadableError explains an object's first unreadable value, or gives nil.
func unreadableError(object *Object) *source.Error {
	for _, fault := range object.Faults {
		if fault.Kind == unreadable {
			location, _ := object.Origin.Locate(fault.Field)
			message := fmt.Sprintf("%s was not read: %s", object.Ref, fault.Message)
			return &source.Error{Location: location, Message: message, Remedy: fault.Remedy}
		}
	}
	return nil
}

// readInParallel joins the results in the order of the documents.
func readInParallel(documents []source.Document, read func(source.Document) partialResult) partialResult {
	results := make([]partialResult, len(documents))
	parallel.Each(len(documents), nil, func(i int) { results[i] = read(documents[i]) })
	var all partialResult
	for _, result := range results {
		all.add(result)
	}
	return all
}

// longListBytes is the size from which a List is read item by item.
const longListBytes = 256 << 10

func readDocument(document source.Document, options *Options) partialResult {
	if len(document.Text) > longListBytes {
		if list, isList := readItemByItem(document, options); isList {
			return list
		}
	}
	return readWhole(document, typeMeta{}, options)
}

func readItemByItem(document source.Document, options *Options) (_ partialResult, isList bool) {
	envelope, items, hasItems := document.Items()
	if !hasItems {
		return partialResult{}, false
	}
	tree, err := envelope.Parse()
	if err != nil {
		return partialResult{errors: []*source.Error{err}}, true
	}
	listType := typeOf(tree.Root, typeMeta{})
	if !listType.isList() {
		return partialResult{}, false
	}
	list := readInParallel(items, func(item source.Document) partialResult {
		return readWhole(item, listType.itemType(), options)
	})
	if len(list.errors) > 0 && len(document.Text) <= source.MaxDocumentBytes {
		// An item may use the anchor of another, and then parses only with it.
		if whole := readWhole(document, typeMeta{}, options); len(whole.errors) == 0 {
			return whole, true
		}
	}
	return list, true
}

// readWhole parses one document. The implied type is that of a typed List's items, such as a PodList's.
func readWhole(document source.Document, implied typeMeta, options *Options) partialResult {
	tree, err := document.Parse()
	if err != nil {
		return partialResult{errors: []*source.Error{err}}
	}
	r := treeReader{tree: tree, options: options}
	r.read(tree.Root, nil, implied)
	if len(r.Objects) == 0 {
		return partialResult{Result: r.Result}
	}
	for _, duplicate := range DuplicateKeys(tree) {
		if len(r.Objects) == 1 {
			duplicate.Object = r.Objects[0].Ref
		}
		r.Problems = append(r.Problems, duplicate)
	}
	if !options.Live {
		attachIgnores(tree, r.Objects)
	}
	return partialResult{Result: r.Result}
}

// treeReader collects the objects of one tree.
type treeReader struct {
	Result
	tree    *source.Tree
	options *Options
	// listTree is set once the tree turns out to be a List.
	listTree func() *source.Tree
}

// read reads the node at a field of the tree, which may be an object, a List or neither.
func (r *treeReader) read(node *yaml.Node, field source.Field, implied typeMeta) {
	if r.options.Live && node.Kind == yaml.SequenceNode {
		// This is what `jq .items` makes of a dump.
		r.readItems(node, field, implied)
		return
	}
	written := typeOf(node, implied)
	if written.apiVersion == "" || written.kind == "" {
		r.readUntyped(node, written)
		return
	}
	// The kind of a custom resource may end in List too.
	items := source.Get(node, "items")
	if written.kind == "List" || written.isList() && items != nil {
		r.readItems(items, field.Key("items"), written.itemType())
		return
	}
	r.readObject(node, field, written)
}

func (r *treeReader) readItems(items *yaml.Node, field source.Field, implied typeMeta) {
	if r.listTree == nil {
		// The function keeps only the text alive, not this tree.
		document := r.tree.Document
		r.listTree = sync.OnceValue(func() *source.Tree { return reparse(document) })
	}
	for i, item := range source.Elements(items) {
		r.read(item, field.Index(i), implied)
	}
}

func (r *treeReader) readObject(node *yaml.Node, field source.Field, written typeMeta) {
	object := decodeObject(node, &textOrigin{
		document: r.tree.Document,
		listTree: r.listTree,
		item:     field,
		typeMeta: written,
		options:  r.options,
	})
	r.Objects = append(r.Objects, object)
	if r.options.Live {
		return
	}
	if reason, gap := whyNotChecked(object, node); reason != "" {
		r.Skipped = append(r.Skipped, finding.Skipped{
			Path:     r.tree.Path,
			Reason:   reason,
			Object:   object.Ref,
			Gap:      gap,
			Location: r.tree.Locate(field.Key("kind")),
		})
	}
}

// readUntyped handles a node that lacks an apiVersion or a kind. It is listed as skipped
// if it looks meant for Kubernetes. Anything else belongs to some other tool.
func (r *treeReader) readUntyped(node *yaml.Node, written typeMeta) {
	const (
		bareList = "the document at line %d is a bare list, which kubectl does not take; " +
			"put the objects under the items of a List"
		lacksKey = "the document at line %d has no %s, so it is not a Kubernetes object"
	)
	isRoot := node == r.tree.Root
	if isRoot && r.options.Live {
		r.Untyped = append(r.Untyped, r.tree.Document)
	}
	hasObjectFields := source.Get(node, "metadata", "name") != nil && source.Get(node, "spec") != nil
	switch {
	case isRoot && slices.ContainsFunc(source.Elements(node), isBuiltInObject):
		r.skip(fmt.Sprintf(bareList, node.Line))
	case hasObjectFields && written.apiVersion != "":
		r.skip(fmt.Sprintf(lacksKey, node.Line, "kind"))
	case hasObjectFields && isStrictKind(written.kind):
		r.skip(fmt.Sprintf(lacksKey, node.Line, "apiVersion"))
	}
}

func (r *treeReader) skip(reason string) {
	r.Skipped = append(r.Skipped, finding.Skipped{Path: r.tree.Path, Reason: reason})
}

// isBuiltInObject reports whether node is a whole object of a kind whose faults are reported.
func isBuiltInObject(node *yaml.Node) bool {
	isWhole := source.GetString(node, "apiVersion") != "" && source.Get(node, "spec") != nil
	return isWhole && isStrictKind(source.GetString(node, "kind"))
}
