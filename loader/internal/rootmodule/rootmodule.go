// Package rootmodule works out what a root module of Terraform installs in a cluster.
//
// variables.go decides which values its variables get, and resources.go reads each kind of resource.
package rootmodule

import (
	"maps"
	"regexp"
	"slices"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/terraform"
	"github.com/schedlint/schedlint/loader/internal/plan"
	"github.com/schedlint/schedlint/loader/internal/remote"
)

// Request names a root module.
type Request struct {
	Dir         string
	Assignments []terraform.Assignment
	Workspace   string
	Remotes     remote.Store
}

// CodeFiles is a glob for the files of a module.
const CodeFiles = "*.{tf,tofu}{,.json}"

// Markers are texts of which some file of a module must hold one, if it is to install anything.
var Markers = []string{"helm", "kubernetes_", "kubectl_manifest", "addon"}

var localSource = regexp.MustCompile(`\bsource"?\s*[=:]\s*"(\.\.?(?:/[^"]*)?)"`)

// LocalModules lists the folders that a module calls, without parsing it.
func LocalModules(files disk.FS, dir string) (folders []string) {
	for _, path := range files.Glob(dir, CodeFiles) {
		data, _ := files.Read(path) // Evaluate reports what cannot be read.
		for _, match := range localSource.FindAllStringSubmatch(source.Text(data), -1) {
			if folder := files.Join(dir, match[1]); len(files.Glob(folder, CodeFiles)) > 0 {
				folders = append(folders, folder)
			}
		}
	}
	return folders
}

// Evaluate also gives the paths that it has read. Code can run away, so only a renderer may call it.
func Evaluate(files disk.FS, request Request) (_ plan.Plan, read []string) {
	result := plan.Plan{Unknowns: plan.Unknowns{}}
	included := map[string]bool{}
	for _, each := range alternatives(files, request) {
		options := terraform.Options{Assignments: each.assignments, Workspace: request.Workspace, MayBeUndeclared: true}
		m := &module{
			Configuration: terraform.Load(files, request.Dir, options),
			Store:         plan.Store{Files: files, Remotes: request.Remotes},
			dir:           request.Dir,
			unknowns:      result.Unknowns,
		}
		if releases := m.releases(); len(releases) > 0 {
			result.Units = append(result.Units, plan.Unit{Label: each.label, Releases: releases})
		}
		for _, path := range m.Read() {
			included[path] = true
		}
	}
	result.Included = slices.Sorted(maps.Keys(included))
	return result, result.Included
}

// module is a root module with one set of values.
type module struct {
	*terraform.Configuration
	plan.Store
	plan.Book
	dir      string
	unknowns plan.Unknowns
}

func (m *module) releases() (releases []plan.Release) {
	for _, resource := range m.Resources(slices.Collect(maps.Keys(readers))...) {
		r := plan.Release{Title: source.Clip(resource.Address), At: m.placeOf(resource.Location())}
		r.Lacking = lackingVariables
		if resource.Doubt != nil {
			r.Doubt = describe(*resource.Doubt)
		}
		if installs := readers[resource.Type](m, &r, resource.Value); installs {
			releases = append(releases, r)
		}
	}
	// Evaluation is lazy, so only now are all failures known.
	if err := m.Err(); err != nil {
		failure := m.placeOf(err.Location).Problem("%s", err.Message).Fix("%s", err.Remedy)
		return []plan.Release{{Failure: failure}}
	}
	return releases
}

func (m *module) placeOf(at source.Location) plan.Place {
	return plan.Place{Path: m.Files.Abs(at.Path), Line: at.Line}
}

func describe(unknown terraform.Value) string {
	if code := unknown.Expression(); code != "" {
		return "the value of " + code
	}
	return "a value that only Terraform knows"
}

func (m *module) mark(unknown terraform.Value) string {
	return m.unknowns.Mark("%s", describe(unknown))
}

func (m *module) parse(draft terraform.Draft) ([]*source.Tree, error) {
	text := plan.Draft{Text: draft.Text}
	places := map[string]string{}
	for _, line := range draft.Lines {
		if places[line.Path] == "" {
			places[line.Path] = m.Files.Abs(line.Path)
		}
		text.Places = append(text.Places, plan.Place{Path: places[line.Path], Line: line.Line})
	}
	return m.Parse(text)
}
