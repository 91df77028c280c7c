package webtransport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/quic-go/quic-go"
	"github.com/quic-go/quic-go/http3"
	wt "github.com/quic-go/webtransport-go"

	"github.com/dunlin-net/dunlin/internal/base/address"
	"github.com/dunlin-net/dunlin/internal/base/quiet"
	"github.com/dunlin-net/dunlin/internal/base/wakeup"
	"github.com/dunlin-net/dunlin/transport"
	"github.com/dunlin-net/dunlin/transport/internal/origin"
	"github.com/dunlin-net/dunlin/transport/ws"
)

const (
	defaultBacklog = 1024
	// openTimeout bounds QUIC's handshake, and again the request that follows it.
	openTimeout = 5 * time.Second
	// maxUnproven is how many connections may be opening before each further one must
	// prove its address, so that forged addresses cannot fill the backlog.
	maxUnproven         = 64
	maxOpeningPerSource = 64
	maxHeaderBytes      = 8 << 10

	// offered begins an offer of WebTransport. Any hashes to pin follow.
	offered = 1
)

var errListenerClosed = fmt.Errorf("webtransport: listener: %w", transport.ErrClosed)

// UDPListener is a transport.Listener for WebTransport alone, to go beside a ws.Handler
// in an HTTP server of your own. It is safe to share.
type UDPListener struct {
	socket       *net.UDPConn
	quic         *quic.Transport
	handshakes   *quic.Listener
	server       *wt.Server
	made         *madeCertificates // nil if it was given TLS
	guard        origin.Guard
	backlog      int
	flushTimeout time.Duration
	sources      address.Counter // of the peers without a conn
	freed        chan struct{}   // closed once the port is

	mu      sync.Mutex
	err     error // why no more connections are taken
	peers   map[*peer]struct{}
	opening int // peers without a conn
	pending fifo[*conn]
	sleeper wakeup.Request
}

// peer is a QUIC connection, from its first packet to its end.
type peer struct {
	quic *quic.Conn // set by the handshake
	conn *conn      // set by the request
	// opened takes it out of its source's count.
	opened func()
}

type peerKey struct{}

// ListenUDP listens on a UDP address, written as for ws.Listen. Clients expect the port
// number of the WebSocket, whose ws.Options.Offer must be this listener's Offer.
// Of the options it heeds TLS, Origins, Hosts, Backlog, FlushTimeout and Logger.
func ListenUDP(addr string, o *ws.Options) (*UDPListener, error) {
	host, port, err := net.SplitHostPort(addr)
	if err != nil {
		return nil, fmt.Errorf("webtransport: cannot listen on %q: want HOST:PORT or :PORT", addr)
	}
	o = cmp.Or(o, &ws.Options{})
	rules := origin.Rules{Origins: o.Origins, Hosts: o.Hosts, Listen: addr, Pinned: o.TLS == nil}
	guard, err := origin.NewGuard(rules, quiet.Logger(cmp.Or(o.Logger, slog.Default())))
	if err != nil {
		return nil, fmt.Errorf("webtransport: %w", err)
	}
	socket, err := net.ListenPacket("udp", net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port))
	if err != nil {
		return nil, fmt.Errorf("webtransport: %w", err)
	}
	l := &UDPListener{
		socket: socket.(*net.UDPConn), guard: guard, peers: map[*peer]struct{}{}, freed: make(chan struct{}),
		backlog: cmp.Or(max(o.Backlog, 0), defaultBacklog), flushTimeout: cmp.Or(max(o.FlushTimeout, 0), defaultFlushTimeout),
	}
	l.sources.Most, l.sources.MostPerSource = l.backlog, maxOpeningPerSource
	l.quic = &quic.Transport{Conn: socket, ConnContext: l.reserve, VerifySourceAddress: l.crowded}
	l.server = &wt.Server{
		H3:          &http3.Server{Handler: http.HandlerFunc(l.upgrade), MaxHeaderBytes: maxHeaderBytes},
		Config:      sessionLimits(),
		CheckOrigin: func(*http.Request) bool { return true }, // upgrade has, to answer with the right status
	}
	secure, config := o.TLS, quicConfig()
	if secure == nil {
		l.made = &madeCertificates{}
		secure = l.made.config()
	}
	config.HandshakeIdleTimeout = openTimeout / 2
	if l.handshakes, err = l.quic.Listen(http3.ConfigureTLSConfig(secure), config); err != nil {
		return nil, errors.Join(fmt.Errorf("webtransport: %w", err), l.quic.Close(), socket.Close())
	}
	go l.serve()
	return l, nil
}

// Addr returns the address that l listens on.
func (l *UDPListener) Addr() net.Addr { return l.socket.LocalAddr() }

// Offer is for ws.Options.Offer. It tells a client to come here, and which certificates to trust.
func (l *UDPListener) Offer() []byte {
	if l.made == nil {
		return []byte{offered}
	}
	hashes, err := l.made.hashes(time.Now())
	if err != nil {
		return nil // no handshake could succeed
	}
	return append([]byte{offered}, hashes...)
}

func (l *UDPListener) crowded(net.Addr) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.opening >= min(maxUnproven, l.backlog/2)
}

// reserve takes a place in the backlog for a new QUIC connection, whose end is that of ctx.
func (l *UDPListener) reserve(ctx context.Context, client *quic.ClientInfo) (context.Context, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.err != nil || l.opening+l.pending.len() >= l.backlog {
		return nil, errors.New("no room")
	}
	var source netip.Prefix
	if client.AddrVerified { // or a forger could use up another's share
		source = address.Source(address.Parse(client.RemoteAddr.String()))
	}
	p := &peer{opened: l.sources.Enter(source)}
	if p.opened == nil {
		return nil, errors.New("no room for this address")
	}
	l.peers[p] = struct{}{}
	l.opening++
	context.AfterFunc(ctx, func() { l.forget(p) })
	return context.WithValue(ctx, peerKey{}, p), nil
}

func (l *UDPListener) forget(p *peer) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if p.opened(); p.conn == nil {
		l.opening--
	}
	delete(l.peers, p)
}

// serve takes QUIC connections until the listener is closed, and frees the port after the last of them.
func (l *UDPListener) serve() {
	var running sync.WaitGroup
	for {
		q, err := l.handshakes.Accept(context.Background())
		if err != nil {
			l.stop(fmt.Errorf("webtransport: %w", err))
			break
		}
		running.Go(func() { l.run(q) })
	}
	running.Wait()
	// With no connection left, these have nothing to fail at.
	_, _, _ = l.server.Close(), l.quic.Close(), l.socket.Close()
	close(l.freed)
}

func (l *UDPListener) run(q *quic.Conn) {
	defer hangUp(q)
	p := q.Context().Value(peerKey{}).(*peer)
	l.mu.Lock()
	p.quic = q
	stopped := l.err != nil
	l.mu.Unlock()
	if stopped {
		return
	}
	timer := time.AfterFunc(openTimeout, func() {
		if _, c := l.parts(p); c == nil {
			hangUp(q)
		}
	})
	defer timer.Stop()
	_ = l.server.ServeQUICConn(q) // it only fails for a peer that has gone
}

func (l *UDPListener) parts(p *peer) (*quic.Conn, *conn) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return p.quic, p.conn
}

// upgrade answers a connection's one request.
func (l *UDPListener) upgrade(w http.ResponseWriter, r *http.Request) {
	p := r.Context().Value(peerKey{}).(*peer)
	q, earlier := l.parts(p)
	if earlier != nil {
		hangUp(q)
		return
	}
	if !l.guard.Admits(w, r) {
		return
	}
	session, err := l.server.Upgrade(w, r)
	if err != nil {
		http.Error(w, "this port serves only WebTransport", http.StatusBadRequest)
		return
	}
	c := newConn(q, session, l.flushTimeout)
	go func() { _ = c.run() }() // Receive tells of a failure

	l.mu.Lock()
	defer l.mu.Unlock()
	if _, alive := l.peers[p]; !alive || p.conn != nil || l.err != nil {
		c.Close()
		return
	}
	p.conn = c
	p.opened()
	l.opening--
	l.pending.push(c)
	l.sleeper.Wake()
}

// Accept returns the next new connection, or nil if none is waiting.
func (l *UDPListener) Accept() (transport.Conn, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.pending.len() == 0 {
		return nil, l.err
	}
	return l.pending.pop(), nil
}

// Notify implements transport.Notifier.
func (l *UDPListener) Notify(wake func()) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.sleeper.Set(wake, l.pending.len() > 0 || l.err != nil)
	return true
}

// Close refuses further connections and closes those that were not accepted. It waits,
// up to FlushTimeout, for closed ones to deliver their last packets. Connections still
// open share the port, which is free once they have ended.
func (l *UDPListener) Close() error {
	peers := l.stop(errListenerClosed)
	err := l.handshakes.Close()
	inUse := false
	for _, p := range peers {
		switch q, c := l.parts(p); {
		case c != nil && c.ending():
			<-c.done
		case c != nil:
			inUse = true
		case q != nil:
			hangUp(q)
		}
	}
	if !inUse {
		<-l.freed
	}
	return err
}

// stop returns the peers that are left.
func (l *UDPListener) stop(cause error) []*peer {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.err = cmp.Or(l.err, cause)
	l.sleeper.Wake()
	for l.pending.len() > 0 {
		l.pending.pop().Close()
	}
	return slices.Collect(maps.Keys(l.peers))
}
