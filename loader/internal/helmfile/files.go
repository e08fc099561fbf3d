package helmfile

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/plan"
)

// reference is a path, a glob or an address, as a helmfile writes it.
type reference struct {
	name, dir string
	at        plan.Place
	// isOptional is set if it is no fault that nothing is there.
	isOptional bool
}

// isOptional reads the first missingFileHandler that some sections have.
func isOptional(sections ...*yaml.Node) bool {
	var handler string
	for _, section := range sections {
		handler = cmp.Or(handler, source.GetString(section, "missingFileHandler"))
	}
	return slices.Contains([]string{"Warn", "Info", "Debug"}, handler)
}

// find gives the files behind a reference or, if they cannot be had here, what that leaves unknown.
// The release is told of a remote source.
func (e *evaluation) find(r *plan.Release, ref reference) (paths []string, unknown string, err error) {
	if what := e.unknowns.In(ref.name); what != "" {
		return nil, what, nil
	}
	if strings.HasPrefix(ref.name, vaultPrefix) {
		return nil, secretBackEnd, nil
	}
	path := e.Files.Join(ref.dir, ref.name)
	if plan.IsAddress(ref.name) {
		wanted, inside := plan.AtAddress(ref.name)
		path = e.Find(r, wanted, inside)
		if path == "" {
			return nil, wanted.String() + ", which has not been fetched", nil
		}
	}
	if what := e.unknownFile(ref.dir, path); what != "" {
		return nil, what, nil
	}
	paths = matches(e.Files, ref.dir, path)
	if len(paths) == 0 && !ref.isOptional {
		return nil, "", ref.at.Problem("the file %s does not exist", source.Quote(ref.name)).Fix("correct the path")
	}
	return paths, "", nil
}

// unknownFile names a file that is kept elsewhere, and is empty for one that the repository has or should have.
func (e *evaluation) unknownFile(dir, path string) string {
	isOutside := e.Files.Check(path) != nil || e.Request.Remotes.Escapes(dir, path)
	if isOutside {
		return filepath.ToSlash(path)
	}
	e.read[path] = true
	if len(matches(e.Files, dir, path)) == 0 && e.isKeptOutOfGit(path) {
		return e.Files.Show(path) + ", which git ignores"
	}
	return ""
}

// matches lists what a path or a glob names, in order.
func matches(files disk.FS, dir, pattern string) []string {
	path := files.Join(dir, pattern)
	if pattern != "" && files.Exists(path) {
		return []string{path}
	}
	if !strings.ContainsAny(pattern, "*?[") {
		return nil
	}
	folder, glob := doublestar.SplitPattern(filepath.ToSlash(path))
	found := files.Glob(filepath.FromSlash(folder), glob)
	slices.Sort(found)
	return found
}

// readText reads a file that a line names.
func (e *evaluation) readText(path string, namedAt plan.Place) (string, error) {
	e.read[path] = true
	data, err := e.Files.Read(path)
	if err != nil {
		return "", namedAt.Problem("cannot read %s: %v", e.Files.Show(path), err).Fix("correct the path")
	}
	return source.Text(data), nil
}

// lineAt gives the text of a line, as it is written.
func (e *evaluation) lineAt(place plan.Place) string {
	lines, isRead := e.lines[place.Path]
	if !isRead {
		data, _ := e.Files.Read(place.Path) // It has been read before.
		lines = strings.Split(source.Text(data), "\n")
		e.lines[place.Path] = lines
	}
	if place.Line < 1 || place.Line > len(lines) {
		return ""
	}
	return lines[place.Line-1]
}
