package steer_test

import (
	"maps"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/nav"
	"github.com/dunlin-net/dunlin/steer"
)

func TestWalkerTakesAVelocity(t *testing.T) {
	s := newSea(t, nil)
	brisk, heavy := s.spawn(xy(0, 0), steer.Walker{MaxSpeed: 3}), s.spawn(xy(0, 0), steer.Walker{MaxSpeed: 3, Accel: 1})
	for _, c := range []struct{ want, brisk, heavy geom.Vec2 }{
		{xy(2, 0), xy(8, 0), xy(6.05, 0)},
		{xy(100, 0), xy(20, 0), xy(17.575, 0)},
		{xy(math.NaN(), 0), xy(20, 0), xy(22, 0)},
	} {
		ecs.Set(s.world, brisk, steer.Walk{Velocity: c.want})
		ecs.Set(s.world, heavy, steer.Walk{Velocity: c.want})
		if s.run(4); s.at(brisk).Sub(c.brisk).Len() > 1e-6 || s.at(heavy).Sub(c.heavy).Len() > 1e-6 {
			t.Errorf("with %v they get to %v and %v", c.want, s.at(brisk), s.at(heavy))
		}
	}
}

func TestWalkerSlidesAlongWalls(t *testing.T) {
	s := newSea(t, fill(room(40, 40, 1), 10, 0, 11, 20, true))
	e := s.spawn(xy(8, 2), steer.Walker{MaxSpeed: 9}, steer.Walk{Velocity: xy(2, 2)})
	if s.run(5); s.at(e).Sub(xy(9.5, 12)).Len() > 0.01 {
		t.Errorf("it slid to %v", s.at(e))
	}
	if s.run(30); s.at(e).Sub(xy(39.5, 39.5)).Len() > 0.01 {
		t.Errorf("it ends at %v", s.at(e))
	}
	s.Push(e, xy(0, -30))
	s.Push(e, xy(-100, 0))
	ecs.Set(s.world, e, steer.Walk{})
	if s.step(); s.at(e).Sub(xy(11.5, 9.5)).Len() > 0.01 {
		t.Errorf("it was pushed to %v", s.at(e))
	}
	s.build(11, 8, 14, 12)
	s.step()
}

func (s *sea) quarry(at geom.Vec2, horde uint8) ecs.Entity {
	return s.world.Spawn(nil, motion.Position{Vec3: at.XYZ()}, steer.Quarry{Horde: horde})
}

func TestChaseTheNearestByPath(t *testing.T) {
	for _, grid := range []*nav.Grid{nil, fill(room(60, 60, 1), 20, 0, 21, 55, true)} {
		s := newSea(t, grid)
		overTheWall, inTheOpen, other := s.quarry(xy(24, 5), 0), s.quarry(xy(5, 30), 0), s.quarry(xy(50, 50), 1)
		zombie := steer.Walker{MaxSpeed: 4, Accel: 10}
		first, second := s.spawn(xy(17, 5), zombie, steer.Chase{Distance: 1}), s.spawn(xy(17, 5), zombie, steer.Chase{Horde: 1})
		near, far := inTheOpen, overTheWall
		if grid == nil {
			near, far = far, near
		}
		gap := func(a, b ecs.Entity) float64 { return s.at(a).Sub(s.at(b)).Len() }
		if s.run(30); math.Abs(gap(first, near)-1) > 0.05 || gap(second, other) > 0.05 || !s.still(1) {
			t.Fatalf("they are at %v and %v", s.at(first), s.at(second))
		}
		s.world.Despawn(near, other)
		for range 800 {
			ecs.Get[motion.Position](s.world, far).X += 0.01
			s.step()
		}
		if gap(first, far) > 1.1 || s.before[second].travelled > 100 {
			t.Errorf("they are at %v and %v", s.at(first), s.at(second))
		}
	}
}

func TestHordeGetsThroughAMaze(t *testing.T) {
	for seed := range seeds(4) {
		random := rand.New(rand.NewPCG(uint64(seed), 9))
		cell := []float64{1.05, 1.5, 2, 3}[seed%4]
		s := newSeaWith(t, maze(random, 6, cell), 200, nil)
		mesh := must(s.level.Mesh(0.5))
		for range 40 {
			p, _ := mesh.Random(random)
			s.spawn(p.Pos, steer.Walker{MaxSpeed: 4, Accel: float64(seed % 3 * 10)}, steer.Separate{}, steer.Chase{})
		}
		goal := s.quarry(xy(cell/2, cell/2), 0)
		for left := 40; left > 0; s.step() {
			for _, e := range s.units {
				if s.world.Alive(e) && s.at(e).Sub(s.at(goal)).Len() < 1 {
					s.world.Despawn(e)
					left--
				}
			}
			if s.time.Now > 120 {
				t.Fatalf("seed %d: %d are stuck", seed, left)
			}
		}
	}
}

func TestHordeDoesNotCrushItself(t *testing.T) {
	s := newSea(t, room(120, 120, 1))
	units := s.spawnAll(block(xy(60, 60), 900, 3), steer.Walker{MaxSpeed: 3, Accel: 10}, steer.Separate{}, steer.Chase{Distance: 1})
	s.quarry(xy(60, 60), 0)
	s.run(30)
	before := map[ecs.Entity]float64{}
	for _, e := range units {
		before[e] = s.before[e].travelled
	}
	s.run(2)
	widest, speed := 0.0, 0.0
	for _, e := range units {
		widest, speed = max(widest, s.at(e).Sub(xy(60, 60)).Len()), speed+(s.before[e].travelled-before[e])/2/900
	}
	if widest > 20 || s.nearestPair(units) < 0.75 || speed > 0.1 {
		t.Errorf("they are within %g m of the middle and %g m of each other, and mill at %g m/s", widest, s.nearestPair(units), speed)
	}
}

func TestCrushIsCalm(t *testing.T) {
	const orbit, quarrySpeed = 16, 6
	for seed := range seeds(1) {
		random := rand.New(rand.NewPCG(uint64(seed), 11))
		s := newField(t, room(120, 120, 1))
		units := s.army(seed, xy(60, 60), 600, 1.2, man, steer.Chase{Distance: 1})
		for _, e := range units {
			ecs.Set(s.world, e, steer.Walker{MaxSpeed: 2 + 2*random.Float64(), Accel: 10, Radius: 0.4})
		}
		quarry, velocities := s.quarry(xy(60, 60), 0), make([]geom.Vec2, len(units))
		// headway is the velocity towards the quarry, to which shaking adds nothing.
		var headway, jolt, samples float64
		for s.time.Now < 20 {
			// It circles too fast to be caught, so the crush never comes to rest.
			goal := xy(60, 60).Add(geom.Direction(quarrySpeed * s.time.Now / orbit).Scale(orbit))
			ecs.Get[motion.Position](s.world, quarry).Vec3 = goal.XYZ()
			before := maps.Clone(s.before)
			s.step()
			for i, e := range units {
				velocity := s.at(e).Sub(before[e].at).Scale(1 / s.time.Delta)
				if change := velocity.Sub(velocities[i]); s.time.Now > 5 {
					headway += velocity.Dot(goal.Sub(s.at(e)).Unit())
					jolt, samples = jolt+change.Dot(change), samples+1
				}
				velocities[i] = velocity
			}
		}
		headway, jolt = headway/samples, math.Sqrt(jolt/samples)
		if t.Logf("seed %d: they close in at %.2f m/s, and jolt by %.3f m/s a tick", seed, headway, jolt); headway < 1 || jolt > 0.17 {
			t.Fail()
		}
	}
}
