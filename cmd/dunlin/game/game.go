// Package game is the server's side of dunlin demo: two fleets among islands, under flocks of
// dunlins. It uses only Dunlin's public packages. docs/reference/demo.md gives the rules.
package game

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"time"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/lod"
	"github.com/dunlin-net/dunlin/nav"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/steer"
)

// The range of Options.Entities.
const (
	MinEntities = 100
	MaxEntities = 1_000_000
)

const (
	tickRate = 20
	// meshSteps is a few milliseconds of a tick, for working a new fort into the mesh.
	meshSteps = 20_000
)

// Options configures a game. The zero value works.
type Options struct {
	// Entities is how many ships, birds and others there are at the start. Zero means 100,000.
	Entities int
	// Level is where ships can go, at any scale. Nil means generated islands.
	Level *nav.Level
	// Logger gets warnings. Nil means slog.Default.
	Logger *slog.Logger
}

func serverOptions() server.Options {
	return server.Options{
		TickRate: tickRate, CellSize: 64, OverviewCell: 64, Budget: 600_000,
		Bands: []lod.Band{
			{Tolerance: 0.3},
			{From: 120, Tolerance: 1, Interval: 400 * time.Millisecond},
			{From: 300, Tolerance: 3, Interval: time.Second},
		},
		Limits: server.Limits{Players: 32, CommandBytes: 4096, CommandRate: 20},
	}
}

// Game is one match. It belongs to the goroutine that serves it.
type Game struct {
	server   *server.Server
	world    *ecs.World
	steering *steer.Steering
	random   *rand.Rand
	sea      *sea
	sides    [2]*side
	guns     *gunnery
	guests   map[*server.Player]*guest
	slowest  time.Duration
}

// start sets the game up on a server that has Schema and has not yet stepped.
func start(s *server.Server, o Options) (g *Game, err error) {
	entities := cmp.Or(o.Entities, 100_000)
	if entities < MinEntities || entities > MaxEntities {
		return nil, fmt.Errorf("the game takes from %d to %d entities, not %d", MinEntities, MaxEntities, entities)
	}
	g = &Game{server: s, world: s.World(), random: rand.New(rand.NewPCG(1, 2)), guests: map[*server.Player]*guest{}}
	if g.sea, err = newSea(o.Level, g.random); err != nil {
		return nil, err
	}
	if g.steering, err = steer.New(g.world, s.Systems(), &steer.Options{Map: g.sea.Map}); err != nil {
		return nil, err
	}
	for i := range g.sides {
		if g.sides[i], err = g.newSide(i, min(entities/10, maxFleet)); err != nil {
			return nil, err
		}
	}
	g.guns = newGunnery(g)
	birds, err := newFlocks(s, entities-g.world.Len(), g.sea.front(0.5), g.random)
	if err != nil {
		return nil, err
	}
	s.OnJoin(g.admit)
	s.OnReturn(g.brief)
	s.OnLeave(g.dismiss)
	s.SetNeutral(onlookers, g.sides[0].team, g.sides[1].team)
	server.Handle(s, g.claim)
	server.Handle(s, g.survey)
	server.Handle(s, g.move)
	server.Handle(s, g.build)
	server.Handle(s, g.rename)
	return g, errors.Join(
		s.Systems().Add(ecs.System{Name: "fleets", Before: []string{steer.Group}, Run: g.runFleets}),
		s.Systems().Add(ecs.System{Name: "guns", After: []string{steer.Group}, Run: g.guns.run}),
		s.Systems().Add(ecs.System{Name: "flocks", Run: birds.fly}),
		s.Systems().Add(ecs.System{Name: "pulse", Run: g.pulse}),
	)
}

func (g *Game) runFleets(t ecs.Time) {
	_, err := g.sea.Update(meshSteps)
	g.warn(err)
	for _, s := range g.sides {
		g.reinforce(s, t.Now)
		if s.captain == nil {
			g.lead(s, t)
		}
	}
}

func (g *Game) pulse(t ecs.Time) {
	g.slowest = max(g.slowest, g.server.Stats().StepTime)
	if t.Tick%(tickRate/4) == 0 {
		pulse := Pulse{Entities: uint32(g.world.Len()), TickMs: float32(g.slowest.Seconds() * 1000)}
		server.Emit(g.server, server.To(audience.Everyone), pulse)
		g.slowest = 0
	}
}

// warn logs an error after which the game can go on.
func (g *Game) warn(err error) {
	if err != nil {
		cmp.Or(g.server.Options().Logger, slog.Default()).Warn("demo", "error", err)
	}
}
