package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/dunlin-net/dunlin/internal/relay/gateway"
	"github.com/dunlin-net/dunlin/internal/relay/trunk"
	"github.com/dunlin-net/dunlin/internal/serve/accept"
	"github.com/dunlin-net/dunlin/transport"
)

// GatewayOptions configures a Gateway. The zero value and nil work. It is copied on use.
type GatewayOptions struct {
	// NATS holds further options of the connection, such as nats.UserCredentials and nats.RootCAs.
	NATS []nats.Option
	// Connections and PerAddress are the limits that a host has under these names. Zero means 10,000 and 64.
	Connections, PerAddress int
	// Workers is the number of threads that serve players. Zero means one per core.
	Workers int
	// Logger hears of worlds that come and go, of gaps and of refusals. Repeats are dropped. Nil means slog.Default.
	Logger *slog.Logger
}

// Gateway serves the players of any world on one NATS. It keeps nothing that another gateway would need. It is safe to share.
type Gateway struct {
	conn    *conn
	gate    *accept.Gate
	workers int
	served  atomic.Bool

	mu    sync.Mutex
	stats gateway.Stats
	// stepped is when the last step ended.
	stepped time.Time
}

// NewGateway connects to NATS, as Listen does. Serve or Close ends that connection.
func NewGateway(url string, o *GatewayOptions) (*Gateway, error) {
	o = cmp.Or(o, &GatewayOptions{})
	if min(o.Connections, o.PerAddress, o.Workers) < 0 || o.Workers > 1024 {
		return nil, errors.New("cluster options: Connections, PerAddress and Workers must not be negative, nor Workers above 1,024")
	}
	c, err := connect(url, "dunlin gateway", o.NATS, o.Logger)
	if err != nil {
		return nil, err
	}
	gate := &accept.Gate{Connections: cmp.Or(o.Connections, 10_000), PerAddress: cmp.Or(o.PerAddress, 64), Handshake: handshake, Log: c.log}
	return &Gateway{conn: c, gate: gate, workers: o.Workers}, nil
}

// pollInterval is how long what a client has sent may wait at a gateway. What a world sends does not wait.
const pollInterval = 10 * time.Millisecond

// handshake is how long a connection may take to say hello.
const handshake = 10 * time.Second

// Serve takes connections from the listeners until ctx is done or one of them fails. Then it closes the listeners, and
// the connections without a goodbye, so that their clients resume at another gateway. A gateway serves once.
func (g *Gateway) Serve(ctx context.Context, listeners ...transport.Listener) (err error) {
	if g.served.Swap(true) {
		return errors.New("cluster: Serve was called before")
	}
	core := gateway.New(gateway.Options{
		Listeners: slices.Clone(listeners), Gate: g.gate, Random: rand.Uint64, Workers: g.workers,
		Open: func(match string) trunk.Bus { return g.conn.open(match) },
	})
	ticker, began := time.NewTicker(pollInterval), time.Now()
	defer ticker.Stop()
	for err == nil && ctx.Err() == nil {
		select {
		case <-g.conn.news:
		case <-ticker.C:
		}
		if err = core.Step(time.Since(began)); err != nil {
			err = fmt.Errorf("cluster: %w", err)
		}
		core.Pace(time.Since(began))
		g.show(core.Stats, time.Now())
	}
	g.show(gateway.Stats{Gaps: core.Stats.Gaps, SentBytes: core.Stats.SentBytes}, time.Time{})
	err = errors.Join(err, core.Close())
	g.Close()
	return err
}

// Close lets go of NATS, for a gateway that is not to serve after all. After Serve, it does nothing.
func (g *Gateway) Close() { g.conn.close() }

func (g *Gateway) show(stats gateway.Stats, stepped time.Time) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.stats, g.stepped = stats, stepped
}

// Stats are a gateway's figures. They are a plain value.
type Stats struct {
	// Ready says that Serve is running and keeps up, that NATS can be reached,
	// and that NATS refuses nothing that is needed for a world which has answered.
	Ready bool
	// Connections counts all that are open, of which Players have reached a world.
	Connections, Players int
	// Worlds counts those that it is in touch with, and Regions those that it follows in all of them.
	Worlds, Regions int
	// Shedding is how much detail it leaves out to keep up, from 0 to 6, in the world where that is most.
	Shedding int
	// Gaps counts the times that a region's changes went missing, and SentBytes all payload to clients, since the start.
	Gaps, SentBytes int64
}

// Stats returns the figures so far.
func (g *Gateway) Stats() Stats {
	g.mu.Lock()
	defer g.mu.Unlock()
	s := &g.stats
	connections, _ := g.gate.Stats()
	ready := time.Since(g.stepped) < patience && g.conn.connected.Load() && !g.conn.hindered()
	return Stats{
		Ready: ready, Connections: connections,
		Players: s.Players, Worlds: s.Worlds, Regions: s.Regions, Shedding: s.Shedding, Gaps: s.Gaps, SentBytes: s.SentBytes,
	}
}
