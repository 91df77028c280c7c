package e2e

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/dunlintest"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/transport/sim"
)

// randomLegs returns legs of every kind, each under a second long, that carry on from one and end at rest.
func randomLegs(r *rand.Rand, last motion.Leg, n int) (legs []motion.Leg) {
	for range n {
		leg := motion.Leg{Start: last.Start, Position: last.Position, Heading: last.Heading}
		switch r.IntN(4) {
		case 0:
			leg.Velocity = geom.Vec3{X: r.NormFloat64() * 10, Y: r.NormFloat64() * 10, Z: float64(r.IntN(2))}
			leg.Acceleration = []geom.Vec3{{}, {}, {Z: -9.81}, {X: 3, Y: -20, Z: 1}}[r.IntN(4)]
		case 1:
			leg.TurnRate = float64(r.IntN(3) - 1)
		default:
			leg.Speed, leg.Accel, leg.TurnRate = last.Speed+float64(r.IntN(2)), float64(r.IntN(3)-1)*8, float64(r.IntN(3)-1)*1.5
			leg.Stops = r.IntN(2) == 0
		}
		legs, last = append(legs, leg), leg.From(leg.Start+r.Float64()*r.Float64())
	}
	return append(legs, motion.Leg{Start: last.Start, Position: last.Position, Heading: last.Heading})
}

// voyage speeds up, makes five turns, and brakes. It takes under 20 s.
func voyage(start float64) (route motion.Route) {
	leg := motion.Leg{Start: start, Heading: 0.3, Accel: 2}
	then := func(seconds, accel, turn float64) {
		route.Add(leg)
		leg = leg.From(leg.Start + seconds)
		leg.Accel, leg.TurnRate, leg.Stops = accel, turn, accel < 0
	}
	then(2.51, 0, 0)
	for i := range 5 {
		then(2.03, 0, math.Pi/2*float64(i%2*2-1))
		then(0.13*float64(i+1), 0, 0)
	}
	then(0.4, -2, 0)
	then(2.51, 0, 0)
	route.Add(motion.Leg{Start: leg.Start, Position: leg.Position, Heading: leg.Heading})
	return route
}

// sail has an entity's pose follow its route, plus an offset.
func (g *game) sail(e ecs.Entity, offset *geom.Vec3) {
	g.must(g.Server.Systems().Add(ecs.System{Name: "sail " + e.String(), Run: func(t ecs.Time) {
		if leg, ok := ecs.Get[motion.Route](g.world, e).At(t.Now); ok {
			ecs.Set(g.world, e, motion.Position{Vec3: leg.PositionAt(t.Now).Add(*offset)})
			ecs.Set(g.world, e, motion.Heading{Angle: leg.HeadingAt(t.Now)})
		}
	}}))
}

func TestClientsFollowARouteOnTimeAtAnyFrameRate(t *testing.T) {
	for _, frameRate := range []int{7, 60, 144} {
		for _, link := range []sim.Link{sim.Perfect(), sim.Bad()} {
			g := newGame(t, &dunlintest.Options{FrameRate: frameRate})
			route := voyage(5.02)
			ship, shell := g.spawn(0, 0, route), g.world.Spawn(g.define("shell", motion.Route{}), voyage(5.02))
			g.sail(ship, new(geom.Vec3))
			g.join(link)
			var motors motion.Motor
			g.AfterFrame = func() {
				for _, c := range g.Clients {
					for _, e := range []ecs.Entity{ship, shell} {
						at, now := seen[motion.Position](g, c, e), c.Time().Now
						if at == nil {
							continue
						}
						truth, _ := route.At(now)
						turned := geom.WrapAngle(seen[motion.Heading](g, c, e).Angle - truth.HeadingAt(now))
						if off := at.Sub(truth.PositionAt(now)).Len(); off > 0.03 || math.Abs(turned) > 0.005 {
							t.Fatalf("%d fps, %+v, at %g s: %g m and %g rad off", frameRate, link, now, off, turned)
						}
						motors |= seen[motion.Leg](g, c, e).Motor()
					}
				}
			}
			g.run(8 * time.Second)
			g.join(link) // part of the way round a turn
			g.run(18 * time.Second)
			g.converge()
			if want := motion.Accelerating | motion.Braking | motion.TurningLeft | motion.TurningRight; motors != want {
				t.Errorf("the client saw the motor states %05b, want %05b", motors, want)
			}
		}
	}
}

func TestRouteCostsLessThanItsMotionAlone(t *testing.T) {
	cost := func(routed bool) int64 {
		g := newGame(t, nil)
		for range 100 {
			route, e := voyage(2), g.spawn(0, 0, motion.Heading{})
			if routed {
				ecs.Set(g.world, e, route)
				g.sail(e, new(geom.Vec3))
				continue
			}
			g.drive(e, func(now float64) geom.Vec3 {
				leg, _ := route.At(now)
				ecs.Get[motion.Heading](g.world, e).Angle = leg.HeadingAt(now)
				return leg.PositionAt(now)
			})
		}
		p := g.join(sim.Perfect()).Player
		before := p.Stats().SentBytes
		g.run(25 * time.Second)
		return p.Stats().SentBytes - before
	}
	if with, without := cost(true), cost(false); with > 100*14*6 || with >= without {
		t.Errorf("100 voyages of 14 legs took %d bytes with routes, and %d without", with, without)
	}
}

func TestPushStunAndNewOrderAreCorrected(t *testing.T) {
	for name, upset := range map[string]func(g *game, e ecs.Entity, offset *geom.Vec3){
		"push": func(_ *game, _ ecs.Entity, offset *geom.Vec3) { offset.Y = 0.7 },
		"stun": func(g *game, e ecs.Entity, _ *geom.Vec3) { g.must(g.Server.Systems().Remove("sail " + e.String())) },
		"order": func(g *game, e ecs.Entity, _ *geom.Vec3) {
			route := ecs.Get[motion.Route](g.world, e)
			leg, _ := route.At(g.Server.Time().Now)
			route.Add(randomLegs(rand.New(rand.NewPCG(1, 1)), leg.From(g.Server.Time().Now), 4)...)
		},
	} {
		t.Run(name, func(t *testing.T) {
			g := newGame(t, &dunlintest.Options{Server: server.Options{Workers: 1}})
			var offset geom.Vec3
			e := g.spawn(0, 0, voyage(1))
			g.sail(e, &offset)
			c := g.join(sim.Bad())
			g.run(5 * time.Second)
			upset(g, e, &offset)
			c.Path.SetDown(true)
			g.run(tick)
			c.Path.SetDown(false)
			g.run(1500 * time.Millisecond)
			for range 200 {
				g.run(tick)
				published, _ := g.Server.Published(e)
				now := c.Time().Now
				if off := seen[motion.Position](g, c, e).Sub(published.PositionAt(now)).Len(); off > 0.1 {
					t.Fatalf("at %g s the client is %g m off", now, off)
				}
			}
			g.run(5 * time.Second)
			g.converge()
		})
	}
}

func TestRouteThatCannotBeSentIsReportedAndHarmsNobody(t *testing.T) {
	g := newGame(t, nil)
	shell := g.define("shell", motion.Route{})
	nan, huge := math.NaN(), math.Inf(1)
	var shells []ecs.Entity
	for _, leg := range []motion.Leg{
		{Speed: nan}, {Speed: 1, Accel: huge}, {Heading: nan}, {Velocity: geom.V(1e30, 0)}, {Speed: 5, TurnRate: 1e4},
		{Speed: 1e7}, {Accel: 900}, {Speed: -4}, {Position: geom.V(huge, 0)},
	} {
		var route motion.Route
		leg.Start = 1
		route.Add(motion.Leg{}, leg, motion.Leg{Start: 9, Position: geom.V(3, 4)}, motion.Leg{Start: huge})
		shells = append(shells, g.world.Spawn(shell, route))
	}
	g.view.Radius = huge
	c := g.join(sim.Perfect())
	g.run(10 * time.Second)
	g.converge()
	if at := seen[motion.Position](g, c, shells[0]); at.Vec3 != geom.V(3, 4) || g.Server.Stats().Clamped == 0 {
		t.Errorf("ended at %v, with %d values reported", at, g.Server.Stats().Clamped)
	}
}

func TestTurnEndsWhenAnEntityWithoutAHeadingLeavesItsRoute(t *testing.T) {
	g := newGame(t, nil)
	c := g.join(sim.Perfect())
	now := g.Server.Time().Now
	e := g.spawn(0, 0, motion.NewRoute(motion.Leg{Start: now, TurnRate: 1}))
	g.run(2 * time.Second)
	if seen[motion.Leg](g, c, e).TurnRate == 0 {
		t.Fatal("the route's turn was not sent")
	}
	ecs.Get[motion.Route](g.world, e).Clear()
	g.converge()
}
