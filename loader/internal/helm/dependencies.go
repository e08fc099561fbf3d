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

// LocalChart is a chart of the same repository, which may be what a dependency names.
type LocalChart struct{ Name, Version, Path string }

// dependencyID names a dependency in a way that survives Helm's copying and renaming of charts.
type dependencyID struct {
	parentChartFile *chart.File
	name            string
}

func idOf(parent *chart.Chart, dependency *chart.Dependency) dependencyID {
	return dependencyID{parentChartFile: rawFile(parent, ChartFile), name: cmp.Or(dependency.Alias, dependency.Name)}
}

// declaration is an entry of a chart's list of dependencies.
type declaration struct {
	parent     *chart.Chart
	dependency *chart.Dependency
	// list is the Chart.yaml or requirements.yaml at path, and index the entry's place in it.
	list  *chart.File
	path  string
	index int
}

func (d declaration) line() int {
	return tree.LineOf(d.list.Data, source.Dotted("dependencies").Index(d.index))
}

// addUnvendored adds the dependencies that are not under charts/, or notes that they were not found.
func (r *chartReader) addUnvendored(parent *chart.Chart) error {
	list := cmp.Or(rawFile(parent, requirementsFile), rawFile(parent, ChartFile))
	place := r.places[list]
	if place.Member != "" {
		return nil // A packaged chart is installed as it is.
	}
	vendored := map[string]bool{}
	for _, subchart := range parent.Dependencies() {
		vendored[subchart.Name()] = true
	}
	added := map[string]*chart.Chart{}
	for i, dependency := range parent.Metadata.Dependencies {
		if vendored[dependency.Name] {
			continue
		}
		declared := declaration{parent: parent, dependency: dependency, list: list, path: place.Path, index: i}
		path, failure := r.find(declared)
		if failure != nil {
			r.notFound[idOf(parent, dependency)] = failure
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
		// Helm applies an alias only if the versions match, and a local copy may have another.
		dependency.Version = added[path].Metadata.Version
	}
	return nil
}

// find gives the path of a dependency's chart.
func (r *chartReader) find(declared declaration) (string, *problem.Problem) {
	dir := filepath.Dir(declared.path)
	path, found := localDependency(r.files, dir, declared.dependency)
	if found && !r.request.Remotes.Escapes(dir, path) {
		return path, nil
	}
	if isRemote(declared.dependency) {
		return r.findRemote(declared)
	}
	const message = "chart %s depends on %s, which is not in its charts folder"
	return "", problem.At(declared.path, declared.line(), message, declared.parent.Name(), declared.dependency.Name).
		Fix("correct its repository, or run helm dependency build %s", r.files.Show(dir))
}

// findRemote tries the mappings, then the repository's own charts, then the cache.
func (r *chartReader) findRemote(declared declaration) (string, *problem.Problem) {
	parent := declared.parent
	dependency := declared.dependency
	wanted := remote.ChartIn(dependency.Repository, dependency.Name, lockedVersion(parent, dependency))
	path := r.request.Remotes.Mapped(r.files, wanted)
	if path == "" {
		if sibling, found := r.sibling(dependency); found {
			return sibling, nil
		}
		path = r.request.Remotes.Cached(r.files, wanted)
	}
	use := remote.Use{Source: wanted, Path: path, File: declared.path, Line: declared.line()}
	r.uses = append(r.uses, use)
	if path == "" {
		const message = "%s depends on %s, which has not been fetched"
		return "", problem.NotFetched(use.File, use.Line, "helm dependency build", message, parent.Name(), wanted)
	}
	return path, nil
}

// sibling finds the best version of a dependency among the repository's own charts.
func (r *chartReader) sibling(dependency *chart.Dependency) (path string, found bool) {
	pathOfVersion := map[string]string{}
	// Of two with the same version, the first wins.
	for _, sibling := range slices.Backward(r.request.Siblings) {
		if sibling.Name == dependency.Name && !slices.Contains(r.loading, sibling.Path) {
			pathOfVersion[sibling.Version] = sibling.Path
		}
	}
	version, found := remote.Choose(dependency.Version, slices.Sorted(maps.Keys(pathOfVersion)))
	return pathOfVersion[version], found
}

// lockedVersion gives the version in Chart.lock if that is still in the dependency's range, and else the range.
func lockedVersion(parent *chart.Chart, dependency *chart.Dependency) string {
	if parent.Lock == nil {
		return dependency.Version
	}
	for _, locked := range parent.Lock.Dependencies {
		if locked != nil && locked.Name == dependency.Name && remote.Allows(dependency.Version, locked.Version) {
			return locked.Version
		}
	}
	return dependency.Version
}

// missing lists the dependencies that were not found. It is called once Helm has dropped the disabled ones.
func (r *chartReader) missing(root *chart.Chart) []*problem.Problem {
	var failures []*problem.Problem
	for current := range withSubcharts(root) {
		for _, dependency := range current.Metadata.Dependencies {
			failure := r.notFound[idOf(current, dependency)]
			if failure != nil && !slices.Contains(failures, failure) {
				failures = append(failures, failure)
			}
		}
	}
	return failures
}

func isRemote(dependency *chart.Dependency) bool {
	return dependency != nil && dependency.Repository != "" && !strings.HasPrefix(dependency.Repository, "file://")
}

// localDependency gives the folder of a dependency that names a chart with file://.
func localDependency(files disk.FS, dir string, dependency *chart.Dependency) (path string, found bool) {
	if dependency == nil || !strings.HasPrefix(dependency.Repository, "file://") {
		return "", false
	}
	path = files.Join(dir, strings.TrimPrefix(dependency.Repository, "file://"))
	return path, IsChart(files, path)
}
