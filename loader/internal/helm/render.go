package helm

import (
	"maps"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"

	"github.com/schedlint/schedlint/loader/internal/problem"
)

const (
	// maxOutput is some twenty times what the largest public charts render.
	maxOutput = 64 << 20
	// maxDropped ends the retries for a chart that lacks its library chart, and so fails in every template.
	maxDropped = 25
)

// Render runs the templates. The error is a problem.Problem.
func (r *Release) Render() (Output, error) {
	if r.isLibraryChart() {
		return Output{IsLibraryChart: true, Uses: r.uses}, nil
	}
	texts, dropped, err := r.runDroppingFailures()
	if err != nil {
		failure := r.renderFailure(err)
		if failure.OfValues && r.mayNeedCluster(err) {
			failure.Gap = needsCluster
		}
		return r.Dependencies(), failure
	}
	output := r.Dependencies()
	output.Dropped = dropped
	size := 0
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		text := texts[name]
		if strings.HasSuffix(name, "NOTES.txt") || strings.TrimSpace(text) == "" {
			continue
		}
		place := r.places[r.templates[name]]
		size += len(text)
		if size > maxOutput {
			const message = "chart %s renders more than the limit of %d MiB"
			return r.Dependencies(), problem.At(place.Path, 0, message, r.chart.Name(), maxOutput>>20).
				Fix("look for a loop that runs too long")
		}
		output.Templates = append(output.Templates, Template{Name: name, Place: place, Text: text})
	}
	return output, nil
}

// runDroppingFailures renders the chart. If a dependency is missing, a template
// that fails may only need that, so it is dropped and the rest is tried again.
func (r *Release) runDroppingFailures() (texts map[string]string, dropped []string, err error) {
	for {
		texts, err = r.run(cloneMap(r.values()), nil)
		if err == nil || len(r.missing) == 0 || len(dropped) == maxDropped {
			return texts, dropped, err
		}
		name, found := r.failedTemplate(err)
		if !found || slices.Contains(dropped, name) {
			return nil, dropped, err
		}
		dropped = append(dropped, name)
		r.dropTemplate(name)
	}
}

// overrides holds texts that take the place of template files for one render.
type overrides map[*chart.File][]byte

// run gives the output of each template, by name. Templates may change the values.
func (r *Release) run(values map[string]any, replaced overrides) (map[string]string, error) {
	for file, text := range replaced {
		original := file.Data
		file.Data = text
		defer func() { file.Data = original }()
	}
	builtIns := maps.Clone(r.builtIns)
	builtIns["Values"] = chartutil.Values(values)
	texts, err := engine.Render(r.chart, builtIns)
	if err != nil {
		if later := r.asHelm4(); later != nil {
			if texts, laterErr := later.run(cloneMap(values), nil); laterErr == nil {
				return texts, nil
			}
		}
	}
	for name, text := range texts {
		texts[name] = mendSeparators(text)
	}
	return texts, err
}
