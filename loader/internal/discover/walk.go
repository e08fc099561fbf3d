package discover

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/loader/internal/problem"
)

// toolFolders hold a tool's state or downloads. Other hidden folders are searched, because teams
// keep manifests in .k8s and .helm.
var toolFolders = []string{
	".git", ".hg", ".svn", ".jj", ".terraform", ".terragrunt-cache",
	".venv", ".tox", ".cache", ".direnv", "node_modules",
}

// List searches a folder, but for what is excluded or ignored by git. It does not ask what is built
// from what. As in git, no pattern ignores a file that is tracked.
func (f *Finder) List(root string) Listing { return f.list(root, f.exclude) }

// ListUnfiltered is List for a search that also wants what the user has excluded from the check.
// The caller must not change the result.
func (f *Finder) ListUnfiltered(root string) Listing {
	return f.unfiltered.Get(root, func() Listing { return f.list(root, nil) })
}

func (f *Finder) list(root string, exclude []string) Listing {
	w := walker{finder: f, root: root, exclude: exclude, visited: Paths{}}
	w.walk(root, ignoresAbove(f.files, root), false)
	return w.listing
}

// FilesBelow lists the files of any format in a folder, but for those of tools. It follows no link.
func (f *Finder) FilesBelow(dir string) (paths []string) {
	entries, _ := f.files.ReadDir(dir) // List reports a folder that cannot be listed.
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		switch {
		case entry.Type().IsRegular():
			paths = append(paths, path)
		case entry.IsDir() && f.isSearchable(entry.Name(), path) && f.ctx.Err() == nil:
			paths = append(paths, f.FilesBelow(path)...)
		}
	}
	return paths
}

// walker is one search of a folder.
type walker struct {
	finder  *Finder
	root    string
	exclude []string
	visited Paths
	listing Listing
}

// walk lists a folder. If isOwned is set, the folder lies in an item that owns its files.
func (w *walker) walk(dir string, ignored ignores, isOwned bool) {
	if w.visited[dir] || w.finder.ctx.Err() != nil {
		return
	}
	w.visited[dir] = true
	entries, err := w.finder.files.ReadDir(dir)
	if err != nil {
		w.listing.Problems = append(w.listing.Problems, problem.At(dir, 0, "cannot list this folder: %v", err))
		return
	}
	if hasEntry(entries, gitIgnoreFile) {
		ignored = ignored.withFile(w.finder.files, dir, filepath.Join(dir, gitIgnoreFile))
	}
	item, recognized := w.finder.recognize(Candidate{Path: dir, IsDir: true, entries: entries, isListed: true})
	if recognized && !w.finder.matchesAtOrAbove(w.exclude, cmp.Or(item.Marker, dir)) {
		w.listing.add(item)
	}
	var ownSubfolders []string
	if item.Owns != nil {
		isOwned = true
		ownSubfolders = item.Owns.Subfolders
	}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if path != item.Marker && !slices.Contains(ownSubfolders, entry.Name()) {
			w.visit(path, entry, ignored, isOwned)
		}
	}
}

// visit passes over pipes, devices and links that lead nowhere.
func (w *walker) visit(path string, entry fs.DirEntry, ignored ignores, isOwned bool) {
	files := w.finder.files
	target := path
	isDir := entry.IsDir()
	isFile := entry.Type().IsRegular()
	if entry.Type()&fs.ModeSymlink != 0 {
		target = files.Real(path)
		isDir = files.IsDir(target)
		isFile = files.IsFile(target)
		leadsUp := disk.Within(w.root, target)
		isSearchedAnyway := disk.Within(target, w.root)
		if isDir && (leadsUp || isSearchedAnyway) {
			return
		}
	}
	switch {
	case isDir && w.finder.isSearchable(entry.Name(), target):
		if !w.isLeftOut(path, true, ignored) && w.mayFollow(path, target) {
			w.walk(target, ignored, isOwned)
		}
	case isFile:
		item, recognized := w.finder.recognize(Candidate{Path: path})
		if !recognized || item.Loose && isOwned {
			return
		}
		if !w.isLeftOut(path, false, ignored) && w.mayFollow(path, target) {
			item.Path = target
			w.listing.add(item)
		}
	}
}

func (f *Finder) isSearchable(name, dir string) bool {
	return !slices.Contains(toolFolders, name) && dir != f.cache
}

func (w *walker) isLeftOut(path string, isDir bool, ignored ignores) bool {
	if w.finder.matches(w.exclude, path) {
		return true
	}
	return ignored.match(path, isDir) && !w.finder.isTracked(path)
}

// mayFollow records a problem for a link that leads out of the confinement.
func (w *walker) mayFollow(path, target string) bool {
	if target == path {
		return true
	}
	err := w.finder.files.Check(target)
	if err != nil {
		failure := problem.At(path, 0, "cannot follow this link: %v", errors.Unwrap(err))
		w.listing.Problems = append(w.listing.Problems, failure.Fix("remove the link, or exclude it"))
	}
	return err == nil
}

func hasEntry(entries []fs.DirEntry, name string) bool {
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == name })
}
