package fetch

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"syscall"
	"time"

	"github.com/schedlint/schedlint/loader/internal/remote"
)

// newTransport lets control, unless that is nil, refuse an address.
func newTransport(control func(network, address string, _ syscall.RawConn) error) *http.Transport {
	dialer := net.Dialer{Timeout: longestSilence, Control: control}
	return &http.Transport{
		Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, MaxIdleConnsPerHost: sideBySide,
		DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			connection, err := dialer.DialContext(ctx, network, address)
			if err != nil {
				return nil, err
			}
			return impatient{connection}, nil
		},
	}
}

// impatient gives up on a server that falls silent, however long it has been sending.
type impatient struct{ net.Conn }

func (c impatient) Read(buffer []byte) (int, error) {
	if err := c.SetReadDeadline(time.Now().Add(longestSilence)); err != nil {
		return 0, err
	}
	return c.Conn.Read(buffer)
}

// login sends a password and a client certificate to one scheme, host and port,
// wherever an index or a redirect leads.
type login struct {
	origin             *url.URL
	username, password string
	own, others        http.RoundTripper
}

func (l login) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Scheme != l.origin.Scheme || request.URL.Host != l.origin.Host {
		return l.others.RoundTrip(request)
	}
	if l.username != "" || l.password != "" {
		request = request.Clone(request.Context())
		request.SetBasicAuth(l.username, l.password)
	}
	return l.own.RoundTrip(request)
}

// loginTo takes the password of the address itself, else that of .netrc.
func (c *client) loginTo(address string) (login, error) {
	origin, err := url.Parse(address)
	if err != nil || origin.Scheme != "http" && origin.Scheme != "https" {
		return login{}, errors.New("this is no http or https address")
	}
	l := login{origin: origin, own: c.transport, others: c.transport, username: origin.User.Username()}
	l.password, _ = origin.User.Password()
	// The repository chooses the scheme, and .netrc names only a host.
	protected := origin.Scheme == "https" || isLoopback(origin.Hostname())
	if origin.User == nil && !c.anonymous && protected {
		l.username, l.password = netrcLogin(origin.Hostname())
	}
	origin.User = nil
	return l, nil
}

func (l login) open(ctx context.Context, address string) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	// An archive that is served with Content-Encoding would otherwise lose its digest.
	if !strings.HasSuffix(request.URL.Path, ".yaml") {
		request.Header.Set("Accept-Encoding", "identity")
	}
	response, err := (&http.Client{Transport: l}).Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		return nil, errors.Join(statusError(response.StatusCode), response.Body.Close())
	}
	return response.Body, nil
}

func (c *client) file(ctx context.Context, source remote.Source, pin remote.Pin) (remote.Pin, error) {
	l, err := c.loginTo(source.URL)
	if err != nil {
		return pin, err
	}
	pin.Digest, err = c.keep(
		source.Kind,
		pin,
		"",
		func() (io.ReadCloser, error) { return l.open(ctx, l.origin.String()) },
	)
	return pin, err
}
