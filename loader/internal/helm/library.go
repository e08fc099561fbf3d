package helm

import (
	"slices"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/loader/internal/problem"
)

// maxCachedBytes bounds the files of the cached charts, to stay well within a renderer's memory.
const maxCachedBytes = 32 << 20

// ChartCache is a cache of the charts that one run has read, however many releases
// use them. Its zero value is ready for use, by one goroutine.
type ChartCache struct {
	filledFrom disk.Identity
	// charts holds each chart as it was read, by its path.
	charts map[string]cachedChart
	// places remembers where each file lies.
	places map[*chart.File]Place
	size   int
}

type cachedChart struct {
	*chart.Chart
	// log has what the chart was made from.
	log *disk.Log
}

// newReader first empties the cache if it is full, or was filled from other files.
func (l *ChartCache) newReader(files disk.FS, request Request) *chartReader {
	if identity := files.Identity(); l.charts == nil || identity != l.filledFrom || l.size > maxCachedBytes {
		*l = ChartCache{filledFrom: identity, charts: map[string]cachedChart{}, places: map[*chart.File]Place{}}
	}
	return &chartReader{ChartCache: l, files: files, request: request, notFound: map[dependencyID]*problem.Problem{}}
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
