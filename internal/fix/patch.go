package fix

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// Patch returns the changes as a patch for `git apply`, and the folder to
// apply it in. That is the working folder unless a file lies outside it, since
// git refuses a path that climbs, as it does one through a symbolic link.
func Patch(changes []Change) (patch, folder string, err error) {
	working, err := realPath(".")
	if err != nil {
		return "", "", err
	}
	base, paths := working, make([]string, len(changes))
	for i, change := range changes {
		if paths[i], err = realPath(change.Path); err != nil {
			return "", "", err
		}
		for !strings.HasPrefix(paths[i], strings.TrimSuffix(base, string(os.PathSeparator))+string(os.PathSeparator)) && base != filepath.Dir(base) {
			base = filepath.Dir(base)
		}
	}
	var text strings.Builder
	for i, change := range changes {
		name, err := filepath.Rel(base, paths[i])
		if err != nil {
			return "", "", err
		}
		before, name := string(change.Before), filepath.ToSlash(name)
		// Without a "diff --git" line, git takes paths from the working folder.
		diff, err := udiff.ToUnified(patchName("a/"+name), patchName("b/"+name), before, udiff.Lines(before, string(change.After)), udiff.DefaultContextLines)
		if err != nil {
			return "", "", err
		}
		text.WriteString(diff)
	}
	folder, err = filepath.Rel(working, base)
	return text.String(), folder, err
}

func realPath(path string) (string, error) {
	working, err := os.Getwd()
	if err != nil {
		return "", err
	}
	if !filepath.IsAbs(path) {
		if working, err = filepath.EvalSymlinks(working); err != nil {
			return "", err
		}
		path = filepath.Join(working, path)
	}
	return filepath.EvalSymlinks(path)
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
