package fetch

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/schedlint/schedlint/loader/internal/remote"
)

// newTransport makes a transport on which checkAddress, unless it is nil, can refuse to dial an address.
func newTransport(checkAddress func(network, address string, _ syscall.RawConn) error) *http.Transport {
	dialer := net.Dialer{Timeout: maxSilence, Control: checkAddress}
	dial := func(ctx context.Context, network, address string) (net.Conn, error) {
		connection, err := dialer.DialContext(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return idleTimeoutConn{connection}, nil
	}
	return &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         dial,
		ForceAttemptHTTP2:   true,
		MaxIdleConnsPerHost: parallelDownloads,
	}
}

// idleTimeoutConn gives up on a server that falls silent, however long it has been sending.
type idleTimeoutConn struct{ net.Conn }

func (c idleTimeoutConn) Read(buffer []byte) (int, error) {
	if err := c.SetReadDeadline(time.Now().Add(maxSilence)); err != nil {
		return 0, err
	}
	return c.Conn.Read(buffer)
}

// login is a transport that sends a password and a client certificate only to
// the scheme, host and port of its origin, wherever an index or a redirect leads.
type login struct {
	origin             *url.URL
	username, password string
	toOrigin, toOthers http.RoundTripper
	notBefore          *sync.Map
}

func (l login) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Scheme != l.origin.Scheme || request.URL.Host != l.origin.Host {
		return patient{next: l.toOthers, notBefore: l.notBefore}.RoundTrip(request)
	}
	if l.username != "" || l.password != "" {
		request = request.Clone(request.Context())
		request.SetBasicAuth(l.username, l.password)
	}
	return patient{next: l.toOrigin, notBefore: l.notBefore}.RoundTrip(request)
}

// loginTo takes the password that is in the address itself, else that of .netrc.
func (c *client) loginTo(address string) (login, error) {
	origin, err := url.Parse(address)
	isHTTP := err == nil && (origin.Scheme == "http" || origin.Scheme == "https")
	if !isHTTP {
		return login{}, errors.New("this is no http or https address")
	}
	l := login{origin: origin, toOrigin: c.transport, toOthers: c.transport, notBefore: &c.notBefore}
	l.username = origin.User.Username()
	l.password, _ = origin.User.Password()
	// An entry of .netrc names only a host, so a repository could ask for it over plain http.
	isProtected := origin.Scheme == "https" || isLoopback(origin.Hostname())
	if origin.User == nil && !c.anonymous && isProtected {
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
	// An archive that is served with Content-Encoding would otherwise be unzipped, and so get another digest.
	if !strings.HasSuffix(request.URL.Path, ".yaml") {
		request.Header.Set("Accept-Encoding", "identity")
	}
	httpClient := http.Client{Transport: l}
	response, err := httpClient.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		return nil, errors.Join(statusError(response.StatusCode), response.Body.Close())
	}
	return response.Body, nil
}

func (c *client) getFile(ctx context.Context, source remote.Source, pin remote.Pin) (remote.Pin, error) {
	l, err := c.loginTo(source.URL)
	if err != nil {
		return pin, err
	}
	open := func() (io.ReadCloser, error) { return l.open(ctx, l.origin.String()) }
	pin.Digest, err = c.ensureCached(blob{kind: source.Kind, pinnedDigest: pin.Digest, open: open})
	return pin, err
}
