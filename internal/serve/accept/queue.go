package accept

import (
	"context"
	"sync"

	"github.com/dunlin-net/dunlin/internal/base/wakeup"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/transport"
)

// Queue is the listener by which a host passes callers on to a match. It is safe to share.
type Queue struct {
	mu      sync.Mutex
	waiting []transport.Conn
	closed  bool
	sleeper wakeup.Request
}

// NewQueue returns the listener and the context with which to serve a match behind a gate.
//
// Both bring the gate, the queue as a first connection without a client. A world with a loop
// of its own gives its server no context, and one that wraps the listener may drop a connection.
func NewQueue(ctx context.Context, gate *Gate, match string) (context.Context, *Queue) {
	g := &guard{gate, match}
	return context.WithValue(ctx, guardKey{}, g), &Queue{waiting: []transport.Conn{g}}
}

type guardKey struct{}

// Guard puts the acceptor behind the gate that a context brings, if any.
func (a *Acceptor) Guard(ctx context.Context) {
	if g, ok := ctx.Value(guardKey{}).(*guard); ok {
		a.Gate, a.match = g.gate, &g.match
	}
}

// Offer adds a caller, and reports whether the match is still there to take it.
func (q *Queue) Offer(c *Caller) bool {
	info := c.Conn.Info()
	info.Identity = c.Identity
	info.Arrival = c
	q.mu.Lock()
	defer q.mu.Unlock()
	if !q.closed {
		q.waiting = append(q.waiting, &admitted{c.Conn, info})
		q.sleeper.Wake()
	}
	return !q.closed
}

// Accept implements transport.Listener.
func (q *Queue) Accept() (transport.Conn, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	switch {
	case q.closed:
		return nil, transport.ErrClosed
	case len(q.waiting) == 0:
		return nil, nil
	}
	c := q.waiting[0]
	q.waiting[0] = nil
	q.waiting = q.waiting[1:]
	return c, nil
}

// Notify implements transport.Notifier.
func (q *Queue) Notify(wake func()) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.sleeper.Set(wake, len(q.waiting) > 0 || q.closed)
	return true
}

// Close implements transport.Listener.
func (q *Queue) Close() error {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, c := range q.waiting {
		(&wire.Bye{Code: wire.Shutdown, Text: "the match is over"}).Close(c)
	}
	q.waiting, q.closed = nil, true
	q.sleeper.Wake()
	return nil
}

type admitted struct {
	transport.Conn
	info transport.Info
}

func (c *admitted) Info() transport.Info { return c.info }

func (c *admitted) Notify(wake func()) bool { return transport.Notify(c.Conn, wake) }

// guard is a connection that has ended, and only brings a gate.
type guard struct {
	gate  *Gate
	match string
}

func (g *guard) Info() transport.Info               { return transport.Info{Arrival: g} }
func (g *guard) Send([]byte) error                  { return transport.ErrClosed }
func (g *guard) Receive() (transport.Packet, error) { return transport.Packet{}, transport.ErrClosed }
func (g *guard) Close()                             {}
