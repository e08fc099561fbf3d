// Package base says how the files of a base, which is a git revision or a folder,
// differ from the work tree. It writes nothing.
package base

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"github.com/schedlint/schedlint/internal/disk"
)

// Difference turns the work tree into the base. Its paths are absolute.
type Difference struct {
	Replace map[string][]byte
	Absent  []string
	// Borrowed are the files of the links and submodules that the change has touched. The
	// base takes them as the work tree has them.
	Borrowed []string
	// Folder holds the base, unless that is a revision.
	Folder string
}

// Of compares the work tree with a revision or, if there is none of that name, a
// folder. Paths are those that the user asks to check.
func Of(name string, paths []string, fence disk.Fence) (Difference, error) {
	difference, err := ofRevision(name)
	if info, statErr := os.Stat(name); errors.Is(err, errUnknown) && statErr == nil && info.IsDir() {
		difference, err = ofFolder(name, paths, fence)
	}
	if err != nil {
		return difference, fmt.Errorf("%s: %w", name, err)
	}
	return difference, nil
}

// workFiles lists the files below root that git tracks or does not ignore, by their paths
// from it. What is ignored, such as a chart's downloaded dependencies, serves the base too.
func workFiles(root string, isTracked func(name string) bool) (names []string, err error) {
	patterns, _ := gitignore.ReadPatterns(osfs.New(root), nil) // What cannot be read ignores nothing.
	matcher := gitignore.NewMatcher(patterns)
	err = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		if name == "." {
			return err
		}
		ignored := entry.Name() == ".git" || matcher.Match(strings.Split(name, "/"), entry.IsDir()) && !isTracked(name)
		switch {
		case entry.IsDir() && (ignored || err != nil || isRepository(filepath.Join(root, name))):
			return fs.SkipDir
		case !entry.IsDir() && !ignored:
			names = append(names, name)
		}
		return nil
	})
	return names, err
}

func noneTracked(string) bool { return false }

func isRepository(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, ".git"))
	return err == nil
}
