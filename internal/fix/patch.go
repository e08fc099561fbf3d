package fix

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/schedlint/schedlint/internal/disk"
)

// Patch is some changes as `git apply` takes them.
type Patch struct {
	Text string
	// Folder is where to apply it. That is the working folder unless a file lies outside it,
	// since git refuses a path that has ".." or leads through a symbolic link.
	Folder string
	// Withheld are the files whose changes cannot be shown without a secret.
	Withheld []string
}

// NewPatch leaves the secrets out of the lines around each change.
func NewPatch(dir disk.Dir, changes []Change) (patch Patch, err error) {
	paths := make([]string, len(changes))
	for i, change := range changes {
		paths[i], err = filepath.EvalSymlinks(dir.Path(change.Path))
		if err != nil {
			return patch, err
		}
	}
	working := dir.Path(".")
	top := commonAncestor(working, paths)

	var text strings.Builder
	for i, change := range changes {
		name, err := filepath.Rel(top, paths[i])
		if err != nil {
			return patch, err
		}
		if diff, isSafe := fileDiff(filepath.ToSlash(name), change); isSafe {
			text.WriteString(diff)
		} else {
			patch.Withheld = append(patch.Withheld, change.Path)
		}
	}
	patch.Text = text.String()
	patch.Folder, err = filepath.Rel(working, top)
	return patch, err
}

// commonAncestor climbs from a folder to the first one that holds all the paths, or to the root.
func commonAncestor(folder string, paths []string) string {
	for _, path := range paths {
		for !disk.Within(path, folder) && folder != filepath.Dir(folder) {
			folder = filepath.Dir(folder)
		}
	}
	return folder
}

// fileDiff gives one file's part of a patch, unless git could not apply that without a secret line.
func fileDiff(name string, change Change) (diff string, isSafe bool) {
	before := string(change.Before)
	lineCount := countLines(before)
	hunks := hunksOf(excerpt{before: before, after: string(change.After)}, udiff.DefaultContextLines)
	for _, h := range hunks {
		if h.hasSecret() || !h.isAnchored(lineCount) {
			return "", false
		}
	}
	// Without a "diff --git" line, git takes paths from the working folder.
	return unifiedDiff(patchName("a/"+name), patchName("b/"+name), hunks), true
}

// isAnchored reports whether git can find the hunk's place in a file of so many lines. Git takes a hunk
// with no context below it to be at the end of the file, which is wrong if a secret has cut the context.
func (h hunk) isAnchored(lineCount int) bool {
	last := h[len(h)-1]
	endsInContext := last.mark == unchanged
	removesLastLine := last.mark == removed && last.before == lineCount
	addsAtEnd := last.before > lineCount
	return endsInContext || removesLastLine || addsAtEnd
}

// patchName writes a path as git does. It quotes one with special characters, and
// ends one that has spaces with a tab.
func patchName(path string) string {
	switch {
	case strings.ContainsFunc(path, needsEscape):
		return quoteForGit(path)
	case strings.Contains(path, " "):
		return path + "\t"
	}
	return path
}

func needsEscape(r rune) bool {
	const del = 0x7f
	isControl := r < ' ' || r == del
	return isControl || r == '"' || r == '\\'
}

func quoteForGit(path string) string {
	var escaped strings.Builder
	for _, c := range []byte(path) {
		if needsEscape(rune(c)) {
			fmt.Fprintf(&escaped, `\%03o`, c)
		} else {
			escaped.WriteByte(c)
		}
	}
	return `"` + escaped.String() + `"`
}
