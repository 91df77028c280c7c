package e2e

import (
	"bytes"
	"log/slog"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/dunlintest"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/transport"
	"github.com/dunlin-net/dunlin/transport/sim"
)

// These are faults that users of other engines have reported.

func TestMoveAfterLongIdleShowsAtOnce(t *testing.T) {
	// A frame carries the low 16 bits of its tick, so the second start has the move come 10 short of a wrap.
	for _, start := range []time.Duration{0, (1<<17 - 100_010) * tick} {
		g := newGame(t, &dunlintest.Options{FrameRate: 20, Server: server.Options{Start: start, Workers: 1}})
		e := g.spawn(1, 1)
		c := g.join(sim.Perfect())
		g.run(100_000 * tick)
		for x := 2.0; x < 30; x++ {
			g.move(e, x, 1)
			g.run(tick)
			if got := seen[motion.Leg](g, c, e).PositionAt(g.Server.Time().Now - tick.Seconds()); math.Abs(got.X-x) > 0.1 {
				t.Fatalf("start %v: a tick after the move to %g, the client has %v", start, x, got)
			}
		}
	}
}

func TestMotionAtThirtyDaysIsAsExactAsAtZero(t *testing.T) {
	trace := func(start time.Duration) (drawn []geom.Vec3) {
		g := newGame(t, &dunlintest.Options{Server: server.Options{Start: start}})
		e := g.spawn(10, 0)
		g.drive(e, func(s float64) geom.Vec3 { return geom.Direction(math.Round(s*20) / 40).Scale(10).XYZ() })
		c := g.join(sim.Bad())
		g.AfterFrame = func() { drawn = append(drawn, seen[motion.Drawn](g, c, e).Position) }
		g.run(10 * time.Second)
		return drawn
	}
	young, old := trace(0), trace(30*24*time.Hour)
	if len(young) != 600 || len(old) != 600 {
		t.Fatalf("%d and %d frames", len(young), len(old))
	}
	for i := range young {
		if d := young[i].Sub(old[i]).Len(); d > 0.001 {
			t.Fatalf("frame %d differs by %g", i, d)
		}
	}
}

// delayNext holds the next packet to the client back.
func delayNext(c *dunlintest.Client, fate sim.Fate) {
	done := false
	c.Path.Intercept(func(dir sim.Direction, _ []byte) sim.Fate {
		if dir != sim.ToClient || done {
			return sim.Fate{}
		}
		done = true
		return fate
	})
}

func TestEntityNeverTakesTheDataOfItsSuccessor(t *testing.T) {
	g := newGame(t, nil)
	a := g.spawn(1, 1, Health{HP: 1})
	c := g.join(sim.Perfect())
	copyOfA := g.copyOf(c, a)
	g.AfterFrame = func() {
		if hp := ecs.Get[Health](c.World(), copyOfA); hp != nil && (hp.HP != 1 || ecs.Get[motion.Position](c.World(), copyOfA).X != 1) {
			t.Fatal("A has B's data")
		}
	}
	g.world.Despawn(a)
	delayNext(c, sim.Fate{Delay: time.Second})
	g.run(tick)
	b := g.spawn(2, 2, Health{HP: 2})
	if a.Index() != b.Index() {
		t.Fatal("B does not reuse A's storage")
	}
	g.run(tick)
	g.move(b, 3, 3)
	ecs.Set(g.world, b, Health{HP: 3})
	g.converge()
}

func TestIDsAreReusedOnlyAfterQuarantine(t *testing.T) {
	g := newGame(t, &dunlintest.Options{FrameRate: 20})
	g.join(sim.Bad())
	lastUse := map[uint32]float64{}
	for range 200 {
		g.ids.offer(slices.Sorted(maps.Keys(lastUse))...)
		e := g.spawn(1, 1)
		id := g.Server.ID(e)
		if at, used := lastUse[id]; used && g.Now()-at < 60 {
			t.Fatalf("id %d is reused after %g s", id, g.Now()-at)
		}
		g.run(time.Second)
		g.world.Despawn(e)
		lastUse[id] = g.Now()
	}
	if len(lastUse) > 65 {
		t.Errorf("it took %d ids, though the old ones were offered first", len(lastUse))
	}
	g.converge()
}

func TestLosingThePacketOfRest(t *testing.T) {
	// Whichever of the packets round the stop is lost, the client gets there.
	for lost := range 8 {
		g := newGame(t, nil)
		e := g.spawn(0, 0)
		c := g.join(sim.Perfect())
		stop := g.drive(e, func(s float64) geom.Vec3 { return geom.V(1.2345*s, 0) })
		g.run(time.Second)
		stop()
		g.run(time.Duration(lost) * tick)
		delayNext(c, sim.Fate{Drop: true})
		g.converge()
		if got, want := seen[motion.Drawn](g, c, e).Position.X, ecs.Get[motion.Position](g.world, e).X; math.Abs(got-want) > 0.01 {
			t.Errorf("drawn at %g, but at rest at %g", got, want)
		}
	}
}

func TestUpdatesTogetherSwappedAndTwiceApplyOnce(t *testing.T) {
	for name, fate := range map[string]sim.Fate{
		"together": {Delay: tick}, "swapped": {Delay: 2 * tick}, "twice": {Copies: 1}, "swapped and twice": {Delay: 2 * tick, Copies: 1},
	} {
		g := newGame(t, nil)
		e := g.spawn(1, 1)
		c := g.join(sim.Perfect())
		changes := 0
		client.OnChange(c.Client, func(ecs.Entity, *Health) { changes++ })
		delayNext(c, fate)
		ecs.Get[Health](g.world, e).HP = 7
		g.run(tick)
		ecs.Get[Health](g.world, e).Shield = 9
		g.converge()
		if got := *seen[Health](g, c, e); got != (Health{7, 9}) || changes != 2 {
			t.Errorf("%s: %+v after %d changes", name, got, changes)
		}
	}
}

func TestClientThatSkipsUnknownTypesKeepsDecoding(t *testing.T) {
	g := newGame(t, nil)
	e := g.spawn(1, 1, Name{"first"}, Cargo{Kind: 3}, Target{}, ecs.Share(Species{4}))
	c, err := g.JoinWith(nil, sim.Bad(), nil)
	g.must(err)
	for i := range 40 {
		g.move(e, float64(i), 1)
		ecs.Set(g.world, e, Name{strings.Repeat("n", 50*i)})
		ecs.Set(g.world, e, Health{HP: uint8(i)})
		server.Emit(g.Server, server.From(e), Shot{Shooter: e})
		g.run(tick)
	}
	g.converge()
	if seen[Health](g, c, e) != nil || seen[motion.Position](g, c, e).X != 39 {
		t.Error("a client without a schema should have the pose alone")
	}
}

func TestJoinSweepsRecordsAcrossThePacketLimit(t *testing.T) {
	g := newGame(t, nil)
	for i := range 10_000 {
		size := 0
		if i%25 == 0 {
			size = 850 + i/25
		}
		g.spawn(float64(i%100)/2, float64(i/100)/2, Name{strings.Repeat("x", size)})
	}
	c := g.join(sim.Bad())
	if n := c.World().Len(); n != 10_000 {
		t.Errorf("complete with %d entities", n)
	}
	if largest := c.Path.Stats().ToClient.Largest; largest > transport.MinPayload {
		t.Errorf("a packet of %d bytes", largest)
	}
	g.converge()
}

func TestPoseRoundTripsExactly(t *testing.T) {
	g := newGame(t, nil)
	g.view.Radius = math.Inf(1)
	c := g.join(sim.Perfect())
	for _, x := range []float64{0, 1, -0.25, 5_000_000.01, -7e9} {
		for _, angle := range []float64{0, math.Pi / 2, -math.Pi / 2, -math.Pi} {
			e := g.spawn(x, -x, motion.Heading{Angle: angle})
			g.run(2 * tick)
			if p, h := seen[motion.Position](g, c, e), seen[motion.Heading](g, c, e); p.Vec3 != geom.V(x, -x) || math.Abs(geom.WrapAngle(h.Angle-angle)) > 1e-15 {
				t.Errorf("%g, %g came back as %v, %g", x, angle, p, h.Angle)
			}
		}
	}
}

func TestBadValuesAreClampedReportedAndHarmNobody(t *testing.T) {
	nan, inf := math.NaN(), math.Inf(1)
	for name, test := range map[string]struct {
		spoil func(g *game, e ecs.Entity)
		right func(g *game, c *dunlintest.Client, e ecs.Entity) bool
	}{
		"Health.Shield": {
			func(g *game, e ecs.Entity) { ecs.Get[Health](g.world, e).Shield = 101 },
			func(g *game, c *dunlintest.Client, e ecs.Entity) bool { return seen[Health](g, c, e).Shield == 100 },
		},
		"Mood.Level": {
			func(g *game, e ecs.Entity) { ecs.Set(g.world, e, Mood{inf}) },
			func(g *game, c *dunlintest.Client, e ecs.Entity) bool { return seen[Mood](g, c, e).Level == 1 },
		},
		"NaN": {
			func(g *game, e ecs.Entity) { g.move(e, nan, 6) },
			func(g *game, c *dunlintest.Client, e ecs.Entity) bool {
				return seen[motion.Position](g, c, e).Vec3 == geom.V(5, 6)
			},
		},
		"-Inf": {
			func(g *game, e ecs.Entity) { g.move(e, -inf, 5) },
			func(g *game, c *dunlintest.Client, e ecs.Entity) bool { return seen[motion.Position](g, c, e).X < -7e9 },
		},
		"heading +Inf": {
			func(g *game, e ecs.Entity) { ecs.Set(g.world, e, motion.Heading{Angle: inf}) },
			func(g *game, c *dunlintest.Client, e ecs.Entity) bool {
				return seen[motion.Drawn](g, c, e).Heading == 0
			},
		},
	} {
		var log bytes.Buffer
		g := newGame(t, &dunlintest.Options{Server: server.Options{Logger: slog.New(slog.NewTextHandler(&log, nil))}})
		g.view.Radius = inf
		bad, good := g.spawn(5, 5, Health{Shield: 100}), g.spawn(6, 6)
		c := g.join(sim.Perfect())
		test.spoil(g, bad)
		g.move(good, 7, 7)
		g.run(2 * time.Second)
		if !test.right(g, c, bad) || seen[motion.Position](g, c, good).Vec3 != geom.V(7, 7) {
			t.Errorf("%s: not clamped, or a neighbour was harmed", name)
		}
		if g.Server.Stats().Clamped == 0 || strings.Count(log.String(), "\n") != 1 || !strings.Contains(log.String(), name) {
			t.Errorf("%s: counted %d, and logged %q", name, g.Server.Stats().Clamped, log.String())
		}
	}
}

func TestComponentRemovedBeforeTheFirstTickNeverArrives(t *testing.T) {
	g := newGame(t, nil)
	e := g.Server.Spawn(g.define("ghost", Health{HP: 9}), geom.V(1, 1))
	ecs.Remove[Health](g.world, e)
	c := g.join(sim.Perfect())
	if seen[motion.Position](g, c, e) == nil || seen[Health](g, c, e) != nil {
		t.Error("the client must have the entity, without its template's health")
	}
}
