package host

import (
	"fmt"
	"maps"
	"net/netip"
	"sync"
	"time"

	"github.com/dunlin-net/dunlin/internal/address"
	"github.com/dunlin-net/dunlin/internal/bucket"
	"github.com/dunlin-net/dunlin/internal/wire"
	"github.com/dunlin-net/dunlin/transport"
)

// refill is how long it takes until an address may again open all its connections at once. Without a rate, it
// could fill a world with sessions that wait to be resumed, one connection at a time.
const refill = 16 * time.Second

// limits counts connections.
type limits struct {
	options *Options

	mu      sync.Mutex
	open    int
	sources map[netip.Prefix]*source
	swept   time.Duration
}

type source struct {
	open  int
	dials bucket.Bucket
}

func newLimits(o *Options) *limits { return &limits{options: o, sources: map[netip.Prefix]*source{}} }

func (l *limits) count() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.open
}

// take counts a new connection, until the one that it returns is closed.
func (l *limits) take(c transport.Conn, now time.Duration) (*conn, *refusal) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.open >= l.options.Connections {
		return nil, &refusal{"connections", wire.Bye{Code: wire.Full, Text: fmt.Sprintf("the limit is %d connections", l.options.Connections)}}
	}
	most := float64(l.options.PerAddress)
	rate := most / refill.Seconds()
	if now-l.swept > refill {
		l.swept = now
		maps.DeleteFunc(l.sources, func(_ netip.Prefix, s *source) bool { return s.open == 0 && s.dials.Level(now, rate) == 0 })
	}
	s := new(source)
	if key := address.Source(address.Parse(c.Info().Remote)); key.IsValid() {
		if l.sources[key] == nil {
			l.sources[key] = s
		}
		if s = l.sources[key]; s.open >= l.options.PerAddress || !s.dials.Take(now, rate, most) {
			return nil, &refusal{"address", wire.Bye{Code: wire.Full, Text: "too many connections come from this address"}}
		}
	}
	l.open++
	s.open++
	return &conn{Conn: c, info: c.Info(), release: sync.OnceFunc(func() { l.release(s) })}, nil
}

func (l *limits) release(s *source) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.open--
	s.open--
}

// conn is a counted connection, with the hello that the host has read put back.
type conn struct {
	transport.Conn
	info    transport.Info
	hello   []byte
	release func()
}

func (c *conn) Info() transport.Info { return c.info }

func (c *conn) Receive() (transport.Packet, error) {
	if hello := c.hello; hello != nil {
		c.hello = nil
		return transport.Packet{Data: hello}, nil
	}
	return c.Conn.Receive()
}

func (c *conn) Close() {
	c.Conn.Close()
	c.release()
}
