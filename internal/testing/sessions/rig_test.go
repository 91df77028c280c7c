package sessions

import (
	"cmp"
	"context"
	"log/slog"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/host"
	"github.com/dunlin-net/dunlin/internal/relay/gateway"
	"github.com/dunlin-net/dunlin/internal/relay/trunk"
	"github.com/dunlin-net/dunlin/internal/serve/accept"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/transport"
)

const (
	// A host knows its match by one name, and gateways by another.
	matchName, busName = "arena", "arena.eu"
	frame              = 20 * time.Millisecond
)

type options struct {
	limits server.Limits
	host   host.Options
	// trunkCheck is the Authenticate of the world's listener for gateways.
	trunkCheck accept.Authenticator
	// gatewayPerAddress is the gateway's own limit. Zero means 64.
	gatewayPerAddress int
	// wrapped puts a wrapper round the listeners that the world gets from its host and for its gateways.
	wrapped bool
	// oneName has gateways know the world as its host does.
	oneName bool
}

// rig is a world and all that stands before it.
type rig struct {
	t      *testing.T
	way    way
	server *server.Server
	host   *host.Host
	broker broker
	// alias is the name that clients give anywhere but at the direct door.
	alias string
	// direct leads to the host if there is one, and else to the server. front is the door of the way.
	direct, aside, gateway, front *door
	players                       []*player
	gatewayStats                  atomic.Pointer[gateway.Stats]
	// wrappedBytes is what the world has sent through wrappers.
	wrappedBytes atomic.Int64
	// stop ends the context of the host, or else of the server. stopped is closed once its Serve has returned.
	stop    context.CancelCauseFunc
	stopped chan struct{}

	mu         sync.Mutex
	joins      int
	departures []server.Cause
}

func start(t *testing.T, w way, o options) *rig {
	r := &rig{t: t, way: w, direct: newDoor(1), aside: newDoor(2), gateway: newDoor(3), stopped: make(chan struct{})}
	log := slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn}))
	world := r.makeWorld(o.limits, log)
	r.front, r.alias = r.direct, busName
	if o.oneName {
		r.alias = matchName
	}
	var own transport.Listener
	switch {
	case w.aside:
		r.front, own = r.aside, r.aside
	case w.relayed:
		r.front, own = r.gateway, trunk.Listen(r.broker.open(r.alias), o.trunkCheck)
	}
	if o.wrapped {
		world = wrappedWorld{world, &r.wrappedBytes}
		if own != nil {
			own = wrapper{own, &r.wrappedBytes}
		}
	}
	if own != nil && !w.posted {
		r.server.Listen(own)
	}
	if w.hosted {
		o.host.Logger = log
		world = r.openMatch(world, &o.host)
	}
	r.serve(world)
	if w.relayed {
		r.serveGateway(&accept.Gate{Connections: 100, PerAddress: cmp.Or(o.gatewayPerAddress, 64), Handshake: 10 * time.Second, Log: log})
	}
	stagger()
	if w.posted {
		r.run(time.Second)
		r.inGame(func() { r.server.Listen(own) })
	}
	return r
}

// stagger keeps the next loop from waking at the same instants as the last, so that a run repeats.
func stagger() { <-time.After(time.Millisecond) }

func (r *rig) makeWorld(limits server.Limits, log *slog.Logger) (world host.World) {
	if r.way.replayed {
		playback := newPlayback(r.t, limits, log)
		r.server, world = playback.Server(), playback
	} else {
		r.server = newGame(r.t, limits, log)
		world = r.server
	}
	r.server.OnJoin(func(*server.Player) error {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.joins++
		return nil
	})
	r.server.OnLeave(func(_ *server.Player, why server.Departure) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.departures = append(r.departures, why.Cause)
	})
	return world
}

// hostWorld lets a host be served as a world is.
type hostWorld struct{ *host.Host }

func (h hostWorld) Serve(ctx context.Context, l transport.Listener) error {
	return h.Host.Serve(ctx, l)
}

func (r *rig) openMatch(world host.World, o *host.Options) hostWorld {
	var err error
	r.host, err = host.New(o)
	check(r.t, err)
	match, err := r.host.Open(matchName, world)
	check(r.t, err)
	r.t.Cleanup(func() { check(r.t, match.Err()) })
	stagger()
	return hostWorld{r.host}
}

func (r *rig) serve(world host.World) {
	ctx, stop := context.WithCancelCause(r.t.Context())
	r.stop = stop
	go func() {
		defer close(r.stopped)
		if err := world.Serve(ctx, r.direct); err != nil {
			r.t.Error(err)
		}
	}()
	r.t.Cleanup(func() { <-r.stopped })
}

// serveGateway runs one as package cluster does.
func (r *rig) serveGateway(gate *accept.Gate) {
	stagger()
	g := gateway.New(gateway.Options{
		Listeners: []transport.Listener{r.gateway}, Gate: gate, Workers: 1, Random: rand.New(rand.NewPCG(1, 2)).Uint64,
		Open: func(world string) trunk.Bus { return r.broker.open(world) },
	})
	done, began, poll := make(chan error), time.Now(), time.Tick(10*time.Millisecond)
	go func() {
		var err error
		for ; err == nil && r.t.Context().Err() == nil; <-poll {
			err = g.Step(time.Since(began))
			g.Pace(time.Since(began))
			r.gatewayStats.Store(new(g.Stats))
		}
		done <- cmp.Or(err, g.Close())
	}()
	r.t.Cleanup(func() { check(r.t, <-done) })
}

// run lets time pass, in which the clients draw their frames.
func (r *rig) run(span time.Duration) {
	for range span / frame {
		now := <-time.After(frame)
		for _, d := range []*door{r.direct, r.aside, r.gateway} {
			d.Advance(frame)
		}
		for _, p := range r.players {
			p.err = p.Update(now)
		}
	}
}

func (r *rig) until(what string, done func() bool) {
	r.t.Helper()
	for began := time.Now(); !done(); r.run(frame) {
		if time.Since(began) > 30*time.Second {
			r.t.Fatalf("still waiting for %s", what)
		}
	}
}

// inGame runs a function in the server's next step.
func (r *rig) inGame(f func()) {
	r.t.Helper()
	var done atomic.Bool
	check(r.t, r.server.Post(func() {
		f()
		done.Store(true)
	}))
	r.until("a step", done.Load)
}

// saw checks how many joins the game has heard of, and why players have left.
func (r *rig) saw(joins int, departures ...server.Cause) {
	r.t.Helper()
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.joins != joins || !slices.Equal(r.departures, departures) {
		r.t.Errorf("the game saw %d joins and the departures %v, want %d and %v", r.joins, r.departures, joins, departures)
	}
}
