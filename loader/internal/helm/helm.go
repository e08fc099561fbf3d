// Package helm renders charts as `helm template` does, and finds the template
// line and the value behind a rendered field.
package helm

import (
	"iter"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/loader/internal/problem"
	"github.com/schedlint/schedlint/loader/internal/remote"
)

// ChartFile is the file that makes a folder a chart.
const ChartFile = "Chart.yaml"

// maxOutput is some twenty times what the largest public charts render.
const maxOutput = 64 << 20

// Request names a chart and what to render it with.
type Request struct {
	// Chart is a folder or an archive.
	Chart string
	// Values are in ascending precedence.
	Values []Values
	// NoDefaults leaves out the chart's own values.yaml.
	NoDefaults bool
	// SkipSchema leaves values.schema.json unchecked.
	SkipSchema  bool
	ReleaseName string
	Namespace   string
	KubeVersion kube.Version
	// AnyVersion lets the chart choose another release, as nobody has stated one.
	AnyVersion  bool
	APIVersions []string
	// InstallsCRDs shows the templates the APIs of crds/, as an install does.
	InstallsCRDs bool
	// A dependency that is not in charts/ is sought in Remotes and among Siblings.
	Remotes  remote.Store
	Siblings []Sibling
	// Without names templates to leave out.
	Without []string
}

// Anchor is the file to blame for a failure of the chart as a whole.
func (r Request) Anchor(files disk.FS) string {
	if files.IsFile(r.Chart) {
		return r.Chart
	}
	return filepath.Join(r.Chart, ChartFile)
}

// Place is a file of a chart.
type Place struct {
	Path string
	// Member is the file's name within the archive at Path, if Path is one.
	Member string
}

// Output is a rendered chart.
type Output struct {
	// Templates are those that rendered something, in the order of their names.
	Templates []Template
	// Library is set for a chart that only lends templates to others.
	Library bool
	// Missing are the dependencies that it was rendered without. Uses are all the
	// remote ones. Both are set after a failure too.
	Missing []*problem.Problem
	Uses    []remote.Use
	// Dropped are the templates that do not render without what is missing.
	Dropped []string
}

// Template is the output of one template file.
type Template struct {
	// Name is Helm's, such as shop/charts/db/templates/db.yaml.
	Name  string
	Place Place
	Text  string
}

// Release is a chart with its dependencies and values settled. It is not safe
// for concurrent use.
type Release struct {
	request Request
	anchor  string
	chart   *chart.Chart
	places  map[*chart.File]Place
	// scope is what templates see: Values, Release and Capabilities.
	scope chartutil.Values
	// templates holds those of the chart and its enabled subcharts, by name.
	templates map[string]*chart.File
	// parsed holds the values.yaml files that questions have needed.
	parsed map[*chart.File]map[string]any
	// unneeded holds what othersEmptied found for each template.
	unneeded map[string]map[*chart.File][]byte
	missing  []*problem.Problem
	uses     []remote.Use
}

// Prepare loads a chart and checks its values. The error is a problem.Problem.
// After one, the release serves only for Dependencies.
func (l *Library) Prepare(files disk.FS, request Request) (*Release, error) {
	release := &Release{
		request: request, anchor: request.Anchor(files), templates: map[string]*chart.File{},
		parsed: map[*chart.File]map[string]any{}, unneeded: map[string]map[*chart.File][]byte{},
	}
	l.open(files)
	reader := &chartReader{Library: l, files: files, request: request, absent: map[absence]*problem.Problem{}}
	var err error
	release.chart, err = reader.load(request.Chart)
	release.places = l.places
	release.uses = reader.uses
	if err != nil || release.isLibrary() {
		return release, err
	}
	if request.NoDefaults {
		release.chart.Values = map[string]any{}
	}
	values, err := mergeValues(request, release.anchor)
	if err != nil {
		return release, err
	}
	if err := chartutil.ProcessDependenciesWithMerge(release.chart, values); err != nil {
		return release, release.failure(err)
	}
	release.missing = reader.missing(release.chart)
	if err := release.settle(values); err != nil {
		return release, err
	}
	for current := range charts(release.chart) {
		for _, file := range current.Templates {
			release.templates[path.Join(current.ChartFullPath(), file.Name)] = file
		}
	}
	for _, template := range request.Without {
		release.drop(template)
	}
	return release, nil
}

// Dependencies is the Output of a chart that did not render.
func (r *Release) Dependencies() Output { return Output{Missing: r.missing, Uses: r.uses} }

func (r *Release) settle(values map[string]any) error {
	options := chartutil.ReleaseOptions{
		Name:      manifest.MadeUpRelease,
		Namespace: "default",
		Revision:  1,
		IsInstall: true,
	}
	if r.request.ReleaseName != "" {
		options.Name = r.request.ReleaseName
	}
	if r.request.Namespace != "" {
		options.Namespace = r.request.Namespace
	}
	cluster, err := r.capabilities()
	if err != nil {
		return err
	}
	r.scope, err = chartutil.ToRenderValuesWithSchemaValidation(r.chart, values, options, cluster, true)
	if err != nil {
		return r.failure(err)
	}
	if r.request.SkipSchema || len(r.missing) > 0 {
		return nil
	}
	return r.checkSchemas(r.chart, r.values(), nil)
}

// Render runs the templates. The error is a problem.Problem.
func (r *Release) Render() (Output, error) {
	if r.isLibrary() {
		return Output{Library: true, Uses: r.uses}, nil
	}
	texts, dropped, err := r.runWhatRenders()
	if err != nil {
		return r.Dependencies(), r.failure(err)
	}
	output := Output{Missing: r.missing, Uses: r.uses, Dropped: dropped}
	size := 0
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		text := texts[name]
		if strings.HasSuffix(name, "NOTES.txt") || strings.TrimSpace(text) == "" {
			continue
		}
		place := r.places[r.templates[name]]
		size += len(text)
		if size > maxOutput {
			return r.Dependencies(), problem.At(
				place.Path,
				0,
				"chart %s renders more than the limit of %d MiB",
				r.chart.Name(),
				maxOutput>>20,
			).
				Fix(
					"look for a loop that runs too long",
				)
		}
		output.Templates = append(output.Templates, Template{Name: name, Place: place, Text: text})
	}
	return output, nil
}

// run renders with the given values, which templates may change. Each text in
// sources takes the place of that template file's own.
func (r *Release) run(values map[string]any, sources map[*chart.File][]byte) (map[string]string, error) {
	for file, text := range sources {
		original := file.Data
		file.Data = text
		defer func() { file.Data = original }()
	}
	scope := maps.Clone(r.scope)
	scope["Values"] = chartutil.Values(values)
	texts, err := engine.Render(r.chart, scope)
	for name, text := range texts {
		texts[name] = separate(text)
	}
	return texts, err
}

func (r *Release) values() map[string]any { return r.scope["Values"].(chartutil.Values) }

func (r *Release) isLibrary() bool { return strings.EqualFold(r.chart.Metadata.Type, "library") }

// charts yields a chart and all its subcharts, parents first.
func charts(root *chart.Chart) iter.Seq[*chart.Chart] {
	return func(yield func(*chart.Chart) bool) {
		for queue := []*chart.Chart{root}; len(queue) > 0 && yield(queue[0]); {
			queue = append(queue[1:], queue[0].Dependencies()...)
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
