package disk

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/source"
)

// Confinement keeps what a repository names within some folders. Without Roots it allows everything.
type Confinement struct {
	// Dir is where the relative paths that it is asked about start.
	Dir Dir
	// Roots are the folders that may be read and written. Exempt are the files and folders outside
	// them that the user has named. Both are absolute, and free of links.
	Roots, Exempt []string
}

// The refusals of a Confinement.
var (
	ErrOutside = errors.New("it lies outside the folder that this run is confined to; --confine DIR names a wider one")
	// errInGit protects the token that a CI's checkout often keeps there.
	errInGit = errors.New("it lies in .git, which is closed whatever --confine names")
)

// Confine confines a run to a folder or, if that is empty, to the projects that hold the paths.
func (d Dir) Confine(folder string, paths ...string) (Confinement, error) {
	if folder == "" {
		return d.ConfineToProjects(paths...), nil
	}
	if !d.IsDir(folder) {
		return Confinement{Dir: d}, fmt.Errorf("--confine names %s, which is no folder", folder)
	}
	return Confinement{Dir: d, Roots: []string{d.Target(folder)}}, nil
}

// Exempting also allows those of the named paths that are spelt as being outside the roots. It does
// not allow one that gets outside, or out of its own repository, through a link: whoever named the
// path did not choose where the link leads.
func (c Confinement) Exempting(named ...string) Confinement {
	c.Exempt = slices.Clone(c.Exempt)
	for _, path := range named {
		if path == "" || c.Encloses(path) {
			continue
		}
		target := c.Dir.Target(path)
		top := c.Dir.WorkTreeOf(path)
		staysInWorkTree := Within(target, top) && !isInGit(top, target)
		if top == "" || staysInWorkTree {
			c.Exempt = append(c.Exempt, target)
		}
	}
	return c
}

// Encloses reports whether a path is spelt as being within the roots, wherever it leads.
func (c Confinement) Encloses(path string) bool {
	isRoot := func(folder string) bool { return slices.Contains(c.Roots, folder) }
	return slices.ContainsFunc(c.Dir.foldersAlong(path), isRoot)
}

// Check says why a path may not be read or written, with the path as it was given.
// It allows an empty path, which names nothing.
func (c Confinement) Check(path string) error {
	if _, _, err := c.locate(path); err != nil && path != "" {
		return fmt.Errorf("cannot use %s: %w", path, err)
	}
	return nil
}

// locate gives the root that holds a path, and the path from there. Both are
// empty for a path that needs no confining.
func (c Confinement) locate(path string) (root, name string, err error) {
	if len(c.Roots) == 0 {
		return "", "", nil
	}
	target := c.Dir.Target(path)
	holdsTarget := func(allowed string) bool { return Within(target, allowed) }
	if i := slices.IndexFunc(c.Roots, holdsTarget); i >= 0 {
		root = c.Roots[i]
		if isInGit(root, target) {
			return "", "", errInGit
		}
		return root, filepath.FromSlash(Relative(root, target)), nil
	}
	i := slices.IndexFunc(c.Exempt, holdsTarget)
	switch {
	case i < 0:
		return "", "", ErrOutside
	case isInGit(c.Exempt[i], target):
		return "", "", errInGit
	}
	return "", "", nil
}

// isInGit reports whether the way from dir down to path passes a .git.
func isInGit(dir, path string) bool {
	steps := strings.Split(strings.ToLower(Relative(dir, path)), "/")
	return slices.Contains(steps, ".git")
}

func (c Confinement) open(path string) (*os.File, error) {
	root, name, err := c.locate(path)
	if err != nil {
		return nil, err
	}
	if root == "" {
		return os.Open(c.Dir.Path(path))
	}
	// This also refuses a link that has been swapped in since locate looked.
	return os.OpenInRoot(root, name)
}

// ReadFile is that of package source, within the confinement.
func (c Confinement) ReadFile(path string) ([]byte, error) {
	file, err := c.open(path)
	if err != nil {
		return nil, c.Dir.AsNamed(err, path)
	}
	defer file.Close()
	data, err := source.ReadOpen(file)
	return data, c.Dir.AsNamed(err, path)
}

func (c Confinement) readDir(path string) ([]os.DirEntry, error) {
	// Opening a pipe would wait for ever.
	if info, err := c.Dir.Stat(path); err == nil && !info.IsDir() {
		return nil, errors.New("it is not a folder")
	}
	dir, err := c.open(path)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	entries, err := dir.ReadDir(-1)
	sortByName(entries)
	return entries, err
}
