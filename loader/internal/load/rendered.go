package load

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/loader/internal/gitops"
	"github.com/schedlint/schedlint/loader/internal/helm"
	"github.com/schedlint/schedlint/loader/internal/kustomize"
	"github.com/schedlint/schedlint/loader/internal/problem"
	"github.com/schedlint/schedlint/loader/internal/remote"
	"github.com/schedlint/schedlint/loader/internal/render"
	"github.com/schedlint/schedlint/loader/internal/trace"
)

var scaffolds = finding.Gap{
	Cause:  "they lie among templates, and do not build where they are",
	Remedy: "leave the folder out with exclude",
}

// build is what a GitOps object brings to a chart or an overlay.
type build struct {
	files disk.FS
	// namespace is that of objects that name none.
	namespace string
	// top is that of the repository, if it is known.
	top   string
	loans []trace.Loan
	// holder has the overlay's additions, and valueHolders the chart's values.
	holder       trace.Document
	valueHolders map[int]trace.Document
	variables    *gitops.Variables
}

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
	p := r.renderChart(request, build{files: r.files.FS, namespace: request.Namespace})
	p.overridden, p.release = true, fmt.Sprint(path, request.ReleaseName, valuesFiles(request))
	return p
}

func valuesFiles(request helm.Request) (paths []string) {
	for _, layer := range request.Values {
		if layer.Path != "" && layer.Field == nil {
			paths = append(paths, layer.Path)
		}
	}
	return paths
}

func (r *run) renderChart(request helm.Request, b build) *part {
	p := &part{path: request.Chart, inputs: r.finder.Inputs(request.Chart)}
	p.siblings = r.finder.Siblings(request.Chart, b.top)
	request.Siblings = p.siblings
	result := r.render(render.Job{Files: b.files, Chart: &request}, p.inputs, request.Siblings)
	loans := r.borrow(p, b, result.Chart.Uses)
	if result.Chart.Library {
		p.skip(r.files.Show(p.path), "it is a library chart, which renders nothing by itself")
	}
	request.Without = result.Chart.Dropped
	options := r.readOptions(b.namespace, true)
	chart := r.chartOf(request, b, loans)
	options.Charted = true
	options.NamelessRelease = request.ReleaseName == ""
	for _, output := range result.Chart.Templates {
		p.add(chart.Template(output).Read(options))
	}
	return r.finish(p, result.Problem, result.Chart.Missing, loans)
}

func (r *run) loadOverlay(dir string, with settings) *part {
	anchor, _ := kustomize.Find(r.files.FS, dir)
	p := r.buildOverlay(
		kustomize.Request{Dir: dir, Anchor: anchor, Helm: with.chart},
		build{files: r.files.FS, namespace: with.chart.Namespace},
	)
	// A scaffold is built only once it has been copied to its place.
	for above := range disk.Upward(dir) {
		if r.isNamed(above) {
			break
		} else if slices.Contains([]string{"templates", "template", "skeleton"}, filepath.Base(above)) {
			p.excuse(
				finding.Skipped{Path: r.files.Show(dir), Gap: scaffolds},
				func(f finding.Finding) bool { return f.SharedCause == "" },
			)
		}
	}
	return p
}

func (r *run) buildOverlay(request kustomize.Request, b build) *part {
	p := &part{path: request.Dir, inputs: r.finder.Inputs(request.Dir)}
	for _, resource := range request.Resources {
		p.inputs.Add(r.finder.Inputs(r.files.Join(request.Dir, resource)))
	}
	request.Helm.Siblings = r.finder.Siblings(request.Dir, b.top)
	if request.Chart != nil {
		request.Chart.Siblings, p.inputs = request.Helm.Siblings, r.finder.Inputs(request.Chart.Chart)
	}
	result := r.render(render.Job{Files: b.files, Overlay: &request}, p.inputs, request.Helm.Siblings)
	loans := r.borrow(p, b, result.Overlay.Uses)
	built := &trace.Overlay{Files: r.files, Output: result.Overlay, Anchor: request.Anchor, Holder: b.holder}
	built.Shared = func(path string) bool { return r.isShared(path, request.Dir) }
	for _, path := range result.Overlay.WithDuplicateKeys {
		data, _ := r.files.Read(path) // The build has just read it.
		p.Problems = append(p.Problems, r.checkYAML(path, data)...)
	}
	for _, dir := range result.Overlay.Folders {
		if dir != request.Dir {
			p.inputs.Add(r.finder.Inputs(dir))
		}
	}
	for _, chart := range result.Overlay.Charts {
		built.Charts = append(built.Charts, r.chartOf(chart.Request, b, loans))
	}
	options := r.readOptions(b.namespace, true)
	for _, object := range result.Overlay.Objects {
		options.Charted = slices.ContainsFunc(
			object.Steps,
			func(step int) bool { return result.Overlay.Steps[step].Kind == kustomize.Template },
		)
		var certain, assumption string
		object.Text, certain, assumption = b.variables.Substitute(object.Text)
		read := built.Read(object, options)
		object.Text = certain
		if assumption != "" && len(read.Objects) == 1 {
			read.Objects[0].Assumption, read.Objects[0].Certain = assumption, cmp.Or(
				built.Read(object, options).Objects...)
		}
		p.add(read)
	}
	return r.finish(p, result.Problem, result.Overlay.Missing, loans)
}

// borrow notes the remote sources that a part asks for, and gives those that are not the user's to edit.
func (r *run) borrow(p *part, b build, uses []remote.Use) trace.Loans {
	loans := trace.Loans{Files: r.files, List: slices.Clone(b.loans)}
	for _, use := range uses {
		p.uses = append(p.uses, use)
		if use.Path != "" {
			p.inputs.Add(r.finder.Inputs(use.Path))
			loans.List = append(loans.List, r.loanOf(use)...)
		}
	}
	return loans
}

// loanOf gives none for a mapped repository, which is the user's own checkout.
func (r *run) loanOf(use remote.Use) []trace.Loan {
	if cache := r.options.Remotes.Cache; use.Path == "" ||
		use.Kind != remote.Chart && (cache == "" || !disk.Within(use.Path, cache)) {
		return nil
	}
	return []trace.Loan{{Path: use.Path, Name: use.String(), At: r.files.Line(use.File, use.Line)}}
}

// finish adds what went wrong. A failure is put down to what is missing, if anything is.
func (r *run) finish(p *part, failure *problem.Problem, missing []*problem.Problem, loans trace.Loans) *part {
	if len(missing) > 0 {
		p.excuse(finding.Skipped{Path: r.files.Show(p.path), Reason: "without what it lacks, "}, nil)
		p.assume("the remote sources that " + r.files.Show(p.path) + " lacks change nothing in the rest of it")
	} else if failure != nil {
		r.fail(p, failure)
	}
	for _, absent := range missing {
		r.fail(p, absent)
	}
	loans.Return(&p.Result)
	for i, use := range p.uses {
		at := loans.Home(r.files.Line(use.File, use.Line))
		p.uses[i].File = r.files.Abs(at.Path)
		p.uses[i].Line = at.Line
	}
	return p
}

func (r *run) chartOf(request helm.Request, b build, loans trace.Loans) *trace.Chart {
	r.renderedChart.Store(true)
	return &trace.Chart{
		Files:   r.files,
		Runner:  r.options.Runner,
		Request: request,
		Holders: b.valueHolders,
		Loans:   loans,
	}
}

// isShared reports whether several units are built from a file, in this run or
// elsewhere in its repository. With no repository to search, that must be
// assumed of any file outside the overlay's folder.
func (r *run) isShared(path, overlay string) bool {
	users := len(r.finder.Users(path))
	unknown := users == 0 && !disk.Within(path, overlay)
	return r.builtFrom[path] > 1 || users > 1 || unknown
}
