package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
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
	limits  *accept.Limits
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
	return &Gateway{conn: c, limits: accept.NewLimits(cmp.Or(o.Connections, 10_000), cmp.Or(o.PerAddress, 64)), workers: o.Workers}, nil
}

// pollInterval is how long what a client has sent may wait at a gateway. What a world sends does not wait.
const pollInterval = 10 * time.Millisecond

// maxAccepts bounds the connections taken from a listener at a time.
const maxAccepts = 256

// Serve takes connections from the listeners until ctx is done or one of them fails. Then it closes the listeners, and
// the connections without a goodbye, so that their clients resume at another gateway. A gateway serves once.
func (g *Gateway) Serve(ctx context.Context, listeners ...transport.Listener) (err error) {
	if g.served.Swap(true) {
		return errors.New("cluster: Serve was called before")
	}
	core := gateway.New(gateway.Options{
		Open: func(match string) trunk.Bus { return g.conn.open(match) }, Random: rand.Uint64, Workers: g.workers, Log: g.conn.log,
	})
	ticker, began := time.NewTicker(pollInterval), time.Now()
	defer ticker.Stop()
	for err == nil && ctx.Err() == nil {
		select {
		case <-g.conn.news:
		case <-ticker.C:
		}
		core.Step(time.Since(began))
		err = g.accept(core, listeners, time.Since(began))
		g.show(core.Stats, time.Now())
	}
	g.show(gateway.Stats{Gaps: core.Stats.Gaps, SentBytes: core.Stats.SentBytes}, time.Time{})
	for _, l := range listeners {
		err = errors.Join(err, l.Close())
	}
	core.Close()
	g.Close()
	return err
}

// Close lets go of NATS, for a gateway that is not to serve after all. After Serve, it does nothing.
func (g *Gateway) Close() { g.conn.close() }

func (g *Gateway) accept(core *gateway.Gateway, listeners []transport.Listener, now time.Duration) error {
	for _, l := range listeners {
		for range maxAccepts {
			c, err := l.Accept()
			if err != nil {
				return fmt.Errorf("cluster: listener: %w", err)
			}
			if c == nil {
				break
			}
			if counted, no := g.limits.Take(c, now); no != nil {
				g.conn.log.Info("a connection was refused", "reason", no.Reason, "remote", c.Info().Remote)
				no.Bye.Close(c)
			} else {
				core.Take(counted)
			}
		}
	}
	return nil
}

func (g *Gateway) show(stats gateway.Stats, stepped time.Time) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.stats, g.stepped = stats, stepped
}

// Stats are a gateway's figures. They are a plain value.
type Stats struct {
	// Ready says that Serve is running and keeps up, and that NATS can be reached.
	Ready bool
	// Connections counts all that are open, of which Players have reached a world.
	Connections, Players int
	// Worlds counts those that it is in touch with, and Regions those that it follows in all of them.
	Worlds, Regions int
	// Gaps counts the times that a region's changes went missing, and SentBytes all payload to clients, since the start.
	Gaps, SentBytes int64
}

// Stats returns the figures so far.
func (g *Gateway) Stats() Stats {
	g.mu.Lock()
	defer g.mu.Unlock()
	s := &g.stats
	return Stats{
		Ready: time.Since(g.stepped) < patience && g.conn.connected.Load(), Connections: g.limits.Count(),
		Players: s.Players, Worlds: s.Worlds, Regions: s.Regions, Gaps: s.Gaps, SentBytes: s.SentBytes,
	}
}
