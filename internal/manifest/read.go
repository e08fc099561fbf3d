package manifest

import (
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/source"
)

// Options say how to read. The zero value suits a plain file.
type Options struct {
	// Namespace is that of objects that name none; empty means "default".
	Namespace string
	// Workloads map further custom resources.
	Workloads []WorkloadMapping
	// Rendered marks the output of Helm or Kustomize, all of which goes to the
	// cluster: whatever does not parse is an error, {{ included.
	Rendered bool
	// Live marks objects that a cluster printed. Whatever does not parse is an
	// error, unknown fields are none, placeholders are plain text, and what
	// has no bearing on scheduling is dropped.
	Live bool
}

// Result is what a file held. It is empty for one that is not Kubernetes.
type Result struct {
	// Objects are in the order of the file, with Lists opened.
	Objects []*Object
	// Problems are findings of the rules load-error and duplicate-key.
	Problems []finding.Finding
	Skipped  []finding.Skipped
	// Incomplete is set when objects may have been lost to a load-error or a
	// template.
	Incomplete bool
	// Untyped holds, under Live, the documents without an apiVersion or kind.
	Untyped []source.Document
}

func (r *Result) add(other Result) {
	r.Objects = append(r.Objects, other.Objects...)
	r.Problems = append(r.Problems, other.Problems...)
	r.Skipped = append(r.Skipped, other.Skipped...)
	r.Untyped = append(r.Untyped, other.Untyped...)
	r.Incomplete = r.Incomplete || other.Incomplete
}

// Read turns a YAML or JSON file into objects. The path is only for locations.
// Every document with an apiVersion and a kind gives an object, whatever its
// group. Read is safe for concurrent use, and does not keep data.
func Read(path string, data []byte, options Options) Result {
	text := source.Text(data)
	certain := options.Rendered || options.Live
	if !certain && !strings.Contains(text, "kind") {
		return Result{}
	}
	var result Result
	var template *source.Error
	for _, part := range readAll(source.SplitText(path, text), &options) {
		result.add(part.Result)
		for _, err := range part.errors {
			if !certain && !hasTypeKeys(text) {
				return Result{}
			}
			if err.Templated && !certain && template == nil {
				template = err
			}
			result.Problems, result.Incomplete = append(result.Problems, LoadError(err)), true
		}
	}
	if template != nil {
		reason := fmt.Sprintf("line %d is a template, and the file is in no chart; render it and pipe in the result", template.Location.Line)
		return Result{Skipped: []finding.Skipped{{Path: path, Reason: reason}}, Incomplete: true}
	}
	return result
}

var typeKeys = sync.OnceValue(func() [2]*regexp.Regexp {
	const before, after = `(?m)(^|[{,])[\s\x{a0}-]*["']?`, `["']?\s*:`
	return [2]*regexp.Regexp{regexp.MustCompile(before + "apiVersion" + after), regexp.MustCompile(before + "kind" + after)}
})

// hasTypeKeys tells whether text that does not parse was meant for Kubernetes.
func hasTypeKeys(text string) bool {
	return strings.Contains(text, "apiVersion") && typeKeys()[0].MatchString(text) && typeKeys()[1].MatchString(text)
}

// LoadError turns input that cannot be read into its finding.
func LoadError(err *source.Error) finding.Finding {
	return finding.Finding{Rule: finding.LoadError, Severity: finding.Error, Message: err.Message, Remedy: err.Remedy, Location: err.Location}
}

// DuplicateKeys returns a warning for each key that a tree has twice.
func DuplicateKeys(tree *source.Tree) []finding.Finding {
	var findings []finding.Finding
	for _, duplicate := range tree.Duplicates {
		remedy := "remove one of the two"
		if duplicate.Key == "apiVersion" || duplicate.Key == "kind" {
			remedy = "put --- between the two objects, or " + remedy
		}
		findings = append(findings, finding.Finding{
			Rule: finding.DuplicateKey, Severity: finding.Warning, Location: duplicate.Location,
			Message: fmt.Sprintf("the key %s is written twice; the last value wins, and the earlier one is lost", source.Quote(duplicate.Key)),
			Remedy:  remedy,
			Related: []finding.Related{{Message: "the value that is lost", Location: source.Location{Path: tree.Path, Line: duplicate.EarlierLine, Column: duplicate.Location.Column}}},
		})
	}
	return findings
}

// part is what one document gave.
type part struct {
	Result
	errors []*source.Error
}

// longText is the size from which a file is read in parallel, and a List item
// by item.
const longText = 256 << 10

func readAll(documents []source.Document, options *Options) []part {
	return readEach(documents, func(document source.Document) part { return readDocument(document, options) })
}

func readEach(documents []source.Document, read func(source.Document) part) []part {
	parts := make([]part, len(documents))
	size := 0
	for _, document := range documents {
		size += len(document.Text)
	}
	workers := 1
	if size > longText {
		workers = runtime.GOMAXPROCS(0)
	}
	share := func(first int) {
		for i := first; i < len(documents); i += workers {
			parts[i] = read(documents[i])
		}
	}
	var group errgroup.Group
	for first := 1; first < workers; first++ {
		group.Go(func() error { share(first); return nil })
	}
	share(0)
	_ = group.Wait()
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
	kind := typeOf(node, implied)
	if kind.apiVersion == "" || kind.kind == "" {
		r.untyped(node, kind)
		return
	}
	if items := source.Get(node, "items"); kind.isList() && (items != nil || kind.kind == "List") {
		if r.listTree == nil {
			document := r.tree.Document
			r.listTree = sync.OnceValue(func() *source.Tree { return reparse(document) })
		}
		for i, element := range source.Elements(items) {
			r.read(element, item.Key("items").Index(i), kind.item())
		}
		return
	}
	object := decodeObject(node, &written{document: r.tree.Document, listTree: r.listTree, item: item, kind: kind, options: r.options})
	if reason := unreadWorkload(object, node); reason != "" && !r.options.Live {
		r.Skipped = append(r.Skipped, finding.Skipped{Path: r.tree.Path, Reason: reason, Object: object.Ref})
	}
	r.Objects = append(r.Objects, object)
}

// untyped speaks up for a document that is an object in all but its apiVersion
// or kind. Anything else is some other tool's file.
func (r *treeReader) untyped(node *yaml.Node, kind typeMeta) {
	if r.options.Live && node == r.tree.Root {
		r.Untyped = append(r.Untyped, r.tree.Document)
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
