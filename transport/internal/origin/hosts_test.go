package origin

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"testing"
)

const (
	loopback = "127.0.0.1:8080"
	network  = "192.0.2.7:8080"
)

// arriving returns a request for a host, as if it had come to a local address.
func arriving(local, host string) *http.Request {
	r := httptest.NewRequest(http.MethodGet, "/", nil)
	r.Host = host
	addr := net.TCPAddrFromAddrPort(netip.MustParseAddrPort(local))
	return r.WithContext(context.WithValue(r.Context(), http.LocalAddrContextKey, addr))
}

func TestWhichHostsAreAccepted(t *testing.T) {
	hosts := func(patterns ...string) Rules { return Rules{Hosts: patterns} }
	origins := func(patterns ...string) Rules { return Rules{Origins: patterns} }
	for _, c := range []struct {
		rules       Rules
		local, host string
		want        bool
	}{
		{Rules{}, loopback, "localhost:8080", true},
		{Rules{}, loopback, "LocalHost.", true},
		{Rules{}, loopback, "game.localhost:1", true},
		{Rules{}, loopback, "127.0.0.1", true},
		{Rules{}, loopback, "0.0.0.0:8080", true},
		{Rules{}, loopback, "[::1]", true},
		{Rules{}, loopback, "[::1]:8080", true},
		{Rules{}, loopback, "", true},
		{Rules{}, loopback, "other.example:8080", false},
		{Rules{}, loopback, "localhost.other.example", false},
		{Rules{}, loopback, "notlocalhost", false},
		{Rules{}, loopback, "127.0.0.1.other.example", false},
		{Rules{}, "127.0.1.1:8080", "other.example", false},
		{Rules{}, "[::1]:8080", "other.example", false},
		{Rules{}, "[::ffff:127.0.0.1]:8080", "other.example", false},
		{Rules{}, network, "gateway-1:9090", true},
		{Rules{Listen: "game.test:8080"}, loopback, "game.test:8080", true},

		{hosts("Play.Example.com"), loopback, "play.example.COM.:443", true},
		{hosts("https://play.example.com:8443/"), loopback, "play.example.com", true},
		{hosts("*.example.com"), loopback, "eu.play.example.com", true},
		{hosts("*.example.com"), loopback, "badexample.com", false},
		{hosts("*"), loopback, "other.example", true},
		{hosts("play.example.com"), network, "other.example", false},
		{hosts("play.example.com"), network, network, true},

		{origins("https://*.example.com"), loopback, "play.example.com", true},
		{origins("play.example.com:*"), loopback, "play.example.com:8080", true},
		{origins("play.example.com"), network, "game.example.com", true},
		{origins("*", "http://*", "*:*", "*.*"), loopback, "other.example", false},
	} {
		if got := newGuard(t, c.rules).acceptsHost(arriving(c.local, c.host)); got != c.want {
			t.Errorf("%+v: accepted = %v", c, got)
		}
	}
}

func TestTLSProvesOnlyTheNameOfItsHandshake(t *testing.T) {
	for _, c := range []struct {
		serverName   string
		pinned, want bool
	}{
		{"play.example.com", false, true},
		{"play.example.com", true, false},
		{"other.example", false, false},
		{"", false, false},
	} {
		r := arriving(loopback, "play.example.com:8443")
		r.TLS = &tls.ConnectionState{ServerName: c.serverName}
		if got := newGuard(t, Rules{Pinned: c.pinned}).acceptsHost(r); got != c.want {
			t.Errorf("%+v: accepted = %v", c, got)
		}
	}
}

func TestTheNameThatAServerListensOnIsAccepted(t *testing.T) {
	for host, want := range map[string]bool{"game.test:8080": true, "other.example:8080": false} {
		r := arriving(loopback, host)
		r = r.WithContext(context.WithValue(r.Context(), http.ServerContextKey, &http.Server{Addr: "game.test:8080"}))
		if got := newGuard(t, Rules{}).acceptsHost(r); got != want {
			t.Errorf("%s: accepted = %v", host, got)
		}
	}
}

func TestAGuardThatChecksNothingVouchesForNothing(t *testing.T) {
	inner := newGuard(t, Rules{Hosts: []string{"play.example.com"}}).Pages(http.NotFoundHandler())
	answer := httptest.NewRecorder()
	newGuard(t, Rules{}).Pages(inner).ServeHTTP(answer, arriving(network, "other.example"))
	if answer.Code != http.StatusForbidden {
		t.Errorf("the status is %d", answer.Code)
	}
}
