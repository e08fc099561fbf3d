package inventory

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/inventory/infra"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
)

// format is one way of describing a cluster. It recognizes its input by content, and adds it to a
// reader. A format sets one pair of functions: the first if it takes a whole file or folder, the
// second if it takes single YAML or JSON documents, which may share a file with other formats.
type format struct {
	isInput   func(input) bool
	readInput func(*reader, input)

	isDocument   func(document) bool
	readDocument func(*reader, document)
}

// formats is the table of formats. The first that recognizes an input or a document reads it.
// It is a function because a format may hand text back to readDocuments, which uses the table.
func formats() []format {
	return []format{
		{isInput: isFolder, readInput: (*reader).readFolder},
		{isInput: isTerraformFile, readInput: (*reader).refuseTerraformFile},
		{isInput: isTerraformState, readInput: (*reader).readTerraformState},
		{isInput: isJsonnet, readInput: (*reader).readJsonnet},
		{isInput: isClusterInfoDump, readInput: (*reader).readClusterInfoDump},
		{isDocument: isShortForm, readDocument: (*reader).readShortForm},
		{isDocument: isSchedulerConfig, readDocument: (*reader).readSchedulerConfig},
		{isDocument: isEksctl, readDocument: (*reader).readEksctl},
		{isDocument: isKops, readDocument: (*reader).readKops},
		{isDocument: isAutoscalerStatus, readDocument: (*reader).readAutoscalerStatus},
		{isDocument: isDumpedObject, readDocument: (*reader).readDumpedObject},
	}
}

// input is the file, folder or stream that the user named.
type input struct {
	Input
	// number counts the inputs from 1.
	number int
	// name is how locations show it.
	name string
	// text is the decoded content. If there is none, as for a folder, readErr says why.
	text    string
	readErr error
	// path is absolute. It is empty for text that comes from no file.
	path     string
	isFolder bool

	// isGenerated is set if its documents are the output of code, and so have no lines of their own.
	isGenerated bool
	// clusters are those that it has declared so far, and kops the objects that are yet to become some.
	clusters []infra.Cluster
	kops     []entry
}

// document is one YAML or JSON document of an input, or one item of a List.
type document struct {
	source.Document
	// object is nil if the document lacks an apiVersion or a kind.
	object *manifest.Object
}

// tree parses the document again. That cannot fail, since it has been parsed before.
func (d document) tree() *source.Tree {
	tree, _ := d.Parse()
	return tree
}

// entryOf gives the object of a document.
func (r *reader) entryOf(d document) entry {
	tree := d.tree()
	_, item := d.object.Document()
	e := entry{tree: tree, node: tree.Root}.key(item...)
	if r.current.isGenerated {
		e.places = everywhere(source.Location{Path: r.current.name, Line: 1, Column: 1})
	}
	return e
}

// readInput offers an input to the formats as a whole, and then document by document.
func (r *reader) readInput(in input) {
	in.number = r.current.number + 1
	r.current = in
	r.inventory.Path = cmp.Or(r.inventory.Path, in.name)
	r.loaded.Read = append(r.loaded.Read, in.path)

	table := formats()
	i := slices.IndexFunc(table, func(f format) bool { return f.isInput != nil && f.isInput(in) })
	switch {
	case i >= 0:
		table[i].readInput(r, in)
	case in.readErr != nil:
		r.failToRead(in.name, in.readErr)
	default:
		r.readDocuments(in.name, in.text)
	}
	r.addKopsClusters()
	r.addChosenCluster()
}

func (r *reader) failToRead(name string, err error) {
	at := source.Location{Path: name, Line: 1, Column: 1}
	r.fail(at, fmt.Sprintf("cannot read the inventory %s: %v", name, err), "correct the path")
}

// readDocuments offers each document of a text to the formats, and ignores those that none recognizes.
func (r *reader) readDocuments(name, text string) {
	result := manifest.ReadText(name, text, manifest.Options{Live: true})
	r.problems = append(r.problems, result.Problems...)
	r.failed = r.failed || result.Incomplete

	table := formats()
	offer := func(d document) {
		for _, f := range table {
			if f.isDocument != nil && f.isDocument(d) {
				f.readDocument(r, d)
				return
			}
		}
	}
	for _, untyped := range result.Untyped {
		offer(document{Document: untyped})
	}
	for _, object := range result.Objects {
		written, _ := object.Document()
		offer(document{Document: written, object: object})
	}
}
