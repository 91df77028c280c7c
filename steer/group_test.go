package steer_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/steer"
)

func TestFormation(t *testing.T) {
	s := newSea(t, nil)
	units := s.spawnAll(block(xy(0, 0), 100, 2), frigate)
	for i := range units {
		ecs.Set(s.world, units[i], motion.Heading{Angle: 0.4})
	}
	must(s.Move(append(units, units[0]), xy(150, 60), &steer.Order{Spacing: 3, Face: xy(0, 1)}))
	s.expect(steer.Arrived, 100, 45)
	for _, place := range block(xy(150, 60), 100, 3) {
		if !slices.ContainsFunc(units, func(e ecs.Entity) bool { return s.at(e).Sub(place).Len() < 1e-9 }) {
			t.Fatalf("nobody is at %v", place)
		}
	}
}

func TestPlacesAreNotBehindWalls(t *testing.T) {
	s := newSea(t, fill(room(100, 100, 1), 50, 0, 51, 90, true))
	units := s.spawnAll(block(xy(20, 20), 100, 2), frigate)
	s.move(xy(49, 40), units...)
	s.expect(steer.Arrived, 100, 25)
	if slices.ContainsFunc(units, func(e ecs.Entity) bool { return s.at(e).X > 50 }) || s.nearestPair(units) < 1 {
		t.Errorf("one is beyond the wall, or two are %g m apart", s.nearestPair(units))
	}
}

func TestFormationNarrowsThroughAGap(t *testing.T) {
	s := newSea(t, fill(fill(room(300, 100, 1), 148, 0, 152, 46, true), 148, 54, 152, 100, true))
	units := s.spawnAll(block(xy(20, 50), 100, 2), frigate)
	s.move(xy(280, 50), units...)
	lanes := map[float64][]float64{60: nil, 150: nil, 240: nil}
	for len(s.outcomes) < 100 && s.time.Now < 65 {
		var was []geom.Vec2
		for _, e := range units {
			was = append(was, s.at(e))
		}
		s.step()
		for i, e := range units {
			for x := range lanes {
				if was[i].X < x && s.at(e).X >= x {
					lanes[x] = append(lanes[x], s.at(e).Y)
				}
			}
		}
	}
	for x, want := range map[float64][2]float64{60: {16, 19}, 150: {4, 7}, 240: {16, 19}} {
		if width := slices.Max(lanes[x]) - slices.Min(lanes[x]); len(lanes[x]) != 100 || width < want[0] || width > want[1] {
			t.Errorf("%d pass x = %g, %g m wide", len(lanes[x]), x, width)
		}
	}
}

func TestFormationTakesAStraitAslantWithoutSlowing(t *testing.T) {
	s := newSea(t, fill(fill(room(300, 100, 1), 140, 0, 160, 60, true), 140, 70, 160, 100, true))
	units := s.spawnAll(block(xy(24, 24), 100, 2), frigate)
	s.move(xy(270, 30), units...)
	for s.run(5); s.time.Now < 42; s.step() {
		if slices.ContainsFunc(units, func(e ecs.Entity) bool { return s.before[e].speed < 4.99 }) {
			t.Fatalf("one slows after %g s", s.time.Now)
		}
	}
	s.expect(steer.Arrived, 100, 25)
}

func TestSizesTakeTheirOwnWays(t *testing.T) {
	s := newSea(t, fill(fill(room(100, 100, 1), 48, 0, 52, 9, true), 48, 11, 52, 80, true))
	small, large := s.spawn(xy(10, 10), frigate), s.spawn(xy(10, 20), steer.Ship{MaxSpeed: 5, Accel: 2, TurnRate: 1, Radius: 2})
	s.move(xy(85, 15), small, large)
	s.expect(steer.Arrived, 2, 60)
	if a, b := s.before[small].travelled, s.before[large].travelled; a > 90 || b < 130 || s.nearestPair(s.units) < 4 {
		t.Errorf("they went %g and %g m, and are %g m apart", a, b, s.nearestPair(s.units))
	}
}

// TestOneSearchForAGroup gives a budget that would take minutes for a search per ship.
func TestOneSearchForAGroup(t *testing.T) {
	grid := fill(maze(rand.New(rand.NewPCG(5, 1)), 40, 16), 0, 0, 3, 3, false)
	ticks := func(n int) int64 {
		s := newSeaWith(t, grid, 200, nil)
		units := s.spawnAll(block(xy(24, 24), n, 2), frigate)
		s.move(xy(1256, 1256), units...)
		for s.time.Tick < 1000 && slices.ContainsFunc(units, func(e ecs.Entity) bool { return s.leg(e).Motor() == 0 }) {
			s.step()
		}
		return s.time.Tick
	}
	if one, many := ticks(1), ticks(100); one < 8 || many > 5*one {
		t.Errorf("one ship is under way after %d ticks, and a hundred after %d", one, many)
	}
}

func TestScatteredArmy(t *testing.T) {
	s := newSea(t, rubble(rand.New(rand.NewPCG(6, 1)), 200, 4, 12, 0.2))
	units, goal := scatter(s, frigate)
	s.move(goal, units...)
	for range 5 {
		s.tick()
	}
	if !s.underWay(units) {
		t.Fatal("some are not under way")
	}
	s.time.Delta = 1
	for arrived := 0; arrived < len(units); arrived += len(s.Outcomes()) {
		if s.tick(); s.time.Now > 300 {
			t.Fatalf("%d arrived", arrived)
		}
	}
}
