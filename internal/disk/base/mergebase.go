package base

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
)

var (
	errShallow = errors.New("this shallow clone lacks the commit at which HEAD left it; " +
		"get that with: git fetch --unshallow")
	errUnrelated = errors.New("it has no history in common with HEAD; " +
		"to compare all the same, check it out with git worktree add, and name that folder")
)

// mergeBase finds where HEAD left a revision.
func mergeBase(repository *git.Repository, name string) (*object.Commit, error) {
	boundary, _ := repository.Storer.Shallow() // Without the list, the advice is only less exact.
	isShallow := len(boundary) > 0
	hash, err := repository.ResolveRevision(plumbing.Revision(name))
	if err != nil {
		command := fetchCommand(repository, name, isShallow)
		return nil, fmt.Errorf("%w; if it is on the remote, get it with: %s", errUnknown, command)
	}
	named, err := repository.CommitObject(*hash)
	if err != nil {
		return nil, err
	}
	head, err := repository.Head()
	if errors.Is(err, plumbing.ErrReferenceNotFound) {
		return named, nil // The branch has no commit yet.
	}
	if err != nil {
		return nil, err
	}
	if common := newestInCommon(repository, head.Hash(), *hash); common != nil {
		return common, nil
	}
	if isShallow {
		return nil, errShallow
	}
	return nil, errUnrelated
}

// fetchCommand gives the git command that would bring a revision into the clone.
func fetchCommand(repository *git.Repository, revision string, isShallow bool) string {
	command := "git fetch"
	if isShallow {
		command += " --unshallow"
	}
	name := revision
	if ancestor := strings.IndexAny(revision, "~^"); ancestor >= 0 {
		name = revision[:ancestor]
	}
	remote, branch, _ := strings.Cut(name, "/")
	if _, err := repository.Remote(remote); err == nil && branch != "" {
		return fmt.Sprintf("%s %s %s:refs/remotes/%s", command, remote, branch, name)
	}
	switch {
	case name == "HEAD":
		return command + " origin"
	case plumbing.IsHash(name):
		return command + " origin " + name
	}
	return fmt.Sprintf("%s origin %s:%[2]s", command, name)
}

// reach says from where a commit has been reached. It is a set of bits.
type reach int

const (
	fromHead reach = 1 << iota
	fromOther
	// fromCommon marks the ancestors of a commit that both have.
	fromCommon
)

func (r reach) has(bits reach) bool { return r&bits == bits }

// newestInCommon walks back from both commits, the newest first, and stops where they
// meet. The library's MergeBase reads the whole history, and fails on a shallow one.
func newestInCommon(repository *git.Repository, head, other plumbing.Hash) *object.Commit {
	reached := map[plumbing.Hash]reach{}
	var queue, common []*object.Commit
	visit := func(hash plumbing.Hash, from reach) {
		if reached[hash].has(from) {
			return
		}
		reached[hash] |= from
		if commit, err := repository.CommitObject(hash); err == nil {
			queue = append(queue, commit)
		}
	}
	mayBeNewest := func(commit *object.Commit) bool { return !reached[commit.Hash].has(fromCommon) }
	newestFirst := func(a, b *object.Commit) int { return b.Committer.When.Compare(a.Committer.When) }

	visit(head, fromHead)
	visit(other, fromOther)
	for slices.ContainsFunc(queue, mayBeNewest) {
		slices.SortStableFunc(queue, newestFirst)
		commit := queue[0]
		queue = queue[1:]
		from := reached[commit.Hash]
		if from == fromHead|fromOther {
			common = append(common, commit)
			from |= fromCommon
		}
		for _, parent := range commit.ParentHashes {
			visit(parent, from)
		}
	}
	if i := slices.IndexFunc(common, mayBeNewest); i >= 0 {
		return common[i]
	}
	return nil
}
