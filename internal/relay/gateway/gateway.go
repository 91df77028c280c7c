// Package gateway serves clients from copies of worlds that run elsewhere. It reads no clock and opens no socket.
//
// A gateway keeps no session. It has a stream for each connection, and passes on to the world what that receives.
package gateway

import (
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/relay/trunk"
	"github.com/dunlin-net/dunlin/internal/serve/accept"
	"github.com/dunlin-net/dunlin/transport"
)

// Options configures a Gateway. None may be left out.
type Options struct {
	Listeners []transport.Listener
	// Gate has the limits on connections. Tickets are for the worlds to check.
	Gate *accept.Gate
	// Open returns the bus of the world that a client asks for.
	Open func(world string) trunk.Bus
	// Random gives the numbers of lines, which must differ between gateways.
	Random  func() uint64
	Workers int
}

// Gateway routes connections to worlds. It is not safe to share.
type Gateway struct {
	Stats Stats

	open     func(world string) trunk.Bus
	acceptor accept.Acceptor
	shared   shared
	// worlds are in order of opening.
	worlds []*world
	byName map[string]*world
}

// shared is what all of a gateway's worlds are handed.
type shared struct {
	now    time.Duration
	random func() uint64
	pool   *ecs.Workers
	log    *slog.Logger
	stats  *Stats
}

// Stats are as in package cluster.
type Stats struct {
	Players, Worlds, Regions, Shedding int
	Gaps, SentBytes                    int64
}

// maxWorlds bounds what clients can make a gateway look for.
const maxWorlds = 4096

// New returns a gateway without connections.
func New(o Options) *Gateway {
	g := &Gateway{open: o.Open, byName: map[string]*world{}}
	g.acceptor = accept.Acceptor{Listeners: o.Listeners, Gate: o.Gate, Route: g.route}
	g.shared = shared{random: o.Random, pool: ecs.NewWorkers(o.Workers), log: o.Gate.Log, stats: &g.Stats}
	return g
}

// Step deals with all that has arrived. Call it whenever a bus has news, and several times in a tick. An error is a listener's.
func (g *Gateway) Step(now time.Duration) error {
	g.shared.now = now
	err := g.acceptor.Poll(now)
	g.Stats = Stats{Gaps: g.Stats.Gaps, SentBytes: g.Stats.SentBytes}
	g.worlds = slices.DeleteFunc(g.worlds, func(w *world) bool {
		w.step()
		if w.idle() {
			w.close()
			delete(g.byName, w.name)
		}
		return w.idle()
	})
	return err
}

// Pace tells a gateway that runs in real time when its step has ended, so that it can shed detail.
func (g *Gateway) Pace(now time.Duration) {
	for _, w := range g.worlds {
		w.relay.pace(now)
	}
}

func (g *Gateway) route(c *accept.Caller) *accept.Refusal {
	w := g.byName[c.Hello.Match]
	if w == nil {
		if len(g.worlds) == maxWorlds {
			return &accept.Refusal{Reason: "match", Bye: wire.Bye{Code: wire.Full, Text: fmt.Sprintf("a gateway serves %d worlds at most", maxWorlds)}}
		}
		w = newWorld(&g.shared, c.Hello.Match, g.open(c.Hello.Match))
		g.worlds = append(g.worlds, w)
		g.byName[w.name] = w
	}
	w.callers = append(w.callers, caller{c, g.shared.now})
	return nil
}

// Close closes the listeners, and every connection without a goodbye, so that its client resumes at another gateway.
func (g *Gateway) Close() error {
	err := g.acceptor.Close()
	g.acceptor.Dismiss(nil)
	for _, w := range g.worlds {
		w.close()
	}
	g.worlds = nil
	g.shared.pool.Close()
	return err
}
