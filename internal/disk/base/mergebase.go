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

// mergeBase finds where HEAD left a revision.
func mergeBase(repository *git.Repository, name string) (*object.Commit, error) {
	cuts, _ := repository.Storer.Shallow() // Without the list, the advice is only less exact.
	hash, err := repository.ResolveRevision(plumbing.Revision(name))
	if err != nil {
		return nil, fmt.Errorf(
			"%w; if it is on the remote, get it with: %s",
			errUnknown,
			fetchCommand(repository, name, len(cuts) > 0),
		)
	}
	named, err := repository.CommitObject(*hash)
	if err != nil {
		return nil, err
	}
	head, err := repository.Head()
	if errors.Is(err, plumbing.ErrReferenceNotFound) {
		return named, nil // The branch has no commit yet.
	} else if err != nil {
		return nil, err
	}
	switch common := newestInCommon(repository, head.Hash(), *hash); {
	case common != nil:
		return common, nil
	case len(cuts) > 0:
		return nil, errors.New(
			"this shallow clone lacks the commit at which HEAD left it; get that with: git fetch --unshallow",
		)
	}
	return nil, errors.New(
		"it has no history in common with HEAD; to compare all the same, check it out with git worktree add, and name that folder",
	)
}

func fetchCommand(repository *git.Repository, name string, shallow bool) string {
	command := "git fetch"
	if shallow {
		command += " --unshallow"
	}
	name = name[:strings.IndexAny(name+"~", "~^")]
	remote, branch, _ := strings.Cut(name, "/")
	switch _, err := repository.Remote(remote); {
	case err == nil && branch != "":
		return fmt.Sprintf("%s %s %s:refs/remotes/%s", command, remote, branch, name)
	case name == "HEAD" || plumbing.IsHash(name):
		return strings.TrimSuffix(command+" origin "+name, " HEAD")
	}
	return fmt.Sprintf("%s origin %s:%[2]s", command, name)
}

// newestInCommon walks back from both commits, the newest first, and stops where they
// meet. The library's MergeBase reads the whole history, and fails on a shallow one.
func newestInCommon(repository *git.Repository, head, other plumbing.Hash) *object.Commit {
	const fromHead, fromOther, belowCommon = 1, 2, 4
	marks := map[plumbing.Hash]int{}
	var queue, common []*object.Commit
	reach := func(hash plumbing.Hash, mark int) {
		if marks[hash]&mark == mark {
			return
		}
		marks[hash] |= mark
		if commit, err := repository.CommitObject(hash); err == nil {
			queue = append(queue, commit)
		}
	}
	reach(head, fromHead)
	reach(other, fromOther)
	for slices.ContainsFunc(queue, func(c *object.Commit) bool { return marks[c.Hash]&belowCommon == 0 }) {
		slices.SortStableFunc(
			queue,
			func(a, b *object.Commit) int { return b.Committer.When.Compare(a.Committer.When) },
		)
		commit := queue[0]
		mark := marks[commit.Hash]
		queue = queue[1:]
		if mark == fromHead|fromOther {
			common = append(common, commit)
			mark = mark | belowCommon
		}
		for _, parent := range commit.ParentHashes {
			reach(parent, mark)
		}
	}
	for _, commit := range common {
		if marks[commit.Hash]&belowCommon == 0 {
			return commit
		}
	}
	return nil
}
