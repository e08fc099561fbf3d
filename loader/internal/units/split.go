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

// file is a plain manifest file, by its absolute path.
type file struct {
	path    string
	objects []*manifest.Object
}

// fileSet is the plain files of one unit.
type fileSet struct {
	// path is the folder that holds the files, or the one file of a folder that had to be split.
	path string
	// files are indexes into those given to split.
	files []int
}

// digests holds the digest of one definition of some objects.
type digests map[finding.Object][sha256.Size]byte

// split keeps plain files together, but for each folder in which two of them clash: they define an
// object differently. That folder is split into its subfolders and its own files, and those files
// from each other if they are the ones that clash.
func split(files []file) []fileSet {
	s := splitter{files: files, duplicates: duplicatesIn(files)}
	all := make([]int, len(files))
	for i := range all {
		all[i] = i
	}
	s.addSet(s.splitOffClashes(all))
	return s.sets
}

type splitter struct {
	files []file
	// duplicates holds, by file, its definition of each object that is defined more than once.
	duplicates []digests
	sets       []fileSet
}

func duplicatesIn(files []file) []digests {
	count := map[finding.Object]int{}
	for _, f := range files {
		for _, object := range f.objects {
			count[object.Ref]++
		}
	}
	duplicates := make([]digests, len(files))
	for i, f := range files {
		for _, object := range f.objects {
			if count[object.Ref] < 2 {
				continue
			}
			if duplicates[i] == nil {
				duplicates[i] = digests{}
			}
			duplicates[i][object.Ref] = object.Digest()
		}
	}
	return duplicates
}

// splitOffClashes makes sets of the files that clash, and returns those that stay together.
func (s *splitter) splitOffClashes(files []int) []int {
	if !s.clash(files) {
		return files
	}
	own, bySubfolder := s.partition(files)
	var subfolders [][]int
	for _, name := range slices.Sorted(maps.Keys(bySubfolder)) {
		subfolders = append(subfolders, s.splitOffClashes(bySubfolder[name]))
	}
	rest := append(slices.Concat(subfolders...), own...)
	if !s.clash(rest) {
		slices.Sort(rest)
		return rest
	}
	for _, subfolder := range subfolders {
		s.addSet(subfolder)
	}
	if !s.clash(own) {
		s.addSet(own)
		return nil
	}
	for _, i := range own {
		s.sets = append(s.sets, fileSet{path: s.files[i].path, files: []int{i}})
	}
	return nil
}

// partition tells the files that lie directly in their common folder from those in its subfolders.
func (s *splitter) partition(files []int) (own []int, bySubfolder map[string][]int) {
	dir := s.commonFolder(files)
	bySubfolder = map[string][]int{}
	for _, i := range files {
		if name, _, isNested := strings.Cut(disk.Relative(dir, s.files[i].path), "/"); isNested {
			bySubfolder[name] = append(bySubfolder[name], i)
		} else {
			own = append(own, i)
		}
	}
	return own, bySubfolder
}

func (s *splitter) addSet(files []int) {
	if len(files) > 0 {
		s.sets = append(s.sets, fileSet{path: s.commonFolder(files), files: files})
	}
}

func (s *splitter) clash(files []int) bool {
	seen := digests{}
	for _, i := range files {
		for ref, digest := range s.duplicates[i] {
			if other, defined := seen[ref]; defined && other != digest {
				return true
			}
			seen[ref] = digest
		}
	}
	return false
}

// commonFolder is the deepest one that holds all the files.
func (s *splitter) commonFolder(files []int) string {
	dir := filepath.Dir(s.files[files[0]].path)
	for _, i := range files {
		for !disk.Within(s.files[i].path, dir) && dir != filepath.Dir(dir) {
			dir = filepath.Dir(dir)
		}
	}
	return dir
}
