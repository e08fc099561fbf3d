package base

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/format/index"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/source"
)

var errUnknown = errors.New("there is no such revision or folder")

func ofRevision(name string) (Difference, error) {
	files, err := disk.New(nil)
	if err != nil {
		return Difference{}, err
	}
	root, found := files.Repository(files.Base)
	if !found {
		return Difference{}, fmt.Errorf("%w, and this is no git repository", errUnknown)
	}
	repository, err := open(root)
	if err != nil {
		return Difference{}, fmt.Errorf("%w: the git repository cannot be read: %w", errUnknown, err)
	}
	commit, err := mergeBase(repository, name)
	if err != nil {
		return Difference{}, err
	}
	d, err := compare(repository, commit, root)
	if errors.Is(err, plumbing.ErrObjectNotFound) {
		err = fmt.Errorf(
			"this partial clone lacks files of %.12s; get them with: git diff --stat %.12[1]s",
			commit.Hash,
		)
	}
	return d, err
}

func compare(repository *git.Repository, commit *object.Commit, root string) (Difference, error) {
	d := Difference{Replace: map[string][]byte{}}
	inBase := map[string]bool{}
	staged := map[string]*index.Entry{}
	// The index only saves reading files, so one that cannot be read is no fault.
	if listed, err := repository.Storer.Index(); err == nil {
		for _, entry := range listed.Entries {
			staged[entry.Name] = entry
		}
	}
	tree, err := commit.Tree()
	if err != nil {
		return d, err
	}
	// kept holds the links and submodules that are as in the base.
	kept := map[string]bool{}
	walker := object.NewTreeWalker(tree, true, nil)
	defer walker.Close()
	for {
		name, entry, err := walker.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return d, err
		}
		path := filepath.Join(root, name)
		// Links and submodules are taken as the work tree has them.
		inBase[name] = entry.Mode != filemode.Dir
		if !entry.Mode.IsFile() || entry.Mode == filemode.Symlink {
			if entry.Mode != filemode.Dir && staged[name] != nil && staged[name].Hash == entry.Hash {
				kept[name] = true
			} else if entry.Mode == filemode.Symlink {
				d.Borrowed = append(d.Borrowed, path)
			}
			continue
		}
		// A file that git has stopped tracking may be ignored now, and the base must still have it.
		untracked := len(staged) > 0 && staged[name] == nil
		if !untracked && holds(path, entry.Hash, staged[name]) {
			continue
		}
		d.Replace[path], err = readBlob(repository, entry.Hash)
		if err != nil {
			return d, fmt.Errorf("%s: %w", name, err)
		}
	}
	current, err := workFiles(root, noneTracked) // The tracked ones follow.
	for name, entry := range staged {
		if entry.Mode != filemode.Submodule {
			current = append(current, name)
		} else if !kept[name] {
			d.Borrowed = append(d.Borrowed, filesBelow(filepath.Join(root, name))...)
		}
	}
	for _, name := range current {
		if !inBase[name] {
			inBase[name] = true
			d.Absent = append(d.Absent, filepath.Join(root, name))
		}
	}
	return d, err
}

func filesBelow(dir string) (paths []string) {
	names, _ := workFiles(dir, func(string) bool { return true }) // A submodule need not be checked out.
	for _, name := range names {
		paths = append(paths, filepath.Join(dir, name))
	}
	return paths
}

// holds reports whether a file of the work tree is a blob's. Like git, it trusts the
// index for a file that has not been written since, which may have other line ends.
func holds(path string, blob plumbing.Hash, staged *index.Entry) bool {
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() {
		return err != nil && staged != nil && staged.SkipWorktree
	}
	if staged != nil && staged.Size == uint32(info.Size()) && staged.ModifiedAt.Equal(info.ModTime()) &&
		time.Since(info.ModTime()) > 2*time.Second {
		return staged.Hash == blob
	}
	data, err := source.ReadFile(path)
	return err == nil && plumbing.ComputeHash(plumbing.BlobObject, data) == blob
}

func readBlob(repository *git.Repository, hash plumbing.Hash) ([]byte, error) {
	blob, err := repository.BlobObject(hash)
	if err != nil {
		return nil, err
	}
	reader, err := blob.Reader()
	if err != nil {
		return nil, err
	}
	data, err := source.ReadAll(reader)
	return data, errors.Join(err, reader.Close())
}
