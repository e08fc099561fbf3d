package base

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/format/index"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/text"
)

var errUnknown = errors.New("there is no such revision or folder")

// unreadableError counts as errUnknown, so that a folder of the name is still tried.
type unreadableError struct{ cause error }

func (e unreadableError) Error() string {
	return "the git repository cannot be read: " + e.cause.Error()
}

func (unreadableError) Is(target error) bool { return target == errUnknown }

// ofRevision compares the work tree with the commit at which HEAD left a revision.
func ofRevision(files disk.FS, name string) (Difference, error) {
	root, found := files.Repository(files.Base)
	if !found {
		return Difference{}, fmt.Errorf("%w, and this is no git repository", errUnknown)
	}
	repository, err := open(root)
	if err != nil {
		return Difference{}, unreadableError{err}
	}
	c := newComparison(repository, root)
	if _, err := repository.Head(); name == "HEAD" && errors.Is(err, plumbing.ErrReferenceNotFound) {
		err = c.compareWorkTree() // Before the first commit, everything is new.
		return c.difference, err
	}
	commit, err := mergeBase(repository, name)
	if err != nil {
		return Difference{}, err
	}
	err = c.compareTree("", commit.TreeHash)
	if errors.Is(err, plumbing.ErrObjectNotFound) {
		const message = "this partial clone lacks files of %.12s; get them with: git diff --stat %.12[1]s"
		return Difference{}, fmt.Errorf(message, commit.Hash)
	}
	if err == nil {
		err = c.compareWorkTree()
	}
	return c.difference, err
}

// comparison is that of one commit with the work tree. Its maps are by the names that git uses.
type comparison struct {
	repository *git.Repository
	root       string
	staged     map[string]*index.Entry
	// inBase holds the files, links and submodules of the commit.
	inBase map[string]bool
	// unchanged holds the links and submodules that are staged as the commit has them.
	unchanged  map[string]bool
	difference Difference
}

func newComparison(repository *git.Repository, root string) *comparison {
	c := &comparison{
		repository: repository,
		root:       root,
		staged:     map[string]*index.Entry{},
		inBase:     map[string]bool{},
		unchanged:  map[string]bool{},
		difference: Difference{Replace: map[string][]byte{}},
	}
	// The index only saves reading files, so one that cannot be read is no fault.
	if entries, err := disk.IndexEntries(disk.GitStorage(root)); err == nil {
		for _, entry := range entries {
			c.staged[entry.Name] = entry
		}
	}
	return c
}

// compareTree finds the files of a folder of the commit that the work tree has changed or lost. The library's
// walker would refuse names that git takes, such as those with a control character.
func (c *comparison) compareTree(folder string, hash plumbing.Hash) error {
	if isLeftOutAsSparse := c.staged[folder] != nil; isLeftOutAsSparse {
		c.inBase[folder] = true
		return nil
	}
	tree, err := c.repository.TreeObject(hash)
	if err != nil {
		return err
	}
	for _, entry := range tree.Entries {
		name := folder + entry.Name
		switch {
		case !filepath.IsLocal(entry.Name) || entry.Name == ".":
			continue // Git would not check it out.
		case entry.Mode == filemode.Dir:
			err = c.compareTree(name+"/", entry.Hash)
		case entry.Mode == filemode.Symlink || !entry.Mode.IsFile():
			c.compareLinkOrSubmodule(name, entry)
		default:
			err = c.compareFile(name, entry.Hash)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", text.Visible(entry.Name), err)
		}
		c.inBase[name] = true
	}
	return nil
}

// compareLinkOrSubmodule only takes note, as these are always read from the work tree.
func (c *comparison) compareLinkOrSubmodule(name string, entry object.TreeEntry) {
	if staged := c.staged[name]; staged != nil && staged.Hash == entry.Hash {
		c.unchanged[name] = true
	} else if entry.Mode == filemode.Symlink {
		c.difference.FromWorkTree = append(c.difference.FromWorkTree, filepath.Join(c.root, name))
	}
}

func (c *comparison) compareFile(name string, blob plumbing.Hash) (err error) {
	path := filepath.Join(c.root, name)
	// A file that git has stopped tracking may be ignored now, and the base must still have it.
	isUntracked := len(c.staged) > 0 && c.staged[name] == nil
	if isUntracked || !holds(path, blob, c.staged[name]) {
		c.difference.Replace[path], err = readBlob(c.repository, blob)
	}
	return err
}

// compareWorkTree finds the files that the commit lacks, and those of the submodules that have changed.
func (c *comparison) compareWorkTree() error {
	current, err := workFiles(c.root, noneTracked) // The tracked ones follow.
	for name, entry := range c.staged {
		if entry.Mode != filemode.Submodule {
			current = append(current, name)
		} else if !c.unchanged[name] {
			c.difference.FromWorkTree = append(c.difference.FromWorkTree, filesBelow(filepath.Join(c.root, name))...)
		}
	}
	added := lists.Filter(current, func(name string) bool { return !c.inBase[name] })
	for _, name := range lists.Union(added) {
		c.difference.Absent = append(c.difference.Absent, filepath.Join(c.root, name))
	}
	return err
}

func filesBelow(dir string) (paths []string) {
	names, _ := workFiles(dir, allTracked) // A submodule need not be checked out.
	for _, name := range names {
		paths = append(paths, filepath.Join(dir, name))
	}
	return paths
}

// holds reports whether a file of the work tree has a blob's contents. Like git, it trusts the
// index for a file that has not been written since, which may have other line ends.
func holds(path string, blob plumbing.Hash, staged *index.Entry) bool {
	info, err := os.Lstat(path)
	if err != nil {
		// A sparse checkout leaves files out without changing them.
		return staged != nil && staged.SkipWorktree
	}
	if !info.Mode().IsRegular() {
		return false
	}
	if staged != nil && isAsStaged(info, staged) {
		return staged.Hash == blob
	}
	data, err := source.ReadFile(path)
	return err == nil && plumbing.ComputeHash(plumbing.BlobObject, data) == blob
}

// isAsStaged does not trust a recent time, since a write in the same tick of the clock would not show.
func isAsStaged(info fs.FileInfo, staged *index.Entry) bool {
	isRecent := time.Since(info.ModTime()) <= 2*time.Second
	return staged.Size == uint32(info.Size()) && staged.ModifiedAt.Equal(info.ModTime()) && !isRecent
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
