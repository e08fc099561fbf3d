package discover

import (
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/source"
)

const ignoreFile = ".gitignore"

// ignores are the patterns of the .gitignore files that govern a folder.
type ignores []gitignore.Pattern

// ignoresAbove reads those from the top of the repository down to root's
// parent. A root that they ignore was asked for all the same, so none apply.
func ignoresAbove(files disk.FS, root string) ignores {
	top, found := files.Repository(root)
	if !found {
		return nil
	}
	// Only patterns are taken from .git, so no fence applies.
	patterns := ignores{}.with(disk.FS{}, top, filepath.Join(top, ".git", "info", "exclude"))
	for _, dir := range slices.Backward(slices.Collect(disk.Upward(root))) {
		if dir != root && disk.Within(dir, top) {
			patterns = patterns.with(files, dir, filepath.Join(dir, ignoreFile))
		}
	}
	if patterns.match(root, true) {
		return nil
	}
	return patterns
}

func (i ignores) with(files disk.FS, dir, file string) ignores {
	data, _ := files.Read(file) // Git, too, passes over one that it cannot read.
	return i.and(dir, source.Text(data))
}

func (i ignores) and(dir, lines string) ignores {
	i = slices.Clip(i)
	for line := range strings.SplitSeq(lines, "\n") {
		if strings.TrimSpace(line) != "" && !strings.HasPrefix(line, "#") {
			i = append(i, gitignore.ParsePattern(line, segments(dir)))
		}
	}
	return i
}

func (i ignores) match(path string, isDir bool) bool {
	return len(i) > 0 && gitignore.NewMatcher(i).Match(segments(path), isDir)
}

// isTracked reports whether git tracks a file, or something in a folder. What a base has, git tracked.
func (f *Finder) isTracked(path string) bool {
	if _, ofBase := f.files.Replace[path]; ofBase || f.files.Folders[path] != nil {
		return true
	}
	top, found := f.files.Repository(filepath.Dir(path))
	if !found {
		return false
	}
	load, _ := f.tracked.LoadOrStore(top, sync.OnceValue(func() func(string) bool { return disk.Tracked(top) }))
	return load.(func() func(string) bool)()(path)
}

// LeftOutByFlux gives what the artifact of a repository lacks, by its .sourceignore
// files and the patterns of its source.
func (f *Finder) LeftOutByFlux(top, patterns string) Paths {
	load, _ := f.hidden.LoadOrStore([2]string{top, patterns}, sync.OnceValue(func() Paths {
		left := Paths{}
		hidden, _ := f.leftOut(top, nil, ignores{}.and(top, patterns))
		for _, path := range hidden {
			left[path] = true
		}
		return left
	}))
	return load.(func() Paths)()
}

// leftOut judges each file, as one in an ignored folder can be taken in again.
func (f *Finder) leftOut(dir string, ofFiles, ofSource ignores) (paths []string, all bool) {
	const name = ".sourceignore"
	entries, _ := f.files.ReadDir(dir)
	if slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == name }) {
		ofFiles = ofFiles.with(f.files, dir, filepath.Join(dir, name))
	}
	all, patterns := len(entries) > 0, slices.Concat(ofFiles, ofSource)
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		below := []string(nil)
		gone := !entry.IsDir() && patterns.match(path, false)
		if entry.IsDir() && !isToolFolder(entry.Name()) && path != f.cache {
			below, gone = f.leftOut(path, ofFiles, ofSource)
		}
		all = all && gone
		if gone {
			below = []string{path}
		}
		paths = append(paths, below...)
	}
	return paths, all
}

func segments(path string) []string {
	return strings.FieldsFunc(filepath.ToSlash(path), func(character rune) bool { return character == '/' })
}

func cleanGlobs(globs []string) ([]string, error) {
	cleaned := make([]string, len(globs))
	for i, glob := range globs {
		cleaned[i] = path.Clean(glob)
		if !doublestar.ValidatePattern(cleaned[i]) {
			return nil, fmt.Errorf("cannot exclude %q: it is not a valid glob", glob)
		}
	}
	return cleaned, nil
}

// Excluded reports whether a glob matches a path or a folder above it.
func (f *Finder) Excluded(path string) bool {
	for above := range disk.Upward(path) {
		if len(f.exclude) == 0 || above == f.files.Base {
			break
		}
		if f.matches(above) {
			return true
		}
	}
	return false
}

func (f *Finder) matches(path string) bool {
	return slices.ContainsFunc(f.exclude, func(glob string) bool {
		if filepath.IsAbs(filepath.FromSlash(glob)) {
			return doublestar.MatchUnvalidated(glob, filepath.ToSlash(path))
		}
		return doublestar.MatchUnvalidated(glob, f.files.Show(path))
	})
}
