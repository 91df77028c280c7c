package ws

import (
	"cmp"
	"crypto/tls"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/coder/websocket"

	"github.com/dunlin-net/dunlin/internal/base/address"
	"github.com/dunlin-net/dunlin/internal/base/quiet"
	"github.com/dunlin-net/dunlin/internal/base/wakeup"
	"github.com/dunlin-net/dunlin/transport"
	"github.com/dunlin-net/dunlin/transport/internal/origin"
)

const defaultBacklog = 1024

var errListenerClosed = fmt.Errorf("ws: listener: %w", transport.ErrClosed)

// Options configures a server. A nil *Options gives the defaults. It is copied on use.
type Options struct {
	// Origins lists the web pages that may connect, besides those from the server's own
	// host and port: "example.com", "https://*.example.com", "localhost:*", or "*" for any.
	// The patterns are those of path.Match. Clients that are not browsers send no
	// origin and are always let in.
	Origins []string
	// Hosts lists the names by which browsers reach this server, such as "play.example.com" or
	// "*.example.com", on any port. A page of any other name gets status 403, since a hostile site
	// can point its name at a visitor's own machine. These need no listing: IP addresses, localhost
	// and the names below it, the name that the server listens on, the names in Origins, and one that
	// the client asked for in a handshake with the server's TLS. With no Hosts, only requests over loopback
	// are checked, which includes those of a reverse proxy on the same machine.
	Hosts []string
	// Backlog is how many connections may wait for Accept. More are refused with
	// status 503. Zero means 1,024.
	Backlog int
	// FlushTimeout is how long a closed connection tries to deliver what is queued.
	// Zero means two seconds.
	FlushTimeout time.Duration
	// Proxies are the addresses of your own reverse proxies. A connection through them is known by
	// the last other address in X-Forwarded-For. With none, that header is ignored.
	Proxies []netip.Prefix
	// Offer tells the clients that ask of a better transport, as webtransport.UDPListener.Offer
	// does. It must be safe to share. Nil offers none.
	Offer func() []byte
	// Logger hears of pages that are refused for their origin or host name. Repeats are dropped. Nil means slog.Default.
	Logger *slog.Logger

	// Page, for Listen, answers the requests that are not for a WebSocket. With nil they are refused.
	Page http.Handler
	// TLS has Listen serve wss:// and https://. Nil means no encryption.
	TLS *tls.Config
}

// Handler is an http.Handler that turns requests into connections, and the
// transport.Listener that hands them out. It is safe to share.
type Handler struct {
	guard        origin.Guard
	proxies      proxies
	offer        func() []byte
	backlog      int
	flushTimeout time.Duration
	closing      address.Counter

	mu        sync.Mutex
	err       error // why no more connections are taken
	upgrading int   // requests that have a place in the backlog but are not yet pending
	pending   []*conn
	sleeper   wakeup.Request
	running   map[*conn]struct{}
}

// NewHandler returns a handler to mount in an HTTP server of your own.
// If the options are at fault, Accept says so.
func NewHandler(o *Options) *Handler {
	if o == nil {
		o = &Options{}
	}
	h := &Handler{
		proxies:      slices.Clone(o.Proxies),
		offer:        o.Offer,
		backlog:      orDefault(o.Backlog, defaultBacklog),
		flushTimeout: o.FlushTimeout,
		closing:      address.Counter{Most: maxLobby, MostPerSource: maxLobbyPerSource},
		running:      map[*conn]struct{}{},
	}
	rules := origin.Rules{Origins: o.Origins, Hosts: o.Hosts, Proxied: h.proxies.forwarded}
	guard, err := origin.NewGuard(rules, quiet.Logger(cmp.Or(o.Logger, slog.Default())))
	if err != nil {
		h.err = fmt.Errorf("ws: %w", err)
	}
	h.guard = guard
	return h
}

// ServeHTTP upgrades a request and returns. The connection outlives the request.
func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if !h.guard.Admits(w, r) {
		return
	}
	if refusal := h.reserve(); refusal != "" {
		http.Error(w, refusal, http.StatusServiceUnavailable)
		return
	}
	c := newConn(h.proxies.remote(r), h.flushTimeout)
	c.connected, c.closing = true, &h.closing
	hijacked := &hijacker{w, &serverStream{began: time.Now(), conn: c}}
	socket, err := websocket.Accept(hijacked, r, &websocket.AcceptOptions{InsecureSkipVerify: true}) // which skips only the check of origins

	h.mu.Lock()
	defer h.mu.Unlock()
	h.upgrading--
	if err != nil {
		return // the library has answered with the cause
	}
	h.running[c] = struct{}{}
	go h.run(c, socket, hijacked.stream)
	if h.answer(c, r) || h.err != nil {
		c.Close()
		return
	}
	h.pending = append(h.pending, c)
	h.sleeper.Wake()
}

// reserve takes a place in the backlog, or says why there is none.
func (h *Handler) reserve() (refusal string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	switch {
	case h.err != nil:
		return "the server is not taking connections"
	case h.upgrading+len(h.pending) >= h.backlog:
		return "too many connections are waiting"
	}
	h.upgrading++
	return ""
}

func (h *Handler) run(c *conn, socket *websocket.Conn, stream io.Closer) {
	c.run(socket, stream)
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.running, c)
}

// Accept returns the next new connection, or nil if none is waiting.
func (h *Handler) Accept() (transport.Conn, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if len(h.pending) == 0 {
		return nil, h.err
	}
	c := h.pending[0]
	h.pending[0] = nil
	h.pending = h.pending[1:]
	return c, nil
}

// Notify implements transport.Notifier.
func (h *Handler) Notify(wake func()) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.sleeper.Set(wake, len(h.pending) > 0 || h.err != nil)
	return true
}

// Close refuses further requests and closes the connections that were not accepted.
// It waits, up to FlushTimeout, for closed connections to deliver what they have
// queued: close them first and their last packets survive the end of the process.
func (h *Handler) Close() error {
	h.stop(errListenerClosed)
	h.mu.Lock()
	conns := slices.Collect(maps.Keys(h.running))
	h.mu.Unlock()
	for _, c := range slices.DeleteFunc(conns, func(c *conn) bool { return !c.ending() }) {
		<-c.alive.Done()
	}
	return nil
}

func (h *Handler) stop(cause error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.err == nil {
		h.err = cause
	}
	for _, c := range h.pending {
		c.Close()
	}
	h.pending = nil
	h.sleeper.Wake()
}
