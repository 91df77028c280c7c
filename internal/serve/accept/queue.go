package accept

import (
	"sync"

	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/transport"
)

// Queue is the listener by which a host passes callers on to a match. It is safe to share.
//
// All that the match's acceptor has to know goes in the Info of a connection, so the listener may be wrapped.
type Queue struct {
	mu      sync.Mutex
	waiting []transport.Conn
	closed  bool
}

// NewQueue returns a queue whose first connection has no client, and puts the match behind a gate.
func NewQueue(gate *Gate, match string) *Queue {
	return &Queue{waiting: []transport.Conn{&guard{gate, match}}}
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

// Close implements transport.Listener.
func (q *Queue) Close() error {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, c := range q.waiting {
		(&wire.Bye{Code: wire.Shutdown, Text: "the match is over"}).Close(c)
	}
	q.waiting, q.closed = nil, true
	return nil
}

type admitted struct {
	transport.Conn
	info transport.Info
}

func (c *admitted) Info() transport.Info { return c.info }

// guard is a connection that has ended, and only brings a gate.
type guard struct {
	gate  *Gate
	match string
}

func (g *guard) Info() transport.Info               { return transport.Info{Arrival: g} }
func (g *guard) Send([]byte) error                  { return transport.ErrClosed }
func (g *guard) Receive() (transport.Packet, error) { return transport.Packet{}, transport.ErrClosed }
func (g *guard) Close()                             {}
