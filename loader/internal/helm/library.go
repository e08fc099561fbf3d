package helm

import (
	"maps"
	"slices"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/loader/internal/problem"
)

// maxCachedCharts keeps a Library well within a renderer's memory.
const maxCachedCharts = 64

// ChartCache is a cache of the charts that one run has read, however many releases
// use them. Its zero value is ready for use, by one goroutine.
type ChartCache struct {
	view diskView
	// charts holds each chart as it was read, by its path.
	charts map[string]*chart.Chart
	// places remembers where each file lies.
	places map[*chart.File]Place
	// reused holds the paths that were asked for more than once.
	reused map[string]bool
}

// diskView changes whenever the files may have.
type diskView struct {
	run         int64
	hiddenPaths int
}

// newReader first empties the cache if it was filled from other files, and shrinks it if it is full.
func (l *ChartCache) newReader(files disk.FS, request Request) *chartReader {
	view := diskView{run: files.View, hiddenPaths: len(files.Hidden)}
	if l.charts == nil || view != l.view {
		*l = ChartCache{
			view:   view,
			charts: map[string]*chart.Chart{},
			places: map[*chart.File]Place{},
			reused: map[string]bool{},
		}
	}
	if len(l.charts) >= maxCachedCharts {
		l.keepOnlyReused()
	}
	return &chartReader{ChartCache: l, files: files, request: request, notFound: map[dependencyID]*problem.Problem{}}
}

func (l *ChartCache) keepOnlyReused() {
	maps.DeleteFunc(l.charts, func(path string, _ *chart.Chart) bool { return !l.reused[path] })
	places := map[*chart.File]Place{}
	for _, kept := range l.charts {
		for current := range withSubcharts(kept) {
			for _, file := range slices.Concat(current.Raw, current.Templates) {
				places[file] = l.places[file]
			}
		}
	}
	l.places = places
	l.reused = map[string]bool{}
}

// copyChart copies all that Helm changes as it processes dependencies and values.
func copyChart(original *chart.Chart) *chart.Chart {
	metadata := *original.Metadata
	metadata.Dependencies = slices.Clone(metadata.Dependencies)
	for i, dependency := range metadata.Dependencies {
		metadata.Dependencies[i] = new(*dependency)
	}
	copied := &chart.Chart{
		Raw:       original.Raw,
		Metadata:  &metadata,
		Lock:      original.Lock,
		Templates: original.Templates,
		Values:    cloneMap(original.Values),
		Schema:    original.Schema,
		Files:     original.Files,
	}
	for _, subchart := range original.Dependencies() {
		copied.AddDependency(copyChart(subchart))
	}
	return copied
}
