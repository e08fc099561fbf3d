package disk

import (
	"errors"
	"io/fs"
	"path/filepath"

	"github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing/format/index"
	"github.com/go-git/go-git/v5/storage/filesystem"
)

// Tracked gives a test for the files that git tracks in a work tree, and for the folders
// that hold them. If the index cannot be read, it takes every path for tracked.
func Tracked(top string) func(path string) bool {
	entries, err := indexEntries(top)
	if err != nil {
		return func(string) bool { return true }
	}
	tracked := map[string]bool{}
	for _, entry := range entries {
		for path := range Upward(filepath.Join(top, entry.Name)) {
			if tracked[path] || !Within(path, top) {
				break
			}
			tracked[path] = true
		}
	}
	return func(path string) bool { return tracked[path] }
}

func indexEntries(top string) ([]*index.Entry, error) {
	repository, err := git.PlainOpenWithOptions(top, &git.PlainOpenOptions{EnableDotGitCommonDir: true})
	if errors.Is(err, git.ErrRepositoryNotExists) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	file, err := repository.Storer.(*filesystem.Storage).Filesystem().Open("index")
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var listed index.Index
	// With index.skipHash, git writes no checksum.
	if err := index.NewDecoder(file).Decode(&listed); err != nil && !errors.Is(err, index.ErrInvalidChecksum) {
		return nil, err
	}
	return listed.Entries, nil
}
