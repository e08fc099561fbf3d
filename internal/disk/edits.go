package disk

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Edits make the disk look as it would after some fixes, or as it did at another
// revision. Their paths are those that Abs gives.
type Edits struct {
	// Replace holds the contents of files, and Absent the files that are not there.
	Replace map[string][]byte
	Absent  map[string]bool
	// Folders holds the names in each folder that lead to a file of Replace.
	Folders map[string][]string
}

func newEdits(files FS, replace map[string][]byte, absent []string) Edits {
	e := Edits{map[string][]byte{}, map[string]bool{}, map[string][]string{}}
	for _, path := range absent {
		// A link is absent itself, not what it leads to.
		e.Absent[filepath.Join(files.Abs(filepath.Dir(path)), filepath.Base(path))] = true
	}
	for path, data := range replace {
		path = files.Abs(path)
		e.Replace[path] = data
		for dir := filepath.Dir(path); dir != path && !slices.Contains(e.Folders[dir], filepath.Base(path)); path, dir = dir, filepath.Dir(dir) {
			e.Folders[dir] = append(e.Folders[dir], filepath.Base(path))
		}
	}
	return e
}

// Pristine reports whether there are no edits.
func (e Edits) Pristine() bool { return len(e.Replace)+len(e.Absent) == 0 }

// Touch reports whether an edit is to a file or, with below, to anything in a folder.
func (e Edits) Touch(path string, below bool) bool {
	if _, replaced := e.Replace[path]; replaced || e.Absent[path] || below && e.Folders[path] != nil {
		return true
	}
	for absent := range e.Absent {
		if below && Within(absent, path) {
			return true
		}
	}
	return false
}

func (e Edits) stat(path string) (fs.FileInfo, bool) {
	data, isFile := e.Replace[path]
	return edited{filepath.Base(path), int64(len(data)), !isFile}, isFile || e.Folders[path] != nil
}

// list adds to a folder's entries those that are not on the disk.
func (e Edits) list(dir string, entries []fs.DirEntry) []fs.DirEntry {
	for _, name := range e.Folders[dir] {
		info, _ := e.stat(filepath.Join(dir, name))
		entries = append(
			slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == name }),
			fs.FileInfoToDirEntry(info),
		)
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries
}

// edited describes a file or folder of the edits.
type edited struct {
	name  string
	size  int64
	isDir bool
}

func (e edited) Name() string     { return e.name }
func (e edited) Size() int64      { return e.size }
func (e edited) IsDir() bool      { return e.isDir }
func (edited) ModTime() time.Time { return time.Time{} }
func (edited) Sys() any           { return nil }

func (e edited) Mode() fs.FileMode {
	if e.isDir {
		return fs.ModeDir
	}
	return 0
}
