package sources

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/text"
	"github.com/schedlint/schedlint/loader/internal/discover"
	"github.com/schedlint/schedlint/loader/internal/helmfile"
	"github.com/schedlint/schedlint/loader/internal/plan"
	"github.com/schedlint/schedlint/loader/internal/problem"
	"github.com/schedlint/schedlint/loader/internal/render"
)

// helmfiles are told by their content. Those that lie directly in a helmfile.d are one item.
type helmfiles struct{ Defaults }

func (helmfiles) Recognize(files disk.FS, candidate discover.Candidate) (discover.Claim, bool) {
	claim := discover.Claim{HasEnvironments: true}
	if candidate.IsDir {
		return claim, filepath.Base(candidate.Path) == helmfile.Folder &&
			len(helmfile.FilesAt(files, candidate.Path)) > 0
	}
	return claim, helmfile.IsHelmfile(files, candidate.Path)
}

func (helmfiles) Outline(files disk.FS, item discover.Item) discover.Outline {
	if files.IsDir(item.Path) {
		return discover.Outline{Local: helmfile.FilesAt(files, item.Path)}
	}
	return discover.Outline{Local: helmfile.Included(files, item.Path)}
}

func (helmfiles) Load(l *Loader, item discover.Item, with Settings) []*Part {
	request := helmfile.Request{
		Path:         item.Path,
		Settings:     with.Helmfile,
		Remotes:      l.Remotes,
		Environments: with.Selected,
	}
	if with.Environment != "" {
		request.Environments = []string{with.Environment}
		request.TakesLoneDefault = true
	}
	made := l.makePlan(item.Path, helmfileTask{Request: request})
	parts := l.installAll(made, with)
	lacksEnvironment := with.Environment != "" && len(made.Units) == 0 &&
		!slices.Contains(made.Environments, with.Environment)
	if lacksEnvironment && l.IsNamed(item.Path) {
		const message = "the helmfile has no environment %s; it has %s"
		failure := problem.At(item.Path, 0, message, source.Quote(with.Environment), text.List(made.Environments))
		l.Fail(parts[0], failure.Fix("name one of those with environment, beside the path in the config"))
	}
	return parts
}

type helmfileTask struct{ Request helmfile.Request }

func init() { render.Register(helmfileTask{}, plan.Plan{}) }

func (t helmfileTask) Run(files disk.FS, _ render.ChartRenderer) (render.Result, error) {
	finder, err := discover.NewFinder(context.Background(), discover.Options{Files: files})
	if err != nil {
		return render.Result{}, err
	}
	made, read := helmfile.Evaluate(files, t.Request, finder.IsKeptOutOfGit)
	return render.Result{Output: made, Read: read}, nil
}

func (t helmfileTask) Describe() render.Description {
	description := render.GoTemplates(t.Request.Path)
	description.Activity = "rendering a helmfile"
	description.AsksGit = true
	return description
}
