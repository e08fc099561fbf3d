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

const commitPrefix = "sha1:"

var shortCommit = regexp.MustCompile(`^[0-9a-f]{7,40}$`)

// loginKey finds a request's login in its context, as go-git has one HTTP client for the process.
type loginKey struct{}

type loginOfContext struct{}

func (loginOfContext) RoundTrip(request *http.Request) (*http.Response, error) {
	if l, ok := request.Context().Value(loginKey{}).(login); ok {
		return l.RoundTrip(request)
	}
	return nil, errors.New("the request belongs to no download")
}

var installHTTP = sync.OnceFunc(func() {
	for _, scheme := range []string{"http", "https"} {
		gitclient.InstallProtocol(scheme, githttp.NewClient(&http.Client{Transport: loginOfContext{}}))
	}
})

// clone keeps the files of one commit, without history or submodules.
func (c *client) clone(ctx context.Context, source remote.Source, pin remote.Pin) (remote.Pin, error) {
	address := source.URL
	switch endpoint, err := transport.NewEndpoint(address); {
	case err != nil || endpoint.Protocol == "file":
		// go-git would start the git program for a local path.
		return pin, errors.New("only repositories on http, https, ssh and git addresses are fetched")
	case strings.HasPrefix(endpoint.Protocol, "http"):
		l, err := c.loginTo(address)
		if err != nil {
			return pin, err
		}
		installHTTP()
		ctx, address = context.WithValue(ctx, loginKey{}, l), l.origin.String()
	case c.anonymous:
		return pin, errNeedsHTTPS
	}
	err := c.addEntry(func(scratch string) (made, entry string, err error) {
		repository, err := git.Init(
			filesystem.NewStorage(osfs.New(filepath.Join(scratch, "git")), cache.NewObjectLRUDefault()),
			nil,
		)
		if err != nil {
			return "", "", err
		}
		origin := git.NewRemote(
			repository.Storer,
			&gitconfig.RemoteConfig{Name: git.DefaultRemoteName, URLs: []string{address}},
		)
		listed, err := origin.ListContext(ctx, &git.ListOptions{PeelingOption: git.AppendPeeled})
		if err != nil {
			return "", "", err
		}
		tips := tipsOf(listed)
		if pin.Digest == "" {
			pin, err = chooseCommit(source.Version, tips)
			if err != nil {
				return "", "", err
			}
		}
		entry = c.store.Entry(remote.Git, pin.Digest)
		if c.holds(remote.Git, pin.Digest) {
			return entry, entry, nil
		}
		commit, err := download(ctx, repository, origin, pin, tips)
		if err != nil {
			return "", "", err
		}
		made, pin.Digest = filepath.Join(scratch, "files"), commitPrefix+commit.Hash.String()
		return made, c.store.Entry(
				remote.Git,
				pin.Digest,
			), fillFolder(
				made,
				func(f *folder) error { return f.addCommit(commit) },
			)
	})
	return pin, err
}

// tipsOf gives the commit of each reference, through annotated tags and HEAD.
func tipsOf(listed []*plumbing.Reference) map[string]string {
	tips := map[string]string{}
	for _, reference := range listed {
		if name, peeled := strings.CutSuffix(reference.Name().String(), "^{}"); peeled || tips[name] == "" {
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
	if shortCommit.MatchString(wanted) {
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

// download asks for as little as the server allows: one tip, one commit, or all history.
func download(
	ctx context.Context,
	repository *git.Repository,
	origin *git.Remote,
	pin remote.Pin,
	tips map[string]string,
) (*object.Commit, error) {
	hash := strings.TrimPrefix(pin.Digest, commitPrefix)
	wanted := hash
	err := git.ErrExactSHA1NotSupported
	if tips[pin.Version] == hash {
		wanted = pin.Version
	}
	if plumbing.IsHash(hash) {
		err = origin.FetchContext(
			ctx,
			&git.FetchOptions{
				RefSpecs: []gitconfig.RefSpec{gitconfig.RefSpec(wanted + ":refs/wanted")},
				Depth:    1,
				Tags:     git.NoTags,
			},
		)
	}
	if errors.Is(err, git.ErrExactSHA1NotSupported) {
		err = origin.FetchContext(
			ctx,
			&git.FetchOptions{RefSpecs: []gitconfig.RefSpec{"+refs/heads/*:refs/heads/*"}, Tags: git.AllTags},
		)
	}
	if err != nil {
		return nil, err
	}
	resolved, err := repository.ResolveRevision(plumbing.Revision(hash))
	if err != nil {
		return nil, fmt.Errorf("it has no commit %s", hash)
	}
	return repository.CommitObject(*resolved)
}

func (f *folder) addCommit(commit *object.Commit) error {
	files, err := commit.Files()
	if err != nil {
		return err
	}
	return files.ForEach(func(file *object.File) error {
		contents, err := file.Reader()
		if err != nil {
			return err
		}
		defer contents.Close()
		if file.Mode != filemode.Symlink {
			return f.addFile(file.Name, file.Size, contents)
		}
		target, err := io.ReadAll(io.LimitReader(contents, 4096))
		return cmp.Or(err, f.addLink(file.Name, string(target)))
	})
}
