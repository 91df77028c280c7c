package web

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/dunlin-net/dunlin/transport"
	"github.com/dunlin-net/dunlin/transport/ws"
)

// Listener is a transport.Listener that also serves a page. It is safe to share.
type Listener struct {
	sockets *ws.Handler
	server  *http.Server
	addr    net.Addr
	stopped chan struct{}
	err     error // why the server stopped
}

// Listen is ws.Listen with a page. WebSocket requests on any path become connections,
// paths below /dunlin/ go to Bundles, and all others to page, which is typically
// http.FileServerFS of an embedded index.html. A nil page leaves them not found.
func Listen(addr string, page http.Handler, o *ws.Options) (*Listener, error) {
	host, port, err := net.SplitHostPort(addr)
	if err != nil {
		return nil, fmt.Errorf("web: cannot listen on %q: want HOST:PORT or :PORT", addr)
	}
	sockets := ws.NewHandler(o)
	if _, err := sockets.Accept(); err != nil {
		return nil, err
	}
	tcp, err := net.Listen("tcp", net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port))
	if err != nil {
		return nil, fmt.Errorf("web: %w", err)
	}
	l := &Listener{sockets: sockets, addr: tcp.Addr(), stopped: make(chan struct{})}
	l.server = &http.Server{Handler: route(sockets, page), ReadTimeout: 10 * time.Second, WriteTimeout: time.Minute, MaxHeaderBytes: 32 << 10}
	go func() {
		l.err = l.server.Serve(tcp)
		close(l.stopped)
	}()
	return l, nil
}

func route(sockets, page http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		switch {
		case lists(r.Header, "Upgrade", "websocket"):
			sockets.ServeHTTP(w, r)
		case strings.HasPrefix(r.URL.Path, "/dunlin/"):
			serveBundle(w, r)
		case page == nil:
			http.NotFound(w, r)
		default:
			page.ServeHTTP(w, r)
		}
	}
}

// Addr returns the address that l listens on.
func (l *Listener) Addr() net.Addr { return l.addr }

// Accept returns the next new connection, or nil if none is waiting.
func (l *Listener) Accept() (transport.Conn, error) {
	select {
	case <-l.stopped:
		if !errors.Is(l.err, http.ErrServerClosed) {
			return nil, fmt.Errorf("web: %w", l.err)
		}
	default:
	}
	return l.sockets.Accept()
}

// Close frees the port, then waits for closed connections as ws.Handler.Close does.
func (l *Listener) Close() error {
	err := l.server.Close()
	<-l.stopped
	return errors.Join(err, l.sockets.Close())
}
