package motion_test

import (
	"fmt"
	"math"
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
