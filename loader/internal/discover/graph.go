package discover

import (
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/loader/internal/helm"
	"github.com/schedlint/schedlint/loader/internal/kustomize"
)

// Paths is a set of absolute paths.
type Paths map[string]bool

// Add adds all of other.
func (p Paths) Add(other Paths) { maps.Copy(p, other) }

// node is a chart's or a kustomization's folder, with the paths that it names.
type node struct {
	component bool
	named     []string
	chart     helm.Outline
}

func (f *Finder) node(path string) node {
	load, _ := f.nodes.LoadOrStore(path, sync.OnceValue(func() node {
		if !f.files.IsDir(path) {
			return node{}
		}
		var found node
		if helm.IsChart(f.files, path) {
			found.chart = helm.ReadOutline(f.files, path)
			found.named = found.chart.Local
		}
		if file, ok := kustomize.Find(f.files, path); ok {
			references := kustomize.ReadReferences(f.files, file)
			found.component = references.Component
			found.named = slices.Concat(found.named, references.Paths, []string{file})
			if references.Unreadable {
				found.named = append(found.named, f.filesIn(path)...)
			}
		}
		return found
	}))
	return load.(func() node)()
}

func (f *Finder) filesIn(dir string) []string {
	var files []string
	entries, _ := f.files.ReadDir(dir)
	for _, entry := range entries {
		if !entry.IsDir() {
			files = append(files, filepath.Join(dir, entry.Name()))
		}
	}
	return files
}

// Inputs gives a path with all that it includes, however indirectly: the
// files, and the folders of kustomizations and charts.
func (f *Finder) Inputs(path string) Paths {
	inputs := Paths{}
	for queue := []string{path}; len(queue) > 0; queue = queue[1:] {
		if !inputs[queue[0]] {
			inputs[queue[0]] = true
			queue = append(queue, f.node(queue[0]).named...)
		}
	}
	return inputs
}

// roots picks the folders that no other includes. Those that include each other
// in a cycle have no such root, so the first of them is picked, to fail aloud.
func (f *Finder) roots(dirs []string) []string {
	dirs = slices.DeleteFunc(slices.Clone(dirs), func(dir string) bool { return f.node(dir).component })
	included := Paths{}
	for _, dir := range dirs {
		inputs := f.Inputs(dir)
		delete(inputs, dir)
		included.Add(inputs)
	}
	var roots []string
	covered := Paths{}
	for _, inCycle := range []bool{false, true} {
		for _, dir := range dirs {
			if !included[dir] && !inCycle || inCycle && !covered[dir] && f.includesItself(dir) {
				roots = append(roots, dir)
				covered.Add(f.Inputs(dir))
			}
		}
	}
	return roots
}

func (f *Finder) includesItself(dir string) bool {
	return slices.ContainsFunc(f.node(dir).named, func(named string) bool { return f.Inputs(named)[dir] })
}

// scope is how far up a search for what includes a path goes: its repository,
// else the working folder if that holds it and is not the whole disk.
func (f *Finder) scope(path string) (string, bool) {
	if top, found := f.files.Repository(path); found {
		return top, true
	}
	return f.files.Base, disk.Within(path, f.files.Base) && filepath.Dir(f.files.Base) != f.files.Base
}

// Users gives the charts and overlays within scope that are built from a path.
// It gives none for a path that has no scope.
func (f *Finder) Users(path string) []string {
	top, found := f.scope(path)
	if !found {
		return nil
	}
	survey, _ := f.surveys.LoadOrStore(top, sync.OnceValue(func() map[string][]string {
		listing := f.List(top)
		users := map[string][]string{}
		for _, root := range f.roots(slices.Concat(listing.Charts, listing.Kustomizations)) {
			for input := range f.Inputs(root) {
				users[input] = append(users[input], root)
			}
		}
		return users
	}))
	return survey.(func() map[string][]string)()[path]
}
