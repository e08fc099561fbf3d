// Package disk is the one way from the loader to the user's files.
//
// An FS is the disk as one load sees it: from a working folder (dir.go), within a Confinement
// (confinement.go, project.go), and perhaps with Edits that are not on the disk (edits.go). Its
// methods take absolute paths. Abs makes those, and Show turns them back for a report (path.go).
// It can remember its answers (memo.go), and log them for a cache (log.go).
package disk

import (
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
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

	// memo and log may be nil, and are not sent.
	memo *memo
	log  *Log
}

var views atomic.Int64

// New returns the disk within a confinement, as seen from its working folder. The files of replace
// get other contents, and need not exist. The absent ones are taken as not there.
func New(confinement Confinement, replace map[string][]byte, absent ...string) FS {
	files := FS{Base: confinement.Dir.Path("."), Confinement: confinement, View: views.Add(1)}
	files.Edits = newEdits(files, replace, absent)
	return files
}

// Identity is equal for two disks of one run that show the same files.
type Identity struct {
	view   int64
	hidden string
}

// Identity tells a renderer whether what it has made from another FS still holds.
func (f FS) Identity() Identity {
	return Identity{view: f.View, hidden: strings.Join(slices.Sorted(maps.Keys(f.Hidden)), "\x00")}
}

// Real resolves symbolic links, where they lead to something.
func (f FS) Real(path string) string {
	target := f.memo.real(path)
	f.note(resolving, path, nil, func() string { return target })
	return target
}

// Check is that of the Confinement.
func (f FS) Check(path string) error {
	err := f.memo.check(f.Confinement, path)
	f.note(checking, path, err, func() string { return "allowed" })
	return err
}

// Stat follows links. Like every error of an FS, its error leaves out the path,
// which messages give in their own form.
func (f FS) Stat(path string) (fs.FileInfo, error) {
	info, err := f.findInfo(path)
	f.note(statting, path, err, func() string { return describeInfo(info) })
	return info, err
}

func (f FS) findInfo(path string) (fs.FileInfo, error) {
	if f.hides(path) {
		return nil, fs.ErrNotExist
	}
	if info, edited := f.stat(path); edited {
		return info, nil
	}
	info, err := f.memo.stat(path)
	return info, withoutPath(err)
}

// ReadDir lists a folder in the order of the names.
func (f FS) ReadDir(dir string) ([]fs.DirEntry, error) {
	entries, err := f.memo.readDir(f.Confinement, dir)
	if f.Folders[dir] != nil {
		// A folder of the edits need not be on the disk.
		entries = f.list(dir, entries)
		err = nil
	}
	if len(f.Hidden)+len(f.Absent) > 0 {
		isHidden := func(entry fs.DirEntry) bool { return f.hides(filepath.Join(dir, entry.Name())) }
		entries = slices.DeleteFunc(entries, isHidden)
	}
	f.note(listing, dir, err, func() string { return describeEntries(entries) })
	return entries, withoutPath(err)
}

// ReadNamed reads a path that the user gave, which may be a pipe. The caller must not change the bytes.
func (f FS) ReadNamed(path string) ([]byte, error) {
	file := f.Logging(nil).findContents(path)
	f.note(reading, path, file.err, file.describe)
	return file.data, withoutPath(file.err)
}

func (f FS) findContents(path string) contents {
	if f.hides(path) {
		return contents{err: fs.ErrNotExist}
	}
	if len(f.Replace) > 0 {
		if data, replaced := f.Replace[f.Real(path)]; replaced {
			return contentsOf(data, nil)
		}
	}
	file := f.memo.readFile(f.Confinement, path)
	if file.err != nil && !errors.Is(file.err, ErrOutside) && f.IsDir(path) {
		return contents{err: errors.New("it is a folder")}
	}
	return file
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
