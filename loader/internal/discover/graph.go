package discover

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/source"
)

// Paths is a set of absolute paths.
type Paths map[string]bool

// Add adds all of other.
func (p Paths) Add(other Paths) { maps.Copy(p, other) }

// Drop removes the items at these paths from a list, in place.
func (p Paths) Drop(items []Item) []Item {
	return slices.DeleteFunc(items, func(item Item) bool { return p[item.Path] })
}

// node is a path in the graph of what is built from what.
type node struct {
	isDir bool
	// item has no Format if none recognizes the path.
	item    Item
	outline Outline
}

func (f *Finder) node(path string) node {
	return f.nodes.Get(path, func() node {
		n := node{isDir: f.files.IsDir(path)}
		// A folder can be both a chart and a kustomization, and is then built from what either names.
		for item := range f.claims(Candidate{Path: path, IsDir: n.isDir}) {
			outline := item.Format.Outline(f.files, item)
			if n.item.Format == nil {
				n.item = item
				n.outline = outline
				continue
			}
			n.outline.Local = slices.Concat(n.outline.Local, outline.Local)
			n.outline.IncludedOnly = n.outline.IncludedOnly || outline.IncludedOnly
		}
		return n
	})
}

// ItemAt gives the item at a path, if a format recognizes it.
func (f *Finder) ItemAt(path string) (Item, bool) {
	item := f.node(path).item
	return item, item.Format != nil
}

// Outline is empty for a path that no format recognizes.
func (f *Finder) Outline(path string) Outline { return f.node(path).outline }

// OwnsFolder reports whether a path is a folder whose files all belong to one item.
func (f *Finder) OwnsFolder(path string) bool { return f.node(path).item.Owns != nil }

// Inputs gives some paths with all the files and folders that they are built from, however indirectly.
func (f *Finder) Inputs(paths ...string) Paths {
	inputs := Paths{}
	for queue := slices.Clone(paths); len(queue) > 0; queue = queue[1:] {
		if path := queue[0]; !inputs[path] {
			inputs[path] = true
			queue = append(queue, f.Outline(path).Local...)
		}
	}
	return inputs
}

// Footprint is the part of the disk that something is made from. It maps a file to false, and to
// true a folder in which every file counts, including one that is added later.
type Footprint map[string]bool

// Footprint gives that of the items at some paths.
func (f *Finder) Footprint(paths ...string) Footprint {
	footprint := Footprint{}
	for input := range f.Inputs(paths...) {
		// Any other folder counts only through the files that it names.
		if isWhole := f.OwnsFolder(input); isWhole || !f.node(input).isDir {
			footprint[input] = isWhole
		}
	}
	return footprint
}

// Mentions reports whether one of some texts occurs in a file that a path is built from.
func (f *Finder) Mentions(path string, texts ...string) bool {
	var files []string
	for input := range f.Inputs(path) {
		files = append(files, input)
		if glob := f.Outline(input).Contents; glob != "" {
			files = append(files, f.files.Glob(input, glob)...)
		}
	}
	return slices.ContainsFunc(files, func(file string) bool {
		data, _ := f.files.Read(file) // Whoever needs it reports that it cannot be read.
		content := source.Text(data)
		return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(content, text) })
	})
}

// roots picks the paths that no other includes. Paths that include each other in a cycle have no
// such root. The first of them is picked, so that loading it reports the cycle.
func (f *Finder) roots(paths []string) []string {
	paths = lists.Filter(paths, func(path string) bool { return !f.Outline(path).IncludedOnly })
	included := Paths{}
	for _, path := range paths {
		inputs := f.Inputs(path)
		delete(inputs, path)
		included.Add(inputs)
	}
	roots := lists.Filter(paths, func(path string) bool { return !included[path] })
	covered := f.Inputs(roots...)
	for _, path := range paths {
		if !covered[path] && f.includesItself(path) {
			roots = append(roots, path)
			covered.Add(f.Inputs(path))
		}
	}
	return roots
}

func (f *Finder) includesItself(path string) bool { return f.Inputs(f.Outline(path).Local...)[path] }

// Scope is how far up to search for what includes a path. That is its repository, or else the
// working folder, if that holds the path and is not the whole disk.
func (f *Finder) Scope(path string) (top string, found bool) {
	if top, found := f.files.Repository(path); found {
		return top, true
	}
	working := f.files.Base
	isWholeDisk := filepath.Dir(working) == working
	return working, disk.Within(path, working) && !isWholeDisk
}

// Users gives the outermost items within a path's Scope that are built from it.
func (f *Finder) Users(path string) []string {
	top, found := f.Scope(path)
	if !found {
		return nil
	}
	byInput := f.users.Get(top, func() map[string][]string {
		users := map[string][]string{}
		for _, root := range f.roots(PathsOf(f.List(top).Built)) {
			for input := range f.Inputs(root) {
				users[input] = append(users[input], root)
			}
		}
		return users
	})
	return byInput[path]
}
