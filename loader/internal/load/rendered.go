package load

import (
	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/loader/internal/gitops"
	"github.com/schedlint/schedlint/loader/internal/helm"
	"github.com/schedlint/schedlint/loader/internal/kustomize"
	"github.com/schedlint/schedlint/loader/internal/render"
	"github.com/schedlint/schedlint/loader/internal/trace"
)

func (r *run) loadChart(path string, with settings) *part {
	request := with.chart
	request.Chart = path
	if with.broken() {
		r.renderedChart.Store(true)
		p := &part{path: path}
		p.skip(r.files.Show(path), "its values cannot be read")
		p.Incomplete = true
		return p
	}
	return r.renderChart(r.chartOf(request, nil))
}

func (r *run) renderChart(chart *trace.Chart) *part {
	request := chart.Request
	p := &part{path: request.Chart, inputs: r.finder.Inputs(request.Chart)}
	result := r.options.Runner.Run(render.Job{Files: r.files.FS, Chart: &request})
	switch {
	case result.Problem != nil:
		return r.fail(p, result.Problem)
	case result.Chart.Library:
		p.skip(r.files.Show(p.path), "it is a library chart, which renders nothing by itself")
	}
	for _, output := range result.Chart.Templates {
		p.add(chart.Template(output).Read(r.readOptions(request.Namespace, true)))
	}
	return p
}

func (r *run) loadOverlay(dir string, with settings) *part {
	anchor, _ := kustomize.Find(r.files.FS, dir)
	return r.buildOverlay(overlay{request: kustomize.Request{Dir: dir, Anchor: anchor, Helm: with.chart}})
}

// overlay is a build, with what a GitOps object brings to it.
type overlay struct {
	request   kustomize.Request
	holder    trace.Document
	variables map[string]string
	// valueHolders are those of request.Chart.
	valueHolders map[int]trace.Document
}

func (r *run) buildOverlay(build overlay) *part {
	request := build.request
	p := &part{path: request.Dir, inputs: r.finder.Inputs(request.Dir)}
	for _, resource := range request.Resources {
		p.inputs.Add(r.finder.Inputs(r.files.Join(request.Dir, resource)))
	}
	result := r.options.Runner.Run(render.Job{Files: r.files.FS, Overlay: &request})
	if result.Problem != nil {
		return r.fail(p, result.Problem)
	}
	built := &trace.Overlay{Files: r.files, Output: result.Overlay, Anchor: request.Anchor, Holder: build.holder}
	built.Shared = func(path string) bool { return r.isShared(path, request.Dir) }
	for _, path := range result.Overlay.WithDuplicateKeys {
		data, _ := r.files.Read(path) // The build has just read it.
		p.Problems = append(p.Problems, r.checkYAML(path, data)...)
	}
	for _, dir := range result.Overlay.Folders {
		p.inputs.Add(r.finder.Inputs(dir))
	}
	for _, chart := range result.Overlay.Charts {
		built.Charts = append(built.Charts, r.chartOf(chart.Request, build.valueHolders))
	}
	for _, object := range result.Overlay.Objects {
		object.Text = gitops.Substitute(object.Text, build.variables)
		p.add(built.Read(object, r.readOptions(request.Helm.Namespace, true)))
	}
	return p
}

func (r *run) chartOf(request helm.Request, holders map[int]trace.Document) *trace.Chart {
	r.renderedChart.Store(true)
	return &trace.Chart{Files: r.files, Runner: r.options.Runner, Request: request, Holders: holders}
}

// isShared reports whether several units are built from a file, in this run or
// elsewhere in its repository. With no repository to search, that must be
// assumed of any file outside the overlay's folder.
func (r *run) isShared(path, overlay string) bool {
	users := len(r.finder.Users(path))
	unknown := users == 0 && !disk.Within(path, overlay)
	return r.builtFrom[path] > 1 || users > 1 || unknown
}
