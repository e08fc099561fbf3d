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
				ignore.FirstLine, ignore.LastLine = opened.annotated(ignore.Location.Line)
				if ignore.FirstLine > 0 || !t.chart.embedsValuesIn(path) {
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
	return slices.ContainsFunc(
		c.Request.Values,
		func(layer helm.Values) bool { return layer.Path == path && layer.Field != nil },
	)
}

// valuesFiles lists the defaults of the template's chart and of the charts
// around it, and the files that were laid over them.
func (t *Template) valuesFiles() []string {
	request := t.chart.Request
	var paths []string
	for dir := filepath.Dir(t.output.Place.Path); dir != request.Chart && disk.Within(dir, request.Chart); dir = filepath.Dir(dir) {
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

// annotated gives the lines of the key that a comment stands beside or directly
// above, with all that is nested in it. Both are 0 for a comment set apart.
func (f *file) annotated(comment int) (first, last int) {
	content := func(number int) string { return strings.TrimLeft(f.line(number), " \t") }
	indent := func(number int) int { return len(f.line(number)) - len(content(number)) }
	isItem := func(number int) bool { return strings.HasPrefix(content(number), "- ") }
	for first = comment; strings.HasPrefix(content(first), "#"); {
		first++
	}
	if content(first) == "" || strings.HasPrefix(f.line(first), "---") {
		return 0, 0
	}
	last = first
	for next := first + 1; next <= len(f.lines); next++ {
		if content(next) == "" || strings.HasPrefix(content(next), "#") {
			continue
		}
		// A list may stand at the indentation of its key.
		if nested := indent(next) > indent(first) ||
			indent(next) == indent(first) && isItem(next) && !isItem(first); !nested {
			break
		}
		last = next
	}
	return first, last
}
