package motion_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
)

// sparseLeg returns a leg with many zeros of both signs, and many numbers that others have too.
func sparseLeg(random *rand.Rand, start float64) motion.Leg {
	number := func() float64 {
		return [...]float64{0, 0, 0, math.Copysign(0, -1), 1, 1, random.NormFloat64(), random.NormFloat64()}[random.IntN(8)]
	}
	vector := func() (v geom.Vec3) {
		if random.IntN(2) == 0 {
			v = geom.Vec3{X: number(), Y: number(), Z: number()}
		}
		return v
	}
	return motion.Leg{
		Start: start, Position: vector(), Velocity: vector(), Acceleration: vector(),
		Heading: number(), TurnRate: number(), Speed: number(), Accel: number(), Stops: random.IntN(2) == 0,
	}
}

// readRoute returns all that can be read of a route, as text, which tells the two zeros apart.
func readRoute(r *motion.Route, t float64) string {
	at, ok := r.At(t)
	var current motion.Leg
	if ok {
		current = r.Leg(r.Index(t))
	}
	return fmt.Sprint(r.Legs(), r.Len(), r.End(), r.Edition(), r.Index(t), r.NextStart(t), at, ok, current)
}

func TestPackedRoutesReadAsPlainOnes(t *testing.T) {
	for seed := range uint64(10) {
		random := rand.New(rand.NewPCG(seed, 1))
		var packer motion.Packer
		var packed, plain [4]motion.Route
		for step := range 300 {
			i, now := random.IntN(len(packed)), float64(random.IntN(24))/2
			legs := make([]motion.Leg, [...]int{1, 1, 2, 3, 5, 9}[random.IntN(6)])
			if random.IntN(40) == 0 {
				legs = make([]motion.Leg, 60+random.IntN(10))
			}
			for j := range legs {
				legs[j] = sparseLeg(random, now+float64(j)/2)
			}
			change := [...]func(*motion.Route){
				func(r *motion.Route) { r.Add(legs...) },
				func(r *motion.Route) { r.Add(legs...) },
				func(r *motion.Route) { r.Forget(now) },
				func(r *motion.Route) { r.Clear() },
				func(r *motion.Route) { r.Pass(now, now+1.25, legs[0].Position) },
				func(r *motion.Route) { motion.Feed{Delay: 2}.Take(r, now, now, legs[0].Position) },
			}[random.IntN(6)]
			told := random.IntN(2) == 0
			if told {
				packer.Unpack(&packed[i])
			}
			change(&packed[i])
			change(&plain[i])
			if told || random.IntN(2) == 0 {
				packer.Pack(&packed[i])
			}
			// Another route is read too, since blocks pass between them.
			for _, j := range [...]int{i, random.IntN(len(packed))} {
				at := float64(random.IntN(60))/4 - 1
				if got, want := readRoute(&packed[j], at), readRoute(&plain[j], at); got != want {
					t.Fatalf("seed %d, step %d: at %g s, route %d reads\n%s, want\n%s", seed, step, at, j, got, want)
				}
			}
		}
	}
}

func TestACopyOfAPackedRouteNeverShowsAnothersLegs(t *testing.T) {
	var packer motion.Packer
	first, second := motion.NewRoute(motion.Leg{Start: 1, Speed: 2}), motion.NewRoute(motion.Leg{Start: 3, Speed: 4})
	packer.Pack(&first)
	copied := first
	if copied.Len() != 1 || copied.Leg(0).Speed != 2 {
		t.Fatalf("the copy has %v", copied.Legs())
	}
	packer.Unpack(&first)
	first.Clear()
	packer.Pack(&first)
	packer.Pack(&second)
	if _, ok := copied.At(3); ok || copied.Len() != 0 {
		t.Errorf("the copy has %v, from a block that was used again", copied.Legs())
	}
}

func TestChangingAndReadingAPackedRouteAllocatesNothing(t *testing.T) {
	var packer motion.Packer
	var route motion.Route
	now := 0.0
	if n := testing.AllocsPerRun(20, func() {
		for range 100 {
			now++
			packer.Unpack(&route)
			route.Forget(now)
			route.Add(motion.Leg{Start: now, Speed: now}, motion.Leg{Start: now + 5})
			packer.Pack(&route)
			if leg, _ := route.At(now); leg.Speed != now || route.NextStart(now) != now+5 {
				t.Fatalf("at %g s, the route has %v", now, route.Legs())
			}
		}
	}); n > 0 {
		t.Errorf("%g allocations", n)
	}
}
