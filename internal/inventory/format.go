package inventory

import (
	"fmt"

	"github.com/schedlint/schedlint/internal/disk"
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
		{isInput: isClusterInfoDump, readInput: (*reader).readClusterInfoDump},
		{isDocument: isShortForm, readDocument: (*reader).readShortForm},
		{isDocument: isSchedulerConfig, readDocument: (*reader).readSchedulerConfig},
		{isDocument: isDumpedObject, readDocument: (*reader).readDumpedObject},
	}
}

// input is the file, folder or stream that the user named.
type input struct {
	// name is how locations show it.
	name string
	// text is the decoded content. If there is none, as for a folder, readErr says why.
	text    string
	readErr error
	// path is its absolute path in files. It is empty for text that was handed to Read.
	path  string
	files disk.FS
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

// readInput offers an input to the formats as a whole, and then document by document.
func (r *reader) readInput(in input) {
	for _, f := range formats() {
		if f.isInput != nil && f.isInput(in) {
			f.readInput(r, in)
			return
		}
	}
	if in.readErr != nil {
		r.failInput(fmt.Sprintf("cannot read the inventory %s: %v", in.name, in.readErr), "correct the path")
		return
	}
	r.readDocuments(in.name, in.text)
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
