package load

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/discover"
	"github.com/schedlint/schedlint/loader/internal/gitops"
	"github.com/schedlint/schedlint/loader/internal/helm"
	"github.com/schedlint/schedlint/loader/internal/problem"
)

// environment is an Environment whose sources have been searched.
type environment struct {
	name, destination string
	// path is that of the last source.
	path    string
	sources []environmentSource
	// inputs are all the paths that it is made of.
	inputs discover.Paths
}

type environmentSource struct {
	found    discover.Found
	settings settings
}

// environments gives those that the paths touch, or all if there are no paths.
func (r *run) environments(paths []string) ([]environment, error) {
	var touched []environment
	names := map[string]bool{}
	for _, given := range r.options.Environments {
		if names[given.Name] || given.Name == "" {
			return nil, fmt.Errorf("each environment needs a name of its own, and %q is not one", given.Name)
		}
		names[given.Name] = true
		searched, err := r.search(given)
		if err != nil {
			return nil, fmt.Errorf("environment %s: %w", given.Name, err)
		}
		if len(paths) == 0 || r.touches(searched.inputs, paths) || r.deploysAny(searched, paths) {
			touched = append(touched, searched)
		}
	}
	return touched, nil
}

func (r *run) search(given Environment) (environment, error) {
	searched := environment{name: given.Name, destination: given.Destination, inputs: discover.Paths{}}
	for _, source := range given.Sources {
		own, err := r.newSettings(source, cmp.Or(given.KubeVersion, r.options.KubeVersion))
		if err != nil {
			return searched, err
		}
		path := r.files.Abs(source.Path)
		found := r.finder.Find([]string{path})
		r.named = append(r.named, path)
		searched.path = path
		searched.sources = append(searched.sources, environmentSource{found, own.under(r.overrides)})
		for _, unit := range slices.Concat(found.Charts, found.Overlays) {
			searched.inputs.Add(r.finder.Inputs(unit))
		}
		for _, file := range slices.Concat(found.Files, found.Unused, found.Projects) {
			searched.inputs[file] = true
		}
		for _, values := range source.Values {
			searched.inputs[r.files.Abs(values)] = true
		}
		if len(found.Problems) > 0 {
			searched.inputs[path] = true
		}
	}
	return searched, nil
}

// touches reports whether a path holds, is, or lies in one of the inputs.
func (r *run) touches(inputs discover.Paths, paths []string) bool {
	for input := range inputs {
		if slices.ContainsFunc(paths, func(path string) bool {
			return disk.Within(input, path) ||
				disk.Within(path, input) && helm.IsChart(r.files.FS, input) &&
					!slices.Contains(helm.Variants(r.files.FS, input), path)
		}) {
			return true
		}
	}
	return false
}

// deploysAny reports whether the environment's GitOps objects deploy one of the paths.
func (r *run) deploysAny(e environment, paths []string) bool {
	if !slices.ContainsFunc(
		slices.Collect(maps.Keys(e.inputs)),
		func(input string) bool { return r.finder.Mentions(input, gitops.Markers) },
	) {
		return false
	}
	_, roots := r.followEnvironment(e, true)
	return r.touches(inputsOf(roots), paths)
}

func (r *run) followEnvironment(e environment, inputsOnly bool) (parts []*part, roots []*root) {
	f := follower{run: r, with: r.overrides, together: true, inputsOnly: inputsOnly}
	for _, source := range e.sources {
		parts = append(parts, r.loadFound(source.found, source.settings)...)
		f.with.chart.KubeVersion = source.settings.chart.KubeVersion
		f.with.chart.AnyVersion = source.settings.chart.AnyVersion
	}
	return parts, f.followAll(parts)
}

var noEnvironment = finding.Gap{
	Cause:  "they go to a destination that no environment has",
	Remedy: "add an environment with that destination",
}

// loadEnvironments makes a group of each: its sources, and what their GitOps objects
// deploy. With all set, it also names what goes to the destination of none.
func (r *run) loadEnvironments(environments []environment, all bool) (groups []group, claimed discover.Paths) {
	claimed = discover.Paths{}
	elsewhere := map[finding.Skipped]bool{}
	for _, e := range environments {
		parts, roots := r.followEnvironment(e, false)
		deployed := inputsOf(roots)
		goesHere := func(to gitops.Destination) bool { return e.destination == "" || to.Is(e.destination) }
		claimed.Add(e.inputs)
		claimed.Add(deployed)
		g := group{name: e.name, cluster: "environment " + e.name}
		for _, p := range parts {
			if !p.isIn(deployed) && (!p.declares() || goesHere(gitops.Destination{}) || len(p.Problems) > 0) {
				g.parts = append(g.parts, p)
			}
		}
		reached := e.destination == ""
		for _, top := range roots {
			for _, a := range top.apps {
				own := append([]*part{a.notes}, a.parts...)
				// What cannot be followed, such as a set, may send things anywhere.
				here := goesHere(a.Destination) || a.object.Ref.Kind == "ApplicationSet"
				reached = reached || goesHere(a.Destination)
				if here {
					g.parts = append(g.parts, own...)
				}
				if e.destination != "" && slices.ContainsFunc(own, (*part).matters) {
					key := a.skipped(
						gitops.Gap{Gap: noEnvironment, Reason: "it goes to " + source.Clip(a.Destination.String())},
					)
					stray, seen := elsewhere[key]
					elsewhere[key] = !here && (stray || !seen)
				}
			}
		}
		if !reached {
			g.parts = append(
				g.parts,
				r.fail(
					&part{},
					problem.At(
						e.path,
						0,
						"nothing goes to %s, the destination of environment %s",
						source.Quote(e.destination),
						e.name,
					).
						Fix(
							"give the name or the server that its Applications have under destination",
						),
				),
			)
		}
		groups = append(groups, g)
	}
	strays := &part{}
	for skipped, stray := range elsewhere {
		if stray && all {
			strays.Skipped = append(strays.Skipped, skipped)
		}
	}
	return append(groups, group{parts: []*part{strays}}), claimed
}
