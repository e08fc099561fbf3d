package sources

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/loader/internal/discover"
	"github.com/schedlint/schedlint/loader/internal/helm"
	"github.com/schedlint/schedlint/loader/internal/kustomize"
	"github.com/schedlint/schedlint/loader/internal/render"
	"github.com/schedlint/schedlint/loader/internal/trace"
)

// helmCharts are folders with a Chart.yaml, and the archives that the user names.
type helmCharts struct{ Defaults }

var chartFiles = &discover.Ownership{
	Subfolders: []string{"templates", "charts", "crds", "files", "ci", "tests"},
	HasFile:    isChartFile,
}

func (helmCharts) Recognize(files disk.FS, candidate discover.Candidate) (discover.Claim, bool) {
	path := candidate.Path
	if candidate.Named && (strings.HasSuffix(path, ".tgz") || strings.HasSuffix(path, ".tar.gz")) {
		return discover.Claim{TakesValues: true}, true
	}
	if !candidate.MayHold(func(name string) bool { return name == helm.ChartFile }) || !helm.IsChart(files, path) {
		return discover.Claim{}, false
	}
	return discover.Claim{Marker: filepath.Join(path, helm.ChartFile), TakesValues: true, Owns: chartFiles}, true
}

// isChartFile tells a chart's values or README from a manifest or a kustomization that is kept beside it.
func isChartFile(files disk.FS, path string) bool {
	name := filepath.Base(path)
	data, err := files.Read(path)
	if err != nil || kustomize.IsKustomizationFile(name) {
		return false
	}
	text := "\n" + string(data)
	isManifest := isManifestName(name) && strings.Contains(text, "\nkind:") && strings.Contains(text, "\napiVersion:")
	return !isManifest || strings.HasPrefix(name, "values")
}

func (helmCharts) Outline(files disk.FS, item discover.Item) discover.Outline {
	chart := helm.ReadOutline(files, item.Path)
	return discover.Outline{
		Name:     chart.Name,
		Version:  chart.Version,
		Local:    chart.Local,
		Remote:   chart.Remote,
		Contents: "{values*,values/*,templates/**,charts/*/templates/**}",
	}
}

func (helmCharts) Variants(files disk.FS, chart string) (variants []Variant) {
	for _, file := range helm.Variants(files, chart) {
		variants = append(variants, Variant{Path: file, IsTest: disk.Within(file, filepath.Join(chart, "ci"))})
	}
	return variants
}

func (helmCharts) Load(l *Loader, item discover.Item, with Settings) []*Part {
	if with.IsBroken() {
		l.usedValues.Store(true)
		p := &Part{Path: item.Path}
		p.Skip(l.Files.Show(p.Path), "its values cannot be read")
		p.Incomplete = true
		return []*Part{p}
	}
	request := with.Chart
	request.Chart = item.Path
	p := l.renderChart(request, build{files: l.Files.FS, namespace: request.Namespace})
	l.keepWhatIsCertain(p, request, l.Files.FS)
	l.markAsRelease(p, fmt.Sprint(item.Path, request.ReleaseName, valuesFiles(request)))
	return []*Part{p}
}

func (l *Loader) markAsRelease(p *Part, id string) {
	name := cmp.Or(l.Finder.Outline(p.Path).Name, strings.TrimSuffix(filepath.Base(p.Path), ".tgz"))
	p.Release = Release{ID: id, Chart: name, Templates: filepath.Join(p.Path, "templates")}
	p.TookOverrides = true
}

// valuesFiles leaves out the layers that are written within another object.
func valuesFiles(request helm.Request) (paths []string) {
	for _, layer := range request.Values {
		if layer.IsWholeFile() {
			paths = append(paths, layer.Path)
		}
	}
	return paths
}

func (l *Loader) renderChart(request helm.Request, b build) *Part {
	p := l.NewPart(request.Chart)
	p.Siblings = l.siblingsFor(p, b.top)
	request.Siblings = p.Siblings
	result := l.Render(p, render.Job{Files: b.files, Chart: &request})
	if result.Problem != nil {
		request, result = l.renderWithTestedName(p, request, b, result)
	}
	downloads := l.noteRemotes(p, b, result.Uses)
	if result.Chart.IsLibraryChart {
		p.Skip(l.Files.Show(p.Path), "it is a library chart, which renders nothing by itself")
	}

	request.SkipTemplates = result.Chart.Dropped
	chart := l.traceChart(p, request, b, downloads)
	options := l.renderedOptions(b)
	options.Charted = true
	options.NamelessRelease = request.ReleaseName == ""
	for _, output := range result.Chart.Templates {
		p.Add(chart.Template(output).Read(options))
	}
	if names := result.Chart.TestedNames; len(names) > 0 {
		p.assume("the Helm release is not named " + names[0] + "; state its name with --release-name")
	}
	l.reportFailure(p, result.Problem, result.Chart.Missing)
	// Helm takes a subchart in charts/ as it is, and renders it without the dependencies that it lacks.
	l.ExcuseNotFetched(p, filepath.Join(p.Path, "charts"))
	l.pointAtOwnFiles(p, downloads)
	return p
}

// renderWithTestedName is for a chart that has failed. It may insist on a release name, and is then given it.
func (l *Loader) renderWithTestedName(
	p *Part, request helm.Request, b build, failed render.Result,
) (helm.Request, render.Result) {
	for _, name := range failed.Chart.TestedNames {
		named := request
		named.ReleaseName = name
		if result := l.Render(p, render.Job{Files: b.files, Chart: &named}); result.Problem == nil {
			return named, result
		}
	}
	return request, failed
}

// traceChart notes that a chart went into a part, and prepares to find the lines behind its output.
func (l *Loader) traceChart(p *Part, request helm.Request, b build, downloads trace.RemoteSources) *trace.Chart {
	l.usedValues.Store(true)
	p.Read = append(p.Read, valuesFiles(request)...)
	return &trace.Chart{Files: l.Files, Runner: l.Runner, Request: request, Holders: b.valueHolders, Loans: downloads}
}

// siblingsFor finds the charts below top that may be the remote dependencies of what a part is
// built from, and notes them as read. Without a top, the part's repository is searched.
func (l *Loader) siblingsFor(p *Part, top string) (siblings []helm.LocalChart) {
	wanted := l.remoteDependencies(p.Path)
	if len(wanted) == 0 {
		return nil
	}
	if top == "" {
		top = l.topOf(p.Path)
	}
	for ; len(wanted) > 0; wanted = wanted[1:] {
		for _, sibling := range l.ownCharts(wanted[0], top) {
			if !slices.Contains(siblings, sibling) {
				siblings = append(siblings, sibling)
				p.Read = append(p.Read, sibling.Path)
				wanted = append(wanted, l.remoteDependencies(sibling.Path)...)
			}
		}
	}
	return siblings
}

// topOf gives the folder in which to search for what a path depends on.
func (l *Loader) topOf(path string) string {
	if scope, found := l.Finder.Scope(path); found {
		return scope
	}
	return filepath.Dir(path)
}

// ownCharts lists the charts of a name below a folder, even those that are excluded from the check.
func (l *Loader) ownCharts(name, top string) (charts []helm.LocalChart) {
	for _, chart := range itemsOf[helmCharts](l.Finder.ListUnfiltered(top).Built) {
		// A wrapper has the name of the chart that it wraps, and is not that chart.
		if outline := l.Finder.Outline(chart.Path); outline.Name == name && !slices.Contains(outline.Remote, name) {
			charts = append(charts, helm.LocalChart{Name: name, Version: outline.Version, Path: chart.Path})
		}
	}
	return charts
}

func (l *Loader) remoteDependencies(path string) (names []string) {
	for _, input := range slices.Sorted(maps.Keys(l.Finder.Inputs(path))) {
		names = append(names, l.Finder.Outline(input).Remote...)
	}
	return names
}

// itemsOf picks the items of one source.
func itemsOf[S Source](items []discover.Item) []discover.Item {
	return lists.Filter(items, func(item discover.Item) bool {
		_, isOfSource := item.Format.(S)
		return isOfSource
	})
}
