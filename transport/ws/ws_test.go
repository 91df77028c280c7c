package ws

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/internal/testing/transporttest"
	"github.com/dunlin-net/dunlin/transport"
)

func TestMain(m *testing.M) { transporttest.Main(m) }

func listen(t testing.TB, o *Options) (n transporttest.Network, addr string) {
	t.Helper()
	l, err := Listen(":0", o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := l.Close(); err != nil {
			t.Error(err)
		}
	})
	addr = l.Addr().String()
	return transporttest.Network{Listener: l, Dialer: Dialer(addr, nil)}, addr
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
		t.Errorf("error = %v, want one with %q and no secret", err, want)
	}
}

func dialError(t *testing.T, url string, o *DialOptions) error {
	t.Helper()
	c := Dialer(url, o).Dial()
	defer c.Close()
	return transporttest.Network{}.ExpectEnd(t, c)
}

func TestConformance(t *testing.T) {
	t.Run("listener", func(t *testing.T) {
		transporttest.Run(t, func(t *testing.T) transporttest.Network {
			n, _ := listen(t, nil)
			return n
		})
	})
	t.Run("handler with TLS", func(t *testing.T) {
		transporttest.Run(t, func(t *testing.T) transporttest.Network {
			h, mux := NewHandler(nil), http.NewServeMux()
			mux.Handle("/game", h)
			s := httptest.NewUnstartedServer(mux)
			s.EnableHTTP2 = true
			s.TLS = &tls.Config{NextProtos: []string{"h2", "http/1.1"}}
			s.Config.ErrorLog = slog.NewLogLogger(slog.DiscardHandler, slog.LevelError)
			s.StartTLS()
			t.Cleanup(s.Close)
			roots := x509.NewCertPool()
			roots.AddCert(s.Certificate())
			url := strings.Replace(s.URL, "https", "wss", 1) + "/game"
			return transporttest.Network{Listener: h, Dialer: Dialer(url, &DialOptions{TLS: &tls.Config{RootCAs: roots}})}
		})
	})
}

func TestListenAddresses(t *testing.T) {
	n, addr := listen(t, nil)
	port, ok := strings.CutPrefix(addr, "127.0.0.1")
	if !ok {
		t.Fatalf("no host gave %s, want loopback", addr)
	}
	for _, url := range []string{port, addr + "/path", "ws://" + addr, "HTTP://" + addr + "/?a=b"} {
		n.Dialer = Dialer(url, nil)
		client, server := n.Connect(t)
		transporttest.Send(t, client, []byte(url))
		n.Expect(t, server, []byte(url))
	}
	_, err := Listen(addr, nil)
	wantError(t, err, addr)
	_, err = Listen("8080", nil)
	wantError(t, err, "HOST:PORT")
	_, err = Listen(":0", &Options{Origins: []string{"[a"}})
	wantError(t, err, `origin "[a"`)
}

func TestBadServerAddresses(t *testing.T) {
	for address, want := range map[string]string{
		"":                         "no host",
		"8080":                     "has no port",
		"ftp://127.0.0.1/?secret":  `unknown scheme "ftp"`,
		"127.0.0.1:port/?k=secret": "invalid port",
	} {
		_, err := parseURL(address)
		wantError(t, err, want)
	}
	wantError(t, dialError(t, "", nil), "want HOST:PORT")
}

func TestDialFailures(t *testing.T) {
	mux := http.NewServeMux()
	mux.Handle("/moved", http.RedirectHandler("/", http.StatusFound))
	s := httptest.NewServer(mux)
	defer s.Close()
	wantError(t, dialError(t, s.URL+"/?secret", nil), "HTTP 404")
	wantError(t, dialError(t, s.URL+"/moved", nil), "HTTP 302")

	untrusted := httptest.NewUnstartedServer(mux)
	untrusted.Config.ErrorLog = slog.NewLogLogger(slog.DiscardHandler, slog.LevelError)
	untrusted.StartTLS()
	defer untrusted.Close()
	wantError(t, dialError(t, untrusted.URL+"/?secret", nil), "certificate")
}

func TestSilentServer(t *testing.T) {
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = silent.Close() }()
	addr := silent.Addr().String()
	wantError(t, dialError(t, addr, &DialOptions{Timeout: 10 * time.Millisecond}), "no answer within 10ms")

	c := Dialer(addr, &DialOptions{Timeout: time.Hour, FlushTimeout: 10 * time.Millisecond}).Dial()
	for range maxQueuedPackets {
		transporttest.Send(t, c, []byte("x"))
	}
	if err := c.Send([]byte("x")); !errors.Is(err, transport.ErrFull) {
		t.Errorf("Send past the count = %v, want ErrFull", err)
	}
	c.Close()
	transporttest.Network{}.Until(t, "the dial to be given up", locked(c, func(c *conn) bool { return c.readErr != nil }))
}

// locked returns a condition on the inside of a connection.
func locked(c transport.Conn, holds func(*conn) bool) func() bool {
	inside := c.(*conn)
	return func() bool {
		inside.mu.Lock()
		defer inside.mu.Unlock()
		return holds(inside)
	}
}

func TestOrigins(t *testing.T) {
	from := func(origin string) *DialOptions { return &DialOptions{Header: http.Header{"Origin": {origin}}} }
	var log strings.Builder
	n, addr := listen(t, &Options{Logger: slog.New(slog.NewTextHandler(&log, nil))})
	wantError(t, dialError(t, addr, from("https://play.example.com")), "this origin may not connect")
	if got := log.String(); !strings.Contains(got, "Options.Origins") || !strings.Contains(got, "origin=https://play.example.com") {
		t.Errorf("the log has %q", got)
	}
	n.Dialer = Dialer(addr, from("http://"+addr))
	n.Connect(t)

	n, addr = listen(t, &Options{Origins: []string{"https://*.example.com"}})
	wantError(t, dialError(t, addr, from("http://play.example.com")), "HTTP 403")
	n.Dialer = Dialer(addr, from("https://play.example.com"))
	n.Connect(t)
}

func TestBacklog(t *testing.T) {
	n, addr := listen(t, &Options{Backlog: 1})
	first := n.Dialer.Dial()
	defer first.Close()
	n.Until(t, "the upgrade", locked(first, func(c *conn) bool { return c.connected }))
	wantError(t, dialError(t, addr, nil), "too many connections")
	n.Accept(t)
	n.Connect(t)
}

func TestWaitedRunsFromArrival(t *testing.T) {
	n, _ := listen(t, nil)
	client, server := n.Connect(t)
	sent := time.Now()
	transporttest.Send(t, client, []byte("ping"))
	n.Until(t, "the arrival", locked(server, func(c *conn) bool { return c.in.count == 1 }))
	arrived := time.Now()
	transporttest.Send(t, server, []byte("meanwhile"))
	n.Expect(t, client, []byte("meanwhile"))
	least := time.Since(arrived)
	if got := n.Expect(t, server, []byte("ping")).Waited; got < least || got > time.Since(sent) {
		t.Errorf("Waited = %v, want %v to %v", got, least, time.Since(sent))
	}
}

func BenchmarkRoundTrip(b *testing.B) {
	n, _ := listen(b, nil)
	client, server := n.Connect(b)
	data := make([]byte, 300)
	pass := func(from, to transport.Conn) {
		p, err := transport.Packet{}, from.Send(data)
		for ; p.Data == nil && err == nil; runtime.Gosched() {
			p, err = to.Receive()
		}
		if err != nil {
			b.Fatal(err)
		}
	}
	b.ReportAllocs()
	for b.Loop() {
		pass(server, client)
		pass(client, server)
	}
}

// BenchmarkIdleMemory reports the heap and stacks of both ends together.
func BenchmarkIdleMemory(b *testing.B) {
	const count = 200
	used := func() float64 {
		var m runtime.MemStats
		runtime.GC()
		runtime.GC() // the first only ages the pools
		runtime.ReadMemStats(&m)
		return float64(m.HeapAlloc + m.StackInuse)
	}
	n, _ := listen(b, nil)
	before, big := used(), make([]byte, maxPayload)
	for range count {
		client, server := n.Connect(b)
		transporttest.Send(b, server, big)
		n.Expect(b, client, big)
		_, _ = client.Receive() // gives the packet back
	}
	var after float64
	for b.Loop() {
		after = used()
	}
	b.ReportMetric((after-before)/count, "B/pair")
	b.ReportMetric(0, "ns/op")
}
