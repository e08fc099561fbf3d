// Package disk reads the user's files, with replacements laid over them, and
// names them. Within the loader every path is absolute until it is shown.
package disk

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"strings"

	"github.com/schedlint/schedlint/internal/source"
)

// Stdin stands for standard input wherever a path is expected.
const Stdin = "<stdin>"

// FS is the disk as one run sees it. Its fields are exported so that it can be
// sent to a renderer.
type FS struct {
	// Base is the working folder.
	Base string
	// Replace holds contents to read in place of files, by their Abs path.
	Replace map[string][]byte
}

// New returns the disk as seen from the working folder.
func New(replace map[string][]byte) (FS, error) {
	base, err := os.Getwd()
	if err != nil {
		return FS{}, fmt.Errorf("cannot find the working folder: %w", err)
	}
	files := FS{Base: Real(base), Replace: make(map[string][]byte, len(replace))}
	for path, data := range replace {
		files.Replace[files.Abs(path)] = data
	}
	return files, nil
}

// Abs gives the one name of a path that is relative to the working folder.
func (f FS) Abs(path string) string { return Join(f.Base, path) }

// Join gives the one name of a path that is absolute, or relative to dir.
func Join(dir, path string) string {
	path = filepath.FromSlash(path)
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	return Real(path)
}

// Real resolves symbolic links, where they lead to something.
func Real(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return filepath.Clean(path)
}

// Show writes a path as reports do: from the working folder, with slashes.
func (f FS) Show(path string) string {
	if relative, err := filepath.Rel(f.Base, path); err == nil {
		path = relative
	}
	return filepath.ToSlash(path)
}

// Read returns a regular file's contents. It refuses pipes and devices, which
// may never end.
func (f FS) Read(path string) ([]byte, error) {
	if data, ok := f.replacement(path); ok {
		return data, nil
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, Cause(err)
	case info.IsDir():
		return nil, errors.New("it is a folder")
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	}
	data, err := source.ReadFile(path)
	return data, Cause(err)
}

// ReadNamed is Read for a path that the user gave, which may also be a pipe.
func (f FS) ReadNamed(path string) ([]byte, error) {
	if info, err := os.Stat(path); err != nil || info.IsDir() || info.Mode().IsRegular() {
		return f.Read(path)
	}
	data, err := source.ReadFile(path)
	return data, Cause(err)
}

func (f FS) replacement(path string) ([]byte, bool) {
	if len(f.Replace) == 0 {
		return nil, false
	}
	data, ok := f.Replace[Real(path)]
	return data, ok
}

// Cause drops the absolute path, which messages give in their own form.
func Cause(err error) error {
	var pathError *fs.PathError
	if errors.As(err, &pathError) {
		return pathError.Err
	}
	return err
}

// IsDir reports whether path is a folder.
func IsDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// IsFile reports whether path is a regular file.
func IsFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// Within reports whether path is dir or lies below it.
func Within(path, dir string) bool {
	const separator = string(filepath.Separator)
	return path == dir || strings.HasPrefix(path, strings.TrimSuffix(dir, separator)+separator)
}

// Upward yields dir and then each folder above it.
func Upward(dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for current := dir; yield(current); current = filepath.Dir(current) {
			if current == filepath.Dir(current) {
				return
			}
		}
	}
}

// Repository finds the top of the git work tree that holds dir.
func Repository(dir string) (string, bool) {
	for above := range Upward(dir) {
		if _, err := os.Lstat(filepath.Join(above, ".git")); err == nil {
			return above, true
		}
	}
	return "", false
}
