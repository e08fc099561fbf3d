package trace

import (
	"path/filepath"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/finding"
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
	cache sync.Map // By path, a func() *file.
}

type file struct {
	text      string
	lines     []string
	documents []*parsed
}

func (f *Files) open(path string) *file {
	load, _ := f.cache.LoadOrStore(path, sync.OnceValue(func() *file {
		data, _ := f.Read(path) // A file that is gone has no lines to show.
		return newFile(f.Show(path), data)
	}))
	return load.(func() *file)()
}

func newFile(name string, data []byte) *file {
	opened := &file{text: source.Text(data)}
	opened.lines = strings.Split(opened.text, "\n")
	for _, document := range source.SplitText(name, opened.text) {
		opened.documents = append(opened.documents, newParsed(document))
	}
	return opened
}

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
// Nothing is known of what the line means, so any doubt withholds its text.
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
	if !source.IsSecretLine(opened.lines, number-1) && !source.MayHoldSecret(opened.text) {
		location.Excerpt = line
	}
	return location
}

// Finding turns a problem into a load-error.
func (f *Files) Finding(failure *problem.Problem) finding.Finding {
	remedy := failure.Remedy
	if remedy == "" {
		remedy = "correct the input, or leave it out with --exclude"
	}
	found := finding.Finding{
		Rule: finding.LoadError, Severity: finding.Error, Message: failure.Message, Remedy: remedy,
		Location: f.Line(failure.Path, failure.Line),
	}
	if !isCode(failure.Path) {
		found.Location.Excerpt = source.Mask(found.Location.Excerpt)
	}
	found.SharedCause = failure.Cause
	return found
}

// isCode reports whether a file says how to render. Any other holds values, of which any may be secret.
func isCode(path string) bool {
	name := filepath.Base(path)
	return name == helm.ChartFile || kustomize.IsFileName(name) ||
		strings.Contains(filepath.ToSlash(path), "/templates/")
}

// renderedLines is how much output stands in for a line that was not found.
const renderedLines = 6

// untraced points at the right file, and shows the field as it was rendered.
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
