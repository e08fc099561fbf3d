package sources

import (
	"maps"
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/text"
	"github.com/schedlint/schedlint/loader/internal/discover"
	"github.com/schedlint/schedlint/loader/internal/plan"
	"github.com/schedlint/schedlint/loader/internal/render"
)

// Installation is set in the parts of a tool that installs charts and folders, as helmfile does.
type Installation struct {
	// Claims are the paths that are checked through this part, and so not by themselves.
	Claims discover.Paths
	// Environments are all that the tool's files declare, and Environment the one of this part.
	Environments []string
	Environment  string
	// Context is the name under which the tool knows the part's cluster.
	Context string
}

// planned is a plan, with a part that has read what the plan was made from.
type planned struct {
	plan.Plan
	files *Part
}

// makePlan runs a task whose output is a plan. If that fails as a whole, so does the plan's one release.
func (l *Loader) makePlan(path string, task render.Task) planned {
	files := l.NewPart(path)
	result := l.Render(files, render.Job{Files: l.Files.FS, Task: task})
	made, _ := result.Output.(plan.Plan) // There is none if the renderer was stopped.
	if result.Problem != nil {
		made.Units = []plan.Unit{{Releases: []plan.Release{{Failure: result.Problem}}}}
	}
	return planned{Plan: made, files: files}
}

// installAll gives a part for each unit of a plan. Without any, it gives one that only holds the claims.
func (l *Loader) installAll(made planned, with Settings) (parts []*Part) {
	var releases []plan.Release
	for _, unit := range made.Units {
		releases = append(releases, unit.Releases...)
	}
	installed := make([]*Part, len(releases))
	l.RenderEach(len(releases), func(i int) {
		installed[i] = installer{Loader: l, planned: made, Release: releases[i], with: with}.install()
	})
	if l.ctx.Err() != nil {
		return nil
	}
	note := l.noteOnLacks(made, releases, installed)
	for _, unit := range made.Units {
		p := made.newPart()
		p.Skipped = slices.Clone(note)
		p.Label = unit.Label
		p.Installation.Environment = unit.Environment
		p.Installation.Context = unit.Context
		for _, ofRelease := range installed[:len(unit.Releases)] {
			p.absorb(ofRelease)
		}
		installed = installed[len(unit.Releases):]
		parts = append(parts, p)
	}
	if len(parts) == 0 {
		return []*Part{made.newPart()}
	}
	return parts
}

// namedLacks is how many of the things that are not known a message names.
const namedLacks = 3

// noteOnLacks says once what the releases that have been rendered lack, since they mostly lack the same.
func (l *Loader) noteOnLacks(made planned, releases []plan.Release, installed []*Part) []finding.Skipped {
	var titles, lacks []string
	for i, release := range releases {
		own := lists.Without(append(release.LacksOfValues(), release.Doubt), "")
		if len(own) > 0 && len(installed[i].Objects) > 0 {
			titles = lists.Union(titles, []string{release.Title})
			lacks = lists.Union(lacks, own)
		}
	}
	if len(titles) == 0 {
		return nil
	}
	subject := titles[0] + " is"
	if len(titles) > 1 {
		subject = text.Count(len(titles), "release") + " are"
	}
	reason := source.Redact(subject + " rendered without " + text.Some(lacks, namedLacks))
	return []finding.Skipped{{Path: l.Files.Show(made.files.Path), Reason: reason}}
}

func (made planned) newPart() *Part {
	p := &Part{Path: made.files.Path, Inputs: maps.Clone(made.files.Inputs), Read: slices.Clip(made.files.Read)}
	p.GivesValues = len(made.Units) > 0
	p.Installation = &Installation{Claims: discover.Paths{}, Environments: made.Environments}
	for _, path := range lists.Without(made.Included, p.Path) {
		p.Installation.Claims[path] = true
	}
	return p
}

// absorb takes in the part of one release.
func (p *Part) absorb(release *Part) {
	p.Add(release.Result)
	p.Inputs.Add(release.Inputs)
	p.Read = append(p.Read, release.Read...)
	p.Uses = append(p.Uses, release.Uses...)
	p.Siblings = append(p.Siblings, release.Siblings...)
	p.TookOverrides = p.TookOverrides || release.TookOverrides
	p.Installation.Claims.Add(release.Inputs)
	delete(p.Installation.Claims, p.Path)
}

// Claims gives the paths that some parts have installed.
func Claims(parts []*Part) discover.Paths {
	claims := discover.Paths{}
	for _, p := range parts {
		if p.Installation != nil {
			claims.Add(p.Installation.Claims)
		}
	}
	return claims
}
