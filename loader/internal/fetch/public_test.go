package fetch

import (
	"net/netip"
	"testing"
)

// Nothing here is dialled or looked up.
func TestOnlyTheInternetIsPublic(t *testing.T) {
	for address, want := range map[string]bool{
		"203.0.113.7": true, "2001:db8::1": true, "64:ff9b::203.0.113.7": true,
		"127.0.0.1": false, "::1": false, "::ffff:127.0.0.1": false, "0.0.0.0": false, "::": false,
		"10.1.2.3": false, "172.16.0.1": false, "192.168.0.1": false, "100.64.0.1": false, "169.254.0.1": false,
		"fd00::1": false, "fe80::1%eth0": false, "64:ff9b::10.1.2.3": false,
	} {
		if got := isPublic(netip.MustParseAddr(address)); got != want {
			t.Errorf("isPublic(%s) = %t", address, got)
		}
	}
	for _, host := range []string{
		"localhost", "registry", "2130706433", "0x7f.1", "127.1",
		"charts.default.svc", "Charts.Corp.Internal.", "a.localhost",
	} {
		if seemsPublic(t.Context(), host) {
			t.Errorf("%s would go to the proxy", host)
		}
	}
}
