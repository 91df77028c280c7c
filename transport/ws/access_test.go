package ws

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/dunlin-net/dunlin/transport"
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
	for range maxLobby - maxLobbyPerSource - 1 {
		if call("127.0.0.1:1").closed {
			t.Fatal("this machine has a limit of its own")
		}
	}
	if !call("192.0.2.2:1").closed {
		t.Fatal("there is no limit in total")
	}
}

// shake opens a WebSocket by hand.
func shake(t *testing.T, l *Listener) net.Conn {
	raw, err := net.Dial("tcp", l.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = raw.Close() })
	_ = raw.SetDeadline(time.Now().Add(time.Minute))
	_, _ = io.WriteString(raw, "GET / HTTP/1.1\r\nHost: x\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"+
		"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n")
	if response, err := http.ReadResponse(bufio.NewReader(raw), nil); err != nil || response.StatusCode != http.StatusSwitchingProtocols {
		t.Fatalf("the answer is %v, with the error %v", response, err)
	}
	return raw
}

func TestAFloodOfControlFramesEndsTheConnection(t *testing.T) {
	l, err := Listen(":0", nil)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = l.Close() }()
	const pong, message = "\x8a\x80mask", "\x82\x81maskx"
	_, _ = io.WriteString(shake(t, l), strings.Repeat(message, 50_000)+strings.Repeat(pong, 50_000)+message) // it may be cut off
	var conn transport.Conn
	for messages := 0; ; runtime.Gosched() {
		if conn == nil {
			conn, _ = l.Accept()
			continue
		}
		p, err := conn.Receive()
		if messages += len(p.Data); err != nil || messages > 50_000 {
			if conn.Close(); messages != 50_000 || !errors.Is(err, errChaff) {
				t.Errorf("%d messages came, and then %v", messages, err)
			}
			return
		}
	}
}

func TestOneSourceCannotKeepManyClosingConnections(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h, lingering := NewHandler(nil), 0
		var conns []*conn
		for range 2 * maxLobbyPerSource {
			c := newConn("192.0.2.1:1", 0)
			c.connected, c.closing = true, &h.closing
			c.Close()
			conns = append(conns, c)
		}
		<-time.After(time.Second) // virtual
		for _, c := range conns {
			if c.alive.Err() == nil {
				lingering++
			}
			c.finish()
		}
		if lingering != maxLobbyPerSource {
			t.Errorf("%d linger", lingering)
		}
	})
}
