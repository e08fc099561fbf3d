// Package discover finds what there is to load behind the paths that a user names.
//
// It knows no format itself, and asks each Format of a table (format.go). walk.go lists folders,
// leaving out what ignore.go says. graph.go follows what is built from what, so that a base or a
// patch is not loaded by itself. named.go turns a named file into the items that it is a part of.
package discover

import (
	"context"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/parallel"
	"github.com/schedlint/schedlint/loader/internal/problem"
)

// Options say what a Finder searches, and for what.
type Options struct {
	Files disk.FS
	// Formats are asked in order.
	Formats []Format
	// Exclude holds globs, absolute or relative to the working folder.
	Exclude []string
	// Cache is the folder of downloads. It is never searched, as it may lie in the repository.
	Cache string
}

// Finder searches one view of the disk. It is safe for concurrent use.
type Finder struct {
	// ctx cuts searches short. Whoever cancels it must not use their results.
	ctx     context.Context
	files   disk.FS
	formats []Format
	exclude []string
	cache   string

	nodes parallel.Memo[string, node]
	// The rest is kept by the top folder of a repository.
	users         parallel.Memo[string, map[string][]string]
	unfiltered    parallel.Memo[string, Listing]
	trackedByGit  parallel.Memo[string, func(path string) bool]
	ignoredByFlux parallel.Memo[fluxArtifact, Paths]
}

// NewFinder returns an error for a glob that is not valid.
func NewFinder(ctx context.Context, options Options) (*Finder, error) {
	globs, err := cleanGlobs(options.Exclude)
	if err != nil {
		return nil, err
	}
	return &Finder{ctx: ctx, files: options.Files, formats: options.Formats, exclude: globs, cache: options.Cache}, nil
}

// Listing is what lies in some folders.
type Listing struct {
	// Files are the items that are Loose, Infrastructure those of such a Claim, and Built the rest.
	Files, Built, Infrastructure []Item
	Problems                     []*problem.Problem
}

func (l *Listing) add(item Item) {
	switch {
	case item.Loose:
		l.Files = append(l.Files, item)
	case item.Infrastructure:
		l.Infrastructure = append(l.Infrastructure, item)
	default:
		l.Built = append(l.Built, item)
	}
}

// Found is what to load. No item in it is built from another, unless the user named both.
// Built is sorted by format and path, and the other items by path.
type Found struct {
	Listing
	// Unused are the items that can only be included, and that nothing includes.
	Unused []Item
	// Excluded are the named paths that a glob matches.
	Excluded []string
}

// Find searches folders. A file that is part of a chart or an overlay stands
// for the items that are built from it.
func (f *Finder) Find(paths []string) Found {
	var found Found
	named := Paths{}
	for _, path := range paths {
		if f.Excluded(path) {
			found.Excluded = append(found.Excluded, path)
			continue
		}
		named[path] = true
		listing := f.listNamed(path)
		found.Files = append(found.Files, listing.Files...)
		found.Built = append(found.Built, listing.Built...)
		found.Infrastructure = append(found.Infrastructure, listing.Infrastructure...)
		found.Problems = append(found.Problems, listing.Problems...)
	}
	built := sortedByPath(found.Built)
	found.Files = f.Inputs(PathsOf(built)...).Drop(sortedByPath(found.Files))
	found.Built, found.Unused = f.outermost(built, named)
	slices.SortStableFunc(found.Built, func(a, b Item) int { return a.row - b.row })
	return found
}

// outermost picks the items to load, and those that nothing uses and that cannot be loaded.
func (f *Finder) outermost(items []Item, named Paths) (toLoad, unused []Item) {
	roots := f.roots(PathsOf(items))
	used := f.Inputs(roots...)
	for _, item := range items {
		isNamedAlone := item.TakesValues && named[item.Path]
		switch {
		case isNamedAlone || slices.Contains(roots, item.Path):
			toLoad = append(toLoad, item)
		case !used[item.Path] && f.Outline(item.Path).IncludedOnly:
			unused = append(unused, item)
		}
	}
	return toLoad, unused
}

// sortedByPath sorts in place, and keeps one item for each path.
func sortedByPath(items []Item) []Item {
	slices.SortFunc(items, func(a, b Item) int { return strings.Compare(a.Path, b.Path) })
	return slices.CompactFunc(items, func(a, b Item) bool { return a.Path == b.Path })
}

// PathsOf gives the path of each item.
func PathsOf(items []Item) []string {
	paths := make([]string, len(items))
	for i, item := range items {
		paths[i] = item.Path
	}
	return paths
}
