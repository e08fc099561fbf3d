// Package helmfile works out what a helmfile installs, as helmfile 1.x would. It starts no program: what exec, a hook
// or a secret back end would give is unknown, and so is a file that is kept outside the repository.
//
// state.go loads a file with its parts and bases, environment.go its state values, and nested.go the helmfiles
// below it. release.go settles each release, values.go its layers of values, and chart.go its chart. template.go
// runs Go templates with the functions of functions.go. Those can loop for ever, so only a renderer may call Evaluate.
package helmfile

import (
	"cmp"
	"maps"
	"slices"
	"text/template"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/plan"
	"github.com/schedlint/schedlint/loader/internal/remote"
)

// Settings stand in for the process that helmfile would run in.
type Settings struct {
	// Env is all that env and requiredEnv see.
	Env map[string]string `json:"env"`
	// StateValues are files, as --state-values-file takes them.
	StateValues []string `json:"stateValues"`
}

// Request names a helmfile, or a folder of them.
type Request struct {
	Path string
	Settings
	// Environments picks some. Without any, all are evaluated.
	Environments []string
	// TakesLoneDefault also picks the default environment, if there is no other.
	TakesLoneDefault bool
	Remotes          remote.Store
}

// DefaultEnvironment is the one that helmfile takes unless it is given another.
const DefaultEnvironment = "default"

// evaluation is the work on one request.
type evaluation struct {
	Request
	plan.Store
	plan.Book
	// isKeptOutOfGit tells a file that is absent on purpose from one that is missing.
	isKeptOutOfGit func(path string) bool

	unknowns plan.Unknowns
	// read holds each path that was looked at, and included the bases and the nested helmfiles.
	read, included map[string]bool
	// lines caches those of the files, and templates the functions and helpers of each folder.
	lines     map[string][]string
	templates map[string]*template.Template
	// running is the template that is being executed.
	running execution
}

// Evaluate also gives the paths that it has looked at.
func Evaluate(files disk.FS, request Request, isKeptOutOfGit func(path string) bool) (_ plan.Plan, read []string) {
	e := &evaluation{
		Request:        request,
		Store:          plan.Store{Files: files, Remotes: request.Remotes},
		isKeptOutOfGit: isKeptOutOfGit,
		unknowns:       plan.Unknowns{},
		read:           map[string]bool{},
		included:       map[string]bool{},
		lines:          map[string][]string{},
		templates:      map[string]*template.Template{},
	}
	filesOf := map[string][]string{}
	for _, path := range FilesAt(files, request.Path) {
		for _, name := range e.environmentsOf(path) {
			filesOf[name] = append(filesOf[name], path)
		}
	}
	result := plan.Plan{Environments: slices.Sorted(maps.Keys(filesOf)), Unknowns: e.unknowns}
	for _, name := range result.Environments {
		isLoneDefault := request.TakesLoneDefault && name == DefaultEnvironment && len(filesOf) == 1
		if len(request.Environments) > 0 && !slices.Contains(request.Environments, name) && !isLoneDefault {
			continue
		}
		var releases []located
		for _, path := range filesOf[name] {
			releases = append(releases, e.releasesOf(e.topLevel(path, name))...)
		}
		result.Units = append(result.Units, unitsOf(name, releases)...)
	}
	result.Included = slices.Sorted(maps.Keys(e.included))
	return result, slices.Sorted(maps.Keys(e.read))
}

// environmentsOf lists those that a file declares, or else the default one. Their names may come out of a template
// that is given the name of one, so the file is loaded for the default, and for a name that it cannot know.
func (e *evaluation) environmentsOf(path string) (names []string) {
	const anyName = "any-other-name"
	for _, asked := range []string{DefaultEnvironment, anyName} {
		load := e.topLevel(path, asked)
		load.onlyEnvironments = true
		loaded, _ := e.load(load) // A failure is reported for the environments that were found before it.
		for key := range source.Pairs(loaded.get("environments")) {
			names = append(names, key.Value)
		}
	}
	if slices.Contains(names, anyName) {
		names = append(lists.Without(names, anyName), e.Environments...)
	}
	if len(names) == 0 {
		return []string{DefaultEnvironment}
	}
	return lists.Union(names)
}

// located is a release with the context of its cluster, which is empty for the current one.
type located struct {
	plan.Release
	context string
}

// unitsOf makes a unit for each cluster that an environment spans.
func unitsOf(environment string, releases []located) (units []plan.Unit) {
	byContext := map[string][]plan.Release{}
	for _, r := range releases {
		byContext[r.context] = append(byContext[r.context], r.Release)
	}
	for _, context := range slices.Sorted(maps.Keys(byContext)) {
		unit := plan.Unit{Environment: environment, Context: context, Releases: byContext[context]}
		if environment != DefaultEnvironment {
			unit.Label = environment
		}
		if len(byContext) > 1 && context != "" {
			unit.Label = cmp.Or(unit.Label, environment) + "@" + context
		}
		units = append(units, unit)
	}
	return units
}
