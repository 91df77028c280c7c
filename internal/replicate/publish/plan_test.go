package publish_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/motion"
)

// drawRoute returns walks, drives and waits, each of which starts where the one before ends.
func drawRoute(t *rapid.T, start float64, from geom.Vec3) motion.Route {
	var route motion.Route
	for range rapid.IntRange(1, 4).Draw(t, "legs") {
		leg := motion.Leg{Start: start, Position: from, Heading: float64(rapid.IntRange(-3, 3).Draw(t, "heading"))}
		if rapid.Bool().Draw(t, "driven") {
			leg.Speed = float64(rapid.IntRange(0, 20).Draw(t, "speed"))
			leg.Accel = float64(rapid.IntRange(-5, 5).Draw(t, "accel"))
			leg.TurnRate = rapid.SampledFrom([]float64{0, 0.3, -1}).Draw(t, "turn")
		} else {
			leg.Velocity = vectors(0, 2, 30).Draw(t, "velocity")
		}
		route.Add(leg)
		start += rapid.SampledFrom([]float64{0.02, 0.33, 1, 1.7}).Draw(t, "seconds")
		from = leg.PositionAt(start)
	}
	return route
}

func TestAnyRouteStaysWithinTolerance(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f := newFixture(t)
		// One entity has only the route. The game moves the other along it, and may push it off.
		routed := &bound{entity: f.spawn()}
		moved := &bound{entity: f.spawn()}
		var position, push geom.Vec3
		for range 2 {
			route := drawRoute(t, f.now(), position)
			ecs.Set(f.world, routed.entity, motion.NewRoute(route.Legs()...))
			ecs.Set(f.world, moved.entity, motion.NewRoute(route.Legs()...))
			drift := vectors(0, 0, 0.05).Draw(t, "drift")
			for range rapid.SampledFrom([]int{2, 15, 70}).Draw(t, "ticks") {
				next := format.Seconds(f.Store.Tick + 1)
				leg, _ := route.At(next)
				position = leg.PositionAt(next)
				push = push.Add(drift)
				ecs.Set(f.world, moved.entity, motion.Position{Vec3: position.Add(push)})
				f.step()
				routed.check(f, position)
				moved.check(f, position.Add(push))
			}
		}
	})
}

// corner goes east for three seconds, and then at another velocity.
func corner(then geom.Vec3) motion.Route {
	return motion.NewRoute(
		motion.Leg{Velocity: geom.V(4, 0)},
		motion.Leg{Start: 3, Position: geom.V(12, 0), Velocity: then},
	)
}

func TestACornerIsPlannedOneLeadAheadAndNeedsNoCorrection(t *testing.T) {
	const cornerTick = 3 * tickRate
	f := newFixture(t)
	e := f.spawn(corner(geom.V(0, 4)))
	f.step()
	for f.Store.Tick < cornerTick+tickRate {
		f.step()
		tick := f.Store.Tick
		plans := f.Store.Extra(f.ID(e)).Plans
		announced := len(plans) == 1 && plans[0].Tick == cornerTick
		if want := tick >= cornerTick-format.Lead() && tick < cornerTick; announced != want {
			t.Fatalf("tick %d: the plans are %+v", tick, plans)
		}
		for _, r := range f.records(wire.Corrections) {
			if r.Key == 0 {
				t.Fatalf("tick %d: the nearest band is corrected", tick)
			}
		}
	}
}

func TestANewRouteWithdrawsTheOldPlans(t *testing.T) {
	f := newFixture(t)
	e := f.spawn(corner(geom.V(0, 4)))
	f.steps(2*tickRate + 10)
	ecs.Set(f.world, e, motion.NewRoute(motion.Leg{Velocity: geom.V(4, 0)}))
	for range tickRate {
		f.step()
		if v := f.shown(e, 0).Velocity; v.Y != 0 {
			t.Fatalf("tick %d: the entity takes the corner, at %v", f.Store.Tick, v)
		}
	}
}

func seenBy(teams ...audience.Team) (seen audience.Seen) {
	for _, team := range teams {
		seen.By.Add(team)
	}
	return seen
}

func TestTheUnplannedLegTellsNothingOfWhatIsToCome(t *testing.T) {
	watch := func(route motion.Route) (legs []wire.Leg) {
		f := newFixture(t)
		e := f.spawn(route, audience.Team(1), seenBy(1, 2))
		for range 4 * tickRate {
			f.step()
			leg := f.Store.Extra(f.ID(e)).Unplanned
			shown := format.Motion(leg, false)
			truth, _ := route.At(f.now())
			if off := shown.PositionAt(f.now()).Sub(truth.PositionAt(f.now())).Len(); off > bands[0].Tolerance {
				t.Fatalf("tick %d: the unplanned leg is off by %g", f.Store.Tick, off)
			}
			legs = append(legs, *leg)
		}
		return legs[:3*tickRate-1]
	}
	if !slices.Equal(watch(corner(geom.V(0, 4))), watch(motion.NewRoute(motion.Leg{Velocity: geom.V(4, 0)}))) {
		t.Error("a corner shows before it is taken")
	}
}

func TestTheUnplannedLegLastsWhileAnotherTeamWatches(t *testing.T) {
	f := newFixture(t)
	e := f.spawn(corner(geom.V(0, 4)), audience.Team(1))
	for _, teams := range [][]audience.Team{{1}, {1, 2}, {}, {2}, {1}} {
		ecs.Set(f.world, e, seenBy(teams...))
		f.step()
		if got := f.Store.Extra(f.ID(e)).HasUnplanned; got != slices.Contains(teams, 2) {
			t.Errorf("seen by %v, HasUnplanned is %v", teams, got)
		}
	}
}
