// Package disk is the one way from the loader to the user's files.
//
// An FS is the disk as one load sees it: from a working folder (dir.go), within a Confinement
// (confinement.go, project.go), and perhaps with Edits that are not on the disk (edits.go). Its
// methods take absolute paths. Abs makes those, and Show turns them back for a report (path.go).
package disk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
)

// FS is the disk as one load sees it. Its fields are exported so that it can be sent to a renderer.
type FS struct {
	// Base is the working folder, free of links.
	Base string
	Edits
	// Confinement confines what is read and listed. It does not hide whether a path exists.
	Confinement Confinement
	// Hidden are the files and folders that do not exist for a GitOps tool.
	Hidden map[string]bool
	// View differs between loads, so that a renderer uses nothing in one that it has read in another.
	View int64
}

var views atomic.Int64

// New returns the disk within a confinement, as seen from its working folder. The files of replace
// get other contents, and need not exist. The absent ones are taken as not there.
func New(confinement Confinement, replace map[string][]byte, absent ...string) FS {
	files := FS{Base: confinement.Dir.Path("."), Confinement: confinement, View: views.Add(1)}
	files.Edits = newEdits(files, replace, absent)
	return files
}

// Real resolves symbolic links, where they lead to something.
func (f FS) Real(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return filepath.Clean(path)
}

// Stat follows links. Like every error of an FS, its error leaves out the path,
// which messages give in their own form.
func (f FS) Stat(path string) (fs.FileInfo, error) {
	if f.hides(path) {
		return nil, fs.ErrNotExist
	}
	if info, edited := f.stat(path); edited {
		return info, nil
	}
	info, err := os.Stat(path)
	return info, withoutPath(err)
}

// ReadDir lists a folder in the order of the names.
func (f FS) ReadDir(dir string) ([]fs.DirEntry, error) {
	entries, err := f.Confinement.readDir(dir)
	if f.Folders[dir] != nil {
		// A folder of the edits need not be on the disk.
		entries = f.list(dir, entries)
		err = nil
	}
	if len(f.Hidden)+len(f.Absent) > 0 {
		isHidden := func(entry fs.DirEntry) bool { return f.hides(filepath.Join(dir, entry.Name())) }
		entries = slices.DeleteFunc(entries, isHidden)
	}
	return entries, withoutPath(err)
}

// ReadNamed reads a path that the user gave, which may be a pipe.
func (f FS) ReadNamed(path string) ([]byte, error) {
	if f.hides(path) {
		return nil, fs.ErrNotExist
	}
	if len(f.Replace) > 0 {
		if data, replaced := f.Replace[f.Real(path)]; replaced {
			return data, nil
		}
	}
	data, err := f.Confinement.ReadFile(path)
	if err != nil && !errors.Is(err, ErrOutside) && f.IsDir(path) {
		return nil, errors.New("it is a folder")
	}
	return data, withoutPath(err)
}

func (f FS) hides(path string) bool {
	// An absent file may have become a folder of the edits.
	if f.Absent[path] && f.Folders[path] == nil {
		return true
	}
	if len(f.Hidden) == 0 {
		return false
	}
	for above := range Upward(path) {
		if f.Hidden[above] {
			return true
		}
	}
	return false
}

func withoutPath(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	return err
}
