package sources

import (
	"path/filepath"
	"slices"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/loader/internal/discover"
	"github.com/schedlint/schedlint/loader/internal/kustomize"
	"github.com/schedlint/schedlint/loader/internal/plan"
	"github.com/schedlint/schedlint/loader/internal/render"
	"github.com/schedlint/schedlint/loader/internal/tanka"
)

// jsonnetFiles are evaluated if they are named, or are an environment of Tanka. Most others are libraries
// or dashboards, so a project of which nothing is evaluated is only reported.
type jsonnetFiles struct{ Defaults }

func (jsonnetFiles) Recognize(files disk.FS, candidate discover.Candidate) (discover.Claim, bool) {
	switch path := candidate.Path; {
	case candidate.IsDir:
		return discover.Claim{}, false
	case filepath.Base(path) == tanka.ProjectFile:
		return discover.Claim{}, !tanka.IsVendored(files.Show(path))
	default:
		return discover.Claim{}, candidate.Named && filepath.Ext(path) == ".jsonnet" || tanka.IsEnvironment(files, path)
	}
}

var unevaluated = finding.Gap{
	Cause:  "they are written in Jsonnet, and nothing here says which files to evaluate",
	Remedy: "name those files on the command line, or in an environment of the config",
}

func (jsonnetFiles) Load(l *Loader, item discover.Item, with Settings) []*Part {
	if filepath.Base(item.Path) == tanka.ProjectFile {
		at := l.Files.Line(item.Path, 0)
		p := &Part{Path: item.Path, GivesValues: true}
		p.Skipped = []finding.Skipped{
			{Path: at.Path, Location: at, Reason: "its Jsonnet is not evaluated", Gap: unevaluated},
		}
		return []*Part{p}
	}
	parts := l.evaluateJsonnet(tanka.Request{Path: item.Path}, with)
	if len(parts) == 1 && parts[0].isEmpty() {
		parts[0].Skip(l.Files.Show(item.Path), "it gives no Kubernetes object")
	}
	return parts
}

func (l *Loader) evaluateJsonnet(request tanka.Request, with Settings) []*Part {
	request.Chart = with.Chart
	made := l.makePlan(request.Path, jsonnetTask{Request: request})
	if project := tanka.ProjectOf(l.Files.FS, filepath.Dir(request.Path)); project != "" {
		made.Included = append(slices.Clip(made.Included), filepath.Join(project, tanka.ProjectFile))
	}
	return l.installAll(made, with)
}

type jsonnetTask struct{ Request tanka.Request }

func init() { render.Register(jsonnetTask{}, plan.Plan{}) }

func (t jsonnetTask) Run(files disk.FS, renderChart render.ChartRenderer) (render.Result, error) {
	buildOverlay := func(request kustomize.Request) (kustomize.Output, error) {
		result, err := overlayTask{Request: request}.Run(files, renderChart)
		return result.Output.(kustomize.Output), err
	}
	made, read := tanka.Evaluate(files, t.Request, tanka.Renderers{Chart: renderChart, Overlay: buildOverlay})
	return render.Result{Output: made, Read: read}, nil
}

func (t jsonnetTask) Describe() render.Description {
	return render.Description{Anchor: t.Request.Path, Activity: "evaluating the Jsonnet", Remedy: render.RunawayCode}
}
