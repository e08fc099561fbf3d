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
	patterns := ignores{}.with(files, top, filepath.Join(top, ".git", "info", "exclude"))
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
	i = slices.Clip(i)
	for line := range strings.SplitSeq(source.Text(data), "\n") {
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

func cleanGlobs(globs []string) ([]string, error) {
	cleaned := make([]string, len(globs))
	for i, glob := range globs {
		if cleaned[i] = path.Clean(glob); !doublestar.ValidatePattern(cleaned[i]) {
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
