package fetch

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"github.com/schedlint/schedlint/internal/lists"
)

var (
	errNotPublic  = errors.New("its address is private or on this machine")
	errNeedsHTTPS = errors.New("only http and https can be used without a login and kept to public addresses")
)

// internalRanges do not count as private for package netip, but networks and clouds keep their own services in them.
var internalRanges = []netip.Prefix{
	netip.MustParsePrefix("0.0.0.0/8"),
	netip.MustParsePrefix("100.64.0.0/10"),
	netip.MustParsePrefix("168.63.129.16/32"),
	netip.MustParsePrefix("192.0.0.0/24"),
	netip.MustParsePrefix("198.18.0.0/15"),
	netip.MustParsePrefix("240.0.0.0/4"),
	netip.MustParsePrefix("64:ff9b:1::/48"),
	netip.MustParsePrefix("fec0::/10"),
}

// nat64 holds IPv4 addresses in its last four bytes.
var nat64 = netip.MustParsePrefix("64:ff9b::/96")

func isPublic(address netip.Addr) bool {
	address = address.Unmap().WithZone("")
	if nat64.Contains(address) {
		address, _ = netip.AddrFromSlice(address.AsSlice()[12:])
	}
	internal := slices.ContainsFunc(internalRanges, func(prefix netip.Prefix) bool { return prefix.Contains(address) })
	return address.IsGlobalUnicast() && !address.IsPrivate() && !internal
}

func isLoopback(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }

// publicOnly reaches public addresses alone, wherever a name, an index or a redirect leads.
type publicOnly struct{ direct, proxied *http.Transport }

func newPublicOnly() publicOnly {
	// The address is judged as it is dialled, since a name may resolve differently each time.
	direct := newTransport(refuseUnlessPublic)
	direct.Proxy = nil
	return publicOnly{direct: direct, proxied: newTransport(nil)}
}

func refuseUnlessPublic(_, address string, _ syscall.RawConn) error {
	if target, err := netip.ParseAddrPort(address); err != nil || !isPublic(target.Addr()) {
		return errNotPublic
	}
	return nil
}

func (p publicOnly) RoundTrip(request *http.Request) (*http.Response, error) {
	proxy, err := p.proxied.Proxy(request)
	switch {
	case err != nil:
		return nil, err
	case proxy == nil:
		return p.direct.RoundTrip(request)
	case !seemsPublic(request.Context(), request.URL.Hostname()):
		return nil, errNotPublic
	}
	return p.proxied.RoundTrip(request)
}

var (
	// domainName leaves out bare host names, and the odd spellings of an address such as 0x7f.1.
	domainName   = regexp.MustCompile(`\.[a-z][a-z0-9-]*$`)
	internalName = regexp.MustCompile(`\.(localhost|local|internal|svc|arpa)$`)
)

// seemsPublic judges a host that a proxy will dial. A name that does not
// resolve passes, since behind a proxy public names often do not.
func seemsPublic(ctx context.Context, host string) bool {
	if address, err := netip.ParseAddr(host); err == nil {
		return isPublic(address)
	}
	name := strings.TrimSuffix(strings.ToLower(host), ".")
	if !domainName.MatchString(name) || internalName.MatchString(name) {
		return false
	}
	addresses, _ := net.DefaultResolver.LookupNetIP(ctx, "ip", host)
	return lists.All(addresses, isPublic)
}
