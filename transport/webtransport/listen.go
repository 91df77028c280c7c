package webtransport

import (
	"cmp"
	"errors"
	"net"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/dunlin-net/dunlin/transport"
	"github.com/dunlin-net/dunlin/transport/ws"
)

// Listener is a transport.Listener for both WebSocket and WebTransport. It is safe to share.
type Listener struct {
	tcp   *ws.Listener
	udp   *UDPListener
	turns atomic.Uint32
}

// Listen is ws.Listen with WebTransport beside it, on the UDP port of the same number.
// The options hold for both. Without TLS, WebTransport has certificates of its own making,
// and clients are told their hashes over WebSocket.
func Listen(addr string, o *ws.Options) (*Listener, error) {
	options := *cmp.Or(o, &ws.Options{})
	for tries := 1; ; tries++ {
		udp, err := ListenUDP(addr, o)
		if err != nil {
			return nil, err
		}
		host, port, _ := net.SplitHostPort(addr) // ListenUDP has checked it
		options.Offer = udp.Offer
		tcp, err := ws.Listen(net.JoinHostPort(host, strconv.Itoa(udp.Addr().(*net.UDPAddr).Port)), &options)
		if err == nil {
			return &Listener{tcp: tcp, udp: udp}, nil
		}
		// A port that was free for UDP may be taken for TCP.
		if err = errors.Join(err, udp.Close()); port != "0" || tries == 10 {
			return nil, err
		}
	}
}

// Addr returns the TCP address that l listens on.
func (l *Listener) Addr() net.Addr { return l.tcp.Addr() }

// Accept returns the next new connection, or nil if none is waiting.
func (l *Listener) Accept() (transport.Conn, error) {
	// They take turns to go first, so that a rush on one does not shut out the other.
	both, first := [...]transport.Listener{l.tcp, l.udp}, l.turns.Add(1)%2
	if c, err := both[first].Accept(); c != nil || err != nil {
		return c, err
	}
	return both[1-first].Accept()
}

// Notify implements transport.Notifier.
func (l *Listener) Notify(wake func()) bool {
	wake = sync.OnceFunc(wake)
	return l.tcp.Notify(wake) && l.udp.Notify(wake)
}

// Close stops listening, as ws.Listener.Close and UDPListener.Close do.
func (l *Listener) Close() error {
	udp := make(chan error)
	go func() { udp <- l.udp.Close() }()
	return errors.Join(l.tcp.Close(), <-udp)
}
