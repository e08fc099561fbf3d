package discover

import (
	"iter"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/loader/internal/problem"
)

// listNamed lists what one path of the user's stands for.
func (f *Finder) listNamed(path string) Listing {
	info, err := f.files.Stat(path)
	if err != nil {
		failure := problem.At(path, 0, "cannot read %s: %v", f.files.Show(path), err).Fix("correct the path")
		return Listing{Problems: []*problem.Problem{failure}}
	}
	var listing Listing
	owner, isOwned := f.ownerOf(path)
	switch {
	case isOwned:
		f.addUsers(&listing, owner, owner)
	case info.IsDir() && f.Outline(path).IncludedOnly:
		f.addUsers(&listing, path, path)
	case info.IsDir():
		listing = f.List(path)
	default:
		item, recognized := f.recognize(Candidate{Path: path, Named: true})
		if recognized && item.HasEnvironments {
			f.addUsers(&listing, path, path) // A base means nothing by itself.
		} else if recognized {
			listing.add(item)
		}
	}
	// A patch or a resource stands for what is built from it, which usually lies above it.
	for dir := range f.Above(path) {
		inputs := f.Inputs(dir)
		for _, file := range listing.Files {
			if inputs[file.Path] {
				f.addUsers(&listing, file.Path, dir)
			}
		}
	}
	return listing
}

// addUsers adds the outermost items that are built from a path or, if none is found, the fallback.
func (f *Finder) addUsers(listing *Listing, path, fallback string) {
	users := f.Users(path)
	if len(users) == 0 {
		users = []string{fallback}
	}
	for _, user := range users {
		if item, recognized := f.ItemAt(user); recognized {
			listing.add(item)
		}
	}
}

// Above yields the folders above a path, up to the top of its repository.
func (f *Finder) Above(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		top, _ := f.files.Repository(path)
		for dir := range disk.Upward(path) {
			if dir != path && !yield(dir) {
				return
			}
			if dir == top {
				return
			}
		}
	}
}

// ownerOf finds the outermost item whose own files include a path. A folder that owns its files is
// owned by no other, so that a subchart can be checked alone.
func (f *Finder) ownerOf(path string) (owner string, found bool) {
	if f.OwnsFolder(path) {
		return "", false
	}
	for dir := range f.Above(path) {
		owns := f.node(dir).item.Owns
		if owns == nil {
			continue
		}
		subfolder, _, _ := strings.Cut(disk.Relative(dir, path), "/")
		inOwnSubfolder := slices.Contains(owns.Subfolders, subfolder)
		if inOwnSubfolder || !found && owns.HasFile(f.files, path) {
			owner = dir
			found = true
		}
	}
	return owner, found
}
