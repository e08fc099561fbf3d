package fetch

import (
	"context"
	"net/http"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"
	"oras.land/oras-go/v2/registry/remote/credentials"

	"github.com/schedlint/schedlint/loader/internal/remote"
)

// The limits of one download.
const (
	tries       = 3
	longestTry  = 10 * time.Minute
	largestFile = 100 << 20
	// The indexes of the largest public repositories have some tens of MiB.
	largestIndex    = 256 << 20
	largestUnpacked = 1 << 30
	mostFiles       = 200_000
)

// These are variables so that tests need not wait.
var (
	firstPause     = 500 * time.Millisecond
	longestSilence = 30 * time.Second
)

// client gets sources. It is safe for concurrent use while the pins stay as they are.
type client struct {
	store     remote.Store
	transport http.RoundTripper
	// anonymous is set for a client that has none of the user's logins.
	anonymous    bool
	repositories func() ([]repository, error)
	registries   func() (credentials.Store, error)
	indexes      singleflight.Group
	known        sync.Map // By repository, its index.
}

func newClient(store remote.Store) *client {
	return &client{
		store:        store,
		transport:    newTransport(nil),
		repositories: sync.OnceValues(readRepositories),
		registries:   sync.OnceValues(readRegistries),
	}
}

// newAnonymousClient gets only what anyone on the internet could.
func newAnonymousClient(store remote.Store) *client {
	noLogins := func() (credentials.Store, error) { return credentials.NewMemoryStore(), nil }
	return &client{
		store:        store,
		transport:    newPublicOnly(),
		anonymous:    true,
		repositories: sync.OnceValues(readRepositories),
		registries:   noLogins,
	}
}

// get puts a source into the cache, and gives its pin.
func (c *client) get(ctx context.Context, source remote.Source) (remote.Lock, error) {
	pin, err := c.retry(ctx, source)
	if err != nil && source.MayBeGit() {
		repository, _ := remote.InGit(source.URL)
		if pin, failure := c.retry(ctx, repository); failure == nil {
			return remote.Lock{repository.Key(): pin}, nil
		}
	}
	return remote.Lock{source.Key(): pin}, err
}

func (c *client) retry(ctx context.Context, source remote.Source) (remote.Pin, error) {
	for try, pause := 1, firstPause; ; try, pause = try+1, pause*3 {
		pin, err := c.try(ctx, source, c.store.Pins[source.Key()])
		if try == tries || !isPassing(err) {
			return pin, err
		}
		select {
		case <-ctx.Done():
			return pin, ctx.Err()
		case <-time.After(pause):
		}
	}
}

// try keeps to the pin, unless that is the zero value.
func (c *client) try(ctx context.Context, source remote.Source, pin remote.Pin) (remote.Pin, error) {
	ctx, cancel := context.WithTimeout(ctx, longestTry)
	defer cancel()
	switch source.Kind {
	case remote.Git:
		return c.clone(ctx, source, pin)
	case remote.File:
		return c.file(ctx, source, pin)
	}
	repository, err := c.repositoryOf(source.URL)
	switch {
	case err != nil:
		return pin, err
	case strings.HasPrefix(repository.URL, "oci://"):
		source.URL = repository.URL
		return c.pull(ctx, source, pin)
	}
	return c.chart(ctx, repository, source, pin)
}
