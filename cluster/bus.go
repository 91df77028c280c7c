package cluster

import (
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/dunlin-net/dunlin/transport"
)

// bus is one world's share of a connection. It implements trunk.Bus.
type bus struct {
	conn   *conn
	prefix string
	// subjects holds the full forms of those that it has published to.
	subjects map[string]string
	// queue is guarded by the connection's lock. taken is what Receive has from it, up to next.
	queue, taken []arrival
	next         int
	// claims gets what comes on nameSubject, at a world.
	claims chan *nats.Msg
	// answered says that a message has come, which shows a gateway that the match is not made up.
	answered atomic.Bool
	refusal  atomic.Pointer[refusal]
}

type arrival struct {
	data []byte
	at   time.Time
}

func (c *conn) open(match string) *bus {
	b := &bus{conn: c, prefix: prefixOfMatch(match), subjects: map[string]string{}}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.buses[b.prefix] = b
	return b
}

func (b *bus) Publish(subject string, data []byte) {
	full := b.subjects[subject]
	if full == "" {
		if len(b.subjects) > 1<<14 {
			clear(b.subjects) // gateways come and go
		}
		full = b.prefix + subject
		b.subjects[subject] = full
	}
	b.conn.mu.Lock()
	defer b.conn.mu.Unlock()
	b.conn.order(order{verb: publish, subject: full}, data)
}

func (b *bus) Subscribe(subject string) {
	c := b.conn
	c.mu.Lock()
	defer c.mu.Unlock()
	c.routes[b.prefix+subject] = b
	c.order(order{verb: subscribe, bus: b, subject: b.prefix + subject}, nil)
}

func (b *bus) Unsubscribe(subject string) {
	c := b.conn
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.routes, b.prefix+subject)
	c.order(order{verb: unsubscribe, bus: b, subject: b.prefix + subject}, nil)
}

// Receive ends a series of messages with a zero Packet even if more have come meanwhile, so that a flood cannot hold up a tick.
func (b *bus) Receive() transport.Packet {
	if b.next == 0 {
		b.take()
	}
	if b.next == len(b.taken) {
		b.next = 0
		return transport.Packet{}
	}
	a := b.taken[b.next]
	b.next++
	return transport.Packet{Data: a.data, Waited: time.Since(a.at)}
}

func (b *bus) take() {
	clear(b.taken)
	c := b.conn
	c.mu.Lock()
	defer c.mu.Unlock()
	b.taken, b.queue = b.queue, b.taken[:0]
	for _, a := range b.taken {
		c.waiting -= len(a.data)
	}
}

func (b *bus) MaxPayload() int { return int(b.conn.maxPayload.Load()) }

func (b *bus) Connected() bool { return b.conn.connected.Load() }

func (b *bus) Refused() bool { return b.refusal.Load() != nil }

func (b *bus) Close() {
	b.take()
	b.conn.mu.Lock()
	defer b.conn.mu.Unlock()
	delete(b.conn.buses, b.prefix)
}
