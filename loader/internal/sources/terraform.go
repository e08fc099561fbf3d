package sources

import (
	"cmp"
	"path/filepath"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/terraform"
	"github.com/schedlint/schedlint/loader/internal/discover"
	"github.com/schedlint/schedlint/loader/internal/plan"
	"github.com/schedlint/schedlint/loader/internal/render"
	"github.com/schedlint/schedlint/loader/internal/rootmodule"
)

// terraformModules are folders of Terraform. Their files are listed too, so that a run without nodes can point to them.
type terraformModules struct{ Defaults }

func (terraformModules) Recognize(files disk.FS, candidate discover.Candidate) (discover.Claim, bool) {
	if candidate.IsDir {
		isModule := candidate.MayHold(terraform.IsCodeFile) && len(files.Glob(candidate.Path, rootmodule.CodeFiles)) > 0
		return discover.Claim{}, isModule
	}
	name := filepath.Base(candidate.Path)
	return discover.Claim{Infrastructure: true}, terraform.IsCodeFile(name) || terraform.IsVarFile(name)
}

func (terraformModules) Outline(files disk.FS, item discover.Item) discover.Outline {
	if item.Infrastructure {
		return discover.Outline{}
	}
	return discover.Outline{Local: rootmodule.LocalModules(files, item.Path), Contents: rootmodule.CodeFiles}
}

func (terraformModules) Load(l *Loader, item discover.Item, with Settings) []*Part {
	if !l.Finder.Mentions(item.Path, rootmodule.Markers...) {
		return nil
	}
	l.usedVariables.Store(true)
	request := rootmodule.Request{Dir: item.Path, Remotes: l.Remotes}
	for _, given := range with.Variables {
		if given.Path == "" || l.Files.Abs(given.Path) == item.Path {
			request.Assignments = append(request.Assignments, given.Assignments...)
			request.Workspace = cmp.Or(given.Workspace, request.Workspace)
		}
	}
	made := l.makePlan(item.Path, rootModuleTask{Request: request})
	if len(made.Units) == 0 {
		return nil
	}
	return l.installAll(made, with)
}

type rootModuleTask struct{ Request rootmodule.Request }

func init() { render.Register(rootModuleTask{}, plan.Plan{}) }

func (t rootModuleTask) Run(files disk.FS, _ render.ChartRenderer) (render.Result, error) {
	made, read := rootmodule.Evaluate(files, t.Request)
	return render.Result{Output: made, Read: read}, nil
}

func (t rootModuleTask) Describe() render.Description {
	return render.Description{
		Anchor:   t.Request.Dir,
		Activity: "evaluating the Terraform",
		Remedy:   render.RunawayCode,
	}
}
