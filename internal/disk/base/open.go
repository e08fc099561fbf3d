package base

import (
	"fmt"
	"strings"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/config"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/storage/filesystem"
	"github.com/go-git/go-git/v5/storage/filesystem/dotgit"

	"github.com/schedlint/schedlint/internal/disk"
)

// store also reads the objects in a clone's alternates, which those of CI runners often have.
// The library would read the whole index of an alternate again for each object.
type store struct {
	*filesystem.Storage
	alternates []*filesystem.ObjectStorage
}

func (s store) EncodedObject(kind plumbing.ObjectType, hash plumbing.Hash) (plumbing.EncodedObject, error) {
	for _, alternate := range s.alternates {
		if found, err := alternate.EncodedObject(kind, hash); err == nil {
			return found, nil
		}
	}
	return s.Storage.EncodedObject(kind, hash)
}

// Config leaves out the extensions, which open has judged.
func (s store) Config() (*config.Config, error) {
	settings, err := s.Storage.Config()
	if err == nil {
		settings.Raw.RemoveSection("extensions")
	}
	return settings, err
}

// unreadableFormats are the values of extensions with which the library would misread a repository.
var unreadableFormats = []struct{ extension, value, what string }{
	{"objectFormat", "sha256", "names its objects by SHA-256"},
	{"refStorage", "reftable", "keeps its branches in a reftable"},
}

func open(root string) (*git.Repository, error) {
	s := store{Storage: disk.GitStorage(root)}
	settings, err := s.Storage.Config()
	if err != nil {
		return nil, err
	}
	for _, format := range unreadableFormats {
		if strings.EqualFold(settings.Raw.Section("extensions").Option(format.extension), format.value) {
			return nil, fmt.Errorf("it %s; check the base out with git worktree add, and name that folder", format.what)
		}
	}
	gitDir := dotgit.NewWithOptions(s.Filesystem(), dotgit.Options{AlternatesFS: osfs.New("/")})
	alternates, _ := gitDir.Alternates() // Most clones have none.
	for _, alternate := range alternates {
		s.alternates = append(s.alternates, filesystem.NewObjectStorage(alternate, cache.NewObjectLRUDefault()))
	}
	return git.Open(s, nil)
}
