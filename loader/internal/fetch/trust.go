package fetch

import (
	"net/url"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/transport"

	"github.com/schedlint/schedlint/loader/internal/remote"
)

// Trust says which sources get the user's logins and reach into private networks, while a
// change that anyone may have written is fetched.
type Trust struct {
	// Names reports whether the base names a source, given as by remote.Key.Name.
	Names func(source string) (bool, error)
	// Hosts are allowed for any source. One without a port is allowed on every port.
	Hosts []string
}

// clients are the two ways to get a source.
type clients struct {
	// trust is nil if every source is trusted.
	trust          *Trust
	own, anonymous *client
}

func newClients(store remote.Store, trust *Trust) clients {
	return clients{trust, newClient(store), newAnonymousClient(store)}
}

func (c clients) choose(source remote.Source) (*client, error) {
	if c.trust == nil || c.trust.allows(c.own.hostOf(source)) {
		return c.own, nil
	}
	named, err := c.trust.Names(source.Key().Name())
	if named {
		return c.own, err
	}
	return c.anonymous, err
}

func (t *Trust) allows(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	return slices.ContainsFunc(t.Hosts, func(allowed string) bool {
		return host != "" && (strings.EqualFold(allowed, host) || strings.EqualFold(allowed, name))
	})
}

// hostOf gives the host that is asked for a source, with the port if its address has one.
func (c *client) hostOf(source remote.Source) string {
	address := source.URL
	if source.Kind == remote.Chart {
		repository, _ := c.repositoryOf(address) // Without the list, an alias has no host.
		address = repository.URL
	}
	if parsed, err := url.Parse(address); err == nil && parsed.Host != "" {
		return parsed.Host
	}
	// What is left is the form of scp, or no address at all.
	if endpoint, err := transport.NewEndpoint(address); err == nil {
		return endpoint.Host
	}
	return ""
}
