package e2e

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/dunlintest"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/lod"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/transport/sim"
)

func wantFedAt(t *testing.T, g *game, e ecs.Entity, want geom.Vec3) {
	t.Helper()
	if at, _ := motion.Locate(g.world, e, g.Now()); at.Sub(want).Len() > 1e-6 {
		t.Errorf("at %g s it is at %v, want %v", g.Now(), at, want)
	}
}

func TestAFixFromTheFutureIsForgotten(t *testing.T) {
	for _, delay := range []float64{0, 0.5, 4} {
		for _, before := range []int{0, 1, 5} {
			t.Run(fmt.Sprintf("delay %g, after %d fixes", delay, before), func(t *testing.T) {
				g := newGame(t, nil)
				e := g.world.Spawn(g.define("bus", motion.Feed{Delay: delay, Stale: 5}))
				for i := range 6 {
					if i == before {
						g.must(g.Server.Feed(e, g.Now()+1800, geom.V(9000, 0)))
						g.run(4 * tick)
					}
					g.must(g.Server.Feed(e, g.Now()-0.3, geom.V(0, 20*float64(i))))
					g.run(time.Second)
				}
				g.run(9 * time.Second)
				wantFedAt(t, g, e, geom.V(0, 100))
				if !ecs.Has[motion.Stale](g.world, e) {
					t.Error("it is not stale")
				}
			})
		}
	}
}

func TestAKnownRouteOutlastsAStraggler(t *testing.T) {
	g := newGame(t, nil)
	e := g.world.Spawn(g.define("ferry", motion.Feed{}))
	for i := range 20 {
		g.must(g.Server.Feed(e, 100*float64(i), geom.V(100*float64(i), 0)))
	}
	g.must(g.Server.Feed(e, -90, geom.V(0, 500)))
	if at, _ := motion.Locate(g.world, e, 1850); at != geom.V(1850, 0) {
		t.Errorf("it will be at %v", at)
	}
}

func TestAFeedGoesOnAfterTeleport(t *testing.T) {
	g := newGame(t, nil)
	e := g.world.Spawn(g.define("bus", motion.Feed{Delay: 3, Stale: 20}))
	c := g.join(sim.Perfect())
	drive := func(x float64) {
		for i := range 4 {
			g.must(g.Server.Feed(e, g.Now(), geom.V(x, 10*float64(i))))
			g.run(time.Second)
		}
	}
	drive(0)
	g.AfterFrame = func() {
		if x := seen[motion.Drawn](g, c, e).Position.X; math.Abs(x) > 0.1 && math.Abs(x-50) > 0.1 {
			t.Fatalf("drawn at %g, on the way", x)
		}
	}
	g.Server.Teleport(e, geom.V(50, -10))
	g.run(time.Second)
	wantFedAt(t, g, e, geom.V(50, -10))
	if drawn := seen[motion.Drawn](g, c, e); math.Abs(drawn.Heading-math.Pi/2) > 0.02 || drawn.Position.X < 49 {
		t.Errorf("drawn as %+v", drawn)
	}
	drive(50)
	g.run(3 * time.Second)
	g.converge()
	wantFedAt(t, g, e, geom.V(50, 30))

	// Positions for times still to come are kept.
	g.must(g.Server.Feed(e, g.Now()+2, geom.V(50, 60)))
	g.Server.Teleport(e, geom.V(50, 0))
	g.run(6 * time.Second)
	wantFedAt(t, g, e, geom.V(50, 60))
}

func TestAStoppedVehicleKeepsItsHeading(t *testing.T) {
	for name, parts := range map[string][]any{
		"in time":           {motion.Feed{Delay: 3}},
		"late":              {motion.Feed{Delay: 0.5}},
		"already due":       {motion.Feed{}},
		"stale in between":  {motion.Feed{Delay: 0.2, Stale: 0.3}},
		"with FaceVelocity": {motion.Feed{Delay: 3}, motion.FaceVelocity{}},
	} {
		t.Run(name, func(t *testing.T) {
			g, random := newGame(t, nil), rand.New(rand.NewPCG(1, 1))
			e := g.world.Spawn(g.define("bus", parts...))
			clients := []*dunlintest.Client{g.join(sim.Bad())}
			g.run(time.Second)
			for i := range 8 {
				g.must(g.Server.Feed(e, g.Now(), geom.V(0, 10*float64(i-7))))
				g.run(250 * time.Millisecond)
			}
			var last geom.Vec3
			for i := range 30 {
				last = geom.V(6*random.Float64()-3, 6*random.Float64()-3)
				g.must(g.Server.Feed(e, g.Now(), last))
				g.run(time.Second)
				if i == 15 {
					clients = append(clients, g.join(sim.Perfect()))
				}
				g.AfterFrame = func() {
					for _, c := range clients {
						if drawn := seen[motion.Drawn](g, c, e); i > 2 && math.Abs(drawn.Heading-math.Pi/2) > 0.03 {
							t.Fatalf("at %g s it faces %g", g.Now(), drawn.Heading)
						}
					}
				}
			}
			g.run(4 * time.Second)
			wantFedAt(t, g, e, last)
		})
	}
}

func TestAFixFromBeforeATeleportDoesNotUndoIt(t *testing.T) {
	g := newGame(t, nil)
	e := g.world.Spawn(g.define("van", motion.Feed{Delay: 4}))
	g.must(g.Server.Feed(e, g.Now(), geom.V(0, 0)))
	g.run(6 * time.Second)
	g.Server.Teleport(e, geom.V(5000, 0))
	g.run(500 * time.Millisecond)
	g.must(g.Server.Feed(e, g.Now()-1, geom.V(10, 0)))
	g.run(2 * time.Second)
	wantFedAt(t, g, e, geom.V(5000, 0))
	g.must(g.Server.Feed(e, g.Now(), geom.V(5020, 0)))
	g.run(5 * time.Second)
	wantFedAt(t, g, e, geom.V(5020, 0))
}

func TestAFedEntityKeepsMovingWhenItsFacingChanges(t *testing.T) {
	bands := []lod.Band{{Tolerance: 0.1}, {From: math.Inf(1), Tolerance: 2, Interval: 500 * time.Millisecond}}
	g := newGame(t, &dunlintest.Options{Server: server.Options{Bands: bands}})
	g.view = server.View{Radius: 1000, Resolution: 2}
	e := g.world.Spawn(g.define("van", motion.Feed{}))
	g.must(g.Server.Feed(e, g.Now(), geom.V(0, 0)))
	g.must(g.Server.Feed(e, g.Now()+30, geom.V(300, 0)))
	c := g.join(sim.Perfect())
	g.run(2 * time.Second)
	ecs.Remove[motion.FaceVelocity](g.world, e)
	for range 40 {
		g.run(50 * time.Millisecond)
		if speed := seen[motion.Leg](g, c, e).Velocity.X; speed < 9 {
			t.Fatalf("at %g s it goes at %g", g.Now(), speed)
		}
	}
}
