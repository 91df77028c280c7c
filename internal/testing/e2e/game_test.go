package e2e

import (
	"io"
	"log/slog"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/dunlintest"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/base/sealed"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/schema"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/transport/sim"
)

type (
	Health struct {
		HP     uint8
		Shield uint8 `net:"max=100"`
	}
	Burning struct{}
	Mood    struct {
		Level float64 `net:"min=-1,max=1,step=0.001,tolerance=0.1"`
	}
	Name struct {
		Text string `net:"len=3000"`
	}
	Target struct {
		Entity ecs.Entity
		Others []ecs.Entity `net:"len=4"`
	}
	// Cargo has a part for each kind of audience.
	Cargo struct {
		Kind   uint8
		Ore    uint16 `net:"to=owner"`
		Orders uint8  `net:"to=team"`
		Notes  uint8  `net:"to=selected"`
		Paint  uint8  `net:"band=high"`
	}
	Purse struct {
		Gold uint16 `net:"to=owner"`
	}
	Species struct{ Legs uint8 }
	// Brain is not declared.
	Brain struct{ Plan int }

	Order struct {
		Number uint32
		Units  []ecs.Entity `net:"len=10000"`
		Power  uint8        `net:"max=9"`
	}
	Shot struct {
		Number  uint32
		Shooter ecs.Entity
	}
)

var gameSchema = schema.Must(
	schema.Component[Health](), schema.Component[Burning](), schema.Component[Mood](), schema.Component[Name](),
	schema.Component[Target](), schema.Component[Cargo](), schema.Component[Purse](), schema.Shared[Species](),
	schema.Command[Order](), schema.Event[Shot](),
)

// game is a harness whose every error fails the test.
type game struct {
	*dunlintest.Harness
	t     testing.TB
	world *ecs.World
	unit  *ecs.Template
	ids   *idSource
	// view is what players who join from now on see.
	view server.View
	// cluster is nil unless the clients go through gateways.
	cluster *cluster
}

func newGame(t testing.TB, o *dunlintest.Options) *game {
	t.Helper()
	g := newGameOf(t, gameSchema, o)
	g.unit = g.define("unit", motion.Position{}, Health{HP: 100}, Brain{})
	return g
}

// newGameOf returns a game with a schema of its own, and no unit.
func newGameOf(t testing.TB, declared *schema.Schema, o *dunlintest.Options) *game {
	t.Helper()
	if o == nil {
		o = &dunlintest.Options{}
	}
	if o.Server.Logger == nil {
		o.Server.Logger = slog.New(slog.NewTextHandler(io.Discard, nil))
	}
	options := *o
	ids := steerIDs(&options)
	h, err := dunlintest.New(declared, &options)
	if err != nil {
		t.Fatal(err)
	}
	g := &game{Harness: h, t: t, world: h.Server.World(), ids: ids, view: server.View{Radius: 100}}
	t.Cleanup(func() {
		g.must(g.Close())
		*g = game{} // package testing keeps this function until all subtests have ended
	})
	h.Server.OnJoin(func(p *server.Player) error {
		p.See(g.view)
		return nil
	})
	return g
}

// idSource lets a test choose network ids. The server takes the first of those offered that is free, or else draws one.
type idSource struct {
	rand.Source
	offered []uint32
}

func steerIDs(o *dunlintest.Options) *idSource {
	wired := sealed.Open(&o.Server)
	ids := &idSource{Source: wired.RandomIDs}
	if ids.Source == nil {
		ids.Source = rand.NewPCG(o.Seed, 1)
	}
	wired.RandomIDs = ids
	return ids
}

func (s *idSource) offer(ids ...uint32) { s.offered = ids }

func (s *idSource) Uint64() uint64 {
	if len(s.offered) == 0 {
		return s.Source.Uint64()
	}
	id := s.offered[0]
	s.offered = s.offered[1:]
	return uint64(id)
}

func (g *game) must(err error) {
	g.t.Helper()
	if err != nil {
		g.t.Fatal(err)
	}
}

func (g *game) define(name string, parts ...any) *ecs.Template {
	g.t.Helper()
	template, err := g.Server.Define(name, parts...)
	g.must(err)
	return template
}

func (g *game) spawn(x, y float64, values ...any) ecs.Entity {
	return g.Server.Spawn(g.unit, geom.V(x, y), values...)
}

func (g *game) move(e ecs.Entity, x, y float64) {
	ecs.Set(g.world, e, motion.Position{Vec3: geom.V(x, y)})
}

// drive gives an entity a position that is a function of the time since now, until stop is called.
func (g *game) drive(e ecs.Entity, at func(seconds float64) geom.Vec3) (stop func()) {
	start, name := g.Server.Time().Now, "drive "+e.String()
	g.must(g.Server.Systems().Add(ecs.System{Name: name, Run: func(t ecs.Time) {
		ecs.Set(g.world, e, motion.Position{Vec3: at(t.Now - start)})
	}}))
	return func() { g.must(g.Server.Systems().Remove(name)) }
}

// dial adds a client, and join also waits for its first view.
func (g *game) dial(link sim.Link, o *client.Options) *dunlintest.Client {
	g.t.Helper()
	c, err := g.Join(link, o)
	g.must(err)
	return c
}

func (g *game) join(link sim.Link) *dunlintest.Client {
	g.t.Helper()
	c := g.dial(link, nil)
	g.until(func() bool { return c.Complete() || c.Err != nil })
	g.must(c.Err)
	return c
}

func (g *game) run(d time.Duration) {
	g.t.Helper()
	g.must(g.Run(d))
}

func (g *game) until(done func() bool) {
	g.t.Helper()
	g.must(g.RunUntil(time.Minute, done))
}

// converge demands that every client is still there, and right.
func (g *game) converge() {
	g.t.Helper()
	g.must(g.Converge())
	for _, c := range g.Clients {
		g.must(c.Err)
	}
}

// copyOf returns a client's entity for one of the server's, or the zero Entity.
func (g *game) copyOf(c *dunlintest.Client, e ecs.Entity) ecs.Entity { return c.Entity(g.Server.ID(e)) }

// seen returns a client's component for one of the server's entities, or nil.
func seen[T any](g *game, c *dunlintest.Client, e ecs.Entity) *T {
	return ecs.Get[T](c.World(), g.copyOf(c, e))
}

const tick = 50 * time.Millisecond
