package ws

import (
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"testing"
)

func TestOnlyProxiesAreBelieved(t *testing.T) {
	trusted := proxies{netip.MustParsePrefix("10.0.0.0/8")}
	for _, c := range []struct {
		peer   string
		header []string
		want   string
	}{
		{"192.0.2.1:5", []string{"198.51.100.7"}, "192.0.2.1:5"},
		{"10.0.0.1:5", nil, "10.0.0.1:5"},
		{"10.0.0.1:5", []string{"198.51.100.7"}, "198.51.100.7"},
		{"10.0.0.1:5", []string{"127.0.0.1, 198.51.100.7, 10.0.0.2"}, "198.51.100.7"},
		{"10.0.0.1:5", []string{"127.0.0.1", "[2001:db8::1]:80"}, "2001:db8::1"},
		{"[::ffff:10.0.0.1]:5", []string{"198.51.100.7:80"}, "198.51.100.7"},
		{"10.0.0.1:5", []string{"198.51.100.7, <script>"}, "10.0.0.1:5"},
	} {
		if got := trusted.remote(&http.Request{RemoteAddr: c.peer, Header: http.Header{"X-Forwarded-For": c.header}}); got != c.want {
			t.Errorf("%s with %q is taken for %s, not %s", c.peer, c.header, got, c.want)
		}
	}
}

type caller struct {
	net.Conn
	from   string
	closed bool
}

func (c *caller) RemoteAddr() net.Addr {
	return net.TCPAddrFromAddrPort(netip.MustParseAddrPort(c.from))
}
func (c *caller) Close() error { c.closed = true; return nil }

func TestOneSourceCannotFillTheLobby(t *testing.T) {
	l := newLobby(nil)
	call := func(from string) *caller {
		c := &caller{from: from}
		l.track(c, http.StateNew)
		return c
	}
	first := call("[2001:db8::ffff]:1")
	for i := 1; i < maxLobbyPerSource; i++ {
		call(fmt.Sprintf("[2001:db8::%x]:1", i))
	}
	if first.closed || !call("[2001:db8::1:1]:1").closed || call("192.0.2.1:1").closed {
		t.Fatal("the limit is not per source")
	}
	if l.track(first, http.StateHijacked); call("[2001:db8::1:1]:1").closed {
		t.Fatal("an upgrade leaves no room")
	}
	for range maxLobby - len(l.sources) {
		if call("127.0.0.1:1").closed {
			t.Fatal("this machine has a limit of its own")
		}
	}
	if !call("192.0.2.2:1").closed {
		t.Fatal("there is no limit in total")
	}
}
