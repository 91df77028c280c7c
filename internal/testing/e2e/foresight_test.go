package e2e

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/dunlintest"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/fog"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/lod"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/steer"
	"github.com/dunlin-net/dunlin/transport/sim"
)

// spawnWatcher gives team 1 sight round the origin.
func (g *game) spawnWatcher(radius float64) {
	g.Server.Spawn(g.define("watcher", g.unit, fog.Sight{Radius: radius}), geom.V(0, 0), audience.Team(1))
}

// spawnRouted spawns two entities of team 2 under the fog: one that follows a route with its Position, and one that has only the route.
func (g *game) spawnRouted(name string, route func() motion.Route) []ecs.Entity {
	covered := g.define(name, fog.Covered{}, audience.Team(2))
	own := route()
	ship := g.Server.Spawn(covered, own.Legs()[0].Position, own, motion.Heading{})
	g.sail(ship, new(geom.Vec3))
	return []ecs.Entity{ship, g.world.Spawn(covered, route())}
}

// escape is a leg that leaves a sight of 10 m just before 6 s, and is followed by a turn so many seconds after that.
func escape(last motion.Leg, after, turn float64) motion.Route {
	next := last.From(6 + after)
	next.TurnRate, next.Accel, next.Stops = turn, 0, false
	return motion.NewRoute(motion.Leg{Position: last.Position}, last, next)
}

func TestAnEnemyLearnsNothingOfWhatAShipDoesInTheFog(t *testing.T) {
	packets := func(gateways int, secret bool) (all []string) {
		g := newGame(t, &dunlintest.Options{Server: server.Options{Bands: lod.ThreeBands()}})
		if gateways > 0 {
			g.useGateways(gateways, 1)
		}
		g.spawnWatcher(10)
		after, turn := 0.1, 1.0
		if secret {
			after, turn = 4, -0.5
		}
		var ships []ecs.Entity
		for name, last := range []motion.Leg{
			{Start: 3, Speed: 3.4},
			{Start: 5.7, Position: geom.V(9, 0), Velocity: geom.V(4.123, 0)},
			{Start: 5, Position: geom.V(2, 0), Speed: 9.5, Accel: -2, Stops: secret},
		} {
			ships = append(ships, g.spawnRouted(string(rune('a'+name)), func() motion.Route { return escape(last, after, turn) })...)
		}
		c := g.joinAs(audience.Team(1))
		c.Path.Intercept(func(dir sim.Direction, data []byte) sim.Fate {
			if dir == sim.ToClient {
				all = append(all, string(data))
			}
			return sim.Fate{}
		})
		g.until(func() bool { return g.Now() > 5.3 })
		for _, e := range ships {
			if g.copyOf(c, e).IsZero() {
				t.Fatal("the enemy does not see a ship")
			}
			if secret { // a new order
				route := ecs.Get[motion.Route](g.world, e)
				leg, _ := route.At(6.2)
				leg = leg.From(6.2)
				leg.TurnRate = 0.3
				route.Add(leg)
			}
		}
		g.run(2 * time.Second)
		if held := c.World().Len(); held != 1 {
			t.Fatalf("the enemy still holds %d entities", held)
		}
		return all
	}
	for gateways := range 2 {
		if a, b := packets(gateways, false), packets(gateways, true); len(a) < 20 || !slices.Equal(a, b) {
			t.Errorf("with %d gateways, the two runs sent %d and %d packets, which are too few or differ", gateways, len(a), len(b))
		}
	}
}

func TestLegsGoAheadOnlyToThoseWhoAreSureToSeeThem(t *testing.T) {
	alike(t, dunlintest.Options{}, func(t *testing.T, g *game) {
		g.spawnWatcher(100)
		route := motion.NewRoute(motion.Leg{}, motion.Leg{Start: 6, Speed: 5})
		ship := g.spawn(0, 0, route, audience.Team(2))
		g.sail(ship, new(geom.Vec3))
		turncoat, enemy := g.joinAs(audience.Team(2)), g.joinAs(audience.Team(1))
		informer, convert := g.joinAs(audience.Team(1)), g.joinAs(audience.Team(1))
		sure := []*dunlintest.Client{g.joinAs(audience.Team(2)), g.joinAs(audience.Spectators), informer, convert}
		g.Server.Reveal(ship, informer.Player.ID())
		// All have the leg by now, since nothing guards the ship.
		g.until(func() bool { return g.Now() > 5.2 })
		ecs.Set(g.world, ship, fog.Covered{})
		g.run(3 * tick)
		convert.Player.Join(audience.Team(2))
		turncoat.Player.Leave(audience.Team(2))
		turncoat.Player.Join(audience.Team(1))
		g.run(3 * tick)
		// Cut off, a client can play only what it was sent.
		for _, c := range g.Clients {
			c.Path.Stall(true)
		}
		g.run(time.Second)
		for i, c := range g.Clients {
			if ahead := seen[motion.Leg](g, c, ship).Speed > 0; ahead != slices.Contains(sure, c) {
				t.Errorf("client %d has the next leg: %t", i, ahead)
			}
		}
		g.Heal()
		g.run(time.Second)
		if seen[motion.Leg](g, enemy, ship).Speed == 0 {
			t.Error("the enemy lacks the leg after it has started")
		}
	})
}

func TestAnEnemyIsWithinToleranceOfARouteAtEveryTick(t *testing.T) {
	alike(t, dunlintest.Options{}, func(t *testing.T, g *game) {
		g.view.Radius = 2000
		g.spawnWatcher(25)
		var ships []ecs.Entity
		for seed := range uint64(12) {
			ships = append(ships, g.spawnRouted(string(rune('a'+seed)), func() motion.Route {
				return motion.NewRoute(randomLegs(rand.New(rand.NewPCG(seed, 1)), motion.Leg{Start: 2}, 40)...)
			})...)
		}
		c, friend := g.joinAs(audience.Team(1)), g.joinAs(audience.Team(2))
		checked := 0
		for range 400 {
			g.run(tick)
			// The enemy has every leg up to the last tick, and none after.
			last := float64(g.Server.Time().Tick-1) / 20
			for _, e := range ships {
				leg := seen[motion.Leg](g, c, e)
				if leg == nil {
					continue
				}
				checked++
				truth, _ := motion.Locate(g.world, e, last)
				if off := leg.PositionAt(last).Sub(truth).Len(); off > 0.1 || leg.Start > last {
					t.Fatalf("at %g s, the enemy is %g m off, on %+v", last, off, *leg)
				}
			}
		}
		g.converge()
		if checked < 3000 || friend.World().Len() != len(ships) {
			t.Errorf("made %d checks, and the ships' own side holds %d entities", checked, friend.World().Len())
		}
	})
}

// BenchmarkShipsInSight reports what a fleet under fog costs its own side and an enemy, and how far off each draws it on the bad link.
func BenchmarkShipsInSight(b *testing.B) {
	for _, side := range []struct {
		name string
		team audience.Team
	}{{"own", 2}, {"enemy", 1}} {
		b.Run(side.name, func(b *testing.B) {
			for b.Loop() {
				measureShipsInSight(b, side.team)
			}
		})
	}
}

func measureShipsInSight(b *testing.B, team audience.Team) {
	const seconds = 60
	g, random := newGame(b, nil), rand.New(rand.NewPCG(1, 1))
	g.view.Radius = 1000
	g.spawnWatcher(1000)
	steering, err := steer.New(g.world, g.Server.Systems(), nil)
	g.must(err)
	frigate := g.define("frigate", steer.Ship{MaxSpeed: 5, Accel: 2, TurnRate: math.Pi / 2}, fog.Covered{}, audience.Team(2))
	place := func() geom.Vec3 { return geom.V(random.Float64()*200, random.Float64()*200) }
	var ships []ecs.Entity
	for range 300 {
		ships = append(ships, g.Server.Spawn(frigate, place()))
		_, err = steering.Patrol(ships[len(ships)-1:], []geom.Vec2{place().XY(), place().XY(), place().XY()}, nil)
		g.must(err)
	}
	c := g.join(sim.Bad())
	c.Player.Join(team)
	g.run(5 * time.Second)

	var misses []float64
	var sum float64
	g.AfterFrame = func() {
		now := c.Time().Now
		for _, e := range ships {
			route := ecs.Get[motion.Route](g.world, e)
			if legs := route.Legs(); len(legs) == 0 || legs[0].Start > now {
				continue // the route has forgotten that moment
			}
			leg, _ := route.At(now)
			miss := seen[motion.Drawn](g, c, e).Position.Sub(leg.PositionAt(now)).Len()
			misses, sum = append(misses, miss), sum+miss
		}
	}
	before := c.Player.Stats().SentBytes
	g.run(seconds * time.Second)
	slices.Sort(misses)
	b.ReportMetric(float64(c.Player.Stats().SentBytes-before)/float64(len(ships)*seconds), "B/ship/s")
	b.ReportMetric(100*sum/float64(len(misses)), "mean-cm")
	b.ReportMetric(100*misses[len(misses)*99/100], "p99-cm")
	b.ReportMetric(100*misses[len(misses)-1], "worst-cm")
}
