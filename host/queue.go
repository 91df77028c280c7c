package host

import (
	"sync"

	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/serve/accept"
	"github.com/dunlin-net/dunlin/transport"
)

// queue is a match's listener. The host's limit on connections bounds it.
type queue struct {
	register *accept.Register

	mu      sync.Mutex
	waiting []transport.Conn
	closed  bool
}

// Register implements accept.Listener.
func (q *queue) Register() *accept.Register { return q.register }

func (q *queue) offer(c transport.Conn) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if !q.closed {
		q.waiting = append(q.waiting, c)
	}
	return !q.closed
}

func (q *queue) Accept() (transport.Conn, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	switch {
	case q.closed:
		return nil, transport.ErrClosed
	case len(q.waiting) == 0:
		return nil, nil
	}
	c := q.waiting[0]
	q.waiting[0], q.waiting = nil, q.waiting[1:]
	return c, nil
}

func (q *queue) Close() error {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, c := range q.waiting {
		(&wire.Bye{Code: wire.Shutdown, Text: "the match is over"}).Close(c)
	}
	q.waiting, q.closed = nil, true
	return nil
}
