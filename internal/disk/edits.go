package disk

import (
	"io/fs"
	"maps"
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
	e := Edits{Replace: map[string][]byte{}, Absent: map[string]bool{}, Folders: map[string][]string{}}
	for _, path := range absent {
		// Only the folder is resolved, since a link is absent itself, not what it leads to.
		dir := files.Abs(filepath.Dir(path))
		e.Absent[filepath.Join(dir, filepath.Base(path))] = true
	}
	for path, data := range replace {
		path = files.Abs(path)
		e.Replace[path] = data
		e.addToFolders(path)
	}
	return e
}

// addToFolders enters a path in its folder, that folder in its own, and so on.
func (e Edits) addToFolders(path string) {
	for entry := range Upward(path) {
		dir := filepath.Dir(entry)
		name := filepath.Base(entry)
		if dir == entry || slices.Contains(e.Folders[dir], name) {
			return
		}
		e.Folders[dir] = append(e.Folders[dir], name)
	}
}

// Paths lists the files that are replaced or absent.
func (e Edits) Paths() []string {
	return slices.AppendSeq(slices.Collect(maps.Keys(e.Replace)), maps.Keys(e.Absent))
}

// Touch reports whether an edit is to a file or, with below, to anything in a folder.
func (e Edits) Touch(path string, below bool) bool {
	if _, replaced := e.Replace[path]; replaced || e.Absent[path] {
		return true
	}
	if !below {
		return false
	}
	if e.Folders[path] != nil {
		return true
	}
	for absent := range e.Absent {
		if Within(absent, path) {
			return true
		}
	}
	return false
}

func (e Edits) stat(path string) (info fs.FileInfo, isEdited bool) {
	data, isFile := e.Replace[path]
	if !isFile && e.Folders[path] == nil {
		return nil, false
	}
	return editedInfo{name: filepath.Base(path), size: int64(len(data)), isDir: !isFile}, true
}

// list puts a folder's edited entries in the place of those on the disk.
func (e Edits) list(dir string, entries []fs.DirEntry) []fs.DirEntry {
	edited := e.Folders[dir]
	entries = slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return slices.Contains(edited, entry.Name()) })
	for _, name := range edited {
		info, _ := e.stat(filepath.Join(dir, name))
		entries = append(entries, fs.FileInfoToDirEntry(info))
	}
	sortByName(entries)
	return entries
}

func sortByName(entries []fs.DirEntry) {
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
}

// editedInfo describes a file or folder of the edits.
type editedInfo struct {
	name  string
	size  int64
	isDir bool
}

func (e editedInfo) Name() string     { return e.name }
func (e editedInfo) Size() int64      { return e.size }
func (e editedInfo) IsDir() bool      { return e.isDir }
func (editedInfo) ModTime() time.Time { return time.Time{} }
func (editedInfo) Sys() any           { return nil }

func (e editedInfo) Mode() fs.FileMode {
	if e.isDir {
		return fs.ModeDir
	}
	return 0
}
