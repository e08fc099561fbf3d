package discover

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/helm"
)

// Siblings gives the charts below top that may be the remote dependencies of what
// a path is built from. Without a top, the path's repository is searched.
func (f *Finder) Siblings(path, top string) (siblings []helm.Sibling) {
	var wanted []string
	want := func(path string) {
		for _, input := range slices.Sorted(maps.Keys(f.Inputs(path))) {
			wanted = append(wanted, f.node(input).chart.Remote...)
		}
	}
	want(path)
	if len(wanted) == 0 {
		return nil
	}
	if top == "" {
		var found bool
		top, found = f.scope(path)
		if !found {
			top = filepath.Dir(path)
		}
	}
	// A chart that is excluded from the check still serves as a dependency.
	charts, _ := f.charts.LoadOrStore(
		top,
		sync.OnceValue(func() []string { return (&Finder{files: f.files, cache: f.cache}).List(top).Charts }),
	)
	for ; len(wanted) > 0; wanted = wanted[1:] {
		for _, dir := range charts.(func() []string)() {
			// A wrapper has the name of the chart that it wraps, and is not that chart.
			if chart := f.node(
				dir,
			).chart; chart.Name == wanted[0] && !slices.Contains(chart.Remote, chart.Name) &&
				!slices.Contains(siblings, chart.Sibling) {
				siblings = append(siblings, chart.Sibling)
				want(dir)
			}
		}
	}
	return siblings
}

// Outline is empty for what is not a chart's folder.
func (f *Finder) Outline(path string) helm.Outline { return f.node(path).chart }

// Mentions reports whether a file that a path is built from holds one of some texts.
func (f *Finder) Mentions(path string, texts []string) bool {
	var files []string
	for input := range f.Inputs(path) {
		files = append(files, input)
		if helm.IsChart(f.files, input) {
			files = append(files, f.files.Glob(input, "{values*,values/*,templates/**,charts/*/templates/**}")...)
		}
	}
	return slices.ContainsFunc(files, func(file string) bool {
		data, _ := f.files.Read(file) // Whoever needs it reports that it cannot be read.
		content := source.Text(data)
		return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(content, text) })
	})
}
