package disk

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/bmatcuk/doublestar/v4"
)

// Read returns a regular file's contents. It refuses pipes and devices, which
// may never end.
func (f FS) Read(path string) ([]byte, error) {
	if f.IsStream(path) {
		return nil, errors.New("it is not a regular file")
	}
	return f.ReadNamed(path)
}

// Exists reports whether path leads to anything.
func (f FS) Exists(path string) bool {
	_, err := f.Stat(path)
	return err == nil
}

// IsDir reports whether path is a folder.
func (f FS) IsDir(path string) bool {
	info, err := f.Stat(path)
	return err == nil && info.IsDir()
}

// IsFile reports whether path is a regular file.
func (f FS) IsFile(path string) bool {
	info, err := f.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// IsStream reports whether path is a pipe or a device.
func (f FS) IsStream(path string) bool {
	info, err := f.Stat(path)
	return err == nil && !info.IsDir() && !info.Mode().IsRegular()
}

// HasFiles reports whether a folder holds a file at any depth, as git needs for it to exist.
func (f FS) HasFiles(dir string) bool {
	entries, _ := f.ReadDir(dir) // One that cannot be listed holds none.
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		return !entry.IsDir() || f.HasFiles(filepath.Join(dir, entry.Name()))
	})
}

// Repository finds the top of the git work tree that holds dir.
func (f FS) Repository(dir string) (string, bool) {
	for above := range Upward(dir) {
		if f.Exists(filepath.Join(above, ".git")) {
			return above, true
		}
	}
	return "", false
}

// Glob gives the files that match a pattern which starts at dir. It does not
// descend through links.
func (f FS) Glob(dir, pattern string) []string {
	options := []doublestar.GlobOption{doublestar.WithFilesOnly(), doublestar.WithNoFollow()}
	matches, _ := doublestar.Glob(folder{files: f, dir: dir}, pattern, options...) // A bad pattern matches nothing.
	for i, match := range matches {
		matches[i] = f.Join(dir, match)
	}
	return matches
}

// folder is as much of an fs.FS as a glob needs.
type folder struct {
	files FS
	dir   string
}

func (folder) Open(string) (fs.File, error) { return nil, errors.ErrUnsupported }

func (f folder) Stat(name string) (fs.FileInfo, error) {
	return f.files.Stat(filepath.Join(f.dir, name))
}

func (f folder) ReadDir(name string) ([]fs.DirEntry, error) {
	return f.files.ReadDir(filepath.Join(f.dir, name))
}
