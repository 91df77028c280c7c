package e2e

import (
	"maps"
	"math"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/dunlintest"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/lod"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/transport/sim"
)

func withBands(bands ...lod.Band) *dunlintest.Options {
	return &dunlintest.Options{Server: server.Options{Bands: bands}}
}

func TestReferenceIsAbsentWhileItsTargetIsAway(t *testing.T) {
	g := newGame(t, nil)
	a, b := g.spawn(0, 0), g.spawn(500, 0)
	ecs.Set(g.world, a, Target{Entity: b})
	ecs.Set(g.world, b, Target{Others: []ecs.Entity{a}})
	c := g.join(sim.Bad())
	changes := 0
	client.OnChange(c.Client, func(ecs.Entity, *Target) { changes++ })
	for i, x := range []float64{500, 10, 500, 20} {
		g.move(b, x, 0)
		g.converge()
		if got := seen[Target](g, c, a).Entity; got != g.copyOf(c, b) || got.IsZero() != (x == 500) || changes != i {
			t.Fatalf("with B at %g, A refers to %v after %d changes", x, got, changes)
		}
	}
}

func TestMutualReferencesResolveInEitherOrder(t *testing.T) {
	for first := range 2 {
		g := newGame(t, nil)
		pair := [2]ecs.Entity{g.spawn(500, 0), g.spawn(500, 0)}
		c := g.join(sim.Perfect())
		for i := range pair {
			ecs.Set(g.world, pair[i], Target{Entity: pair[1-i]})
		}
		for _, i := range []int{first, 1 - first} {
			g.move(pair[i], 0, 0)
			g.run(tick)
		}
		for i := range pair {
			if got := seen[Target](g, c, pair[i]).Entity; got.IsZero() || got != g.copyOf(c, pair[1-i]) {
				t.Errorf("entity %d refers to %v", i, got)
			}
		}
	}
}

func TestLeavingAndReturningInOneBatch(t *testing.T) {
	g := newGame(t, nil)
	e := g.spawn(0, 0)
	c := g.join(sim.Perfect())
	c.Paused = true
	for _, x := range []float64{500, 1, 500, 2} {
		g.move(e, x, 0)
		g.run(tick)
	}
	c.Paused = false
	g.run(tick)
	g.move(e, 3, 0)
	g.converge()
	if n := c.World().Len(); n != 1 {
		t.Errorf("%d copies", n)
	}
}

func TestEachClientHoldsItsOwnView(t *testing.T) {
	g := newGame(t, nil)
	west, east := g.spawn(0, 0), g.spawn(1000, 0)
	score := g.world.Spawn(g.define("score", Health{}))
	beacon := g.spawn(5000, 0, lod.AlwaysRelevant{})
	first := g.join(sim.Bad())
	for _, e := range []ecs.Entity{west, east, score, beacon} {
		ecs.Set(g.world, e, Health{HP: 5})
	}
	g.run(time.Second)
	g.view.Center.X = 1000
	second := g.join(sim.Bad())
	g.converge()
	if first.World().Len() != 3 || second.World().Len() != 3 || !g.copyOf(first, east).IsZero() || !g.copyOf(second, west).IsZero() {
		t.Errorf("they hold %d and %d entities", first.World().Len(), second.World().Len())
	}
}

func TestLeavingSaysWhy(t *testing.T) {
	g := newGame(t, nil)
	stops, walks, dies, hides, both := g.spawn(1, 0), g.spawn(2, 0), g.spawn(3, 0), g.spawn(4, 0), g.spawn(5, 0)
	c := g.join(sim.Bad())
	want := map[uint32]client.Reason{
		g.Server.ID(walks): client.OutOfView, g.Server.ID(dies): client.Destroyed, g.Server.ID(hides): client.Hidden, g.Server.ID(both): client.Hidden,
	}
	got := map[uint32]client.Reason{}
	c.OnRemove(func(e ecs.Entity, why client.Reason) { got[c.ID(e)] = why })
	g.drive(stops, func(s float64) geom.Vec3 { return geom.V(min(s, 1), 0) })
	g.drive(walks, func(s float64) geom.Vec3 { return geom.V(50*s, 0) })
	g.world.Despawn(dies)
	g.Server.Hide(hides, audience.Everyone)
	g.Server.Hide(both, c.Player.ID())
	g.move(both, 1000, 0)
	g.run(5 * time.Second)
	if !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestEntitiesThatNobodySeesCostAClientNothing(t *testing.T) {
	bytes := func(unseen int) int {
		g := newGame(t, &dunlintest.Options{FrameRate: 20})
		crowd(g, 200, 0, sim.Perfect())
		walker := g.world.Template("walker")
		for i := range unseen {
			g.Server.Spawn(walker, geom.V(1000+float64(i%250)*4, float64(i/250)*4), Walk{Velocity: geom.V(3, 0), Turn: 1})
		}
		c := g.join(sim.Perfect())
		g.run(time.Second)
		return c.Path.Stats().ToClient.Bytes
	}
	if alone, beside := bytes(0), bytes(50_000); alone != beside {
		t.Errorf("%d bytes alone, and %d beside 50,000 others", alone, beside)
	}
}

func TestSecondViewerHasACapOfItsOwn(t *testing.T) {
	g := newGame(t, withBands(lod.Band{Tolerance: 0.1, Max: 64}, lod.Band{From: 30, Tolerance: 1, Max: 64}))
	for i := range 900 {
		g.spawn(float64(i%30), float64(i/30))
	}
	far := g.spawn(2000.03, 0, Cargo{Paint: 7})
	c := g.join(sim.Perfect())
	c.Player.See(g.view, server.View{Follow: far, Radius: 10})
	g.converge()
	if stats := c.Player.Stats(); stats.Held != 129 || stats.Omitted != 900-128 {
		t.Errorf("%+v", stats)
	}
	if seen[Cargo](g, c, far).Paint != 7 || seen[motion.Position](g, c, far).X != 2000.03 {
		t.Error("the far unit is not in full detail")
	}
}

func TestImportanceGoesFirstUnderACap(t *testing.T) {
	g := newGame(t, withBands(lod.Band{Tolerance: 0.1, Max: 1}))
	near, boss := g.spawn(10, 10), g.spawn(80, 10, lod.Critical)
	c := g.join(sim.Perfect())
	if !g.copyOf(c, near).IsZero() || g.copyOf(c, boss).IsZero() {
		t.Error("the cap should keep the boss alone")
	}
}

func TestWeavingAcrossAnEdgeChangesOnceAtMost(t *testing.T) {
	weave := func(s float64) float64 { return 0.9 * math.Sin(4*math.Pi*s) }
	for _, viewerWeaves := range []bool{false, true} {
		// Wherever the edges of the bands and the view are, one of these is on each.
		g := newGame(t, withBands(lod.ThreeBands()...))
		g.view.Follow = g.spawn(0, 0)
		for x := range 160 {
			e := g.spawn(float64(x), 0, Cargo{Paint: 1})
			if !viewerWeaves {
				g.drive(e, func(s float64) geom.Vec3 { return geom.V(float64(x)+weave(s), 0) })
			}
		}
		if viewerWeaves {
			g.drive(g.view.Follow, func(s float64) geom.Vec3 { return geom.V(-2+weave(s), 0) })
		}
		c := g.join(sim.Perfect())
		changes := map[uint32]int{}
		c.OnAdd(func(e ecs.Entity) { changes[c.ID(e)]++ })
		c.OnRemove(func(e ecs.Entity, _ client.Reason) { changes[c.ID(e)]++ })
		client.OnChange(c.Client, func(e ecs.Entity, _ *Cargo) { changes[c.ID(e)]++ })
		g.run(10 * time.Second)
		for id, n := range changes {
			if n > 1 {
				t.Errorf("id %d changed %d times", id, n)
			}
		}
	}
}

func TestBandsSetDetailAndInterval(t *testing.T) {
	g := newGame(t, withBands(lod.ThreeBands()...))
	g.view.Radius = 200
	near, far := g.spawn(5, 5, Cargo{Kind: 1, Paint: 2}), g.spawn(150, 5, Cargo{Kind: 1, Paint: 2})
	c := g.join(sim.Perfect())
	if *seen[Cargo](g, c, near) != (Cargo{Kind: 1, Paint: 2}) || *seen[Cargo](g, c, far) != (Cargo{Kind: 1}) {
		t.Error("Paint should be in the first band only")
	}
	changes := map[ecs.Entity]int{}
	client.OnChange(c.Client, func(e ecs.Entity, _ *Health) { changes[e]++ })
	for range 100 {
		ecs.Get[Health](g.world, near).HP++
		ecs.Get[Health](g.world, far).HP++
		g.run(tick)
	}
	if n, f := changes[g.copyOf(c, near)], changes[g.copyOf(c, far)]; n != 100 || f != 20 {
		t.Errorf("%d changes near, %d far", n, f)
	}
	c.Player.See(server.View{Follow: far, Radius: 200})
	g.converge()
}

func TestPinHoldsWhereverTheEntityGoes(t *testing.T) {
	g := newGame(t, withBands(lod.ThreeBands()...))
	e := g.spawn(0, 0, Cargo{Paint: 3})
	g.spawn(900, 0)
	c, other := g.join(sim.Bad()), g.join(sim.Bad())
	c.Player.Pin(e)
	c.OnRemove(func(ecs.Entity, client.Reason) { t.Error("it left") })
	stop := g.drive(e, func(s float64) geom.Vec3 { return geom.V(min(300*s, 900), 0) })
	g.run(4 * time.Second)
	stop()
	g.converge()
	if c.World().Len() != 1 || seen[Cargo](g, c, e).Paint != 3 || other.World().Len() != 0 {
		t.Errorf("they hold %d and %d entities", c.World().Len(), other.World().Len())
	}
}

func TestCameraMovesWithinTheServersLimits(t *testing.T) {
	g := newGame(t, nil)
	c := g.join(sim.Perfect())
	c.Player.See(server.View{Radius: 50, Roam: 300}, server.View{Radius: 10})
	for _, test := range []struct{ x, radius, wantX, wantRadius float64 }{{200, 20, 200, 20}, {-1e18, math.Inf(1), -300, 50}} {
		g.must(c.Look(client.Camera{Center: geom.Vec2{X: test.x}, Radius: test.radius}))
		g.run(4 * tick)
		if v := c.Player.Views(nil); math.Abs(v[0].Center.X-test.wantX) > 1e-9 || v[0].Radius != test.wantRadius || v[1] != (server.View{Radius: 10}) {
			t.Errorf("%+v gave %+v", test, v)
		}
	}
	if c.Look(client.Camera{Center: geom.Vec2{X: math.NaN()}}) == nil {
		t.Error("NaN is accepted")
	}
}

func TestEntitiesCarryTheLevelOfTheirNearestViewer(t *testing.T) {
	g := newGame(t, withBands(lod.ThreeBands()...))
	tagged := g.define("tagged", g.unit, lod.Tagged{}, audience.Secret{})
	var units []ecs.Entity
	for _, x := range []float64{5, 70, 110, 400} {
		units = append(units, g.Server.Spawn(tagged, geom.V(x, 5)))
	}
	levels := func() (letters string) {
		g.run(tick)
		for _, e := range units {
			for letter, has := range map[string]bool{
				"H": ecs.Has[lod.High](g.world, e), "M": ecs.Has[lod.Medium](g.world, e), "L": ecs.Has[lod.Low](g.world, e), "O": ecs.Has[lod.Off](g.world, e),
			} {
				if has {
					letters += letter
				}
			}
		}
		return letters
	}
	expect := func(want string) {
		t.Helper()
		if got := levels(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	expect("OOOO")
	first := g.join(sim.Perfect())
	expect("HMLO")
	g.view.Center.X = 400
	g.join(sim.Perfect())
	expect("HMLH")
	first.Player.Pin(units[2])
	expect("HMHH")
	first.Player.Kick("")
	expect("OOOH")
}
