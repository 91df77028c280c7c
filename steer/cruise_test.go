package steer_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/steer"
)

// voyage is a sea in which a game meddles with the ships at random, before steering's systems and between them.
type voyage struct {
	*sea
	random *rand.Rand
}

func newVoyage(t *testing.T, seed int, cruising bool) *voyage {
	random := rand.New(rand.NewPCG(uint64(seed), 9))
	v := &voyage{newSeaWith(t, rubble(random, 40, 4, 5, 0.1), []int{0, 60, 400}[seed%3], nil), random}
	v.time.Delta = 0.1
	v.spawnAll(block(xy(40, 40), 12, 2), frigate)
	v.spawnAll(block(xy(120, 40), 6, 3), steer.Ship{MaxSpeed: 9, Accel: 6, TurnRate: 1}, audience.Team(1), steer.Waypoints{})
	v.spawnAll(block(xy(80, 120), 3, 3), frigate, steer.Separate{})
	meddle := func(ecs.Time) {
		if random.IntN(25) == 0 {
			v.meddle()
		}
		if !cruising {
			v.EndCruises()
		}
	}
	for _, system := range []ecs.System{
		{Name: "before", Before: []string{steer.PlanSystem}, Run: meddle},
		{Name: "between", After: []string{steer.PlanSystem}, Before: []string{steer.MoveSystem}, Run: meddle},
	} {
		if err := v.schedule.Add(system); err != nil {
			t.Fatal(err)
		}
	}
	return v
}

func toggle[T any](w *ecs.World, e ecs.Entity, value T) {
	if ecs.Has[T](w, e) {
		ecs.Remove[T](w, e)
	} else {
		ecs.Set(w, e, value)
	}
}

func (v *voyage) meddle() {
	random, w := v.random, v.world
	anywhere := func() geom.Vec2 { return xy(160*random.Float64(), 160*random.Float64()) }
	first := random.IntN(len(v.units))
	some, one := v.units[first:first+1+random.IntN(len(v.units)-first)], v.units[random.IntN(len(v.units))]
	how := &steer.Order{Queue: random.IntN(4) == 0, Together: random.IntN(8) == 0, Face: xy(float64(random.IntN(2)), 0)}
	switch x, y := 4*float64(random.IntN(36)), 4*float64(random.IntN(36)); random.IntN(26) {
	case 0:
		must(v.Patrol(some, []geom.Vec2{anywhere(), anywhere()}, how))
	case 1:
		must(v.Follow(some[:1], one, 5, how))
	case 2:
		v.Stop(one)
	case 3:
		v.Stun(random.Float64(), some...)
	case 4:
		v.Push(one, xy(random.Float64(), 0))
	case 5:
		ecs.Get[motion.Position](w, one).Z++
	case 6:
		ecs.Get[motion.Heading](w, one).Angle = random.Float64()
	case 7:
		ecs.Get[steer.Ship](w, one).MaxSpeed = float64(random.IntN(9))
	case 8:
		v.build(x, y, x+8, y+8)
	case 9:
		v.Pause(some...)
	case 10:
		v.Resume(v.units...)
	case 11:
		ecs.Get[motion.Route](w, one).Clear()
	case 12:
		toggle(w, one, steer.Separate{})
	case 13:
		toggle(w, one, audience.Team(2))
	case 14:
		toggle(w, one, steer.Body{Layer: steer.Air})
	case 15:
		toggle(w, v.units[1], motion.Attached{})
	case 16:
		must(v.Move(some, anywhere(), &steer.Order{Interrupt: true}))
	case 17:
		toggle(w, one, steer.Chase{})
	default:
		must(v.Move(some, anywhere(), how))
	}
}

// sighting is all that a game can tell of a ship.
type sighting struct {
	at      motion.Position
	heading motion.Heading
	leg     motion.Leg
	edition uint64
	state   steer.State
}

func (s *sea) sight(e ecs.Entity) sighting {
	w := s.world
	return sighting{*ecs.Get[motion.Position](w, e), *ecs.Get[motion.Heading](w, e), *s.leg(e), ecs.Get[motion.Route](w, e).Edition(), s.State(e)}
}

func TestCruisingChangesNothing(t *testing.T) {
	const ticks = 2000
	for seed := range seeds(6) {
		quick, full, cruised := newVoyage(t, seed, true), newVoyage(t, seed, false), 0
		for tick := range ticks {
			quick.tick()
			full.tick()
			if !slices.Equal(quick.Outcomes(), full.Outcomes()) {
				t.Fatalf("seed %d, tick %d: the outcomes are %v, want %v", seed, tick, quick.Outcomes(), full.Outcomes())
			}
			for _, e := range quick.units {
				if got, want := quick.sight(e), full.sight(e); got != want {
					t.Fatalf("seed %d, tick %d: %v is\n%+v, want\n%+v", seed, tick, e, got, want)
				}
				if quick.Cruises(e) {
					cruised++
				}
			}
		}
		if cruised < ticks*len(quick.units)/10 {
			t.Errorf("seed %d: ships cruise for only %d ticks in all", seed, cruised)
		}
	}
}

func TestShipsCruiseAndRestWithoutADriver(t *testing.T) {
	s := newSea(t, room(50, 10, 4))
	ship := s.spawn(xy(10, 20), frigate)
	s.move(xy(190, 20), ship)
	s.run(10)
	if leg := s.leg(ship); !s.Cruises(ship) || s.HasDriver(ship) || s.at(ship) != leg.PositionAt(s.time.Now).XY() || math.Abs(leg.Speed-frigate.MaxSpeed) > 1e-9 {
		t.Errorf("under way at %v on %+v, cruising is %v and having a driver %v", s.at(ship), *leg, s.Cruises(ship), s.HasDriver(ship))
	}
	s.expect(steer.Arrived, 1, 40)
	s.run(1)
	if !s.Cruises(ship) || s.HasDriver(ship) {
		t.Errorf("at rest, cruising is %v and having a driver %v", s.Cruises(ship), s.HasDriver(ship))
	}
}

func TestSteadyTicksOfShipsOnRoutesAllocateNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(8, 1))
	s := newSea(t, fill(fill(rubble(random, 40, 4, 5, 0.15), 0, 0, 10, 10, false), 30, 30, 40, 40, false))
	ships := s.spawnAll(block(xy(24, 24), 300, 1), frigate)
	must(s.Patrol(ships, []geom.Vec2{xy(140, 140), xy(24, 24)}, nil))
	arrivals := 0
	ticks := func() {
		for range 4000 {
			s.tick()
			arrivals += len(s.Outcomes())
		}
	}
	ticks()
	ticks()
	// Buffers still grow now and then, to the largest that was ever needed.
	if n := testing.AllocsPerRun(1, ticks); n > 60 || arrivals < 6*len(ships) {
		t.Errorf("%g allocations in 4,000 ticks, and %d arrivals", n, arrivals)
	}
}
