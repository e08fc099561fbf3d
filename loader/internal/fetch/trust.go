package fetch

import (
	"net/url"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/transport"

	"github.com/schedlint/schedlint/loader/internal/remote"
)

// Trust is for fetching a change that anyone may have written. It says which
// sources may still use the user's logins and reach into private networks.
type Trust struct {
	// Names reports whether the base revision names a source, given as by remote.Key.Name.
	Names func(source string) (bool, error)
	// Hosts are allowed for any source. One without a port is allowed on every port.
	Hosts []string
}

// clients are the two ways to get a source.
type clients struct {
	// trust is nil if every source is trusted.
	trust              *Trust
	trusted, anonymous *client
}

func newClients(store remote.Store, trust *Trust) clients {
	return clients{trust: trust, trusted: newClient(store), anonymous: newAnonymousClient(store)}
}

func (c clients) choose(source remote.Source) (*client, error) {
	if c.trust == nil || c.trust.allows(c.trusted.hostOf(source)) {
		return c.trusted, nil
	}
	named, err := c.trust.Names(source.Key().Name())
	if named {
		return c.trusted, err
	}
	return c.anonymous, err
}

func (t *Trust) allows(host string) bool {
	if host == "" {
		return false
	}
	matches := func(allowed string) bool {
		return strings.EqualFold(allowed, host) || strings.EqualFold(allowed, withoutPort(host))
	}
	return slices.ContainsFunc(t.Hosts, matches)
}

func withoutPort(host string) string { return (&url.URL{Host: host}).Hostname() }

// hostOf gives the host that is asked for a source, with the port if its address has one.
func (c *client) hostOf(source remote.Source) string {
	address := source.URL
	if source.Kind == remote.Chart {
		repository, _ := c.helmRepositoryOf(address) // Without the list, an alias has no host.
		address = repository.URL
	}
	if parsed, err := url.Parse(address); err == nil && parsed.Host != "" {
		return parsed.Host
	}
	// What is left is the form user@host:path, or no address at all.
	if endpoint, err := transport.NewEndpoint(address); err == nil {
		return endpoint.Host
	}
	return ""
}
