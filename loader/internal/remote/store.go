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
	Pins     Lock
}

// Mapping says that the sources whose URL matches a glob are at a local path.
type Mapping struct {
	URL string `json:"url"`
	// Chart, if set, narrows the mapping to one chart.
	Chart string `json:"chart"`
	Path  string `json:"path"`
}

func (m Mapping) matches(source Source) bool {
	address := trimmed(source.Address())
	if m.Chart != "" && m.Chart != cmp.Or(source.Chart, path.Base(address)) {
		return false
	}
	glob := trimmed(m.URL)
	return disk.MatchAcross(glob, address) || source.Chart != "" && disk.MatchAcross(glob, address+"/"+source.Chart)
}

// trimmed drops the endings that make no difference to an address.
func trimmed(address string) string {
	return strings.TrimSuffix(strings.TrimRight(address, "/"), ".git")
}

// Find gives a source's path, or "".
func (s Store) Find(files disk.FS, source Source) string {
	if mapped := s.Mapped(files, source); mapped != "" {
		return mapped
	}
	return s.Cached(files, source)
}

// Mapped gives the path of the first mapping that matches, or "".
func (s Store) Mapped(files disk.FS, source Source) string {
	for _, mapping := range s.Mappings {
		if !mapping.matches(source) {
			continue
		}
		// A checkout of a repository does not stand for a file that is downloaded from it.
		if source.Kind == File && files.IsDir(mapping.Path) {
			continue
		}
		// The path may be a folder of several charts.
		chart := filepath.Join(mapping.Path, source.Chart)
		isInside := source.Kind == Chart && disk.Within(chart, mapping.Path)
		if isInside && files.IsFile(filepath.Join(chart, "Chart.yaml")) {
			return chart
		}
		return mapping.Path
	}
	return ""
}

// Cached gives the entry that the lock pins a source to, or "" if that is missing or damaged.
func (s Store) Cached(files disk.FS, source Source) string {
	pin, isPinned := s.Pins[source.Key()]
	if !isPinned || !s.Intact(files, source.Kind, pin.Digest) {
		return ""
	}
	return s.Entry(source.Kind, pin.Digest)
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
	name := strings.Replace(digest, ":", "-", 1)
	switch kind {
	case Chart:
		name += ".tgz"
	case File:
		name += ".yaml"
	}
	return filepath.Join(s.Cache, name)
}

// Entries lists those that the lock pins.
func (s Store) Entries() (paths []string) {
	for key, pin := range s.Pins {
		paths = append(paths, s.Entry(key.Kind, pin.Digest))
	}
	return paths
}

// InCache reports whether a path was downloaded.
func (s Store) InCache(path string) bool { return s.Cache != "" && disk.Within(path, s.Cache) }

// Escapes reports whether something that was downloaded, at from, names a path outside itself.
func (s Store) Escapes(from, path string) bool {
	if !s.InCache(from) {
		return false
	}
	entry, _, _ := strings.Cut(disk.Relative(s.Cache, from), "/")
	return !disk.Within(path, filepath.Join(s.Cache, entry))
}
