package helm

import (
	"maps"
	"slices"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/schedlint/schedlint/internal/disk"
)

// mostCharts keeps a Library well within a renderer's memory.
const mostCharts = 64

// Library keeps the charts that one run has read, however many releases use
// them. Its zero value is ready for use, by one goroutine.
type Library struct {
	view   [2]int64
	charts map[string]*chart.Chart
	// places remembers where each file lies.
	places map[*chart.File]Place
	// shared are the charts that were asked for more than once.
	shared map[string]bool
}

// open starts afresh for other files. When it is full, it keeps the charts that recur.
func (l *Library) open(files disk.FS) {
	if view := [2]int64{files.View, int64(len(files.Hidden))}; l.charts == nil || view != l.view {
		*l = Library{view, map[string]*chart.Chart{}, map[*chart.File]Place{}, map[string]bool{}}
	}
	if len(l.charts) < mostCharts {
		return
	}
	maps.DeleteFunc(l.charts, func(path string, _ *chart.Chart) bool { return !l.shared[path] })
	places := map[*chart.File]Place{}
	for _, kept := range l.charts {
		for current := range charts(kept) {
			for _, file := range slices.Concat(current.Raw, current.Templates) {
				places[file] = l.places[file]
			}
		}
	}
	l.places = places
	l.shared = map[string]bool{}
}

// copyOf copies all that Helm changes as it settles dependencies and values.
func copyOf(original *chart.Chart) *chart.Chart {
	metadata := *original.Metadata
	metadata.Dependencies = slices.Clone(metadata.Dependencies)
	for i, dependency := range metadata.Dependencies {
		metadata.Dependencies[i] = new(*dependency)
	}
	copied := &chart.Chart{
		Raw: original.Raw, Metadata: &metadata, Lock: original.Lock, Templates: original.Templates,
		Values: clone(original.Values).(map[string]any), Schema: original.Schema, Files: original.Files,
	}
	for _, subchart := range original.Dependencies() {
		copied.AddDependency(copyOf(subchart))
	}
	return copied
}
