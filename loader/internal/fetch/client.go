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

const parallelDownloads = 8

// The limits of one download.
const (
	maxTries   = 3
	maxTryTime = 10 * time.Minute
	maxSilence = 30 * time.Second
	// firstPause comes before the second try. Each later pause is three times the last.
	firstPause = 500 * time.Millisecond

	maxFileSize = 100 << 20
	// The indexes of the largest public repositories have some tens of MiB.
	maxIndexSize    = 256 << 20
	maxUnpackedSize = 1 << 30
	maxFiles        = 200_000
)

// client gets sources. It is safe for concurrent use while the pins stay as they are.
type client struct {
	store     remote.Store
	transport http.RoundTripper
	// anonymous is set for a client that has none of the user's logins.
	anonymous bool
	// helmRepositories and registryLogins read the user's settings when first needed.
	helmRepositories func() ([]helmRepository, error)
	registryLogins   func() (credentials.Store, error)
	// indexes holds an *index by its address, and indexDownloads those that are on their way.
	indexes        sync.Map
	indexDownloads singleflight.Group
	// notBefore is that of a patient transport.
	notBefore sync.Map
}

func newClient(store remote.Store) *client {
	return &client{
		store:            store,
		transport:        newTransport(nil),
		helmRepositories: sync.OnceValues(readHelmRepositories),
		registryLogins:   sync.OnceValues(readRegistryLogins),
	}
}

// newAnonymousClient gets only what anyone on the internet could.
func newAnonymousClient(store remote.Store) *client {
	noLogins := func() (credentials.Store, error) { return credentials.NewMemoryStore(), nil }
	return &client{
		store:            store,
		transport:        newPublicOnly(),
		anonymous:        true,
		helmRepositories: sync.OnceValues(readHelmRepositories),
		registryLogins:   noLogins,
	}
}

// get puts a source into the cache, and gives a lock that holds only its pin.
// A plain URL that cannot be had as a file is tried as a git repository, as Kustomize does.
func (c *client) get(ctx context.Context, source remote.Source) (remote.Lock, error) {
	pin, err := c.getWithRetries(ctx, source)
	if err != nil && source.MayBeGit() {
		repository, _ := remote.InGit(source.URL)
		if pin, gitErr := c.getWithRetries(ctx, repository); gitErr == nil {
			return remote.Lock{repository.Key(): pin}, nil
		}
	}
	return remote.Lock{source.Key(): pin}, err
}

func (c *client) getWithRetries(ctx context.Context, source remote.Source) (remote.Pin, error) {
	pause := firstPause
	for try := 1; ; try++ {
		pin, err := c.getOnce(ctx, source, c.store.Pins[source.Key()])
		if try == maxTries || !isTransient(err) {
			return pin, err
		}
		if err := sleep(ctx, pause); err != nil {
			return pin, err
		}
		pause *= 3
	}
}

// getOnce gets what the pin names or, if that is the zero value, what the source asks for.
func (c *client) getOnce(ctx context.Context, source remote.Source, pin remote.Pin) (remote.Pin, error) {
	ctx, cancel := context.WithTimeout(ctx, maxTryTime)
	defer cancel()
	switch source.Kind {
	case remote.Git:
		return c.getFromGit(ctx, source, pin)
	case remote.File:
		return c.getFile(ctx, source, pin)
	}
	repository, err := c.helmRepositoryOf(source.URL)
	if err != nil {
		return pin, err
	}
	if strings.HasPrefix(repository.URL, "oci://") {
		source.URL = repository.URL
		return c.getFromRegistry(ctx, source, pin)
	}
	return c.getFromIndex(ctx, repository, source, pin)
}
