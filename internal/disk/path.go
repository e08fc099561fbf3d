package disk

import (
	"iter"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Stdin stands for standard input wherever a path is expected.
const Stdin = "<stdin>"

// Abs is Join for a path that starts at the working folder.
func (f FS) Abs(path string) string { return f.Join(f.Base, path) }

// Join makes a path that starts at dir absolute, and resolves its links, so that each file has one name.
func (f FS) Join(dir, path string) string {
	path = filepath.FromSlash(path)
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	return f.Real(path)
}

// Show writes a path as reports do: from the working folder, with slashes.
func (f FS) Show(path string) string { return Relative(f.Base, path) }

// Relative writes a path from dir, with slashes.
func Relative(dir, path string) string {
	if relative, err := filepath.Rel(dir, path); err == nil {
		path = relative
	}
	return filepath.ToSlash(path)
}

// Within reports whether path is dir or lies below it.
func Within(path, dir string) bool {
	const separator = string(filepath.Separator)
	return path == dir || strings.HasPrefix(path, strings.TrimSuffix(dir, separator)+separator)
}

// Upward yields dir and then each folder above it.
func Upward(dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		current := dir
		for yield(current) && current != filepath.Dir(current) {
			current = filepath.Dir(current)
		}
	}
}

// MatchAcross matches a glob in which a star also crosses slashes.
func MatchAcross(glob, name string) bool {
	// The slashes are swapped for a character that is nothing special to a glob.
	withoutSlashes := func(text string) string { return strings.ReplaceAll(text, "/", "\x00") }
	matched, _ := doublestar.Match(withoutSlashes(glob), withoutSlashes(name)) // A bad glob matches nothing.
	return matched
}
