package disk

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/disk/atomicfile"
	"github.com/schedlint/schedlint/internal/source"
)

// Fence keeps what a repository names within some folders. The zero value allows everything.
type Fence struct {
	Dirs []string
	// Exempt are the files and folders outside them that the user has named.
	Exempt []string
}

// The refusals of a fence.
var (
	ErrOutside = errors.New("it lies outside the folder that this run is confined to; --confine DIR names a wider one")
	// A CI's checkout often keeps its token there.
	errInGit = errors.New("it lies in .git, which is closed whatever --confine names")
)

// NewFence confines a run to dir or, if that is empty, to the projects that hold the paths.
func NewFence(dir string, paths ...string) (Fence, error) {
	if dir == "" {
		return Fence{Dirs: Projects(paths...)}, nil
	}
	if !(FS{}).IsDir(dir) {
		return Fence{}, fmt.Errorf("--confine names %s, which is no folder", dir)
	}
	return Fence{Dirs: []string{atomicfile.Target(dir)}}, nil
}

// Exempting also allows the paths that are spelt as being outside the fence. A path that
// leads out of the fence, or out of its own repository, is a link, whoever has named it.
func (f Fence) Exempting(named ...string) Fence {
	f.Exempt = slices.Clone(f.Exempt)
	for _, path := range named {
		if path == "" || f.Encloses(path) {
			continue
		}
		target := atomicfile.Target(path)
		if top := WorkTreeOf(path); top == "" || Within(target, top) && !isInGit(top, target) {
			f.Exempt = append(f.Exempt, target)
		}
	}
	return f
}

// Encloses reports whether a path is spelt as being within the fence, wherever it leads.
func (f Fence) Encloses(path string) bool {
	return slices.ContainsFunc(foldersAlong(path), func(folder string) bool { return slices.Contains(f.Dirs, folder) })
}

// Check says why a path may not be read or written, with the path as it was given.
func (f Fence) Check(path string) error {
	if _, _, err := f.locate(path); err != nil && path != "" {
		return fmt.Errorf("cannot use %s: %w", path, err)
	}
	return nil
}

// locate gives the folder of Dirs that holds a path, and the path from there. Both are
// empty for a path that needs no confining.
func (f Fence) locate(path string) (dir, name string, err error) {
	if len(f.Dirs) == 0 {
		return "", "", nil
	}
	target := atomicfile.Target(path)
	for i, allowed := range slices.Concat(f.Dirs, f.Exempt) {
		switch {
		case !Within(target, allowed):
		case isInGit(allowed, target):
			return "", "", errInGit
		case i >= len(f.Dirs):
			return "", "", nil
		default:
			return allowed, filepath.FromSlash(Relative(allowed, target)), nil
		}
	}
	return "", "", ErrOutside
}

func isInGit(dir, path string) bool {
	return slices.Contains(strings.Split(strings.ToLower(Relative(dir, path)), "/"), ".git")
}

func (f Fence) open(path string) (*os.File, error) {
	switch dir, name, err := f.locate(path); {
	case err != nil:
		return nil, err
	case dir != "":
		return os.OpenInRoot(dir, name)
	}
	return os.Open(path)
}

// ReadFile is that of package source, within the fence.
func (f Fence) ReadFile(path string) ([]byte, error) {
	file, err := f.open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return source.ReadOpen(file)
}

func (f Fence) readDir(path string) ([]os.DirEntry, error) {
	// Opening a pipe would wait for ever.
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		return nil, errors.New("it is not a folder")
	}
	dir, err := f.open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = dir.Close() }()
	entries, err := dir.ReadDir(-1)
	slices.SortFunc(entries, func(a, b os.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, err
}
