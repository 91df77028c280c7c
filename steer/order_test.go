package steer_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/steer"
)

func TestQueue(t *testing.T) {
	s := newSea(t, fill(room(100, 100, 1), 40, 0, 45, 70, true))
	units := s.spawnAll(block(xy(15, 15), 9, 2), frigate)
	goals := map[steer.OrderID]geom.Vec2{}
	for _, goal := range []geom.Vec2{xy(80, 10), xy(80, 90), xy(10, 50)} {
		goals[must(s.Move(units, goal, &steer.Order{Queue: true}))] = goal
	}
	last := map[ecs.Entity]steer.OrderID{}
	for len(s.outcomes) < 27 && s.time.Now < 120 {
		s.step()
		for _, o := range s.Outcomes() {
			if last[o.Ship]++; o.Order != last[o.Ship] || o.Result != steer.Arrived || s.at(o.Ship).Sub(goals[o.Order]).Len() > 3 {
				t.Fatalf("%+v at %v", o, s.at(o.Ship))
			}
		}
	}
	if len(s.outcomes) != 27 || s.nearestPair(units) < 1.99 {
		t.Errorf("%d outcomes, and %g m apart", len(s.outcomes), s.nearestPair(units))
	}

	for range steer.MaxQueue {
		must(s.Move(units[1:], xy(20, 20), &steer.Order{Queue: true}))
	}
	if _, err := s.Move(units, xy(1, 1), &steer.Order{Queue: true}); !errors.Is(err, steer.ErrQueueFull) || s.Orders(units[0]) != 0 {
		t.Errorf("%v, with %d orders", err, s.Orders(units[0]))
	}
	if s.move(xy(9, 9), units...); s.Orders(units[1]) != 1 {
		t.Error("a plain order did not replace the queue")
	}
}

func TestPatrol(t *testing.T) {
	for _, points := range [][]geom.Vec2{{xy(80, 10)}, {xy(80, 10), xy(80, 90), xy(10, 80)}} {
		s := newSea(t, fill(room(100, 100, 1), 40, 0, 45, 70, true))
		units := append(s.spawnAll(block(xy(15, 15), 4, 2), frigate), s.spawn(xy(15, 20), steer.Ship{MaxSpeed: 2, Accel: 1, TurnRate: 1}))
		id := must(s.Patrol(units, points, nil))
		if len(points) == 1 {
			points = append(points, s.at(units[0]))
		}
		stops := map[ecs.Entity]int{}
		for stops[units[4]] < 5 && s.time.Now < 600 {
			s.step()
			for _, o := range s.Outcomes() {
				if want := points[stops[o.Ship]%len(points)]; o.Order != id || o.Result != steer.Arrived || s.at(o.Ship).Sub(want).Len() > 4 {
					t.Fatalf("%+v at %v, not %v", o, s.at(o.Ship), want)
				}
				stops[o.Ship]++
			}
		}
		if stops[units[4]] < 5 || stops[units[0]] < 10 {
			t.Fatalf("stops: %v", stops)
		}
		must(s.Move(units, xy(20, 40), &steer.Order{Queue: true}))
		if s.await(10, 200); !s.still(3) {
			t.Error("the queued order did not take over")
		}
	}
}

func TestFollow(t *testing.T) {
	s := newSea(t, fill(room(200, 100, 1), 90, 0, 95, 70, true))
	leader := s.spawn(xy(30, 20), steer.Ship{MaxSpeed: 3, Accel: 2, TurnRate: 1})
	alone, group := s.spawn(xy(5, 5), frigate), s.spawnAll(block(xy(10, 60), 9, 2), frigate)
	must(s.Follow([]ecs.Entity{alone, leader}, leader, 6, nil))
	must(s.Follow(group, leader, 10, nil))
	s.move(xy(170, 20), leader)
	for s.run(15); len(s.outcomes) == 0; s.step() {
		if gap := s.at(alone).Sub(s.at(leader)).Len(); gap > 22 || s.time.Now > 100 {
			t.Fatalf("after %g s it is %g m behind", s.time.Now, gap)
		}
	}
	if s.run(15); !s.still(5) || len(s.outcomes) != 1 {
		t.Fatalf("they do not wait, or have given up: %v", s.outcomes)
	}
	if gap := s.at(alone).Sub(s.at(leader)).Len(); gap < 5.9 || gap > 8 {
		t.Errorf("it waits %g m away", gap)
	}
	for _, e := range group {
		if gap := s.at(e).Sub(s.at(leader)).Len(); gap < 9 || gap > 19 {
			t.Errorf("one of the group waits %g m away", gap)
		}
	}
	s.move(xy(170, 90), leader)
	s.run(10)
	s.world.Despawn(leader)
	s.expect(steer.Blocked, 10, 0.1)
	if s.run(3); !s.still(1) {
		t.Error("they go on")
	}
}

func TestPartial(t *testing.T) {
	s := newSea(t, drawn(10,
		"...#..",
		"...#..",
		".#.#.."))
	e := s.spawn(xy(5, 5), frigate)
	for _, c := range [][2]geom.Vec2{{xy(50, 15), xy(29.5, 15)}, {xy(15, 21), xy(15, 19.5)}, {xy(0.2, 5), xy(0.5, 5)}, {xy(-1e9, 8), xy(0.5, 8)}} {
		s.move(c[0], e)
		if s.expect(steer.Partial, 1, 30); s.at(e).Sub(c[1]).Len() > 0.01 && c[0].X > 0 || !s.still(2) {
			t.Errorf("for %v it stops at %v", c[0], s.at(e))
		}
	}
	if len(s.outcomes) != 4 {
		t.Errorf("%v", s.outcomes)
	}

	// Of a group on two islands, some arrive.
	other := s.spawn(xy(55, 25), frigate)
	s.move(xy(45, 5), e, other)
	for _, o := range s.await(2, 30) {
		if (o.Result == steer.Arrived) != (o.Ship == other) || s.at(other) != xy(45, 5) && o.Ship == other {
			t.Errorf("%+v at %v", o, s.at(o.Ship))
		}
	}
}

func TestBuildings(t *testing.T) {
	start := func(t *testing.T) (*sea, []ecs.Entity) {
		s := newSea(t, room(200, 60, 1))
		units := s.spawnAll(block(xy(10, 30), 9, 2), frigate)
		s.move(xy(180, 30), units...)
		s.run(5)
		return s, units
	}
	t.Run("in the way", func(t *testing.T) {
		s, _ := start(t)
		s.build(100, 5, 110, 50)
		s.expect(steer.Arrived, 9, 40)
	})
	t.Run("out of the way", func(t *testing.T) {
		s, units := start(t)
		edition := ecs.Get[motion.Route](s.world, units[0]).Edition()
		s.build(100, 50, 110, 55)
		if s.run(1); ecs.Get[motion.Route](s.world, units[0]).Edition() != edition {
			t.Error("the route changed")
		}
	})
	t.Run("too near to brake, and on top", func(t *testing.T) {
		s, _ := start(t)
		s.rough = true
		s.build(29, 20, 40, 40)
		s.expect(steer.Arrived, 9, 50)
	})
	t.Run("on ships at rest", func(t *testing.T) {
		s, _ := start(t)
		s.expect(steer.Arrived, 9, 40)
		s.rough = true
		s.build(175, 25, 185, 35)
		if s.run(1); !s.still(2) {
			t.Error("they do not settle")
		}
	})
	t.Run("on the goal", func(t *testing.T) {
		s, _ := start(t)
		s.build(170, 20, 190, 40)
		s.expect(steer.Blocked, 9, 50)
	})
	t.Run("across the level", func(t *testing.T) {
		s, units := start(t)
		s.build(100, 0, 110, 60)
		if s.expect(steer.Blocked, 9, 40); s.at(units[0]).X < 90 {
			t.Errorf("it stops at %v", s.at(units[0]))
		}
	})
	t.Run("and gone again", func(t *testing.T) {
		s, _ := start(t)
		wall := s.build(100, 0, 110, 60)
		s.run(5)
		s.level.Remove(wall)
		must(s.level.Update(math.MaxInt))
		fill(s.grid, 100, 0, 110, 60, false)
		s.expect(steer.Arrived, 9, 40)
	})
}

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
	if one, many := ticks(1), ticks(100); one < 8 || many > one+30 {
		t.Errorf("one ship is under way after %d ticks, and a hundred after %d", one, many)
	}
}

func TestScatteredArmy(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 1))
	s := newSea(t, rubble(random, 200, 4, 12, 0.2))
	mesh := must(s.level.Mesh(0.5))
	goal, _ := mesh.Nearest(xy(400, 400))
	places := make([]geom.Vec2, 10_000)
	for i := range places {
		p, _ := mesh.RandomReachable(goal.Pos, random)
		places[i] = p.Pos
	}
	units := s.spawnAll(places, frigate)
	s.tick()
	s.move(goal.Pos, units...)
	for range 5 {
		s.tick()
	}
	for _, e := range units {
		if s.leg(e).Motor() == 0 {
			t.Fatalf("%v is not under way", e)
		}
	}
	s.time.Delta = 0.5
	for arrived := 0; arrived < len(units); arrived += len(s.Outcomes()) {
		if s.tick(); s.time.Now > 200 {
			t.Fatalf("%d arrived", arrived)
		}
	}
}

func TestWaypoints(t *testing.T) {
	s := newSea(t, fill(fill(room(100, 100, 1), 30, 0, 35, 70, true), 60, 30, 65, 100, true))
	e := s.spawn(xy(10, 10), frigate, steer.Waypoints{})
	s.move(xy(90, 90), e)
	must(s.Move(s.units, xy(90, 10), &steer.Order{Queue: true}))
	s.step()
	listed := func() []geom.Vec2 { return ecs.Get[steer.Waypoints](s.world, e).Points }
	ahead := slices.Clone(listed())
	if n := len(ahead); n < 4 || ahead[n-2] != xy(90, 90) || ahead[n-1] != xy(90, 10) {
		t.Fatalf("%v", ahead)
	}
	for len(s.outcomes) < 2 && s.time.Now < 100 {
		if s.step(); len(listed()) < len(ahead) {
			if s.at(e).Sub(ahead[0]).Len() > frigate.MaxSpeed*2 || !slices.Equal(listed(), ahead[len(ahead)-len(listed()):]) {
				t.Fatalf("at %v, the list went from %v to %v", s.at(e), ahead, listed())
			}
			ahead = slices.Clone(listed())
		}
	}
	if len(listed()) != 0 {
		t.Errorf("%v are left", listed())
	}
}

func TestBadOrders(t *testing.T) {
	s := newSea(t, nil)
	e, rock := s.spawn(xy(0, 0), frigate), s.world.Spawn(nil)
	must(s.Move([]ecs.Entity{rock, {}, e}, xy(9, 0), nil))
	refused := func(_ steer.OrderID, err error) error { return err }
	for want, err := range map[string]error{
		"(NaN, 0)":       refused(s.Move(s.units, xy(math.NaN(), 0), nil)),
		"(0, 1e+300)":    refused(s.Move(s.units, xy(0, 0), &steer.Order{Via: []geom.Vec2{xy(0, 1e300)}})),
		"Spacing is -1":  refused(s.Move(s.units, xy(0, 0), &steer.Order{Spacing: -1})),
		"0 points":       refused(s.Patrol(s.units, nil, nil)),
		"only for Move":  refused(s.Patrol(s.units, []geom.Vec2{{}}, &steer.Order{Via: []geom.Vec2{{}}})),
		"no position":    refused(s.Follow(s.units, rock, 1, nil)),
		"distance is -2": refused(s.Follow(s.units, e, -2, nil)),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v, want %q", err, want)
		}
	}
	if s.expect(steer.Arrived, 1, 10); s.at(e) != xy(9, 0) {
		t.Error(s.at(e))
	}
}

// TestAnyHistory mixes all that a game can do. Afterwards every ship must still be able to arrive,
// and the run must be the same with more workers.
func TestAnyHistory(t *testing.T) {
	workers := ecs.NewWorkers(3)
	defer workers.Close()
	for seed := range seeds(12) {
		if alone, shared := history(t, seed, nil), history(t, seed, workers); !slices.Equal(alone, shared) {
			t.Errorf("seed %d does not replay", seed)
		}
	}
}

func history(t *testing.T, seed int, workers *ecs.Workers) (ends []geom.Vec2) {
	defer func() {
		if t.Failed() {
			t.Log("seed", seed)
		}
	}()
	random := rand.New(rand.NewPCG(uint64(seed), 7))
	s := newSeaWith(t, rubble(random, 40, 2, 5, 0.15), []int{0, 40, 400}[seed%3], workers)
	s.rough, s.time.Delta = true, 0.1
	anywhere := func() geom.Vec2 { return xy(90*random.Float64()-5, 90*random.Float64()-5) }
	s.spawnAll(block(xy(20, 20), 20, 2), frigate, steer.Separate{})
	s.spawnAll(block(xy(60, 20), 10, 0.1), frigate, steer.Waypoints{})
	s.spawnAll(block(xy(50, 60), 6, 5), steer.Ship{MaxSpeed: 12, Accel: 6, TurnRate: 1, Radius: 1.2}, steer.Separate{})
	for range 150 {
		first := random.IntN(len(s.units))
		some, one := s.units[first:first+1+random.IntN(len(s.units)-first)], s.units[random.IntN(len(s.units))]
		how := &steer.Order{Queue: random.IntN(3) == 0, Face: xy(float64(random.IntN(2)), 0)}
		switch x, y := 2*float64(random.IntN(36)), 2*float64(random.IntN(36)); random.IntN(14) {
		case 0:
			must(s.Patrol(some, []geom.Vec2{anywhere(), anywhere()}[random.IntN(2):], how))
		case 1:
			_, _ = s.Follow(some, one, 5, how) // it may be dead
		case 2:
			s.Stop(some...)
		case 3:
			s.Stun(random.Float64(), some...)
		case 4:
			s.Push(one, anywhere().Sub(xy(40, 40)).Scale(random.Float64()*random.Float64()))
		case 5:
			ecs.Set(s.world, one, motion.Position{Vec3: anywhere().XYZ()})
		case 6:
			ecs.Set(s.world, one, steer.Ship{MaxSpeed: 2 + 9*random.Float64(), Accel: 1 + 5*random.Float64(), TurnRate: 1, Radius: []float64{0.5, 1.2}[random.IntN(2)]})
		case 7:
			s.build(x, y, x+4, y+6)
		case 8:
			s.world.Despawn(one)
		case 9:
			how.Via = []geom.Vec2{anywhere(), anywhere()}
			fallthrough
		default:
			must(s.Move(some, anywhere(), how))
		}
		s.run(random.Float64() * random.Float64() * 3)
	}
	s.units = slices.DeleteFunc(s.units, func(e ecs.Entity) bool { return !s.world.Alive(e) })
	s.move(anywhere(), s.units...)
	s.await(len(s.units), 300)
	for _, e := range s.units {
		ends = append(ends, s.at(e))
	}
	return ends
}
