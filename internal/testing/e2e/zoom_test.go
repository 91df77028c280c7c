package e2e

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/lod"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/transport/sim"
)

func TestRectangleAndResolution(t *testing.T) {
	g := newGame(t, withBands(lod.Band{Tolerance: 0.1}, lod.Band{From: math.Inf(1), Tolerance: 10}))
	along, across := g.spawn(900.37, 0), g.spawn(0, 200)
	g.view = server.View{Half: geom.Vec2{X: 1000, Y: 100}, Roam: 1}
	c := g.join(sim.Perfect())
	for resolution, want := range map[float64]float64{0: 900.37, 9: 900.37, 10: 900, 500: 900} {
		g.must(c.Look(client.Camera{Half: geom.Vec2{X: 1000, Y: 1000}, Resolution: resolution}))
		g.converge()
		if x := seen[motion.Position](g, c, along).X; x != want || !g.copyOf(c, across).IsZero() {
			t.Errorf("at %g m a pixel: x is %g, want %g, or the view is too high", resolution, x, want)
		}
	}
}

func TestCameraNeverSeesMoreOrFinerThanItsView(t *testing.T) {
	g, r := newGame(t, nil), rand.New(rand.NewPCG(1, 1))
	c := g.join(sim.Perfect())
	size := func() float64 { return float64(r.IntN(2)) * r.Float64() * 100 }
	for range 300 {
		view := server.View{Radius: size(), Half: geom.Vec2{X: size(), Y: size()}, Resolution: size(), Roam: 1}
		camera := client.Camera{Radius: size(), Half: geom.Vec2{X: size(), Y: size()}, Resolution: size()}
		c.Player.See(view)
		g.must(c.Look(camera))
		g.run(4 * tick)
		got, fits := c.Player.Views(nil)[0], true
		for turn := range 17 {
			way := geom.Direction(float64(turn) * math.Pi / 32)
			fits = fits && view.Area().Beyond(camera.Half.Add(way.Scale(camera.Radius))) < -1
			if view.Area().Beyond(got.Half.Add(way.Scale(got.Radius))) > 1e-9 || got.Resolution < view.Resolution {
				t.Fatalf("%+v in %+v gave %+v", camera, view, got)
			}
		}
		if fits && (got.Half != camera.Half || got.Radius != camera.Radius) {
			t.Fatalf("%+v fits in %+v, but gave %+v", camera, view, got)
		}
	}
}

func TestOverloadThinsToAnEvenStableSample(t *testing.T) {
	g := newGame(t, nil)
	crowd(g, 2000, 0, sim.Perfect())
	g.view = server.View{Radius: 500, Thin: true}
	c := g.dial(sim.Perfect(), nil)
	g.until(c.Connected)
	c.Player.SetBudget(4000)
	g.run(25 * time.Second)
	left := 0
	c.OnRemove(func(ecs.Entity, client.Reason) { left++ })
	g.run(5 * time.Second)
	var halves [2]int
	ecs.NewQuery1[motion.Position](c.World()).Each(func(_ ecs.Entity, p *motion.Position) {
		halves[min(max(int(p.X+p.Y)/200, 0), 1)]++
	})
	stats := c.Player.Stats()
	if stats.Held < 200 || stats.Held > 1000 || min(halves[0], halves[1]) < stats.Held*2/5 || left > stats.Held/3 || stats.Held+stats.Waiting+stats.Omitted != 2000 {
		t.Errorf("%+v; the near and the far half hold %v, and %d left", stats, halves, left)
	}
}

func TestFeedIsPlayedOutAfterItsDelay(t *testing.T) {
	g := newGame(t, nil)
	e := g.world.Spawn(g.define("bus", motion.Feed{Delay: 4, Stale: 5}))
	// The position for 3 s comes after that for 4 s.
	for _, fix := range [][3]float64{{0, 0, 0}, {1, 10, 0}, {4, 10, 30}, {3, 10, 10}} {
		g.must(g.Server.Feed(e, fix[0], geom.V(fix[1], fix[2])))
	}
	c := g.join(sim.Bad())
	var drawn *motion.Drawn
	g.AfterFrame = func() {
		drawn = seen[motion.Drawn](g, c, e)
		at := min(max(c.Time().Now-4, 0), 4)
		if want := geom.V(10*min(at, 1), 5*min(max(at-1, 0), 2)+20*max(at-3, 0)); drawn.Position.Sub(want).Len() > 0.1 {
			t.Fatalf("at %g s: drawn at %v, want %v", c.Time().Now, drawn.Position, want)
		}
	}
	g.until(func() bool { return ecs.Has[motion.Stale](g.world, e) })
	if now := g.Now(); now < 13 || now > 13.4 || math.Abs(drawn.Heading-math.Pi/2) > 0.01 {
		t.Errorf("stale at %g s, and facing %g", now, drawn.Heading)
	}
	g.AfterFrame = func() {
		if x := seen[motion.Drawn](g, c, e).Position.X; math.Abs(x-10) > 0.1 && x != 50 {
			t.Fatalf("drawn at %g, on the way to a position that ends a silence", x)
		}
	}
	g.must(g.Server.Feed(e, g.Now(), geom.V(50, 0)))
	if g.converge(); ecs.Has[motion.Stale](g.world, e) {
		t.Error("still stale")
	}

	for want, err := range map[string]error{
		"no motion.Position": g.Server.Feed(g.spawn(0, 0), 1, geom.Vec3{}),
		"finite":             g.Server.Feed(e, 1, geom.Vec3{Z: math.NaN()}),
		"an hour":            g.Server.Feed(e, 1.7e9, geom.Vec3{}),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want one with %q", err, want)
		}
	}
}

func TestProjectileCrossesCellsOnOneLeg(t *testing.T) {
	g := newGame(t, nil)
	g.view.Center.X = 1000
	c := g.join(sim.Perfect())
	leg := motion.Leg{Start: g.Now(), Velocity: geom.V(200, 0)}
	e := g.world.Spawn(g.define("shell"), motion.NewRoute(leg))
	for range 200 {
		g.run(tick)
		x := leg.PositionAt(c.Time().Now).X
		if at := seen[motion.Position](g, c, e); at == nil && math.Abs(x-1000) < 90 || at != nil && (math.Abs(at.X-x) > 0.1 || math.Abs(x-1000) > 170) {
			t.Fatalf("truly at %g, but the client has %v", x, at)
		}
	}
}
