package accept

import (
	"fmt"
	"log/slog"
	"maps"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dunlin-net/dunlin/internal/base/address"
	"github.com/dunlin-net/dunlin/internal/base/bucket"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/transport"
)

// Gate decides who gets in. A host's guards all the ways into its matches. It is safe to share.
type Gate struct {
	// Authenticate is nil to let everyone in.
	Authenticate Authenticator
	// Connections and PerAddress are as a host's options. Zero means no limit but maxPending.
	Connections, PerAddress int
	Handshake               time.Duration
	Log                     *slog.Logger
	Register                Register

	// checking counts the calls of an Authenticator that have not returned.
	checking atomic.Int64
	// farewell is set once the gate drains.
	farewell atomic.Pointer[string]

	mu          sync.Mutex
	connections int
	sources     map[netip.Prefix]*source
	swept       time.Time
	refusals    map[string]int64
}

// source is the connections of one address: how many are open, and how quickly they have lately come.
type source struct {
	open  int
	dials bucket.Bucket
}

// Refusal is why a caller is turned away: a word for the gate to count it under, if any, and what its client is told.
type Refusal struct {
	Reason string
	Bye    wire.Bye
}

func full(reason, text string) *Refusal {
	return &Refusal{reason, wire.Bye{Code: wire.Full, Text: text}}
}

const (
	maxPending = 4096
	// refill is how long it takes until an address may again open all its connections at once. Without
	// a rate, it could fill a world with sessions that wait to be resumed, one connection at a time.
	refill = 16 * time.Second
)

// Drain has the gate turn away all who are not resuming a session, with a text.
func (g *Gate) Drain(farewell string) { g.farewell.Store(&farewell) }

// Stats returns how many connections are open, those at gateways aside, and the refusals so far by reason.
func (g *Gate) Stats() (connections int, refusals map[string]int64) {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.connections, maps.Clone(g.refusals)
}

func (g *Gate) count(c *Caller, r *Refusal) {
	g.Log.Info("a connection was refused", "reason", r.Reason, "remote", c.Remote, "cause", r.Bye.Error())
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.refusals == nil {
		g.refusals = map[string]int64{}
	}
	g.refusals[r.Reason]++
}

// enter counts a caller against the limits, until its Release. pending is how many others wait at the same acceptor.
func (g *Gate) enter(c *Caller, pending int) *Refusal {
	c.Release = func() {}
	if pending >= max(maxPending, g.Connections) {
		return full("connections", "too many connections are opening")
	}
	if g.Connections == 0 {
		return nil
	}
	sockets := 0
	if c.Conn != nil {
		sockets = 1
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.connections+sockets > g.Connections {
		return full("connections", fmt.Sprintf("the limit is %d connections", g.Connections))
	}
	from := g.dial(address.Source(address.Parse(c.Remote)))
	if from == nil {
		return full("address", "too many connections come from this address")
	}
	g.connections += sockets
	from.open++
	c.Release = sync.OnceFunc(func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.connections -= sockets
		from.open--
	})
	if c.Conn != nil {
		c.Conn = &counted{c.Conn, c.Release}
	}
	return nil
}

// dial returns the source of a new connection, or nil if that is at its limit.
func (g *Gate) dial(prefix netip.Prefix) *source {
	if !prefix.IsValid() {
		return new(source)
	}
	now := time.Now()
	clock := time.Duration(now.UnixNano())
	rate := float64(g.PerAddress) / refill.Seconds()
	if now.Sub(g.swept) > refill {
		g.swept = now
		maps.DeleteFunc(g.sources, func(_ netip.Prefix, s *source) bool { return s.open == 0 && s.dials.Level(clock, rate) == 0 })
	}
	if g.sources == nil {
		g.sources = map[netip.Prefix]*source{}
	}
	if g.sources[prefix] == nil {
		g.sources[prefix] = new(source)
	}
	s := g.sources[prefix]
	if s.open >= g.PerAddress || !s.dials.Take(clock, rate, float64(g.PerAddress)) {
		return nil
	}
	return s
}

type counted struct {
	transport.Conn
	release func()
}

func (c *counted) Notify(wake func()) bool { return transport.Notify(c.Conn, wake) }

func (c *counted) Close() {
	c.Conn.Close()
	c.release()
}
