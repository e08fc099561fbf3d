package disk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/format/index"
	"github.com/go-git/go-git/v5/storage/filesystem"
	"github.com/go-git/go-git/v5/storage/filesystem/dotgit"
)

// GitStorage opens what git keeps for a work tree. The library's own way refuses every extension in the
// config, even one that does not bear on reading, as that of a sparse checkout.
func GitStorage(top string) *filesystem.Storage {
	own := followPointer(top, ".git", "gitdir:")
	common := own
	if Dir(own).IsFile("commondir") {
		common = followPointer(own, "commondir", "")
	}
	files := dotgit.NewRepositoryFilesystem(osfs.New(own), osfs.New(common))
	return filesystem.NewStorage(files, cache.NewObjectLRUDefault())
}

// followPointer gives the folder that a file names after a prefix. A folder stands for itself.
func followPointer(dir, name, prefix string) string {
	data, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		return filepath.Join(dir, name)
	}
	return Dir(dir).Abs(strings.TrimSpace(strings.TrimPrefix(string(data), prefix)))
}

// IndexEntries lists what is staged. In a sparse index, a folder that is left out is one entry whose name ends in a slash.
func IndexEntries(storage *filesystem.Storage) ([]*index.Entry, error) {
	file, err := storage.Filesystem().Open("index")
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var listed index.Index
	err = index.NewDecoder(file).Decode(&listed)
	isSparse := slices.ContainsFunc(listed.Entries, func(e *index.Entry) bool { return strings.HasSuffix(e.Name, "/") })
	// With index.skipHash, git writes no checksum.
	if errors.Is(err, index.ErrInvalidChecksum) || isSparse && errors.Is(err, index.ErrUnknownExtension) {
		err = nil
	}
	return listed.Entries, err
}
