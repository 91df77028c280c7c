package spatial

import (
	"math"

	"github.com/dunlin-net/dunlin/geom"
)

type box struct{ low, high geom.Vec3 }

// valid reports whether b is free of NaN and not inside out.
func (b *box) valid() bool { return b.low.X <= b.high.X && b.low.Y <= b.high.Y && b.low.Z <= b.high.Z }

func (b *box) include(low, high geom.Vec3) {
	b.low = geom.Vec3{X: min(b.low.X, low.X), Y: min(b.low.Y, low.Y), Z: min(b.low.Z, low.Z)}
	b.high = geom.Vec3{X: max(b.high.X, high.X), Y: max(b.high.Y, high.Y), Z: max(b.high.Z, high.Z)}
}

// distance returns how far the nearest point of o is from b.
func (b *box) distance(o *box) float64 {
	return length(
		gap(b.low.X-o.high.X, o.low.X-b.high.X),
		gap(b.low.Y-o.high.Y, o.low.Y-b.high.Y),
		gap(b.low.Z-o.high.Z, o.low.Z-b.high.Z))
}

// farthest returns how far the farthest point of o is from b.
func (b *box) farthest(o *box) float64 {
	return length(
		gap(b.low.X-o.low.X, o.high.X-b.high.X),
		gap(b.low.Y-o.low.Y, o.high.Y-b.high.Y),
		gap(b.low.Z-o.low.Z, o.high.Z-b.high.Z))
}

func (b *box) distanceTo(p geom.Vec3) float64 {
	return length(gap(b.low.X-p.X, p.X-b.high.X), gap(b.low.Y-p.Y, p.Y-b.high.Y), gap(b.low.Z-p.Z, p.Z-b.high.Z))
}

func gap(below, above float64) float64 { return max(below, above, 0) }

// length is the length of a vector, also where its square overflows.
func length(x, y, z float64) float64 {
	// The conversions forbid fused multiplication, which could round a box and an item in it differently.
	square := float64(x*x) + float64(y*y) + float64(z*z)
	if square > math.MaxFloat64 {
		return hugeLength(x, y, z)
	}
	return math.Sqrt(square)
}

// hugeLength scales by a power of two, which rounds nothing.
func hugeLength(x, y, z float64) float64 {
	const scale = 0x1p600
	x, y, z = x/scale, y/scale, z/scale
	return math.Sqrt(float64(x*x)+float64(y*y)+float64(z*z)) * scale
}

func norm(v geom.Vec3) float64 { return length(v.X, v.Y, v.Z) }

func finite(v geom.Vec3) bool {
	return math.Abs(v.X) <= math.MaxFloat64 && math.Abs(v.Y) <= math.MaxFloat64 && math.Abs(v.Z) <= math.MaxFloat64
}
