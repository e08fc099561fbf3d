package helm

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/problem"
	"github.com/schedlint/schedlint/loader/internal/remote"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

// Sibling is a chart of the same repository, which may be what a dependency names.
type Sibling struct{ Name, Version, Path string }

// absence names a dependency in a way that survives Helm's copying and renaming.
type absence struct {
	parent *chart.File
	name   string
}

func absenceOf(parent *chart.Chart, dependency *chart.Dependency) absence {
	return absence{rawFile(parent, ChartFile), cmp.Or(dependency.Alias, dependency.Name)}
}

// addAbsent deals with the dependencies that are not under charts/.
func (r *chartReader) addAbsent(parent *chart.Chart) error {
	list := cmp.Or(rawFile(parent, requirementsFile), rawFile(parent, ChartFile))
	place := r.places[list]
	if place.Member != "" {
		return nil // A packaged chart is installed as it is.
	}
	vendored := slices.Clone(parent.Dependencies())
	added := map[string]*chart.Chart{}
	for i, dependency := range parent.Metadata.Dependencies {
		if slices.ContainsFunc(vendored, func(c *chart.Chart) bool { return c.Name() == dependency.Name }) {
			continue
		}
		line := func() int { return tree.LineOf(list.Data, source.Dotted("dependencies").Index(i)) }
		path, failure := r.find(parent, dependency, place.Path, line)
		if failure != nil {
			r.absent[absenceOf(parent, dependency)] = failure
			continue
		}
		if added[path] == nil {
			subchart, err := r.load(path)
			if err != nil {
				return err
			}
			added[path] = subchart
			parent.AddDependency(subchart)
		}
		// Helm would pass over the alias of a stand-in whose version is another.
		dependency.Version = added[path].Metadata.Version
	}
	return nil
}

// find tries a file:// path, the mappings, the repository's own charts and the cache.
func (r *chartReader) find(
	parent *chart.Chart,
	dependency *chart.Dependency,
	file string,
	line func() int,
) (string, *problem.Problem) {
	dir := filepath.Dir(file)
	store := r.request.Remotes
	if path, found := localDependency(r.files, dir, dependency); found && !store.Escapes(dir, path) {
		return path, nil
	}
	if !isRemote(dependency) {
		return "", problem.At(
			file,
			line(),
			"chart %s depends on %s, which is not in its charts folder",
			parent.Name(),
			dependency.Name,
		).
			Fix(
				"correct its repository, or run helm dependency build %s",
				r.files.Show(dir),
			)
	}
	use := remote.Use{
		Source: remote.ChartIn(dependency.Repository, dependency.Name, lockedVersion(parent, dependency)),
		File:   file,
	}
	use.Path = store.Mapped(r.files, use.Source)
	if use.Path == "" {
		if sibling, found := r.sibling(dependency); found {
			return sibling, nil
		}
		use.Path = store.Cached(r.files, use.Source)
	}
	use.Line = line()
	r.uses = append(r.uses, use)
	if use.Path == "" {
		return "", problem.NotFetched(
			file,
			use.Line,
			"helm dependency build",
			"%s depends on %s, which has not been fetched",
			parent.Name(),
			use.Source,
		)
	}
	return use.Path, nil
}

func (r *chartReader) sibling(dependency *chart.Dependency) (path string, found bool) {
	paths := map[string]string{}
	for _, sibling := range slices.Backward(r.request.Siblings) {
		if sibling.Name == dependency.Name && !slices.Contains(r.loading, sibling.Path) {
			paths[sibling.Version] = sibling.Path
		}
	}
	version, found := remote.Choose(dependency.Version, slices.Sorted(maps.Keys(paths)))
	return paths[version], found
}

// lockedVersion passes over an entry of Chart.lock that the range has left behind.
func lockedVersion(parent *chart.Chart, dependency *chart.Dependency) string {
	for _, locked := range cmp.Or(parent.Lock, &chart.Lock{}).Dependencies {
		if locked != nil && locked.Name == dependency.Name && remote.Allows(dependency.Version, locked.Version) {
			return locked.Version
		}
	}
	return dependency.Version
}

// missing is called once the disabled dependencies have been dropped.
func (r *chartReader) missing(root *chart.Chart) []*problem.Problem {
	var failures []*problem.Problem
	for current := range charts(root) {
		for _, dependency := range current.Metadata.Dependencies {
			if absent := r.absent[absenceOf(current, dependency)]; absent != nil && !slices.Contains(failures, absent) {
				failures = append(failures, absent)
			}
		}
	}
	return failures
}

// runWhatRenders leaves out the templates that need what is missing, one at a time.
func (r *Release) runWhatRenders() (texts map[string]string, dropped []string, err error) {
	// A chart that lacks its library fails in every template.
	const mostDropped = 25
	for {
		texts, err = r.run(clone(r.values()).(map[string]any), nil)
		if err == nil || len(r.missing) == 0 || len(dropped) == mostDropped {
			return texts, dropped, err
		}
		match := position.FindStringSubmatch(err.Error())
		if match == nil || r.templates[match[1]] == nil || slices.Contains(dropped, match[1]) {
			return nil, dropped, err
		}
		dropped = append(dropped, match[1])
		r.drop(match[1])
	}
}

func (r *Release) drop(template string) {
	for current := range charts(r.chart) {
		current.Templates = slices.DeleteFunc(
			slices.Clone(current.Templates),
			func(file *chart.File) bool { return file == r.templates[template] },
		)
	}
}

func isRemote(dependency *chart.Dependency) bool {
	return dependency != nil && dependency.Repository != "" && !strings.HasPrefix(dependency.Repository, "file://")
}

func localDependency(files disk.FS, dir string, dependency *chart.Dependency) (string, bool) {
	if dependency == nil || !strings.HasPrefix(dependency.Repository, "file://") {
		return "", false
	}
	path := files.Join(dir, strings.TrimPrefix(dependency.Repository, "file://"))
	return path, IsChart(files, path)
}
