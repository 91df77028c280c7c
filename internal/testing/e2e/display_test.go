package e2e

import (
	"math"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/dunlintest"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/smooth"
	"github.com/dunlin-net/dunlin/transport/sim"
)

var styles = []smooth.Style{smooth.Extrapolated(), smooth.Offset(), smooth.Blended(), smooth.Buffered(), {}}

func TestTeleportIsNeverDrawnInBetween(t *testing.T) {
	for _, style := range styles {
		g := newGame(t, nil)
		e := g.spawn(0, 0)
		c := g.join(sim.Link{Latency: 50 * time.Millisecond})
		g.must(c.SetStyle("unit", style))
		g.run(time.Second)
		x := 0.0
		g.AfterFrame = func() {
			if x = seen[motion.Drawn](g, c, e).Position.X; x != 0 && x != 1 {
				t.Fatalf("%+v: drawn at %g", style, x)
			}
		}
		g.Server.Teleport(e, geom.V(1, 0))
		delayNext(c, sim.Fate{Drop: true})
		if g.converge(); x != 1 {
			t.Errorf("%+v: ended at %g", style, x)
		}
	}
}

func TestPlainPositionsAreNotExtrapolated(t *testing.T) {
	for distance, want := range map[float64]int{0: 100, 0.1: 25} {
		g := newGame(t, nil)
		e := g.spawn(0, 0, motion.Plain{Distance: distance})
		c := g.join(sim.Perfect())
		g.drive(e, func(s float64) geom.Vec3 { return geom.V(0.6*s, 0) })
		legs := map[motion.Leg]bool{}
		g.AfterFrame = func() {
			leg := *seen[motion.Leg](g, c, e)
			if legs[leg] = true; leg.Velocity.Len() != 0 {
				t.Fatalf("got %+v", leg)
			}
		}
		if g.run(100 * tick); len(legs) < want-1 || len(legs) > want+1 {
			t.Errorf("a distance of %g gave %d positions, want %d", distance, len(legs), want)
		}
	}
}

func TestRemovalsAndEventsHappenAtDrawnTime(t *testing.T) {
	g := newGame(t, nil)
	c := g.join(sim.Link{Latency: 100 * time.Millisecond})
	style := smooth.Buffered()
	style.Time, style.Linger = 0.5, 2
	g.must(c.SetStyle("unit", style))
	e := g.spawn(0, 0)
	stop := g.drive(e, func(s float64) geom.Vec3 { return geom.V(10*s, 0) })
	g.run(3 * time.Second)
	stop()
	copied, end := g.copyOf(c, e), ecs.Get[motion.Position](g.world, e).X
	var places []float64
	note := func() { places = append(places, ecs.Get[motion.Drawn](c.World(), copied).Position.X) }
	c.OnRemove(func(ecs.Entity, client.Reason) { note() })
	client.OnEvent(c.Client, func(shot client.Event[Shot]) {
		if shot.Source == copied && shot.Value.Number == 7 {
			note()
		}
	})
	server.Emit(g.Server, server.From(e), Shot{Number: 7})
	g.world.Despawn(e)
	g.run(2 * time.Second)
	if note(); len(places) != 3 || !ecs.Has[smooth.Gone](c.World(), copied) || c.ID(copied) != 0 {
		t.Fatalf("noted the places %v, or it is not lingering", places)
	}
	for _, x := range places {
		if math.Abs(x-end) > 0.3 {
			t.Errorf("it died at %g, but was drawn at %v for its event, its removal and after", end, places)
		}
	}
	if g.run(time.Second); c.World().Len() != 0 {
		t.Error("it lingers for good")
	}
}

func TestBufferedEntityThatReturnsIsNeverThereTwice(t *testing.T) {
	g := newGame(t, nil)
	e := g.spawn(0, 0)
	c := g.join(sim.Link{Latency: 200 * time.Millisecond})
	g.must(c.SetStyle("", smooth.Buffered()))
	g.AfterFrame = func() {
		if n := c.World().Len(); n > 1 {
			t.Fatalf("%d copies", n)
		}
	}
	for i := range 20 {
		g.move(e, float64(1-i%2)*1000, 0)
		g.run(tick)
	}
	g.converge()
}

func TestFastClockAndStalledServerForAnHour(t *testing.T) {
	g := newGame(t, &dunlintest.Options{FrameRate: 10, Server: server.Options{TickRate: 10, Workers: 1}})
	c := g.join(sim.Bad())
	c.Drift = 0.001
	last := 0.0
	g.AfterFrame = func() {
		if c.Time().Now < last {
			t.Fatalf("time went from %g to %g", last, c.Time().Now)
		}
		last = c.Time().Now
	}
	inStep := func(after time.Duration) {
		t.Helper()
		g.run(after)
		// The last frame was half a frame ago, and the next tick is due now.
		if lag := g.Server.Time().Now - 0.05 - last; math.Abs(lag) > 0.025 || c.Err != nil {
			t.Fatalf("the lag is %g s, the error %v", lag, c.Err)
		}
	}
	inStep(30 * time.Minute)
	g.Step = func() error { return nil }
	g.run(2 * time.Second)
	g.Step = nil
	inStep(20 * time.Second)
	c.Paused = true
	g.run(20 * time.Second)
	c.Paused = false
	inStep(10 * time.Second)
	inStep(30 * time.Minute)
}

// A clock that starts ahead takes seconds to come back, and all that moves is drawn wrong meanwhile.
func TestLossWhileJoiningDoesNotSetTheClockAhead(t *testing.T) {
	for _, link := range links {
		g := newGame(t, nil)
		for range 200 {
			_, err := g.Join(link, nil)
			g.must(err)
		}
		worst := 0.0
		g.AfterFrame = func() {
			for _, c := range g.Clients {
				worst = max(worst, c.Time().Now-g.Now())
			}
		}
		limit := 0.03
		if link.Reliable {
			limit = 0.125 // half a repair, if two pings in a row need one
		}
		if g.run(4 * time.Second); worst > limit {
			t.Errorf("on %+v, a clock was %g s ahead", link, worst)
		}
	}
}
