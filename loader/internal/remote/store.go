package remote

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/schedlint/schedlint/internal/disk"
)

// Store finds sources that are at hand. Its fields are exported so that it can
// be sent to a renderer. The zero value finds none.
type Store struct {
	// Cache and the paths of Mappings are absolute.
	Cache    string
	Mappings []Mapping
	Pins     Lock `json:"-"`
}

// Mapping says that the sources whose URL matches a glob are at a local path.
type Mapping struct{ URL, Chart, Path string }

// Find gives a source's path, or "".
func (s Store) Find(files disk.FS, source Source) string {
	return cmp.Or(s.Mapped(files, source), s.Cached(files, source))
}

// Mapped gives the path of the first mapping that matches, or "".
func (s Store) Mapped(files disk.FS, source Source) string {
	address := trimmed(source.Address())
	for _, mapping := range s.Mappings {
		glob := trimmed(mapping.URL)
		matches := disk.MatchAcross(glob, address) ||
			source.Chart != "" && disk.MatchAcross(glob, address+"/"+source.Chart)
		if !matches || mapping.Chart != "" && mapping.Chart != cmp.Or(source.Chart, path.Base(address)) {
			continue
		}
		inside := filepath.Join(mapping.Path, source.Chart)
		switch {
		case source.Kind == File && files.IsDir(mapping.Path):
			// The glob is that of a repository, of which this is a download.
		case source.Kind == Chart && files.IsFile(filepath.Join(inside, "Chart.yaml")) && disk.Within(inside, mapping.Path):
			return inside
		default:
			return mapping.Path
		}
	}
	return ""
}

func trimmed(address string) string {
	return strings.TrimSuffix(strings.TrimRight(address, "/"), ".git")
}

// Cached gives the entry that the lock pins a source to, or "" if that is missing or damaged.
func (s Store) Cached(files disk.FS, source Source) string {
	if pin, pinned := s.Pins[source.Key()]; pinned && s.Intact(files, source.Kind, pin.Digest) {
		return s.Entry(source.Kind, pin.Digest)
	}
	return ""
}

// Intact reports whether the cache has a chart or a file with its digest, or has a folder.
// Reading all of a repository's files would slow every check, so only fetch does that.
func (s Store) Intact(files disk.FS, kind Kind, digest string) bool {
	if kind == Git || kind == Artifact {
		return files.IsDir(s.Entry(kind, digest))
	}
	data, err := files.Read(s.Entry(kind, digest))
	return err == nil && fmt.Sprintf("sha256:%x", sha256.Sum256(data)) == digest
}

// Entry is where the cache keeps some content.
func (s Store) Entry(kind Kind, digest string) string {
	return filepath.Join(
		s.Cache,
		strings.Replace(digest, ":", "-", 1)+map[Kind]string{Chart: ".tgz", File: ".yaml"}[kind],
	)
}

// Entries lists those that the lock pins.
func (s Store) Entries() (paths []string) {
	for key, pin := range s.Pins {
		paths = append(paths, s.Entry(key.Kind, pin.Digest))
	}
	return paths
}

// Escapes reports whether something that was downloaded, at from, names a path
// outside itself.
func (s Store) Escapes(from, path string) bool {
	if s.Cache == "" || !disk.Within(from, s.Cache) {
		return false
	}
	entry, _, _ := strings.Cut(disk.Relative(s.Cache, from), "/")
	return !disk.Within(path, filepath.Join(s.Cache, entry))
}
