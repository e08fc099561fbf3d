package trace

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/loader/internal/helm"
)

// valuesIgnores are the ignore comments in the values that feed a template.
func (t *Template) valuesIgnores() []manifest.Ignore {
	var ignores []manifest.Ignore
	for _, path := range t.valuesFiles() {
		opened := t.chart.Files.open(path)
		for _, document := range opened.documents {
			for _, ignore := range document.Ignores() {
				ignore.FirstLine, ignore.LastLine = opened.linesUnderComment(ignore.Location.Line)
				isOnKey := ignore.FirstLine > 0
				if isOnKey || !t.chart.embedsValuesIn(path) {
					ignores = append(ignores, ignore)
				}
			}
		}
	}
	return ignores
}

// embedsValuesIn reports whether values are only a part of a file, so that its
// other comments may be meant for another chart.
func (c *Chart) embedsValuesIn(path string) bool {
	isEmbedded := func(layer helm.Values) bool { return layer.Path == path && !layer.IsWholeFile() }
	return slices.ContainsFunc(c.Request.Values, isEmbedded)
}

// valuesFiles lists the defaults of the template's chart and of the charts
// around it, and the files that were laid over them.
func (t *Template) valuesFiles() []string {
	request := t.chart.Request
	var paths []string
	for dir := range disk.Upward(filepath.Dir(t.output.Place.Path)) {
		if dir == request.Chart || !disk.Within(dir, request.Chart) {
			break
		}
		if filepath.Base(dir) != "templates" && helm.IsChart(t.chart.Files.FS, dir) {
			paths = append(paths, filepath.Join(dir, helm.ValuesFile))
		}
	}
	if !request.NoDefaults {
		paths = append(paths, filepath.Join(request.Chart, helm.ValuesFile))
	}
	for _, layer := range request.Values {
		if layer.Path != "" && !slices.Contains(paths, layer.Path) {
			paths = append(paths, layer.Path)
		}
	}
	return paths
}

// linesUnderComment gives the lines of the key that a comment stands beside or directly
// above, with all that is nested in it. Both are 0 for a comment set apart.
func (f *file) linesUnderComment(comment int) (first, last int) {
	first = comment
	for strings.HasPrefix(f.unindented(first), "#") {
		first++
	}
	if f.unindented(first) == "" || strings.HasPrefix(f.line(first), "---") {
		return 0, 0
	}
	last = first
	for next := first + 1; next <= len(f.lines); next++ {
		if text := f.unindented(next); text == "" || strings.HasPrefix(text, "#") {
			continue
		}
		if !f.isNested(next, first) {
			break
		}
		last = next
	}
	return first, last
}

// isNested reports whether a line lies within the key or the item of an earlier one.
func (f *file) isNested(line, parent int) bool {
	if f.indent(line) != f.indent(parent) {
		return f.indent(line) > f.indent(parent)
	}
	// A list may stand at the indentation of its key.
	return f.isItem(line) && !f.isItem(parent)
}

func (f *file) unindented(line int) string { return strings.TrimLeft(f.line(line), " \t") }

func (f *file) indent(line int) int { return len(f.line(line)) - len(f.unindented(line)) }

func (f *file) isItem(line int) bool { return strings.HasPrefix(f.unindented(line), "- ") }
