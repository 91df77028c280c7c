package webtransport

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/quic-go/quic-go"
	"github.com/quic-go/quic-go/http3"
	wt "github.com/quic-go/webtransport-go"

	"github.com/dunlin-net/dunlin/internal/testing/transporttest"
	"github.com/dunlin-net/dunlin/transport"
	"github.com/dunlin-net/dunlin/transport/ws"
)

func TestMain(m *testing.M) { transporttest.Main(m) }

var required = &DialOptions{Required: true}

func closeLater(t testing.TB, l transport.Listener) {
	t.Cleanup(func() {
		if err := l.Close(); err != nil {
			t.Error(err)
		}
	})
}

func listen(t testing.TB, o *ws.Options) (n transporttest.Network, l *Listener) {
	t.Helper()
	l, err := Listen(":0", o)
	if err != nil {
		t.Fatal(err)
	}
	closeLater(t, l)
	return transporttest.Network{Listener: l, Dialer: Dialer(l.Addr().String(), required)}, l
}

// relayed is listen with a relay in the way.
func relayed(t testing.TB, o *ws.Options, dial *DialOptions, over link) (transporttest.Network, *relay) {
	t.Helper()
	n, l := listen(t, o)
	r := newRelay(t, l.Addr().String(), over)
	n.Dialer = Dialer(r.addr, dial)
	return n, r
}

func withoutOffer(t *testing.T, o *DialOptions) transporttest.Network {
	t.Helper()
	l, err := ws.Listen(":0", nil)
	if err != nil {
		t.Fatal(err)
	}
	closeLater(t, l)
	return transporttest.Network{Listener: l, Dialer: Dialer(l.Addr().String(), o)}
}

// authority returns a certificate for 127.0.0.1, and a client's trust in it.
func authority() (server, client *tls.Config) {
	s := httptest.NewTLSServer(nil)
	defer s.Close()
	client = &tls.Config{RootCAs: x509.NewCertPool()}
	client.RootCAs.AddCert(s.Certificate())
	return &tls.Config{Certificates: s.TLS.Certificates}, client
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("error = %v, want one with %q", err, want)
	}
}

func dialError(t *testing.T, n transporttest.Network) error {
	t.Helper()
	c := n.Dialer.Dial()
	defer c.Close()
	return n.ExpectEnd(t, c)
}

func TestConformance(t *testing.T) {
	for name, c := range map[string]struct {
		reliable bool
		open     func(*testing.T) transporttest.Network
	}{
		"pinned": {false, func(t *testing.T) transporttest.Network {
			n, _ := listen(t, nil)
			return n
		}},
		"with an authority": {false, func(t *testing.T) transporttest.Network {
			server, client := authority()
			n, l := listen(t, &ws.Options{TLS: server})
			n.Dialer = Dialer("wss://"+l.Addr().String(), &DialOptions{Required: true, DialOptions: ws.DialOptions{TLS: client}})
			return n
		}},
		"not offered": {true, func(t *testing.T) transporttest.Network { return withoutOffer(t, nil) }},
		"blocked": {true, func(t *testing.T) transporttest.Network {
			n, _ := relayed(t, nil, &DialOptions{Patience: time.Millisecond}, link{loss: 1})
			return n
		}},
	} {
		t.Run(name, func(t *testing.T) {
			if client, _ := c.open(t).Connect(t); client.Info().Reliable != c.reliable {
				t.Fatalf("the connection is %+v", client.Info())
			}
			transporttest.Run(t, c.open)
		})
	}
}

func TestAddresses(t *testing.T) {
	n, l := listen(t, nil)
	if tcp, udp := l.Addr().String(), l.udp.Addr().String(); tcp != udp || !strings.HasPrefix(tcp, "127.0.0.1:") {
		t.Errorf("listening on TCP %s and UDP %s, want one port on loopback", tcp, udp)
	}
	_, server := n.Connect(t)
	if host, _, err := net.SplitHostPort(server.Info().Remote); host != "127.0.0.1" {
		t.Errorf("Remote = %q, %v", server.Info().Remote, err)
	}
	_, err := Listen(l.Addr().String(), nil)
	wantError(t, err, l.Addr().String())
	_, err = Listen("8080", nil)
	wantError(t, err, "HOST:PORT")
	_, err = Listen(":0", &ws.Options{Origins: []string{"[a"}})
	wantError(t, err, `origin "[a"`)
	wantError(t, dialError(t, transporttest.Network{Dialer: Dialer("ftp://a", nil)}), "bad server address")
}

func TestCloseFreesThePort(t *testing.T) {
	n, l := listen(t, nil)
	_, server := n.Connect(t)
	server.Close()
	if err := l.Close(); err != nil {
		t.Fatal(err)
	}
	again, err := ListenUDP(l.Addr().String(), nil)
	if err != nil {
		t.Fatal(err)
	}
	closeLater(t, again)
}

func TestRequiredSaysWhyNot(t *testing.T) {
	wantError(t, dialError(t, withoutOffer(t, required)), "does not offer WebTransport")
	hasty := &DialOptions{Required: true, DialOptions: ws.DialOptions{Timeout: 500 * time.Millisecond}}
	n, _ := relayed(t, nil, hasty, link{loss: 1})
	wantError(t, dialError(t, n), "no answer over UDP")
}

func TestWrongCertificateIsRefused(t *testing.T) {
	for offer, want := range map[string]string{"\x01" + strings.Repeat("x", 32): "not the one", "\x01": "certificate", "\x02": "something else"} {
		udp, err := ListenUDP(":0", nil)
		if err != nil {
			t.Fatal(err)
		}
		closeLater(t, udp)
		tcp, err := ws.Listen(udp.Addr().String(), &ws.Options{Offer: func() []byte { return []byte(offer) }})
		if err != nil {
			t.Fatal(err)
		}
		closeLater(t, tcp)
		wantError(t, dialError(t, transporttest.Network{Dialer: Dialer(tcp.Addr().String(), required)}), want)

		n := transporttest.Network{Listener: tcp, Dialer: Dialer(tcp.Addr().String(), nil)}
		if client, _ := n.Connect(t); !client.Info().Reliable {
			t.Error("there was no fallback")
		}
	}
}

func TestFailedUDPIsNotTriedForAWhile(t *testing.T) {
	n, r := relayed(t, nil, &DialOptions{Patience: time.Millisecond}, link{})
	r.blocked.Store(true)
	n.Connect(t)
	r.blocked.Store(false)
	d := n.Dialer.(*dialer)
	d.options.Patience = time.Minute
	if client, _ := n.Connect(t); !client.Info().Reliable {
		t.Error("UDP was tried again at once")
	}
	d.failed = d.failed.Add(-shunSpan)
	if client, _ := n.Connect(t); client.Info().Reliable {
		t.Error("UDP was not tried again later")
	}
}

func TestSilentPeerGetsErrFullAndIsLetGo(t *testing.T) {
	n, r := relayed(t, &ws.Options{FlushTimeout: 10 * time.Millisecond}, required, link{})
	_, server := n.Connect(t)
	r.blocked.Store(true)
	accepted := 0
	for range 100_000 {
		if err := server.Send(make([]byte, maxPayload)); err == nil {
			accepted++
		} else if !errors.Is(err, transport.ErrFull) {
			t.Fatal(err)
		}
	}
	if accepted > 2*maxQueued {
		t.Errorf("%d packets were taken for a peer that hears none", accepted)
	}
	server.Close()
	<-server.(*conn).done
}

func TestLastPacketSurvivesLossAndAFullQueue(t *testing.T) {
	n, r := relayed(t, &ws.Options{FlushTimeout: time.Minute}, required, link{})
	client, server := n.Connect(t)
	r.lose.Store(3)
	transporttest.Send(t, server, []byte("lost"))
	for server.Send(make([]byte, maxPayload)) == nil || server.Send([]byte("bye")) == nil {
		continue
	}
	server.Close()
	if got := n.Drain(t, client); string(got[len(got)-1]) != "bye" {
		t.Errorf("the last of %d packets has %d bytes", len(got), len(got[len(got)-1]))
	}

	client, server = n.Connect(t)
	r.lose.Store(3)
	transporttest.Send(t, server, []byte("bye"))
	n.Until(t, "the loss", func() bool { return r.lose.Load() < 3 })
	server.Close()
	n.Expect(t, client, []byte("bye"))
}

// bare completes QUIC's handshake, and asks for nothing.
func bare(t *testing.T, l *Listener) (*quic.Conn, error) {
	secure := pinnedTo(l.udp.Offer()[1:])
	secure.NextProtos = []string{http3.NextProtoH3}
	q, err := quic.DialAddr(t.Context(), l.udp.Addr().String(), secure, quicConfig())
	if err == nil {
		t.Cleanup(func() { hangUp(q) })
	}
	return q, err
}

func request(t *testing.T, l *Listener, header http.Header) (*http.Response, *wt.Session) {
	t.Helper()
	q, err := bare(t, l)
	if err != nil {
		t.Fatal(err)
	}
	client, err := new(wt.Transport).NewClientConn(q)
	if err != nil {
		t.Fatal(err)
	}
	response, session, err := client.Dial(t.Context(), "https://"+l.Addr().String(), header)
	if response == nil {
		t.Fatal(err)
	}
	return response, session
}

func TestBacklogIsBoundedInSizeAndTime(t *testing.T) {
	t.Parallel()
	n, l := listen(t, &ws.Options{Backlog: 2})
	request(t, l, nil)
	idler, err := bare(t, l)
	if err != nil {
		t.Fatal(err)
	}
	_, err = bare(t, l)
	wantError(t, err, "CONNECTION_REFUSED")

	<-idler.Context().Done()
	if cause := context.Cause(idler.Context()); !orderly(cause) {
		t.Errorf("the idler ended with %v", cause)
	}
	n.Accept(t)
	n.Connect(t)
}

func TestOrigins(t *testing.T) {
	_, l := listen(t, &ws.Options{Origins: []string{"https://*.example.com"}, FlushTimeout: time.Millisecond})
	for origin, want := range map[string]int{"http://" + l.Addr().String(): 200, "https://a.example.com": 200, "https://example.org": 403} {
		if response, _ := request(t, l, http.Header{"Origin": {origin}}); response.StatusCode != want {
			t.Errorf("%s got status %d, want %d", origin, response.StatusCode, want)
		}
	}
}

// Loopback has no limit, so this asks for places as QUIC would for other addresses.
func TestOneAddressCannotFillTheBacklog(t *testing.T) {
	_, l := listen(t, nil)
	reserve := func(address string, verified bool) (end context.CancelFunc, err error) {
		ctx, cancel := context.WithCancel(t.Context())
		t.Cleanup(cancel)
		remote := net.UDPAddrFromAddrPort(netip.MustParseAddrPort(address))
		_, err = l.udp.reserve(ctx, &quic.ClientInfo{RemoteAddr: remote, AddrVerified: verified})
		return cancel, err
	}
	admit := func(address string, verified bool) context.CancelFunc {
		t.Helper()
		end, err := reserve(address, verified)
		if err != nil {
			t.Fatalf("%s: %v", address, err)
		}
		return end
	}
	var end context.CancelFunc
	for i := range maxOpeningPerSource {
		admit("[2001:db8::1]:1000", false) // which anyone could forge, so it uses up nothing
		end = admit(fmt.Sprintf("[2001:db8::%x]:1000", i+1), true)
	}
	const sameNetwork = "[2001:db8::ffff]:2000"
	_, err := reserve(sameNetwork, true)
	wantError(t, err, "no room for this address")
	admit("[2001:db8:0:1::1]:1000", true)
	admit("192.0.2.1:1000", true)

	end()
	for deadline := time.Now().Add(10 * time.Second); err != nil; runtime.Gosched() {
		if _, err = reserve(sameNetwork, true); err != nil && time.Now().After(deadline) {
			t.Fatalf("a connection that ended has kept its place: %v", err)
		}
	}
}

func TestBadFarewellsEndOnlyTheirConnection(t *testing.T) {
	n, l := listen(t, &ws.Options{FlushTimeout: 100 * time.Millisecond})
	client, server := n.Connect(t)
	for _, farewell := range []string{"\xff\xffabc", "\x05\x00ab", strings.Repeat("\x00", 5000)} {
		_, session := request(t, l, nil)
		ended := n.Accept(t)
		stream, err := session.OpenUniStream()
		if err != nil {
			t.Fatal(err)
		}
		_, _ = stream.Write([]byte(farewell)) // the server may hang up first
		_ = n.ExpectEnd(t, ended)
	}
	transporttest.Send(t, client, []byte("unharmed"))
	n.Expect(t, server, []byte("unharmed"))
}

func TestMadeCertificatesAreRenewedInTime(t *testing.T) {
	var m madeCertificates
	start := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	earlier, _ := m.hashes(start)
	for now := start; now.Before(start.AddDate(0, 2, 0)); now = now.Add(7 * time.Hour) {
		pair, err := m.at(now)
		if err != nil {
			t.Fatal(err)
		}
		c, err := x509.ParseCertificate(pair[0].Certificate[0])
		if err != nil {
			t.Fatal(err)
		}
		const day = 24 * time.Hour
		if now.Sub(c.NotBefore) < day || c.NotAfter.Sub(now) < day || c.NotAfter.Sub(c.NotBefore) > 14*day {
			t.Fatalf("at %v the certificate runs from %v to %v", now, c.NotBefore, c.NotAfter)
		}
		if err := pinnedTo(earlier).VerifyConnection(tls.ConnectionState{PeerCertificates: []*x509.Certificate{c}}); err != nil {
			t.Fatalf("at %v, with the hashes of 7 hours before: %v", now, err)
		}
		earlier, _ = m.hashes(now)
	}
	if len(m.byTerm) != 2 {
		t.Errorf("%d certificates are kept", len(m.byTerm))
	}
}
