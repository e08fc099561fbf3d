package base

import (
	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/storage/filesystem"
	"github.com/go-git/go-git/v5/storage/filesystem/dotgit"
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

func open(root string) (*git.Repository, error) {
	repository, err := git.PlainOpenWithOptions(root, &git.PlainOpenOptions{EnableDotGitCommonDir: true})
	if err != nil {
		return nil, err
	}
	s := store{Storage: repository.Storer.(*filesystem.Storage)}
	gitDir := dotgit.NewWithOptions(s.Filesystem(), dotgit.Options{AlternatesFS: osfs.New("/")})
	alternates, _ := gitDir.Alternates() // Most clones have none.
	for _, alternate := range alternates {
		s.alternates = append(s.alternates, filesystem.NewObjectStorage(alternate, cache.NewObjectLRUDefault()))
	}
	repository.Storer = s
	return repository, nil
}
