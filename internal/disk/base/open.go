package base

import (
	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/storage/filesystem"
	"github.com/go-git/go-git/v5/storage/filesystem/dotgit"
)

// store also reads the objects that a clone borrows from others, as those of CI runners
// do. The library would read a lender's whole index again for each object.
type store struct {
	*filesystem.Storage
	lenders []*filesystem.ObjectStorage
}

func (s store) EncodedObject(kind plumbing.ObjectType, hash plumbing.Hash) (plumbing.EncodedObject, error) {
	for _, lender := range s.lenders {
		if found, err := lender.EncodedObject(kind, hash); err == nil {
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
	lenders, _ := dotgit.NewWithOptions(
		s.Filesystem(),
		dotgit.Options{AlternatesFS: osfs.New("/")},
	).Alternates() // Most clones have none.
	for _, lender := range lenders {
		s.lenders = append(s.lenders, filesystem.NewObjectStorage(lender, cache.NewObjectLRUDefault()))
	}
	repository.Storer = s
	return repository, nil
}
