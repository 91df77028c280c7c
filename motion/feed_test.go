package motion_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
)

// headings feeds a position each second, in some order within pairs, and returns the heading in the middle of each second.
func headings(feed motion.Feed, seconds int, swapped bool, at func(t float64) geom.Vec3) []float64 {
	var route motion.Route
	var all []float64
	for i := range seconds + int(feed.Delay) + 1 {
		now, stamp := float64(i), float64(i)
		if swapped && i > 1 {
			stamp = float64(i ^ 1)
		}
		feed.Take(&route, now, stamp, at(stamp))
		if leg, _ := route.At(now + 0.5); now >= feed.Delay {
			all = append(all, leg.Heading)
		}
	}
	return all
}

func TestWanderTurnsNobody(t *testing.T) {
	const stop = 10
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 1))
		all := headings(motion.Feed{Delay: 3}, 600, seed%2 == 1, func(t float64) geom.Vec3 {
			if t <= stop {
				return geom.V(0, 12*t)
			}
			return geom.V(2*random.NormFloat64(), 12*stop+2*random.NormFloat64())
		})
		// The last real step may end on a position that is off, and so be a little askew.
		parked := all[stop+1]
		if math.Abs(parked-math.Pi/2) > 0.35 || slices.ContainsFunc(all[stop+1:], func(heading float64) bool { return math.Abs(heading-parked) > 1e-9 }) {
			t.Errorf("seed %d: it faces from %g to %g", seed, slices.Min(all[stop+1:]), slices.Max(all[stop+1:]))
		}
	}
}

func TestMoversTurn(t *testing.T) {
	const corner = 60
	for _, c := range []struct {
		speed, noise, delay float64
		// lag is how many seconds after the corner it may still face the old way.
		lag int
	}{
		{speed: 20, delay: 2},
		{speed: 8, delay: 3},
		{speed: 8, lag: 2},
		{speed: 1.4, delay: 6},
		{speed: 1.4, delay: 2, lag: 3},
		{speed: 0.2, delay: 2, lag: 8},
		{speed: 1.4, noise: 1.5, delay: 2, lag: 30},
	} {
		random := rand.New(rand.NewPCG(1, 1))
		all := headings(motion.Feed{Delay: c.delay}, 2*corner, false, func(t float64) geom.Vec3 {
			noise := geom.V(random.NormFloat64(), random.NormFloat64()).Scale(c.noise)
			return geom.V(-min(t, corner), max(t-corner, 0)).Scale(c.speed).Add(noise)
		})
		slack := 0.01 + c.noise/3
		if before := all[corner-1]; math.Abs(geom.WrapAngle(before-math.Pi)) > slack {
			t.Errorf("%+v: before the corner it faces %g", c, before)
		}
		for i, heading := range all[corner+c.lag:] {
			if math.Abs(heading-math.Pi/2) > slack {
				t.Errorf("%+v: %d s after the corner it faces %g", c, c.lag+i, heading)
				break
			}
		}
	}
}

func TestAFeedTakesPositionsInAnyOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 100 {
		var fed, passed motion.Route
		for _, i := range append(random.Perm(8), random.IntN(8)) {
			at := geom.V(float64(i*i), float64(i%3))
			motion.Feed{Delay: 1}.Take(&fed, 0, float64(i), at)
			passed.Pass(0, float64(i+1), at)
		}
		for now := 0.0; now < 10; now += 0.5 {
			a, _ := fed.At(now)
			b, _ := passed.At(now)
			if a.PositionAt(now).Sub(b.PositionAt(now)).Len() > 1e-9 {
				t.Fatalf("at %g s it is at %v, want %v", now, a.PositionAt(now), b.PositionAt(now))
			}
		}
	}
}
