package report

import (
	"cmp"
	"path"
	"path/filepath"

	"github.com/schedlint/schedlint/internal/disk"
)

// anchor gives a finding a file, a line and a column, for the formats that
// cannot do without: one result that lacks them fails a whole SARIF upload.
func anchor(f Finding) Location {
	at := f.Location
	for _, related := range f.Related {
		if at.Path == "" {
			at = related.Location
		}
	}
	at.Path = cmp.Or(at.Path, f.Unit, ".")
	at.Line = max(at.Line, 1)
	at.Column = max(at.Column, 1)
	return at
}

// repository turns paths from the working folder into paths from the root of
// the checkout, which are the only ones that a code host knows.
type repository struct {
	// working is where the paths of findings start.
	working string
	root    string
	known   map[string]string
}

func newRepository(options Options) repository {
	r := repository{working: realPath(options.Dir), known: map[string]string{}}
	r.root = realPath(r.onDisk(options.Repository))
	return r
}

// onDisk gives the absolute path of a file that a finding names.
func (r repository) onDisk(name string) string {
	return disk.Dir(r.working).Abs(filepath.FromSlash(name))
}

// path leaves a name as it is if it lies outside the checkout.
func (r repository) path(name string) string {
	if known, ok := r.known[name]; ok {
		return known
	}
	r.known[name] = path.Clean(name)
	candidates := []string{realPath(r.onDisk(name))}
	if !filepath.IsAbs(filepath.FromSlash(name)) {
		// This one serves for a link in the checkout to a file outside it.
		candidates = append(candidates, r.onDisk(name))
	}
	for _, candidate := range candidates {
		if relative, err := filepath.Rel(r.root, candidate); err == nil && filepath.IsLocal(relative) {
			r.known[name] = filepath.ToSlash(relative)
			break
		}
	}
	return r.known[name]
}

// realPath makes name absolute, and resolves the links in the part that exists.
func realPath(name string) string {
	absolute, err := filepath.Abs(name)
	if err != nil {
		return name
	}
	if resolved, err := filepath.EvalSymlinks(absolute); err == nil {
		return resolved
	}
	if parent := filepath.Dir(absolute); parent != absolute {
		return filepath.Join(realPath(parent), filepath.Base(absolute))
	}
	return absolute
}
