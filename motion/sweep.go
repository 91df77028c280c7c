package motion

import (
	"math"

	"github.com/dunlin-net/dunlin/geom"
)

// The wire format rounds what this file computes, so every platform must get the same
// bits: docs/reference/wire-motion.md fixes each operation. Hence the conversions, which keep Go from
// fusing a product with a sum, and a sine that is not the platform's.

// sweep returns the way that Speed makes in a span of time. It integrates from the middle
// of the span, where the way splits into a chord and a small part across it.
func (l *Leg) sweep(span float64) geom.Vec2 {
	if l.Accel != 0 && l.Speed+float64(l.Accel*span) < 0 {
		span = -l.Speed / l.Accel
	}
	half, gain := float64(l.TurnRate*span/2), float64(l.Accel*span/2)
	chord, across := 1-half*half/6, half/3
	if math.Abs(half) > 0.001 {
		sin, cos := sincos(half)
		chord = sin / half
		across = (chord - cos) / half
	}
	chord, across = chord*(l.Speed+gain)*span, across*gain*span
	sin, cos := sincos(l.Heading + half)
	return geom.Vec2{X: float64(chord*cos) - float64(across*sin), Y: float64(chord*sin) + float64(across*cos)}
}

// sincos sums the Taylor series within an eighth of a turn.
func sincos(angle float64) (sin, cos float64) {
	quarters := math.Floor(angle/(math.Pi/2) + 0.5)
	x := angle - float64(quarters*(math.Pi/2))
	square := x * x
	sin, cos = 1, 1
	for i := range sinTerms {
		sin = 1 - float64(sin*float64(square*sinTerms[i]))
		cos = 1 - float64(cos*float64(square*cosTerms[i]))
	}
	sin = float64(sin * x)
	switch int64(quarters) & 3 {
	case 1:
		return cos, -sin
	case 2:
		return -sin, -cos
	case 3:
		return -cos, sin
	}
	return sin, cos
}

var (
	sinTerms = [...]float64{1.0 / 210, 1.0 / 156, 1.0 / 110, 1.0 / 72, 1.0 / 42, 1.0 / 20, 1.0 / 6}
	cosTerms = [...]float64{1.0 / 182, 1.0 / 132, 1.0 / 90, 1.0 / 56, 1.0 / 30, 1.0 / 12, 1.0 / 2}
)
