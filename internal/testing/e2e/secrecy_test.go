package e2e

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/dunlintest"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/fog"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/lod"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/transport/sim"
)

// war has a player of team 1 watch its scouts and some enemies. The secret decides all else:
// what the enemies out of sight do, whether they die, and the private fields of those in sight.
// Those in sight take any ids that are given.
func war(t *testing.T, secret uint64, hidden int, hiddenFirst bool, ids ...uint32) (g *game, c *dunlintest.Client, play func()) {
	g = newGame(t, &dunlintest.Options{Server: server.Options{Bands: lod.ThreeBands(), OverviewCell: 64}})
	g.view.Radius = 300
	soldier := g.define("soldier", g.unit, fog.Sight{Radius: 15}, Cargo{}, audience.Team(2), audience.Owner(2))
	r := rand.New(rand.NewPCG(secret, 0))
	away := func() geom.Vec3 { return geom.V(40+r.Float64()*150, r.Float64()*200-100) }
	var open, covered []ecs.Entity
	hide := func() {
		for range hidden {
			covered = append(covered, g.Server.Spawn(soldier, away()))
		}
	}
	if hiddenFirst {
		hide()
	}
	g.ids.offer(ids...)
	for i := range 6 {
		e := g.Server.Spawn(soldier, geom.V(0, 0), audience.Team(1+i%2), Health{HP: uint8(i)})
		g.drive(e, func(now float64) geom.Vec3 { return geom.Direction(now + float64(i)).Scale(5).XYZ() })
		open = append(open, e)
	}
	if !hiddenFirst {
		hide()
	}
	g.Server.OnJoin(func(p *server.Player) error {
		p.Join(audience.Team(1))
		return nil
	})
	g.Step = func() error {
		ecs.Get[Cargo](g.world, open[1]).Ore = uint16(r.IntN(100))
		server.Emit(g.Server, server.From(open[1]), Shot{Number: 1})
		if len(covered) > 0 {
			e := covered[r.IntN(len(covered))]
			ecs.Set(g.world, e, motion.Position{Vec3: away()})
			ecs.Set(g.world, e, Health{HP: uint8(r.IntN(100))})
			server.Emit(g.Server, server.From(e), Shot{Number: 2})
			server.Emit(g.Server, server.At(away()), Shot{Number: 3})
			if r.IntN(10) == 0 {
				g.world.Despawn(e)
			}
		}
		return g.Server.Step()
	}
	c = g.dial(sim.Perfect(), nil)
	return g, c, func() { g.run(5 * time.Second) }
}

func TestHiddenStateDoesNotChangeAByte(t *testing.T) {
	packets := func(secret uint64, hidden int, first bool) (all []string) {
		g, c, play := war(t, secret, hidden, first, 900_000, 17, 4_000_000, 2_500_000, 31_000, 1_200_000)
		g.until(c.Connected) // the welcome holds a random token
		c.Path.Intercept(func(dir sim.Direction, data []byte) sim.Fate {
			if dir == sim.ToClient {
				all = append(all, string(data))
			}
			return sim.Fate{}
		})
		play()
		return all
	}
	a := packets(1, 40, true)
	for i, b := range [][]string{packets(2, 40, true), packets(1, 0, false), packets(3, 500, true), packets(4, 7, false)} {
		if len(a) < 100 || !slices.Equal(a, b) {
			t.Errorf("run %d: the two runs sent %d and %d packets, which are too few or differ", i, len(a), len(b))
		}
	}
}

func TestHiddenEntitiesChangeOnlyTheIDs(t *testing.T) {
	decoded := func(hidden int, first bool) (log []string) {
		g, c, play := war(t, 1, hidden, first)
		c.OnRemove(func(ecs.Entity, client.Reason) { log = append(log, "removed") })
		// Entities enter in order of id, so they are told apart by their health.
		client.OnEvent(c.Client, func(e client.Event[Shot]) {
			log = append(log, fmt.Sprint(e.Value, e.Time, ecs.Get[Health](c.World(), e.Source)))
		})
		all := ecs.NewQuery3[Health, motion.Leg, Cargo](c.World())
		g.AfterFrame = func() {
			from := len(log)
			all.Each(func(_ ecs.Entity, h *Health, l *motion.Leg, c *Cargo) { log = append(log, fmt.Sprint(*h, *l, *c)) })
			slices.Sort(log[from:])
			log = append(log, fmt.Sprint(slices.Collect(c.Overview())))
		}
		play()
		return log
	}
	alone := decoded(0, false)
	if len(alone) < 1000 || !slices.Equal(alone, decoded(500, true)) || !slices.Equal(alone, decoded(7, false)) {
		t.Errorf("the %d lines that a client decoded are too few, or depend on what it cannot see", len(alone))
	}
}

func TestFogAlliancesAndSpectators(t *testing.T) {
	g := newGame(t, nil)
	scout := g.define("scout", g.unit, fog.Sight{Radius: 10})
	ours, allys := g.Server.Spawn(scout, geom.V(0, 0), audience.Team(1)), g.Server.Spawn(scout, geom.V(50, 0), audience.Team(2))
	near, far := g.Server.Spawn(scout, geom.V(9, 0), audience.Team(3)), g.Server.Spawn(scout, geom.V(55, 0), audience.Team(3))
	c := g.join(sim.Bad())
	holds := func(want ...ecs.Entity) {
		t.Helper()
		g.converge()
		got := slices.DeleteFunc([]ecs.Entity{ours, allys, near, far}, func(e ecs.Entity) bool { return g.copyOf(c, e).IsZero() })
		if !slices.Equal(got, want) {
			t.Fatalf("the client holds %v, want %v", got, want)
		}
	}
	holds()
	c.Player.Join(audience.Team(1))
	holds(ours, near)
	c.Player.Join(audience.Team(2))
	holds(ours, allys, near, far)
	g.Server.Hide(near, audience.Team(1))
	c.Player.Leave(audience.Team(2))
	holds(ours)
	g.Server.Reveal(far, c.Player.ID())
	holds(ours, far)
	c.Player.Join(audience.Spectators)
	holds(ours, allys, near, far)
	if by := g.Server.SeenBy(geom.V(46, 0)); by != (audience.Teams{1<<2 | 1<<3}) {
		t.Errorf("the place is seen by %b", by)
	}
}

func TestFieldsFollowOwnershipAndSelection(t *testing.T) {
	g := newGame(t, nil)
	e := g.spawn(0, 0, Cargo{1, 2, 3, 4, 5}, Purse{6}, audience.Owner(7), audience.Team(1))
	c := g.join(sim.Bad())
	reads := func(cargo Cargo, purse bool) {
		t.Helper()
		g.converge()
		if got := seen[Cargo](g, c, e); *got != cargo || (seen[Purse](g, c, e) != nil) != purse {
			t.Fatalf("got %v and %v, want %v and a purse: %t", *got, seen[Purse](g, c, e), cargo, purse)
		}
	}
	reads(Cargo{1, 0, 0, 0, 5}, false)
	c.Player.Join(audience.Owner(7))
	reads(Cargo{1, 2, 3, 0, 5}, true)
	ecs.Set(g.world, e, audience.Owner(8))
	g.Server.Grant(e, "selected", c.Player.ID())
	reads(Cargo{1, 0, 0, 4, 5}, false)
	g.Server.Revoke(e, "selected", c.Player.ID())
	c.Player.Join(audience.Team(1))
	reads(Cargo{1, 0, 3, 0, 5}, false)
}

func TestRevealedEntityTellsNothingOfItsPastOrItsGoal(t *testing.T) {
	g := newGame(t, nil)
	walker, ship := g.spawn(0, 0, audience.Secret{}), g.spawn(0, 0, audience.Secret{}, voyage(0))
	g.drive(walker, func(now float64) geom.Vec3 { return geom.V(1.234*now, 0) })
	g.sail(ship, new(geom.Vec3))
	c := g.join(sim.Perfect())
	g.run(4 * time.Second)
	revealed := g.Server.Time().Now
	g.Server.Reveal(walker, audience.Everyone)
	g.Server.Reveal(ship, audience.Everyone)
	g.run(2 * tick)
	for _, e := range []ecs.Entity{walker, ship} {
		leg := seen[motion.Leg](g, c, e)
		published, _ := g.Server.Published(e)
		if leg.Start < revealed || published.Start > revealed-1 || leg.PositionAt(revealed).Sub(published.PositionAt(revealed)).Len() > 0.009 {
			t.Errorf("revealed at %g s: the client has %+v for %+v", revealed, *leg, published)
		}
	}
	// Cut off, the client can play only what it was sent.
	c.Path.Stall(true)
	g.run(5 * time.Second)
	if start := seen[motion.Leg](g, c, ship).Start; start <= revealed || start > revealed+1.1 {
		t.Errorf("revealed at %g s, the ship came with a last leg that starts at %g s", revealed, start)
	}
}

func TestOverviewCountsWhatThePlayerMaySee(t *testing.T) {
	for _, budget := range []int{0, 600} {
		g := newGame(t, &dunlintest.Options{Server: server.Options{OverviewCell: 64, Budget: budget}})
		g.view.Radius = 0
		want := map[client.Count]int{}
		for i := range 900 {
			corner, team := geom.Vec2{X: float64(i%30-15) * 64, Y: float64(i/30%10+2) * 64}, audience.Team(i/300%2)
			g.spawn(corner.X+9, corner.Y+9, team)
			g.spawn(corner.X+9, corner.Y+9, team, audience.Secret{})
			want[client.Count{Min: corner, Side: 64, Team: team, HasTeam: true}]++
		}
		g.spawn(-1, -100)
		want[client.Count{Min: geom.Vec2{X: -64, Y: -128}, Side: 64}]++
		c := g.join(sim.Perfect())
		g.run(10 * time.Second)
		got := map[client.Count]int{}
		for count := range c.Overview() {
			n := count.N
			count.N = 0
			got[count] += n
		}
		before := c.Player.Stats().SentBytes
		g.run(10 * time.Second)
		if idle := c.Player.Stats().SentBytes - before; !maps.Equal(got, want) || idle > 1000 {
			t.Errorf("budget %d: %d counts, want %d, or they differ; unchanged, they took %d bytes", budget, len(got), len(want), idle)
		}
	}
}
