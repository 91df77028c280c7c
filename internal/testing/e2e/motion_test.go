package e2e

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/dunlin-net/dunlin/dunlintest"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/lod"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/transport/sim"
)

func TestPublishedMotionIsWithinToleranceOnEveryTick(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		tolerance := rapid.SampledFrom([]float64{0.001, 0.1, 7}).Draw(rt, "tolerance")
		rate := rapid.SampledFrom([]int{1, 20, 240}).Draw(rt, "rate")
		g := newGame(t, &dunlintest.Options{FrameRate: rate, Server: server.Options{TickRate: rate, Workers: 1, Bands: []lod.Band{{Tolerance: tolerance}}}})
		g.view.Radius = math.Inf(1)
		e := g.spawn(0, 0, motion.Heading{})
		c := g.join(sim.Perfect())
		var at, step geom.Vec3
		var heading, turn float64
		for range 10 {
			size := tolerance * math.Pow(10, rapid.Float64Range(-4, 6).Draw(rt, "size"))
			push := rapid.Float64Range(-size, size)
			kick := geom.Vec3{X: push.Draw(rt, "x"), Y: push.Draw(rt, "y"), Z: push.Draw(rt, "z")}
			step, turn = step.Scale(float64(rapid.IntRange(0, 1).Draw(rt, "keep"))), rapid.Float64Range(-4, 4).Draw(rt, "turn")
			for i := range rapid.IntRange(1, 20).Draw(rt, "ticks") {
				if i < 3 {
					step = step.Add(kick)
				}
				at, heading = at.Add(step), heading+turn
				ecs.Set(g.world, e, motion.Position{Vec3: at})
				ecs.Set(g.world, e, motion.Heading{Angle: heading})
				now := g.Server.Time()
				g.until(func() bool { return g.Server.Time().Tick > now.Tick })
				leg, _ := g.Server.Published(e)
				if miss := leg.PositionAt(now.Now).Sub(at).Len(); miss > tolerance {
					rt.Fatalf("off by %g", miss)
				}
				if miss := math.Abs(geom.WrapAngle(leg.HeadingAt(now.Now) - heading)); miss > 0.0501 {
					rt.Fatalf("the heading is off by %g", miss)
				}
				if got := *seen[motion.Leg](g, c, e); got.PositionAt(now.Now) != leg.PositionAt(now.Now) || got.HeadingAt(now.Now) != leg.HeadingAt(now.Now) {
					rt.Fatalf("the client has %+v, the server %+v", got, leg)
				}
			}
		}
	})
}

func TestDrawnPoseKeepsItsPlaceThroughACorrection(t *testing.T) {
	g := newGame(t, nil)
	e := g.spawn(0, 0)
	c := g.join(sim.Link{Latency: 200 * time.Millisecond})
	g.drive(e, func(s float64) geom.Vec3 { return geom.V(5*min(s, 2), 0) })
	var trueJump, drawnJump, truth, drawn float64
	g.AfterFrame = func() {
		p, d := seen[motion.Position](g, c, e).X, seen[motion.Drawn](g, c, e).Position.X
		trueJump, drawnJump = max(trueJump, math.Abs(p-truth)), max(drawnJump, math.Abs(d-drawn))
		truth, drawn = p, d
	}
	g.run(5 * time.Second)
	if trueJump < 1 || drawnJump > 0.3 || math.Abs(drawn-10) > 1e-6 {
		t.Errorf("the true position jumped by %g, and the drawn one by %g, to end at %g", trueJump, drawnJump, drawn)
	}
}

func TestSteadyMotionIsDrawnInThePresent(t *testing.T) {
	for _, link := range []sim.Link{sim.Perfect(), sim.Bad(), sim.TCP()} {
		g := newGame(t, nil)
		e := g.spawn(0, 0, motion.FaceVelocity{})
		g.drive(e, func(s float64) geom.Vec3 { return geom.V(0, 3*s) })
		c := g.join(link)
		g.run(5 * time.Second)
		g.AfterFrame = func() {
			d := seen[motion.Drawn](g, c, e)
			if math.Abs(d.Position.Y-3*g.Now()) > 0.1 || math.Abs(d.Heading-math.Pi/2) > 0.01 || math.Abs(d.Velocity.Y-3) > 0.5 {
				t.Fatalf("%+v: drawn %+v at %g s", link, *d, g.Now())
			}
		}
		g.run(10 * time.Second)
	}
}

func TestExtrapolationStopsWhenUpdatesDo(t *testing.T) {
	g := newGame(t, nil)
	e := g.spawn(0, 0)
	g.drive(e, func(s float64) geom.Vec3 { return geom.V(3*s, 0) })
	c := g.join(sim.Perfect())
	g.run(time.Second)
	c.Path.Stall(true)
	last := seen[motion.Drawn](g, c, e).Position.X
	g.run(5 * time.Second)
	if d := seen[motion.Drawn](g, c, e); d.Position.X-last > 3.1 || d.Velocity.Len() > 0.01 {
		t.Errorf("drawn %+v, from %g", *d, last)
	}
	c.Path.Stall(false)
	g.run(4 * time.Second)
	if x := seen[motion.Drawn](g, c, e).Position.X; math.Abs(x-3*g.Now()) > 0.15 {
		t.Errorf("drawn at %g, at %g s", x, g.Now())
	}
}

// crowd fills a game with walkers whose health changes, seen by moving players.
func crowd(g *game, entities, players int, link sim.Link) {
	r := rand.New(rand.NewPCG(1, 2))
	walker := g.define("walker", g.unit, Walk{}, motion.FaceVelocity{})
	var all []ecs.Entity
	for range entities {
		all = append(all, g.Server.Spawn(walker, geom.V(r.Float64()*200, r.Float64()*200), Walk{Velocity: geom.Direction(r.Float64() * 7).Scale(3).XYZ(), Turn: math.Pi / 5}))
	}
	q := ecs.NewQuery2[Walk, motion.Position](g.world)
	walk := func(_ *ecs.Chunk, ws []Walk, ps []motion.Position) {
		for i := range ws {
			ws[i].Velocity = geom.Yaw(ws[i].Turn * tick.Seconds()).Rotate(ws[i].Velocity)
			ps[i].Vec3 = ps[i].Add(ws[i].Velocity.Scale(tick.Seconds()))
		}
	}
	g.must(g.Server.Systems().Add(ecs.System{Name: "walk", Run: func(t ecs.Time) {
		q.ParallelChunks(walk)
		ecs.Get[Health](g.world, all[int(t.Tick)%len(all)]).HP--
	}}))
	for i := range players {
		g.view = server.View{Follow: all[i], Radius: 60}
		g.join(link)
	}
}

func TestSteadyTickAllocatesNothing(t *testing.T) {
	g := newGame(t, &dunlintest.Options{FrameRate: 20, Server: server.Options{Bands: lod.ThreeBands(), Workers: 1}})
	crowd(g, 2000, 4, sim.Perfect())
	g.run(30 * time.Second) // three rounds of the walkers' circles
	var before, after runtime.MemStats
	var allocations uint64
	g.Step = func() error {
		runtime.ReadMemStats(&before)
		err := g.Server.Step()
		runtime.ReadMemStats(&after)
		if after.Mallocs > before.Mallocs {
			allocations++
		}
		return err
	}
	g.run(200 * tick)
	// The count is the whole process's, and a buffer may still reach a new high.
	if allocations > 4 {
		t.Errorf("%d of 200 ticks allocated", allocations)
	}
}

func TestWorkersDoNotChangeWhatIsSent(t *testing.T) {
	sizes := func(workers int) (all []int) {
		g := newGame(t, &dunlintest.Options{FrameRate: 20, Server: server.Options{Bands: lod.ThreeBands(), Workers: workers, Budget: 4000}})
		crowd(g, 3000, 10, sim.Bad())
		g.run(3 * time.Second)
		for _, c := range g.Clients {
			all = append(all, c.Path.Stats().ToClient.Bytes, c.World().Len())
		}
		return all
	}
	if one, four := sizes(1), sizes(4); !slices.Equal(one, four) {
		t.Errorf("one worker: %v\nfour workers: %v", one, four)
	}
}
