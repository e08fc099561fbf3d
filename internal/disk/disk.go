// Package disk is the one way from the loader to the user's files. Within the
// loader every path is absolute until it is shown.
package disk

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
)

// FS is the disk as one run sees it. Its fields are exported so that it can be
// sent to a renderer. Only the methods in this file, and the fence, ask the operating system.
type FS struct {
	// Base is the working folder.
	Base string
	Edits
	// Fence bounds what is read and listed. What exists is no secret from it.
	Fence Fence
	// Hidden are the files and folders that do not exist for a GitOps tool.
	Hidden map[string]bool
	// View differs between runs, so that nothing read in one is used in the next.
	View int64
}

var views atomic.Int64

// New returns the disk as seen from the working folder, with other contents for
// some files, which need not exist, and without some others.
func New(replace map[string][]byte, absent ...string) (FS, error) {
	base, err := os.Getwd()
	if err != nil {
		return FS{}, fmt.Errorf("cannot find the working folder: %w", err)
	}
	files := FS{View: views.Add(1)}
	files.Base = files.Real(base)
	files.Edits = newEdits(files, replace, absent)
	return files, nil
}

// Real resolves symbolic links, where they lead to something.
func (f FS) Real(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return filepath.Clean(path)
}

// Stat follows links. Like every error here, its error leaves out the path,
// which messages give in their own form.
func (f FS) Stat(path string) (fs.FileInfo, error) {
	if f.hides(path) {
		return nil, fs.ErrNotExist
	}
	if info, edited := f.stat(path); edited {
		return info, nil
	}
	info, err := os.Stat(path)
	return info, cause(err)
}

// ReadDir lists a folder in the order of the names.
func (f FS) ReadDir(dir string) ([]fs.DirEntry, error) {
	entries, err := f.Fence.readDir(dir)
	if f.Folders[dir] != nil {
		entries, err = f.list(dir, entries), nil
	}
	if len(f.Hidden)+len(f.Absent) > 0 {
		entries = slices.DeleteFunc(
			entries,
			func(entry fs.DirEntry) bool { return f.hides(filepath.Join(dir, entry.Name())) },
		)
	}
	return entries, cause(err)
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
	data, err := f.Fence.ReadFile(path)
	if err != nil && !errors.Is(err, ErrOutside) && f.IsDir(path) {
		return nil, errors.New("it is a folder")
	}
	return data, cause(err)
}

func (f FS) hides(path string) bool {
	return f.Absent[path] && f.Folders[path] == nil ||
		len(f.Hidden) > 0 &&
			slices.ContainsFunc(slices.Collect(Upward(path)), func(above string) bool { return f.Hidden[above] })
}

func cause(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	return err
}
