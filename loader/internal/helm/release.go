package helm

import (
	"cmp"
	"iter"
	"path"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/loader/internal/problem"
	"github.com/schedlint/schedlint/loader/internal/remote"
)

// Release is a chart with its dependencies loaded and its values merged. It is
// not safe for concurrent use.
type Release struct {
	request Request
	// anchor is the file to blame for a failure of the chart as a whole.
	anchor string
	chart  *chart.Chart
	places map[*chart.File]Place
	// builtIns are the objects that templates see: Values, Release and Capabilities.
	builtIns chartutil.Values
	// templates holds those of the chart and its enabled subcharts, by name.
	templates map[string]*chart.File
	missing   []*problem.Problem
	uses      []remote.Use

	// These cache the results of defaults, layer, findUnneeded, allValues and renderMarked.
	parsedDefaults map[*chart.File]map[string]any
	parsedLayers   map[int]map[string]any
	unneeded       map[string]overrides
	listedValues   []*namedValue
	markedOutputs  []markedOutput
}

// Prepare loads a chart and checks its values. The error is a problem.Problem.
// After an error, only Dependencies may be called on the release.
func (l *ChartCache) Prepare(files disk.FS, request Request) (*Release, error) {
	reader := l.newReader(files, request)
	loaded, err := reader.load(request.Chart)
	release := &Release{
		request:        request,
		anchor:         request.FileToBlame(files),
		chart:          loaded,
		places:         l.places,
		uses:           reader.uses,
		parsedDefaults: map[*chart.File]map[string]any{},
		parsedLayers:   map[int]map[string]any{},
		unneeded:       map[string]overrides{},
	}
	if err != nil || release.isLibraryChart() {
		return release, err
	}
	if request.NoDefaults {
		loaded.Values = map[string]any{}
	}
	if request.Installer.Major == 4 {
		dropNullDefaults(loaded)
	}
	values, err := mergeValues(request, release.anchor)
	if err != nil {
		return release, err
	}
	if err := chartutil.ProcessDependenciesWithMerge(loaded, values); err != nil {
		return release, release.renderFailure(err)
	}
	release.missing = reader.missing(loaded)
	if err := release.setBuiltIns(values); err != nil {
		return release, err
	}
	if !request.SkipSchema && len(release.missing) == 0 {
		if err := release.checkSchemas(loaded, release.values(), nil); err != nil {
			return release, err
		}
	}
	release.templates = templatesByName(loaded)
	for _, name := range request.SkipTemplates {
		release.dropTemplate(name)
	}
	return release, nil
}

// Dependencies is the Output of a chart that did not render.
func (r *Release) Dependencies() Output {
	return Output{Missing: r.missing, Uses: r.uses, TestedNames: r.testedNames()}
}

func (r *Release) setBuiltIns(values map[string]any) error {
	options := chartutil.ReleaseOptions{
		Name:      cmp.Or(r.request.ReleaseName, manifest.MadeUpRelease),
		Namespace: cmp.Or(r.request.Namespace, "default"),
		Revision:  1,
		IsInstall: true,
	}
	capabilities, err := r.capabilities()
	if err != nil {
		return err
	}
	const skipSchemas = true // checkSchemas does that, and finds the line at fault.
	r.builtIns, err = chartutil.ToRenderValuesWithSchemaValidation(r.chart, values, options, capabilities, skipSchemas)
	if err != nil {
		return r.renderFailure(err)
	}
	return nil
}

// values is nil if they could not be merged.
func (r *Release) values() map[string]any {
	merged, _ := r.builtIns["Values"].(chartutil.Values)
	return merged
}

func (r *Release) isLibraryChart() bool { return strings.EqualFold(r.chart.Metadata.Type, "library") }

func templatesByName(root *chart.Chart) map[string]*chart.File {
	templates := map[string]*chart.File{}
	for current := range withSubcharts(root) {
		for _, file := range current.Templates {
			templates[path.Join(current.ChartFullPath(), file.Name)] = file
		}
	}
	return templates
}

func (r *Release) dropTemplate(name string) {
	for current := range withSubcharts(r.chart) {
		current.Templates = lists.Without(current.Templates, r.templates[name])
	}
}

// withSubcharts yields a chart and all its subcharts, parents first.
func withSubcharts(root *chart.Chart) iter.Seq[*chart.Chart] {
	return func(yield func(*chart.Chart) bool) {
		queue := []*chart.Chart{root}
		for len(queue) > 0 {
			next := queue[0]
			if !yield(next) {
				return
			}
			queue = append(queue[1:], next.Dependencies()...)
		}
	}
}

// rawFile finds a file at the top of a chart, such as its values.yaml.
func rawFile(owner *chart.Chart, name string) *chart.File {
	for _, file := range owner.Raw {
		if file.Name == name {
			return file
		}
	}
	return nil
}
