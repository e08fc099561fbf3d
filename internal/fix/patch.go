package fix

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/schedlint/schedlint/internal/disk"
)

// Patch is some changes as `git apply` takes them.
type Patch struct {
	Text string
	// Folder is where to apply it. That is the working folder unless a file lies outside it,
	// since git refuses a path that climbs, as it does one through a symbolic link.
	Folder string
	// Withheld are the files whose changes cannot be shown without a secret.
	Withheld []string
}

// NewPatch leaves the secrets out of the lines around each change.
func NewPatch(dir disk.Dir, changes []Change) (patch Patch, err error) {
	working := dir.Path(".")
	base := working
	paths := make([]string, len(changes))
	for i, change := range changes {
		paths[i], err = filepath.EvalSymlinks(dir.Path(change.Path))
		if err != nil {
			return patch, err
		}
		for !disk.Within(paths[i], base) && base != filepath.Dir(base) {
			base = filepath.Dir(base)
		}
	}
	var text strings.Builder
	for i, change := range changes {
		name, err := filepath.Rel(base, paths[i])
		if err != nil {
			return patch, err
		}
		before, name := string(change.Before), filepath.ToSlash(name)
		hunks := hunksOf(before, string(change.After), udiff.DefaultContextLines)
		lines := len(slices.Collect(strings.Lines(before)))
		if slices.ContainsFunc(hunks, func(h hunk) bool { return h.changesSecret() || !h.isAnchored(lines) }) {
			patch.Withheld = append(patch.Withheld, change.Path)
			continue
		}
		// Without a "diff --git" line, git takes paths from the working folder.
		text.WriteString(unified(patchName("a/"+name), patchName("b/"+name), hunks))
	}
	patch.Text = text.String()
	patch.Folder, err = filepath.Rel(working, base)
	return patch, err
}

// isAnchored reports whether git finds the hunk's place in a file of so many lines. It
// takes one that ends in a change to be at the end of the file.
func (h hunk) isAnchored(lines int) bool {
	last := h[len(h)-1]
	return !last.changed() || last.mark == '-' && last.before == lines || last.before > lines
}

// patchName writes a path as git does: a tab ends one with spaces, and one
// with control characters is quoted.
func patchName(path string) string {
	special := func(r rune) bool { return r < ' ' || r == 0x7f || r == '"' || r == '\\' }
	if !strings.ContainsFunc(path, special) {
		if strings.Contains(path, " ") {
			return path + "\t"
		}
		return path
	}
	var quoted strings.Builder
	for _, c := range []byte(path) {
		if special(rune(c)) {
			fmt.Fprintf(&quoted, `\%03o`, c)
		} else {
			quoted.WriteByte(c)
		}
	}
	return `"` + quoted.String() + `"`
}
