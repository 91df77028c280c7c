package publish

import (
	"math"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
)

// replica is a component of every entity that replicates. With its drift, it has all that it takes
// to see that the entity's leg still holds. fastcheck_amd64.s relies on where the vectors are.
type replica struct {
	// last is the position at the last tick, in whole quanta, once the drift is folded in.
	last geom.Vec3
	// id is, in a template, that template's index.
	id    uint32
	class page.Class
	// phase spreads work that is not done on every tick. It comes from the entity's
	// own state, since an id would tell of other entities.
	phase uint8
	// still counts the ticks without motion, and settled marks the bands that have been told.
	still, settled uint8

	// vel is the last step, in quanta, once the drift is folded in. While the fast check runs, it is the leg's.
	vel     [3]int32
	shape   shape
	heading uint16 // at the last tick that looked
}

// drift is all that the fast check writes. That check is bound by the speed of memory, so this is a small component of its own.
type drift struct {
	// legError is how far the entity is from its leg, which has taken so many steps from the replica's last.
	legError [3]int16
	// ticksUntilRecheck is for how many more ticks the cell and the other bands are sure to hold, if the leg does.
	ticksUntilRecheck int16
	// stepError is how much the last step differs from the leg's.
	stepError [3]int16
	steps     int16
}

// foldInto brings a replica up to date, and ends the fast check.
func (d *drift) foldInto(r *replica) {
	r.last = r.last.Add(toVec3(r.vel).Scale(float64(d.steps))).Add(toVec3(d.legError))
	for axis, e := range d.stepError {
		r.vel[axis] += int32(e)
	}
	*d = drift{}
}

const (
	// quanta make one position unit. The nearest band's tolerance is then 8,000, and twice that fits an int16.
	quanta = 8
	// maxStep, in quanta, leaves room in an int32 to take one step from another.
	maxStep = 1 << 29
)

func (w *worker) toQuanta(p geom.Vec3) geom.Vec3 { return truncate(p, w.Store.Format.Scale*quanta) }

func truncate(p geom.Vec3, scale float64) geom.Vec3 {
	return geom.Vec3{X: math.Trunc(p.X * scale), Y: math.Trunc(p.Y * scale), Z: math.Trunc(p.Z * scale)}
}

func (w *worker) fromQuanta(q geom.Vec3) geom.Vec3 {
	return q.Scale(1 / (w.Store.Format.Scale * quanta))
}

func quantisedAngle(radians float64) uint16 { return uint16(int64(radians * wire.AnglesPerRadian)) }

// finite relies on zero times an infinity being NaN, which is quicker than two tests.
func finite(v float64) bool { return v*0 == 0 }

func toVec3[T int16 | int32 | int64](v [3]T) geom.Vec3 {
	return geom.Vec3{X: float64(v[0]), Y: float64(v[1]), Z: float64(v[2])}
}

// toInts converts a vector that is within the range of T.
func toInts[T int16 | int32](v geom.Vec3) [3]T { return [3]T{T(v.X), T(v.Y), T(v.Z)} }

// within reports whether each part of a vector is a number within ±limit.
func within(v geom.Vec3, limit float64) bool {
	return math.Abs(v.X) <= limit && math.Abs(v.Y) <= limit && math.Abs(v.Z) <= limit
}
