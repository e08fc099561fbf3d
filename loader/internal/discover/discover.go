// Package discover finds the charts, overlays and plain manifests behind the
// paths that a user names.
package discover

import (
	"iter"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/loader/internal/helm"
	"github.com/schedlint/schedlint/loader/internal/kustomize"
	"github.com/schedlint/schedlint/loader/internal/problem"
)

// Finder searches one view of the disk. It is safe for concurrent use.
type Finder struct {
	files   disk.FS
	exclude []string
	// cache is never searched, as it may lie in the repository.
	cache   string
	charts  sync.Map // By repository, a func() of its charts' outlines.
	hidden  sync.Map // By repository and patterns, a func() of what Flux leaves out.
	tracked sync.Map // By repository, a func() of the test for what git tracks.
	nodes   sync.Map // By folder, a func() node.
	surveys sync.Map // By repository, a func() of each path's users.
}

// NewFinder returns an error for a glob that is not valid.
func NewFinder(files disk.FS, exclude []string, cache string) (*Finder, error) {
	globs, err := cleanGlobs(exclude)
	return &Finder{files: files, exclude: globs, cache: cache}, err
}

// Found is what to load. Each list is sorted, and nothing in it is part of
// anything else in it.
type Found struct {
	// Charts are folders and archives.
	Charts   []string
	Overlays []string
	Files    []string
	// Unused are the components that nothing includes, and Excluded the
	// named paths that a glob matches.
	Unused   []string
	Excluded []string
	// Projects are the files with which other tools make manifests.
	Projects []string
	Problems []*problem.Problem
}

// Find searches folders. A file that is part of a chart or an overlay stands
// for the units that are built from it.
func (f *Finder) Find(paths []string) Found {
	var found Found
	var all Listing
	asked := Paths{}
	for _, path := range paths {
		if f.Excluded(path) {
			found.Excluded = append(found.Excluded, path)
			continue
		}
		listing := f.listNamed(path)
		all.Charts = append(all.Charts, listing.Charts...)
		all.Kustomizations = append(all.Kustomizations, listing.Kustomizations...)
		all.Files = append(all.Files, listing.Files...)
		found.Projects = sorted(append(found.Projects, listing.Projects...))
		found.Problems = append(found.Problems, listing.Problems...)
		asked[path] = true
	}
	dirs := sorted(slices.Concat(all.Charts, all.Kustomizations))
	claimed := Paths{}
	for _, dir := range dirs {
		claimed.Add(f.Inputs(dir))
	}
	found.Files = slices.DeleteFunc(sorted(all.Files), func(file string) bool { return claimed[file] })
	roots, used := f.roots(dirs), Paths{}
	for _, root := range roots {
		used.Add(f.Inputs(root))
	}
	for _, dir := range dirs {
		switch isChart := slices.Contains(all.Charts, dir); {
		case isChart && (asked[dir] || slices.Contains(roots, dir)):
			found.Charts = append(found.Charts, dir)
		case slices.Contains(roots, dir):
			found.Overlays = append(found.Overlays, dir)
		case !used[dir] && f.node(dir).component:
			found.Unused = append(found.Unused, dir)
		}
	}
	return found
}

func sorted(paths []string) []string {
	slices.Sort(paths)
	return slices.Compact(paths)
}

func (f *Finder) listNamed(path string) Listing {
	info, err := f.files.Stat(path)
	if err != nil {
		return Listing{
			Problems: []*problem.Problem{
				problem.At(path, 0, "cannot read %s: %v", f.files.Show(path), err).Fix("correct the path"),
			},
		}
	}
	var listing Listing
	switch chart, inChart := f.enclosingChart(path); {
	case inChart:
		f.addUsers(&listing, chart, chart)
	case info.IsDir() && f.node(path).component:
		f.addUsers(&listing, path, path)
	case info.IsDir():
		listing = f.List(path)
	case strings.HasSuffix(path, ".tgz") || strings.HasSuffix(path, ".tar.gz"):
		listing.Charts = []string{path}
	case f.isProject(path):
		listing.Projects = []string{path}
	default:
		listing.Files = []string{path}
	}
	for owner := range f.kustomizationsAbove(path) {
		inputs := f.Inputs(owner)
		for _, file := range listing.Files {
			if inputs[file] {
				f.addUsers(&listing, file, owner)
			}
		}
	}
	return listing
}

// addUsers adds the units that are built from a path, or else its owner.
func (f *Finder) addUsers(listing *Listing, path, owner string) {
	users := f.Users(path)
	if len(users) == 0 {
		users = []string{owner}
	}
	for _, user := range users {
		if helm.IsChart(f.files, user) {
			listing.Charts = append(listing.Charts, user)
		} else {
			listing.Kustomizations = append(listing.Kustomizations, user)
		}
	}
}

// above yields the folders above a path, to the top of its repository.
func (f *Finder) above(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		top, _ := f.files.Repository(path)
		for dir := range disk.Upward(path) {
			if dir != path && !yield(dir) || dir == top {
				return
			}
		}
	}
}

func (f *Finder) kustomizationsAbove(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for dir := range f.above(path) {
			if _, found := kustomize.Find(f.files, dir); found && !yield(dir) {
				return
			}
		}
	}
}

// HasKustomizationAbove reports whether a file lies in or below an overlay's folder.
func (f *Finder) HasKustomizationAbove(path string) bool {
	for range f.kustomizationsAbove(path) {
		return true
	}
	return false
}

// enclosingChart finds the outermost chart that a path is a part of. A chart's
// own folder is part of none, so that a subchart can be checked alone.
func (f *Finder) enclosingChart(path string) (chart string, found bool) {
	if helm.IsChart(f.files, path) {
		return "", false
	}
	for dir := range f.above(path) {
		if !helm.IsChart(f.files, dir) {
			continue
		}
		first, _, _ := strings.Cut(disk.Relative(dir, path), "/")
		if isChartPart(first) || !found && f.isSideFile(path) {
			chart, found = dir, true
		}
	}
	return chart, found
}

// isSideFile tells a chart's values or README from a manifest kept beside it.
func (f *Finder) isSideFile(path string) bool {
	data, err := f.files.Read(path)
	text := "\n" + string(data)
	isManifest := strings.Contains(text, "\nkind:") && strings.Contains(text, "\napiVersion:") && isManifestName(path)
	return err == nil && !kustomize.IsFileName(filepath.Base(path)) &&
		(!isManifest || strings.HasPrefix(filepath.Base(path), "values"))
}
