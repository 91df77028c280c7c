package motion_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
)

func ExampleLeg() {
	leg := motion.Leg{Start: 10, Position: geom.V(5, 0), Velocity: geom.V(2, 1), TurnRate: math.Pi / 4}
	fmt.Println(leg.PositionAt(12))
	fmt.Printf("%.0f°\n", leg.HeadingAt(12)*180/math.Pi)
	// Output:
	// {9 2 0}
	// 90°
}

func TestPositionIsAsExactAfterThirtyDays(t *testing.T) {
	for _, start := range []float64{0, 30 * 24 * 3600} {
		leg := motion.Leg{Start: start, Position: geom.Vec3{X: 1, Y: 2, Z: 3}, Velocity: geom.Vec3{X: 4, Y: -2, Z: 1}, TurnRate: 1}
		for age, want := range map[float64]geom.Vec3{0: leg.Position, 0.25: {X: 2, Y: 1.5, Z: 3.25}, -1: {X: -3, Y: 4, Z: 2}} {
			if got := leg.PositionAt(start + age); got != want {
				t.Errorf("%v s after %v: at %v, want %v", age, start, got, want)
			}
		}
	}
}

func TestHeadingWraps(t *testing.T) {
	const degree = math.Pi / 180
	for _, c := range []struct{ from, rate, seconds, want float64 }{
		{359, 2, 0.5, 0}, {359, 2, 1, 1}, {179, 2, 1, -179}, {-179, -2, 1, 179}, {10, 360, 100_000, 10},
	} {
		leg := motion.Leg{Heading: c.from * degree, TurnRate: c.rate * degree}
		if got := leg.HeadingAt(c.seconds) / degree; math.Abs(got-c.want) > 1e-6 {
			t.Errorf("%+v: got %v°", c, got)
		}
	}
}

func TestDrivenLegMatchesSmallSteps(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 200 {
		leg := motion.Leg{
			Start: 5, Heading: r.NormFloat64() * 9, Speed: r.Float64() * 10, Accel: r.NormFloat64() * 3,
			TurnRate: r.NormFloat64() * math.Pow(10, -float64(r.IntN(6))),
		}
		const steps, dt = 4000, 0.001
		var at geom.Vec3
		for i := range steps {
			age := (float64(i) + 0.5) * dt
			at = at.Add(geom.Direction(leg.Heading + leg.TurnRate*age).Scale(max(0, leg.Speed+leg.Accel*age) * dt).XYZ())
		}
		halfway := leg.From(7)
		for _, got := range []geom.Vec3{leg.PositionAt(9), halfway.PositionAt(9)} {
			if got.Sub(at).Len() > 1e-4 {
				t.Fatalf("%+v: at %v, want %v", leg, got, at)
			}
		}
	}
}

func TestRouteTakesPointsInAnyOrder(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 100 {
		var route motion.Route
		editions := map[uint64]bool{}
		for _, i := range append(r.Perm(8), r.IntN(8)) {
			route.Pass(0, float64(i+1), geom.V(float64(i*i), 0))
			editions[route.Edition()] = true
		}
		for i := range 8 {
			leg, _ := route.At(float64(i) + 1.5)
			if x, want := leg.PositionAt(float64(i)+1.5).X, float64(i*i+min(i+1, 7)*min(i+1, 7))/2; math.Abs(x-want) > 1e-9 || len(editions) < 8 {
				t.Fatalf("after point %d: at %g, want %g; %d editions", i, x, want, len(editions))
			}
		}
	}
}
