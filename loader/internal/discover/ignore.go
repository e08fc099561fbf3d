package discover

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/source"
)

const (
	gitIgnoreFile  = ".gitignore"
	fluxIgnoreFile = ".sourceignore"
)

// ignores are the patterns, in the syntax of .gitignore, that apply to a folder.
type ignores []gitignore.Pattern

// ignoresAbove gives the patterns for a search of root. If they ignore root itself, none apply,
// because the user asked for it all the same.
func ignoresAbove(files disk.FS, root string) ignores {
	top, found := files.Repository(root)
	if !found {
		return nil
	}
	patterns := patternsFrom(files, top, root)
	if patterns.match(root, true) {
		return nil
	}
	return patterns
}

// IsKeptOutOfGit reports whether git would ignore a file or a folder at a path, and does not track one.
func (f *Finder) IsKeptOutOfGit(path string) bool {
	top, found := f.Scope(path)
	return found && patternsFrom(f.files, top, path).match(path, true) && !f.isTracked(path)
}

// patternsFrom reads the patterns from the top of the repository down to the parent of root.
func patternsFrom(files disk.FS, top, root string) ignores {
	// The confinement closes .git, but only patterns are taken from there.
	unconfined := disk.FS{}
	patterns := ignores{}.withFile(unconfined, top, filepath.Join(top, ".git", "info", "exclude"))
	for _, dir := range slices.Backward(slices.Collect(disk.Upward(root))) {
		if dir != root && disk.Within(dir, top) {
			patterns = patterns.withFile(files, dir, filepath.Join(dir, gitIgnoreFile))
		}
	}
	return patterns
}

// withFile adds the patterns of a file, which start at dir.
func (i ignores) withFile(files disk.FS, dir, file string) ignores {
	data, _ := files.Read(file) // Git, too, passes over one that it cannot read.
	return i.withLines(dir, source.Text(data))
}

func (i ignores) withLines(dir, lines string) ignores {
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

func segments(path string) []string {
	return strings.FieldsFunc(filepath.ToSlash(path), func(character rune) bool { return character == '/' })
}

// isTracked reports whether git tracks a file, or something in a folder.
func (f *Finder) isTracked(path string) bool {
	// The edits that make a base come from a commit, so git tracked their files.
	if _, isEdited := f.files.Replace[path]; isEdited || f.files.Folders[path] != nil {
		return true
	}
	top, found := f.files.Repository(filepath.Dir(path))
	if !found {
		return false
	}
	tracked := f.trackedByGit.Get(top, func() func(string) bool { return disk.Tracked(top) })
	return tracked(path)
}

// fluxArtifact is a repository as one of Flux's source objects packs it.
type fluxArtifact struct{ top, patterns string }

// LeftOutByFlux gives what Flux leaves out of the artifact of a repository, by its .sourceignore
// files and by the patterns of the source object.
func (f *Finder) LeftOutByFlux(top, patterns string) Paths {
	return f.ignoredByFlux.Get(fluxArtifact{top, patterns}, func() Paths {
		paths, _ := f.leftOutBelow(top, nil, ignores{}.withLines(top, patterns))
		leftOut := Paths{}
		for _, path := range paths {
			leftOut[path] = true
		}
		return leftOut
	})
}

// leftOutBelow also reports whether all that is in the folder is left out. It judges each file by
// itself, because a pattern can take in again a file of an ignored folder.
func (f *Finder) leftOutBelow(dir string, ofFiles, ofSource ignores) (paths []string, all bool) {
	entries, _ := f.files.ReadDir(dir)
	if hasEntry(entries, fluxIgnoreFile) {
		ofFiles = ofFiles.withFile(f.files, dir, filepath.Join(dir, fluxIgnoreFile))
	}
	patterns := slices.Concat(ofFiles, ofSource)
	all = len(entries) > 0
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		var below []string
		isLeftOut := !entry.IsDir() && patterns.match(path, false)
		if entry.IsDir() && f.isSearchable(entry.Name(), path) {
			below, isLeftOut = f.leftOutBelow(path, ofFiles, ofSource)
		}
		if isLeftOut {
			paths = append(paths, path)
		} else {
			paths = append(paths, below...)
			all = false
		}
	}
	return paths, all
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

// Excluded reports whether the user has excluded a path, or a folder above it.
func (f *Finder) Excluded(path string) bool { return f.matchesAtOrAbove(f.exclude, path) }

func (f *Finder) matchesAtOrAbove(globs []string, path string) bool {
	if len(globs) == 0 {
		return false
	}
	for above := range disk.Upward(path) {
		if above == f.files.Base {
			break
		}
		if f.matches(globs, above) {
			return true
		}
	}
	return false
}

func (f *Finder) matches(globs []string, path string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		if filepath.IsAbs(filepath.FromSlash(glob)) {
			return doublestar.MatchUnvalidated(glob, filepath.ToSlash(path))
		}
		return doublestar.MatchUnvalidated(glob, f.files.Show(path))
	})
}
