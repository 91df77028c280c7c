package ws

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/dunlin-net/dunlin/transport"
)

const (
	loopback = "127.0.0.1"

	// httpTimeout bounds each step before the upgrade, which lifts it.
	httpTimeout    = 10 * time.Second
	pageTimeout    = time.Minute
	maxHeaderBytes = 32 << 10
)

// Listener is a transport.Listener with an HTTP server of its own, which takes
// connections on any URL path. It is safe to share.
type Listener struct {
	handler *Handler
	server  *http.Server
	addr    net.Addr
	stopped chan struct{}
}

// Listen listens on a TCP address, HOST:PORT. With no host it listens on loopback
// only; "0.0.0.0:8080" is open to other machines. Port 0 picks a free port.
func Listen(addr string, o *Options) (*Listener, error) {
	host, port, err := net.SplitHostPort(addr)
	if err != nil {
		return nil, fmt.Errorf("ws: cannot listen on %q: want HOST:PORT or :PORT", addr)
	}
	o = cmp.Or(o, &Options{})
	h := NewHandler(o)
	if h.err != nil {
		return nil, h.err
	}
	tcp, err := net.Listen("tcp", net.JoinHostPort(cmp.Or(host, loopback), port))
	if err != nil {
		return nil, fmt.Errorf("ws: %w", err)
	}
	if o.TLS != nil {
		tcp = tls.NewListener(tcp, o.TLS.Clone())
	}
	l := &Listener{
		handler: h,
		addr:    tcp.Addr(),
		stopped: make(chan struct{}),
		server: &http.Server{
			Addr:      addr, // the guard accepts the name in it
			Handler:   route(h, o.Page),
			ConnState: newLobby(h.proxies).track,
			// Any peer could fill a log with failed handshakes.
			ErrorLog:          log.New(io.Discard, "", 0),
			ReadHeaderTimeout: httpTimeout,
			ReadTimeout:       httpTimeout,
			WriteTimeout:      pageTimeout,
			MaxHeaderBytes:    maxHeaderBytes,
		},
	}
	go func() {
		defer close(l.stopped)
		if err := l.server.Serve(tcp); !errors.Is(err, http.ErrServerClosed) {
			h.stop(fmt.Errorf("ws: %w", err))
		}
	}()
	return l, nil
}

func route(sockets *Handler, page http.Handler) http.Handler {
	if page == nil {
		return sockets
	}
	page = sockets.guard.Pages(page)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(strings.ToLower(strings.Join(r.Header.Values("Upgrade"), ",")), "websocket") {
			sockets.ServeHTTP(w, r)
		} else {
			page.ServeHTTP(w, r)
		}
	})
}

// Addr returns the address that l listens on.
func (l *Listener) Addr() net.Addr { return l.addr }

// Accept returns the next new connection, or nil if none is waiting.
func (l *Listener) Accept() (transport.Conn, error) { return l.handler.Accept() }

// Notify implements transport.Notifier.
func (l *Listener) Notify(wake func()) bool { return l.handler.Notify(wake) }

// Close frees the port, then waits for closed connections as Handler.Close does.
func (l *Listener) Close() error {
	err := l.server.Close()
	<-l.stopped
	return errors.Join(err, l.handler.Close())
}
