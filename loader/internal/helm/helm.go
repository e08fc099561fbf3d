// Package helm renders charts as `helm template` does, and finds the template
// line and the value behind a rendered field.
//
// IsLibraryChart.Prepare turns a Request into a Release: it reads the chart (load.go),
// finds its dependencies and merges the values. Release.Render runs the
// templates. Helm does not record where its output comes from, so two methods
// find that out by rendering again: Release.Lines with markers in the
// templates, and Release.Probe with changed values. Release.OpenFields
// uses both, to tell which fields the values that are not known could have set.
package helm

import (
	"path/filepath"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/loader/internal/problem"
	"github.com/schedlint/schedlint/loader/internal/remote"
)

// The files at the top of a chart.
const (
	// ChartFile is the file that makes a folder a chart.
	ChartFile = "Chart.yaml"
	// ValuesFile holds a chart's defaults.
	ValuesFile       = "values.yaml"
	schemaFile       = "values.schema.json"
	requirementsFile = "requirements.yaml"
)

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
	// VersionAssumed is set if KubeVersion is only assumed, so that a chart may ask for a later one.
	VersionAssumed bool
	APIVersions    []string
	Installer      Installer
	// A dependency that is not in charts/ is sought in Remotes and among Siblings.
	Remotes  remote.Store
	Siblings []LocalChart
	// SkipTemplates names templates to leave out.
	SkipTemplates []string
}

// FileToBlame is the file to blame for a failure of the chart as a whole.
func (r Request) FileToBlame(files disk.FS) string {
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
	// IsLibraryChart is set for a library chart, which renders nothing by itself.
	IsLibraryChart bool
	// Missing are the dependencies that it was rendered without. Uses are all the
	// remote ones. Both are set after a failure too.
	Missing []*problem.Problem
	Uses    []remote.Use
	// Dropped are the templates that were left out because they need a missing dependency.
	Dropped []string
	// TestedNames are those with which templates compare a made-up release name. It is set after a failure too.
	TestedNames []string
}

// Template is the output of one template file.
type Template struct {
	// Name is Helm's, such as shop/charts/db/templates/db.yaml.
	Name  string
	Place Place
	Text  string
}
