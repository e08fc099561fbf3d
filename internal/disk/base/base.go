// Package base says how the files of a base differ from the work tree. It writes nothing.
//
// A base is a git revision (revision.go, with mergebase.go and open.go) or an older copy of a
// folder (folder.go). The difference becomes the edits of a disk.FS, through which the base is loaded.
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
	// FromWorkTree are the files of the links and submodules that the change has touched. The
	// base takes them as the work tree has them.
	FromWorkTree []string
	// Folder holds the base, unless that is a revision.
	Folder string
}

// Of compares the work tree with a revision or, if there is none of that name, a
// folder. Paths are those that the user asks to check.
func Of(name string, paths []string, confinement disk.Confinement) (Difference, error) {
	files := disk.New(confinement, nil)
	difference, err := ofRevision(files, name)
	if errors.Is(err, errUnknown) && confinement.Dir.IsDir(name) {
		difference, err = ofFolder(files, files.Abs(name), paths)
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
	isIgnored := func(name string, entry fs.DirEntry) bool {
		return entry.Name() == ".git" || matcher.Match(strings.Split(name, "/"), entry.IsDir()) && !isTracked(name)
	}
	err = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		if name == "." {
			return err
		}
		if !entry.IsDir() {
			if !isIgnored(name, entry) {
				names = append(names, name)
			}
			return nil
		}
		if err != nil || isIgnored(name, entry) || isRepository(filepath.Join(root, name)) {
			return fs.SkipDir
		}
		return nil
	})
	return names, err
}

func noneTracked(string) bool { return false }

func allTracked(string) bool { return true }

func isRepository(dir string) bool { return disk.Dir(dir).Has(".git") }
