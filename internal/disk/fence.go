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

// Fence keeps what a repository names within one folder. The zero value allows everything.
type Fence struct {
	Dir string
	// Exempt are the files and folders outside it that the user has named.
	Exempt []string
}

// The refusals of a fence.
var (
	ErrOutside = errors.New("it lies outside the folder that --confine allows")
	// A CI's checkout often keeps its token there.
	errInGit = errors.New("it lies in .git, which --confine does not allow")
)

// NewFence exempts only what is spelt as being outside dir. A path within it
// that leads out is a link of the repository, whoever has named it.
func NewFence(dir string, named ...string) (Fence, error) {
	if dir == "" {
		return Fence{}, nil
	}
	fence := Fence{Dir: atomicfile.Target(dir)}
	if info, err := os.Stat(fence.Dir); err != nil || !info.IsDir() {
		return fence, fmt.Errorf("--confine names %s, which is no folder", dir)
	}
	for _, path := range named {
		spelt, err := filepath.Abs(path)
		if path != "" && err == nil && !slices.ContainsFunc(slices.Collect(Upward(spelt)), func(above string) bool { return atomicfile.Target(above) == fence.Dir }) {
			fence.Exempt = append(fence.Exempt, atomicfile.Target(path))
		}
	}
	return fence, nil
}

// Check says why a path may not be read or written, with the path as it was given.
func (f Fence) Check(path string) error {
	if _, err := f.locate(path); err != nil && path != "" {
		return fmt.Errorf("cannot use %s: %w", path, err)
	}
	return nil
}

// locate gives a path from Dir, or "" for one that needs no confining.
func (f Fence) locate(path string) (string, error) {
	if f.Dir == "" {
		return "", nil
	}
	switch target := atomicfile.Target(path); {
	case Within(target, f.Dir):
		name := Relative(f.Dir, target)
		if slices.Contains(strings.Split(strings.ToLower(name), "/"), ".git") {
			return "", errInGit
		}
		return filepath.FromSlash(name), nil
	case slices.ContainsFunc(f.Exempt, func(exempt string) bool { return Within(target, exempt) }):
		return "", nil
	}
	return "", ErrOutside
}

func (f Fence) open(path string) (*os.File, error) {
	switch name, err := f.locate(path); {
	case err != nil:
		return nil, err
	case name != "":
		return os.OpenInRoot(f.Dir, name)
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
	if f.Dir == "" {
		return os.ReadDir(path)
	}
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
