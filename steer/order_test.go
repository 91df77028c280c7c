package steer_test

import (
	"errors"
	"math"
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
		"limit is 4096":  refused(s.Move(s.units, xy(0, 0), &steer.Order{Via: make([]geom.Vec2, 5000)})),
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
