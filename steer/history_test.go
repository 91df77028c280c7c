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

// TestAnyHistory mixes all that a game can do. Afterwards every ship must still be able to arrive,
// and the run must be the same with more workers.
func TestAnyHistory(t *testing.T) {
	workers := ecs.NewWorkers(3)
	defer workers.Close()
	for seed := range seeds(3) {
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
