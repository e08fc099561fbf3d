package loader

import (
	"context"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/inventory"
	"github.com/schedlint/schedlint/internal/inventory/infra"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/render"
)

// LoadInventory reads a kubectl dump, the short form, or infrastructure code with its default variables. The
// inventory is nil if it does not load. A relative path starts at the working folder of the process.
func LoadInventory(path string) (*manifest.Inventory, []finding.Finding) {
	dir, err := disk.NewDir("")
	if err != nil {
		failure := &source.Error{Location: source.Location{Path: path}, Message: err.Error()}
		return nil, []finding.Finding{manifest.LoadError(failure)}
	}
	nodes := inventory.Loader{Files: disk.New(disk.Confinement{Dir: dir}, nil)}
	loaded, _ := nodes.Load(inventory.Inputs{{Path: path}}) // A choice of clusters is among the problems too.
	return loaded.Inventory, loaded.Problems
}

// Evaluator runs the code that declares nodes under the renderer's limits. It is nil for a nil renderer.
func (r *Renderer) Evaluator(ctx context.Context) infra.Evaluator {
	if r == nil {
		return nil
	}
	return func(files disk.FS, request infra.Request) infra.Result {
		// A state is data, which cannot loop.
		if request.State != "" {
			return infra.Evaluate(files, request)
		}
		result := r.until(ctx).Run(render.Job{Files: files, Task: nodesTask{Request: request}})
		if result.Problem == nil {
			return result.Output.(infra.Result)
		}
		at := source.Location{Path: request.Name, Line: 1, Column: 1}
		return infra.Result{
			Err: &source.Error{Location: at, Message: result.Problem.Message, Remedy: render.RunawayCode},
		}
	}
}

type nodesTask struct{ Request infra.Request }

func init() { render.Register(nodesTask{}, infra.Result{}) }

func (t nodesTask) Run(files disk.FS, _ render.ChartRenderer) (render.Result, error) {
	return render.Result{Output: infra.Evaluate(files, t.Request)}, nil
}

func (t nodesTask) Describe() render.Description {
	return render.Description{Anchor: t.Request.Path, Activity: "evaluating " + t.Request.Name}
}
