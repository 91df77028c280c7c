package steer_test

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/nav"
	"github.com/dunlin-net/dunlin/steer"
)

func TestNoOrbit(t *testing.T) {
	s := newSea(t, nil)
	e := s.spawn(xy(0, 0), steer.Ship{MaxSpeed: 20, Accel: 5, TurnRate: math.Pi / 6})
	s.move(xy(1000, 0), e)
	s.run(6)
	goal := s.at(e).Add(xy(0, 5))
	s.move(goal, e)
	s.expect(steer.Arrived, 1, 20)
	if turned := s.before[e].turned; s.at(e) != goal || turned > math.Pi {
		t.Errorf("at %v after turning by %g", s.at(e), turned)
	}
}

func TestCloseWaypointsAtSpeed(t *testing.T) {
	s := newSea(t, nil)
	e := s.spawn(xy(0, 0), steer.Ship{MaxSpeed: 100, Accel: 200, TurnRate: 3})
	var via []geom.Vec2
	for x := 2.0; x < 600; x += 2 {
		via = append(via, xy(x, 10*math.Sin(x/200)+0.1*math.Sin(x)))
	}
	must(s.Move(s.units, xy(600, 0), &steer.Order{Via: via}))
	longest := 0.0
	for len(s.outcomes) == 0 && s.time.Now < 10 {
		before := s.at(e)
		s.step()
		now := s.at(e)
		if longest = max(longest, now.Sub(before).Len()); now.X < before.X || now.X < 598 && math.Abs(now.Y-10*math.Sin(now.X/200)) > 1.5 {
			t.Fatalf("from %v to %v", before, now)
		}
	}
	if s.at(e) != xy(600, 0) || longest < 4.99 {
		t.Errorf("at %v, with at most %g m in a tick", s.at(e), longest)
	}
}

func TestViaIsKeptTo(t *testing.T) {
	// The shortest way is not by these points, one of which is in a wall, and there is a wall between two.
	s := newSea(t, fill(fill(room(100, 100, 1), 45, 70, 55, 90, true), 5, 40, 15, 45, true))
	e := s.spawn(xy(10, 10), frigate)
	via := []geom.Vec2{xy(10, 44.8), xy(10, 80), xy(90, 80), xy(90, 20), xy(90, 60)}
	must(s.Move(s.units, xy(20, 10), &steer.Order{Via: via}))
	for len(s.outcomes) == 0 && s.time.Now < 120 {
		if s.step(); len(via) > 0 && s.at(e).Sub(via[0]).Len() < 1 {
			via = via[1:]
		}
	}
	if len(via) > 0 || s.at(e) != xy(20, 10) {
		t.Errorf("at %v, having missed %v", s.at(e), via)
	}
}

func TestRoundAnLShapedWall(t *testing.T) {
	for _, parts := range [][]any{{frigate}, {frigate, steer.Separate{}}} {
		s := newSea(t, fill(fill(room(150, 150, 1), 0, 60, 100, 61, true), 99, 60, 100, 110, true))
		s.rough = len(parts) > 1
		units := s.spawnAll(block(xy(20, 45), 50, 2), parts...)
		s.move(xy(60, 80), units...)
		slowest := frigate.MaxSpeed
		for s.run(4); s.time.Now < 22; s.step() {
			for _, e := range units {
				slowest = min(slowest, s.before[e].speed)
			}
		}
		s.expect(steer.Arrived, 50, 48)
		if slowest < 4.99 {
			t.Errorf("one slowed to %g m/s", slowest)
		}
	}
}

func TestFacing(t *testing.T) {
	s := newSea(t, nil)
	e := s.spawn(xy(0, 0), frigate)
	for _, goal := range []geom.Vec2{xy(30, 0), xy(30, 0)} {
		face := xy(-1, float64(len(s.outcomes)))
		must(s.Move(s.units, goal, &steer.Order{Face: face}))
		s.expect(steer.Arrived, 1, 15)
		if heading := s.before[e].heading; s.at(e) != goal || math.Abs(geom.WrapAngle(heading-face.Angle())) > 1e-12 {
			t.Errorf("at %v, facing %g", s.at(e), heading)
		}
	}
}

func TestMotorStates(t *testing.T) {
	s := newSea(t, nil)
	e := s.spawn(xy(0, 0), frigate)
	must(s.Move(s.units, xy(55, 0), &steer.Order{Via: []geom.Vec2{xy(30, 10), xy(60, 6)}}))
	var seen motion.Motor
	for len(s.outcomes) == 0 {
		s.step()
		seen |= s.leg(e).Motor()
	}
	all := motion.Accelerating | motion.Slowing | motion.Braking | motion.TurningLeft | motion.TurningRight
	if seen != all || s.leg(e).Motor() != 0 {
		t.Errorf("saw %05b, and ended with %05b", seen, s.leg(e).Motor())
	}
}

func TestTickRateMakesNoDifference(t *testing.T) {
	var first []geom.Vec2
	for _, rate := range []float64{4, 16, 128} {
		s := newSea(t, rubble(rand.New(rand.NewPCG(3, 1)), 60, 4, 6, 0.2))
		s.time = ecs.Time{Now: 30*86400 - 1/rate, Delta: 1 / rate}
		e := s.spawn(xy(2, 2), frigate)
		s.move(xy(230, 225), e)
		s.step()
		for i := range 80 {
			if s.run(1); len(first) == i {
				first = append(first, s.at(e))
			} else if s.at(e).Sub(first[i]).Len() > 1e-4 {
				t.Fatalf("at %g Hz after %d s: %v, not %v", rate, i+1, s.at(e), first[i])
			}
		}
		if s.before[e].travelled < 300 {
			t.Fatal("it went nowhere")
		}
	}
}

func TestPlansAheadOfTheWire(t *testing.T) {
	s := newSea(t, rubble(rand.New(rand.NewPCG(3, 1)), 60, 4, 6, 0.2))
	e := s.spawn(xy(2, 2), frigate)
	s.move(xy(230, 225), e)
	const ticksAhead = 30
	var promised []geom.Vec2
	for i := 0; len(s.outcomes) == 0; i++ {
		s.step()
		route, then := ecs.Get[motion.Route](s.world, e), s.time.Now+ticksAhead*s.time.Delta
		leg, _ := route.At(then)
		if promised = append(promised, leg.PositionAt(then).XY()); i >= ticksAhead && promised[i-ticksAhead].Sub(s.at(e)).Len() > 1e-6 {
			t.Fatalf("after %g s it is at %v, not %v", s.time.Now, s.at(e), promised[i-ticksAhead])
		}
		if len(route.Legs()) > 16 {
			t.Fatalf("the route has %d legs", len(route.Legs()))
		}
	}
}

func TestStopAndStun(t *testing.T) {
	s := newSea(t, nil)
	e := s.spawn(xy(0, 0), frigate)
	s.move(xy(200, 0), e)
	s.run(5)
	from := s.at(e)
	s.Stop(e)
	if s.run(3); !s.still(1) || math.Abs(s.at(e).X-from.X-6.5) > 1e-6 || s.Orders(e) != 0 || len(s.outcomes) != 0 {
		t.Fatalf("stopped from %v at %v, with %v", from, s.at(e), s.outcomes)
	}

	s.move(xy(100, 50), e)
	s.run(5)
	s.Stun(2, e)
	s.rough = true
	s.step()
	s.rough = false
	if !s.still(1.9) || s.still(0.3) {
		t.Fatal("the stun did not last two seconds")
	}
	s.rough = true
	s.Stun(math.Inf(1), e)
	s.step()
	s.move(xy(0, 9), e)
	if !s.still(20) {
		t.Fatal("it moved while stunned")
	}
	s.Stun(0, e)
	if s.expect(steer.Arrived, 1, 30); s.at(e) != xy(0, 9) {
		t.Error(s.at(e))
	}
}

func TestSpeedChange(t *testing.T) {
	s := newSea(t, nil)
	e := s.spawn(xy(0, 0), frigate)
	s.move(xy(200, 0), e)
	s.rough = true
	for _, speed := range []float64{5, 2, 9, 0, math.NaN(), 4} {
		ecs.Get[steer.Ship](s.world, e).MaxSpeed = speed
		before := s.before[e].speed
		if s.step(); speed > 0 && math.Abs(s.before[e].speed-before) > 0.11 {
			t.Errorf("the speed jumped from %g to %g", before, s.before[e].speed)
		}
		if s.run(4); math.IsNaN(speed) {
			speed = 0
		}
		if math.Abs(s.before[e].speed-speed) > 1e-9 {
			t.Errorf("it goes at %g, not %g", s.before[e].speed, speed)
		}
	}
	s.expect(steer.Arrived, 1, 60)
}

func TestPushes(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 1))
	s := newSea(t, maze(random, 5, 4))
	s.rough = true
	e := s.spawn(xy(2, 2), frigate)
	goal := xy(34, 34)
	s.move(goal, e)
	for range 40 {
		s.Push(e, geom.Direction(7*random.Float64()).Scale(6*random.Float64()*random.Float64()))
		pushed := s.at(e)
		if s.step(); s.at(e).Sub(pushed).Len() > 0.32 {
			t.Fatalf("pushed to %v, but then at %v", pushed, s.at(e))
		}
		s.run(0.5 * random.Float64())
	}
	for _, to := range []geom.Vec3{geom.V(26, 2), geom.V(6, 6), {X: math.NaN()}} { // free, in a wall, and nowhere
		ecs.Set(s.world, e, motion.Position{Vec3: to})
		s.run(1)
	}
	if s.expect(steer.Arrived, 1, 200); s.at(e) != goal {
		t.Fatal(s.at(e))
	}
	s.Push(e, xy(-0.1, 0))
	if s.step(); !s.still(5) || s.at(e) != xy(33.9, 34) {
		t.Errorf("at rest, it was pushed to %v", s.at(e))
	}
}

func TestHeights(t *testing.T) {
	w := ecs.NewWorld(nil)
	s := &sea{t: t, world: w, schedule: ecs.NewSchedule(w, ecs.Server), time: ecs.Time{Delta: 0.05}, before: map[ecs.Entity]pose{}}
	ramp := &nav.Floor{Vertices: []geom.Vec3{{}, {X: 40, Z: 4}, {X: 40, Y: 10, Z: 4}, {Y: 10}}, Faces: [][]int{{0, 1, 2, 3}}}
	s.Steering = must(steer.New(w, s.schedule, &steer.Options{Map: must(nav.NewMap(&nav.Level{Floor: ramp}))}))
	e := s.spawn(xy(5, 5), frigate)
	s.move(xy(30, 5), e)
	if s.expect(steer.Arrived, 1, 10); math.Abs(ecs.Get[motion.Position](w, e).Z-3) > 1e-6 {
		t.Errorf("on the ramp: %v", ecs.Get[motion.Position](w, e))
	}

	s = newSea(t, room(50, 50, 1))
	e = s.spawn(xy(5, 5), frigate)
	ecs.Get[motion.Position](s.world, e).Z = 20
	s.move(xy(30, 9), e)
	if s.expect(steer.Arrived, 1, 10); ecs.Get[motion.Position](s.world, e).Z != 20 || s.leg(e).Position.Z != 20 {
		t.Errorf("in the air: %v", ecs.Get[motion.Position](s.world, e))
	}
}

func TestTraitsRefuseBadNumbers(t *testing.T) {
	for want, trait := range map[string]any{
		"MaxSpeed is 0":   steer.Ship{Accel: 1, TurnRate: 1},
		"Accel is NaN":    steer.Ship{MaxSpeed: 1, Accel: math.NaN(), TurnRate: 1},
		"TurnRate is +In": steer.Ship{MaxSpeed: 1, Accel: 1, TurnRate: math.Inf(1)},
		"Radius is -1":    steer.Walker{MaxSpeed: 1, Radius: -1},
	} {
		if _, err := ecs.NewWorld(nil).Define("unit", trait); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: %v", trait, err)
		}
	}
}
