package load

import (
	"bytes"
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/loader/internal/discover"
	"github.com/schedlint/schedlint/loader/internal/gitops"
	"github.com/schedlint/schedlint/loader/internal/helm"
	"github.com/schedlint/schedlint/loader/internal/kustomize"
	"github.com/schedlint/schedlint/loader/internal/trace"
)

// deploy loads one source of an app that the given part declares.
func (f *follower) deploy(declared *app, source gitops.Source, declarer *part) *part {
	build := overlay{
		request: kustomize.Request{Dir: source.Path, Anchor: f.files.Abs(declared.object.Origin.File()), Additions: source.Additions, Helm: f.with.chart},
		holder:  trace.Of(declared.object), variables: source.Variables,
	}
	build.request.Helm.Namespace = cmp.Or(source.Namespace, f.with.chart.Namespace)
	var p *part
	switch _, isOverlay := kustomize.Find(f.files.FS, source.Path); {
	case source.Chart != nil:
		p = f.deployChart(build, source, declarer)
	case source.Directory != nil:
		p = f.deployDirectory(source, build.request.Helm.Namespace)
	case isOverlay:
		p = f.buildOverlay(build)
	default:
		p = f.deployGenerated(build)
	}
	for _, object := range p.Objects {
		object.Ignores = slices.Concat(object.Ignores, declared.object.Ignores)
	}
	p.Incomplete = p.Incomplete || len(declared.Gaps) > 0
	if source.Chart != nil && len(p.Objects) == 0 && (len(declared.Gaps) > 0 || slices.ContainsFunc(source.Chart.Values, hasVariable)) {
		excuse(p, declared)
	}
	return p
}

func hasVariable(layer gitops.Values) bool {
	return layer.Holder != nil && (bytes.Contains(layer.YAML, []byte("${")) || strings.Contains(layer.Set, "${"))
}

// excuse turns a chart's failure into a gap, as the missing values may cure it.
func excuse(p *part, declared *app) {
	for _, failure := range p.Problems {
		reason := declared.object.Ref.String() + ": with the values that are known, " + failure.Message
		p.Skipped = append(p.Skipped, finding.Skipped{Path: declared.object.Origin.File(), Reason: reason, Object: declared.object.Ref})
	}
	p.Problems = nil
}

func (f *follower) deployChart(build overlay, source gitops.Source, declarer *part) *part {
	request := build.request.Helm
	request.Chart, request.ReleaseName, request.Values = source.Path, source.Chart.ReleaseName, nil
	request.NoDefaults, request.SkipSchema = source.Chart.NoDefaults, source.Chart.SkipSchema
	build.valueHolders = map[int]trace.Document{}
	for i, layer := range source.Chart.Values {
		if path, generated := f.generatedFrom(layer, declarer); generated {
			layer.Values = helm.Values{Path: path, YAML: layer.YAML}
		} else if layer.Holder != nil {
			build.valueHolders[i] = trace.Of(layer.Holder)
		}
		request.Values = append(request.Values, layer.Values)
	}
	request.Values = append(request.Values, f.with.chart.Values...)
	if len(source.Additions) == 0 {
		return f.renderChart(f.chartOf(request, build.valueHolders))
	}
	build.request.Chart = &request
	if !f.files.IsDir(source.Path) {
		build.request.Dir = filepath.Dir(source.Path)
	}
	return f.buildOverlay(build)
}

// generatedFrom finds the file that a configMapGenerator took some values from.
func (f *follower) generatedFrom(layer gitops.Values, declarer *part) (string, bool) {
	if !layer.InString || layer.Holder.Ref.Kind != "ConfigMap" {
		return "", false
	}
	for _, path := range slices.Sorted(maps.Keys(declarer.inputs)) {
		if data, err := f.files.Read(path); err == nil && bytes.Equal(data, layer.YAML) {
			return path, true
		}
	}
	return "", false
}

func (f *follower) deployDirectory(source gitops.Source, namespace string) *part {
	p := &part{path: source.Path, inputs: discover.Paths{}}
	files := slices.DeleteFunc(f.finder.List(source.Path).Files, func(file string) bool {
		return !source.Directory.Selects(disk.Relative(source.Path, file))
	})
	for _, file := range f.readFiles(files, namespace) {
		p.add(file.Result)
		p.inputs[file.path] = true
	}
	return p
}

// deployGenerated builds a folder with no kustomization as Flux does: from its
// manifests, and the outermost kustomizations below it.
func (f *follower) deployGenerated(build overlay) *part {
	dir := build.request.Dir
	listing := f.finder.List(dir)
	inOverlay := func(path string) bool {
		return slices.ContainsFunc(listing.Kustomizations, func(overlay string) bool { return overlay != path && disk.Within(path, overlay) })
	}
	resources := slices.DeleteFunc(slices.Clone(listing.Kustomizations), inOverlay)
	files := slices.DeleteFunc(listing.Files, func(file string) bool { return inOverlay(file) || strings.HasSuffix(file, ".json") })
	for _, file := range f.readFiles(files, "") {
		if len(file.Objects)+len(file.Problems) > 0 {
			resources = append(resources, file.path)
		}
	}
	for _, resource := range resources {
		build.request.Resources = append(build.request.Resources, "./"+disk.Relative(dir, resource))
	}
	return f.buildOverlay(build)
}
