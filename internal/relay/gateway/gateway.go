// Package gateway serves clients from copies of worlds that run elsewhere. It reads no clock and opens no socket.
//
// A gateway keeps no session. It has a seat for each connection, and a client that loses
// its connection carries on at any gateway by saying what it holds.
package gateway

import (
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/relay/trunk"
	"github.com/dunlin-net/dunlin/internal/serve/bubble"
	"github.com/dunlin-net/dunlin/transport"
)

// Options configures a Gateway. None may be left out.
type Options struct {
	// Open returns the bus of the world that a client asks for.
	Open func(world string) trunk.Bus
	// Random gives the numbers of lines, which must differ between gateways.
	Random  func() uint64
	Workers int
	Log     *slog.Logger
}

// Gateway routes connections to worlds. It is not safe to share.
type Gateway struct {
	Options
	Stats Stats

	now      time.Duration
	knocking []caller
	// worlds are in order of opening.
	worlds  []*world
	byName  map[string]*world
	pool    *ecs.Workers
	workers []worker
}

// Stats are as in package cluster.
type Stats struct {
	Players, Worlds, Regions int
	Gaps, SentBytes          int64
}

type worker struct {
	scratch bubble.Updater
	packet  []byte
	sent    int64
}

// caller is a connection that has no seat yet.
type caller struct {
	conn  transport.Conn
	since time.Duration
	hello wire.Hello
}

const (
	// handshake is how long a connection may take to say hello.
	handshake = 10 * time.Second
	// maxWorlds bounds what clients can make a gateway look for.
	maxWorlds = 4096
)

// New returns a gateway without connections.
func New(o Options) *Gateway {
	pool := ecs.NewWorkers(o.Workers)
	return &Gateway{Options: o, byName: map[string]*world{}, pool: pool, workers: make([]worker, pool.Count())}
}

// Take takes over a new connection.
func (g *Gateway) Take(conn transport.Conn) {
	g.knocking = append(g.knocking, caller{conn: conn, since: g.now})
}

// Step deals with all that has arrived. Call it whenever a bus has news, and several times in a tick.
func (g *Gateway) Step(now time.Duration) {
	g.now = now
	g.knocking = slices.DeleteFunc(g.knocking, g.greet)
	g.Stats.Players, g.Stats.Worlds, g.Stats.Regions = 0, 0, 0
	g.worlds = slices.DeleteFunc(g.worlds, func(w *world) bool {
		if w.step(); !w.idle() {
			w.count(&g.Stats)
			return false
		}
		w.close()
		delete(g.byName, w.name)
		return true
	})
	for i := range g.workers {
		g.Stats.SentBytes, g.workers[i].sent = g.Stats.SentBytes+g.workers[i].sent, 0
	}
}

// greet looks for a connection's hello, and reports whether the connection is dealt with.
func (g *Gateway) greet(c caller) bool {
	packet, bye := wire.AwaitHello(c.conn, g.now-c.since >= handshake)
	if packet != nil {
		if c.hello, bye = wire.ParseHello(packet); bye == nil {
			bye = g.route(c)
		}
	}
	if bye != nil {
		bye.Close(c.conn)
	}
	return packet != nil || bye != nil
}

func (g *Gateway) route(c caller) *wire.Bye {
	w := g.byName[c.hello.Match]
	if w == nil {
		if len(g.worlds) == maxWorlds {
			return &wire.Bye{Code: wire.Full, Text: fmt.Sprintf("a gateway serves %d worlds at most", maxWorlds)}
		}
		w = newWorld(g, c.hello.Match, g.Open(c.hello.Match))
		g.worlds, g.byName[w.name] = append(g.worlds, w), w
	}
	c.since = g.now
	w.callers = append(w.callers, c)
	return nil
}

// Close closes every connection without a goodbye, so that its client resumes at another gateway.
func (g *Gateway) Close() {
	for _, c := range g.knocking {
		c.conn.Close()
	}
	for _, w := range g.worlds {
		w.close()
	}
	g.knocking, g.worlds = nil, nil
	g.pool.Close()
}
