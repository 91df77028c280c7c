package represent

import (
	"math"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
)

const matrixFloats = 16

type matrix = [matrixFloats]float32

// trail is the component that holds the transform that an entity was last shown with.
type trail struct {
	position geom.Vec3
	// axes is where the model's three axes point.
	axes [9]float32
	// pack is the number of the pack that it is the previous transform for.
	pack uint64
}

// set takes the transform of a row.
func (t *trail) set(i int, drawn *motion.Drawn, x *extras, pack uint64) {
	t.position, t.pack = drawn.Position, pack+1
	a := &t.axes
	sin, cos := sincos(drawn.Heading)
	if x.rotations == nil {
		a[0], a[1], a[2] = float32(cos), float32(sin), 0
		a[3], a[4], a[5] = float32(-sin), float32(cos), 0
		a[6], a[7], a[8] = 0, 0, 1
	} else {
		q := x.rotations[i].Quat.Unit()
		for k, axis := range [...]geom.Vec3{{X: 1}, {Y: 1}, {Z: 1}} {
			v := q.Rotate(axis)
			a[3*k], a[3*k+1], a[3*k+2] = float32(v.X*cos-v.Y*sin), float32(v.X*sin+v.Y*cos), float32(v.Z)
		}
	}
	if x.scales != nil {
		f := x.scales[i].Factor
		for k, factor := range [...]float32{float32(f.X), float32(f.Y), float32(f.Z)} {
			a[3*k], a[3*k+1], a[3*k+2] = a[3*k]*factor, a[3*k+1]*factor, a[3*k+2]*factor
		}
	}
}

func (t *trail) write(m *matrix, origin geom.Vec3) {
	a, p := &t.axes, t.position.Sub(origin)
	m[0], m[1], m[2], m[3] = a[0], a[1], a[2], 0
	m[4], m[5], m[6], m[7] = a[3], a[4], a[5], 0
	m[8], m[9], m[10], m[11] = a[6], a[7], a[8], 0
	m[12], m[13], m[14], m[15] = float32(p.X), float32(p.Y), float32(p.Z), 1
}

const compassPoints = 256

var compass = func() (points [compassPoints]geom.Vec2) {
	for i := range points {
		points[i] = geom.Direction(2 * math.Pi * float64(i) / compassPoints)
	}
	return points
}()

// sincos is exact to a float32. It turns a point of the compass by what is left of the angle,
// and so has none of the branches of math.Sincos, which a crowd's headings make unpredictable.
func sincos(angle float64) (sin, cos float64) {
	const step = 2 * math.Pi / compassPoints
	point := int64(angle * (1 / step))
	rest, from := angle-float64(point)*step, compass[point&(compassPoints-1)]
	sin, cos = rest-rest*rest*rest*(1.0/6), 1-rest*rest/2
	return from.Y*cos + from.X*sin, from.X*cos - from.Y*sin
}
