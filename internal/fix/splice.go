package fix

import (
	"errors"
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/schedlint/schedlint/internal/disk/atomicfile"
	"github.com/schedlint/schedlint/internal/parallel"
	"github.com/schedlint/schedlint/internal/source"
)

var errEncrypted = errors.New("SOPS has encrypted the file, and could not decrypt it after an edit")

// editableFile is a file that is cut into its documents once, so that the work for one fix
// grows with its document and not with the file.
type editableFile struct {
	data      []byte
	text      string
	documents []source.Document
	// lineStarts has the offset of each line in text.
	lineStarts []int
	// entries has those of each document, by its index.
	entries parallel.Memo[int, map[[entryDepth]string]entry]
	// refusal says why the file may not be changed.
	refusal error
}

// open gives a file as the fixes so far have left it.
func (f *Fixer) open(path string) *editableFile {
	return f.opened.Get(path, func() *editableFile {
		if err := f.Editable(path); err != nil {
			return &editableFile{refusal: err}
		}
		data, err := f.read(path)
		if err != nil {
			return &editableFile{refusal: err}
		}
		file := &editableFile{data: data, text: source.Text(data)}
		file.documents = source.SplitText(path, file.text)
		offset := 0
		for line := range strings.Lines(file.text) {
			file.lineStarts = append(file.lineStarts, offset)
			offset += len(line)
		}
		switch {
		case file.isEncrypted():
			file.refusal = errEncrypted
		case atomicfile.IsReadOnly(f.Dir.Path(path)):
			file.refusal = fmt.Errorf("%s is read-only", path)
		default:
			_, file.refusal = encodeLike(data, file.text)
		}
		return file
	})
}

// isEncrypted reports whether any document has a SOPS MAC. The MAC covers the unencrypted
// values too, and those of the other documents, so no part of such a file may change.
func (e *editableFile) isEncrypted() bool {
	hasMAC := func(doc source.Document) bool {
		tree, err := doc.Parse()
		return err == nil && source.Get(tree.Root, "sops", "mac") != nil
	}
	return strings.Contains(e.text, "sops") && slices.ContainsFunc(e.documents, hasMAC)
}

// offsetOf gives the offset at which a line starts, or the length of a text that has fewer lines.
func (e *editableFile) offsetOf(line int) int {
	if line > len(e.lineStarts) {
		return len(e.text)
	}
	return e.lineStarts[max(line, 1)-1]
}

// documentAt gives the index of the document that holds a line, or -1 for a line above them all.
func (e *editableFile) documentAt(line int) int {
	return sort.Search(len(e.documents), func(i int) bool { return firstNonBlankLine(e.documents[i]) > line }) - 1
}

func firstNonBlankLine(doc source.Document) int {
	leadingBlanks := len(doc.Text) - len(strings.TrimLeft(doc.Text, " \t\n"))
	return doc.Line + strings.Count(doc.Text[:leadingBlanks], "\n")
}

// offsetsOf finds a document in the text.
func (e *editableFile) offsetsOf(d document) (start, end int, err error) {
	if isBlockString := d.endLine > 0; isBlockString {
		return e.offsetOf(d.line), e.offsetOf(d.endLine + 1), nil
	}
	for _, part := range slices.Backward(e.documents[:e.documentAt(d.line)+1]) {
		// A JSON value may start in the middle of its line.
		lineStart := e.offsetOf(part.Line)
		if i := strings.Index(e.text[lineStart:], part.Text); i >= 0 {
			start = lineStart + i
			return start, start + len(part.Text), nil
		}
	}
	return 0, 0, errors.New("the file holds no document to edit")
}

// splice is the new text of the document that lies between two offsets, and starts at a line.
type splice struct {
	start, end, line int
	text             string
}

// spliced gives the text between two offsets, with splices that are in order and lie between those.
func (e *editableFile) spliced(from, to int, splices []splice) string {
	var text strings.Builder
	for _, s := range splices {
		text.WriteString(e.text[from:s.start])
		text.WriteString(s.text)
		from = s.end
	}
	return text.String() + e.text[from:to]
}

// excerpt is some whole documents of a file, before and after their splices.
type excerpt struct {
	before, after string
	linesAbove    int
}

// excerptAround takes one further document on each side, for the lines that a diff shows around a change.
func (e *editableFile) excerptAround(splices []splice) excerpt {
	firstLine := 1
	if above := e.documentAt(splices[0].line) - 1; above > 0 {
		firstLine = e.documents[above].Line
	}
	from := e.offsetOf(firstLine)
	to := len(e.text)
	last := splices[len(splices)-1]
	if beyond := e.documentAt(last.line) + 2; beyond < len(e.documents) {
		to = max(e.offsetOf(e.documents[beyond].Line), last.end)
	}
	return excerpt{before: e.text[from:to], after: e.spliced(from, to, splices), linesAbove: firstLine - 1}
}
