package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5"
	gitconfig "github.com/go-git/go-git/v5/config"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/plumbing/transport"
	gitclient "github.com/go-git/go-git/v5/plumbing/transport/client"
	githttp "github.com/go-git/go-git/v5/plumbing/transport/http"
	"github.com/go-git/go-git/v5/storage/filesystem"

	"github.com/schedlint/schedlint/loader/internal/remote"
)

const (
	// commitPrefix makes a digest of a commit's hash.
	commitPrefix = "sha1:"
	// maxLinkTarget is the longest path that Linux takes.
	maxLinkTarget = 4096
)

// commitHash matches a whole hash, or an abbreviated one.
var commitHash = regexp.MustCompile(`^[0-9a-f]{7,40}$`)

// loginKey finds a request's login in its context, as go-git has one HTTP client for the process.
type loginKey struct{}

// contextLoginTransport sends each request through the login in its context.
type contextLoginTransport struct{}

func (contextLoginTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if l, ok := request.Context().Value(loginKey{}).(login); ok {
		return l.RoundTrip(request)
	}
	return nil, errors.New("the request belongs to no download")
}

var installHTTP = sync.OnceFunc(func() {
	for _, scheme := range []string{"http", "https"} {
		httpClient := &http.Client{Transport: contextLoginTransport{}}
		gitclient.InstallProtocol(scheme, githttp.NewClient(httpClient))
	}
})

// getFromGit caches the files of one commit, without history or submodules.
func (c *client) getFromGit(ctx context.Context, source remote.Source, pin remote.Pin) (remote.Pin, error) {
	ctx, address, err := c.gitAccess(ctx, source.URL)
	if err != nil {
		return pin, err
	}
	scratch, cleanUp, err := c.newScratch()
	if err != nil {
		return pin, err
	}
	defer cleanUp()
	clone, err := newGitClone(ctx, filepath.Join(scratch, "git"), address)
	if err != nil {
		return pin, err
	}
	if pin.Digest == "" {
		pin, err = chooseCommit(source.Version, clone.tips)
		if err != nil {
			return pin, err
		}
	}
	if c.hasIntact(remote.Git, pin.Digest) {
		return pin, nil
	}
	commit, err := clone.download(ctx, pin)
	if err != nil {
		return pin, err
	}
	pin.Digest = commitPrefix + commit.Hash.String() // The one that was asked for may be abbreviated.
	files := filepath.Join(scratch, "files")
	addCommit := func(f *folder) error { return f.addTree(clone.repository, "", commit.TreeHash) }
	if err := fillFolder(files, addCommit); err != nil {
		return pin, err
	}
	return pin, moveIntoCache(files, c.store.Entry(remote.Git, pin.Digest))
}

// gitAccess checks that the client may use an address. For http and https, it moves the login into the context.
func (c *client) gitAccess(ctx context.Context, address string) (context.Context, string, error) {
	endpoint, err := transport.NewEndpoint(address)
	// go-git would start the git program for a local path.
	if err != nil || endpoint.Protocol == "file" {
		return ctx, "", errors.New("only repositories on http, https, ssh and git addresses are fetched")
	}
	if strings.HasPrefix(endpoint.Protocol, "http") {
		l, err := c.loginTo(address)
		if err != nil {
			return ctx, "", err
		}
		installHTTP()
		return context.WithValue(ctx, loginKey{}, l), l.origin.String(), nil
	}
	if c.anonymous {
		return ctx, "", errNeedsHTTPS
	}
	return ctx, address, nil
}

// gitClone is a bare repository, which starts empty.
type gitClone struct {
	repository *git.Repository
	origin     *git.Remote
	// tips holds the commit of each of the origin's references.
	tips map[string]string
}

func newGitClone(ctx context.Context, dir, address string) (*gitClone, error) {
	storage := filesystem.NewStorage(osfs.New(dir), cache.NewObjectLRUDefault())
	repository, err := git.Init(storage, nil)
	if err != nil {
		return nil, err
	}
	config := &gitconfig.RemoteConfig{Name: git.DefaultRemoteName, URLs: []string{address}}
	origin := git.NewRemote(repository.Storer, config)
	references, err := origin.ListContext(ctx, &git.ListOptions{PeelingOption: git.AppendPeeled})
	if err != nil {
		return nil, err
	}
	return &gitClone{repository: repository, origin: origin, tips: tipsOf(references)}, nil
}

// tipsOf gives the commit of each reference, through annotated tags and HEAD.
func tipsOf(listed []*plumbing.Reference) map[string]string {
	tips := map[string]string{}
	for _, reference := range listed {
		// An annotated tag is listed twice, and its commit is the one with the suffix.
		name, isPeeled := strings.CutSuffix(reference.Name().String(), "^{}")
		if isPeeled || tips[name] == "" {
			tips[name] = reference.Hash().String()
		}
	}
	for _, reference := range listed {
		if reference.Type() == plumbing.SymbolicReference {
			tips[reference.Name().String()] = tips[reference.Target().String()]
		}
	}
	return tips
}

// chooseCommit takes a reference, a commit, or else the highest tag in a range.
func chooseCommit(wanted string, tips map[string]string) (remote.Pin, error) {
	wanted = cmp.Or(wanted, "HEAD")
	for _, name := range []string{wanted, "refs/tags/" + wanted, "refs/heads/" + wanted} {
		if tips[name] != "" {
			return remote.Pin{Version: name, Digest: commitPrefix + tips[name]}, nil
		}
	}
	if commitHash.MatchString(wanted) {
		return remote.Pin{Digest: commitPrefix + wanted}, nil
	}
	var tags []string
	for _, name := range slices.Sorted(maps.Keys(tips)) {
		if tag, isTag := strings.CutPrefix(name, "refs/tags/"); isTag {
			tags = append(tags, tag)
		}
	}
	if tag, found := remote.Choose(wanted, tags); found {
		return chooseCommit("refs/tags/"+tag, tips)
	}
	return remote.Pin{}, errors.New("it has no such branch, tag or commit")
}

func (g *gitClone) download(ctx context.Context, pin remote.Pin) (*object.Commit, error) {
	hash := strings.TrimPrefix(pin.Digest, commitPrefix)
	if err := g.fetchLeast(ctx, pin.Version, hash); err != nil {
		return nil, err
	}
	resolved, err := g.repository.ResolveRevision(plumbing.Revision(hash))
	if err != nil {
		return nil, fmt.Errorf("it has no commit %s", hash)
	}
	return g.repository.CommitObject(*resolved)
}

// fetchLeast asks for as little as the server allows: the reference if that is
// still at the commit, else the commit by its whole hash, else all history.
func (g *gitClone) fetchLeast(ctx context.Context, reference, hash string) error {
	if plumbing.IsHash(hash) {
		wanted := hash
		if g.tips[reference] == hash {
			wanted = reference
		}
		oneCommit := []gitconfig.RefSpec{gitconfig.RefSpec(wanted + ":refs/wanted")}
		err := g.origin.FetchContext(ctx, &git.FetchOptions{RefSpecs: oneCommit, Depth: 1, Tags: git.NoTags})
		if !errors.Is(err, git.ErrExactSHA1NotSupported) {
			return err
		}
	}
	allBranches := []gitconfig.RefSpec{"+refs/heads/*:refs/heads/*"}
	return g.origin.FetchContext(ctx, &git.FetchOptions{RefSpecs: allBranches, Tags: git.AllTags})
}

// addTree walks by itself, since the library's walker refuses names that git takes.
func (f *folder) addTree(repository *git.Repository, dir string, hash plumbing.Hash) error {
	tree, err := repository.TreeObject(hash)
	if err != nil {
		return err
	}
	for _, entry := range tree.Entries {
		if strings.EqualFold(entry.Name, git.GitDirName) {
			continue // Git would not check it out.
		}
		switch name := dir + entry.Name; entry.Mode {
		case filemode.Submodule: // Loading reports what it would have held.
		case filemode.Dir:
			err = f.prepareFor(name, 0)
			if err == nil {
				err = f.addTree(repository, name+"/", entry.Hash)
			}
		default:
			err = f.addBlob(repository, name, entry)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (f *folder) addBlob(repository *git.Repository, name string, entry object.TreeEntry) error {
	blob, err := repository.BlobObject(entry.Hash)
	if err != nil {
		return err
	}
	contents, err := blob.Reader()
	if err != nil {
		return err
	}
	defer contents.Close()
	if entry.Mode != filemode.Symlink {
		return f.addFile(name, blob.Size, contents)
	}
	target, err := io.ReadAll(io.LimitReader(contents, maxLinkTarget))
	if err != nil {
		return err
	}
	return f.addLink(name, string(target))
}
