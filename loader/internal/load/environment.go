package load

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/loader/internal/discover"
)

// environment is an Environment whose sources have been searched.
type environment struct {
	name    string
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
		if len(paths) == 0 || slices.ContainsFunc(paths, searched.touches) {
			touched = append(touched, searched)
		}
	}
	return touched, nil
}

func (r *run) search(given Environment) (environment, error) {
	searched := environment{name: given.Name, inputs: discover.Paths{}}
	version, err := kube.ParseVersion(cmp.Or(given.KubeVersion, r.options.KubeVersion))
	if err != nil {
		return searched, err
	}
	for _, source := range given.Sources {
		own, err := r.newSettings(source, version)
		if err != nil {
			return searched, err
		}
		path := r.files.Abs(source.Path)
		found := r.finder.Find([]string{path})
		r.named = append(r.named, path)
		searched.sources = append(searched.sources, environmentSource{found, own.under(r.overrides)})
		for _, unit := range slices.Concat(found.Charts, found.Overlays) {
			searched.inputs.Add(r.finder.Inputs(unit))
		}
		for _, file := range slices.Concat(found.Files, found.Unused) {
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
func (e environment) touches(path string) bool {
	for input := range e.inputs {
		if disk.Within(input, path) {
			return true
		}
	}
	return slices.ContainsFunc(e.sources, func(source environmentSource) bool {
		return slices.ContainsFunc(source.found.Charts, func(chart string) bool { return disk.Within(path, chart) })
	})
}

// claim takes what the environment names out of what was found elsewhere.
func (e environment) claim(found *discover.Found) {
	for _, paths := range []*[]string{&found.Charts, &found.Overlays, &found.Files, &found.Unused} {
		*paths = slices.DeleteFunc(*paths, func(path string) bool { return e.inputs[path] })
	}
}

// loadEnvironment joins the sources, and what their GitOps objects deploy.
func (r *run) loadEnvironment(e environment) group {
	var parts []*part
	with := r.overrides
	for _, source := range e.sources {
		parts = append(parts, r.loadFound(source.found, source.settings)...)
		with.chart.KubeVersion = source.settings.chart.KubeVersion
	}
	parts, deployed := r.followGitOps(parts, with)
	for _, app := range deployed {
		for _, p := range app.parts {
			parts = append(parts, p)
			e.inputs.Add(p.inputs)
		}
	}
	return group{name: e.name, parts: parts}
}
