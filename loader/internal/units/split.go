package units

import (
	"crypto/sha256"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
)

// File is a plain manifest file, by its absolute path.
type File struct {
	Path    string
	Objects []*manifest.Object
}

// Group is the plain files of one unit, as indexes into those given to Split.
type Group struct {
	// Path is the folder that holds the files, or the one file of a folder
	// that had to be split.
	Path  string
	Files []int
}

// Split keeps plain files together, but for each folder in which two of them
// define an object differently. That folder is split into its subfolders and
// its own files, and those files from each other if they are the ones.
func Split(files []File) []Group {
	if len(files) == 0 {
		return nil
	}
	s := splitter{files: files, versions: contested(files)}
	all := make([]int, len(files))
	for i := range all {
		all[i] = i
	}
	s.add(s.gather(all))
	return s.groups
}

type splitter struct {
	files []File
	// versions holds, by file, its definition of each object that has several.
	versions []map[finding.Object][sha256.Size]byte
	groups   []Group
}

func contested(files []File) []map[finding.Object][sha256.Size]byte {
	count := map[finding.Object]int{}
	for _, file := range files {
		for _, object := range file.Objects {
			count[object.Ref]++
		}
	}
	versions := make([]map[finding.Object][sha256.Size]byte, len(files))
	for i, file := range files {
		for _, object := range file.Objects {
			if count[object.Ref] < 2 {
				continue
			}
			if versions[i] == nil {
				versions[i] = map[finding.Object][sha256.Size]byte{}
			}
			versions[i][object.Ref] = object.Digest()
		}
	}
	return versions
}

// gather splits off what clashes, and returns the files that stay together.
func (s *splitter) gather(files []int) []int {
	if !s.clash(files) {
		return files
	}
	dir := s.folder(files)
	var own []int
	below := map[string][]int{}
	for _, i := range files {
		relative, _ := filepath.Rel(dir, s.files[i].Path)
		if name, _, nested := strings.Cut(relative, string(filepath.Separator)); nested {
			below[name] = append(below[name], i)
		} else {
			own = append(own, i)
		}
	}
	var parts [][]int
	for _, name := range slices.Sorted(maps.Keys(below)) {
		parts = append(parts, s.gather(below[name]))
	}
	if rest := slices.Concat(append(parts, own)...); !s.clash(rest) {
		slices.Sort(rest)
		return rest
	}
	for _, part := range parts {
		s.add(part)
	}
	if !s.clash(own) {
		s.add(own)
		return nil
	}
	for _, i := range own {
		s.groups = append(s.groups, Group{s.files[i].Path, []int{i}})
	}
	return nil
}

func (s *splitter) add(files []int) {
	if len(files) > 0 {
		s.groups = append(s.groups, Group{s.folder(files), files})
	}
}

func (s *splitter) clash(files []int) bool {
	seen := map[finding.Object][sha256.Size]byte{}
	for _, i := range files {
		for ref, digest := range s.versions[i] {
			if other, defined := seen[ref]; defined && other != digest {
				return true
			}
			seen[ref] = digest
		}
	}
	return false
}

// folder is the deepest one that holds all the files.
func (s *splitter) folder(files []int) string {
	dir := filepath.Dir(s.files[files[0]].Path)
	for _, i := range files {
		for !disk.Within(s.files[i].Path, dir) && dir != filepath.Dir(dir) {
			dir = filepath.Dir(dir)
		}
	}
	return dir
}
