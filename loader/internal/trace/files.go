package trace

import (
	"cmp"
	"path/filepath"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/parallel"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/source/origin"
	"github.com/schedlint/schedlint/loader/internal/helm"
	"github.com/schedlint/schedlint/loader/internal/kustomize"
	"github.com/schedlint/schedlint/loader/internal/problem"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

// Files reads the files that traces lead to, each once.
type Files struct {
	disk.FS
	opened parallel.Memo[string, *file]
}

// file is a text that is split into its lines and its documents.
type file struct {
	text          string
	lines         []string
	documents     []*parsed
	mayHoldSecret func() bool
}

func (f *Files) open(path string) *file {
	return f.opened.Get(path, func() *file {
		data, _ := f.Read(path) // A file that is gone has no lines to show.
		return newFile(f.Show(path), data)
	})
}

func newFile(name string, data []byte) *file {
	opened := &file{text: source.Text(data)}
	opened.mayHoldSecret = sync.OnceValue(func() bool { return source.MayHoldSecret(opened.text) })
	opened.lines = strings.Split(opened.text, "\n")
	for _, document := range source.SplitText(name, opened.text) {
		opened.documents = append(opened.documents, newParsed(document))
	}
	return opened
}

// line counts from 1, and is empty for a line that the file does not have.
func (f *file) line(number int) string {
	if number < 1 || number > len(f.lines) {
		return ""
	}
	return f.lines[number-1]
}

// Document is one of a file's documents, counted from 0.
func (f *Files) Document(path string, index int) Document {
	if documents := f.open(path).documents; index < len(documents) {
		return documents[index]
	}
	return newParsed(source.Document{Path: f.Show(path), Line: 1})
}

// longestExcerpt is in bytes. A longer line is data, not something to read.
const longestExcerpt = 240

// Line gives the place of a whole line, or of the file if the number is 0.
// The line is not parsed, so its text is withheld at any sign of a secret.
func (f *Files) Line(path string, number int) source.Location {
	location := source.Location{Path: f.Show(path), Line: max(number, 1), Column: 1}
	if number == 0 {
		return location
	}
	opened := f.open(path)
	line := strings.TrimRight(opened.line(number), " \t")
	if line == "" || len(line) > longestExcerpt {
		return location
	}
	location.Column += len(line) - len(strings.TrimLeft(line, " \t"))
	location.EndColumn = utf8.RuneCountInString(line) + 1
	if !source.IsSecretLine(opened.lines, number-1) && !opened.mayHoldSecret() {
		location.Excerpt = line
	}
	return location
}

// Finding turns a problem into a load-error.
func (f *Files) Finding(failure *problem.Problem) finding.Finding {
	location := f.Line(failure.Path, failure.Line)
	isAction := filepath.Ext(failure.Path) == ".gotmpl" && strings.Contains(location.Excerpt, "{{")
	if !isCode(failure.Path) && !isAction {
		location.Excerpt = source.Mask(location.Excerpt)
	}
	return finding.Finding{
		Rule:        finding.LoadError,
		Severity:    finding.Error,
		Message:     failure.Message,
		Remedy:      cmp.Or(failure.Remedy, "correct the input, or leave it out with --exclude"),
		Location:    location,
		SharedCause: failure.Cause,
	}
}

// isCode reports whether a file says how to render. Any other holds values, of which any may be secret.
func isCode(path string) bool {
	name := filepath.Base(path)
	isTemplate := strings.Contains(filepath.ToSlash(path), "/templates/")
	return isTemplate || name == helm.ChartFile || kustomize.IsKustomizationFile(name)
}

// renderedLines is how much output stands in for a line that was not found.
const renderedLines = 6

// untraced is the trace of a field whose line was not found. It points at the
// file, and shows the field as it was rendered.
func untraced(path string, rendered *source.Tree, field source.Field, reason string) Trace {
	key, value, _ := tree.Find(rendered.Root, field)
	first := rendered.At(key, value)
	lines := []string{first.Excerpt}
	last := first.Line
	for node := range tree.Walk(value) {
		if node.Line > last && len(lines) < renderedLines {
			lines = append(lines, rendered.At(nil, node).Excerpt)
			last = node.Line
		}
	}
	text := strings.Trim(strings.Join(lines, "\n"), "\n")
	if text == "" {
		text = field.String() + ": ..."
	}
	return Trace{
		Location: source.Location{Path: path, Line: 1, Column: 1, Rendered: text},
		Site:     origin.Site{Path: path, Manual: reason},
	}
}
