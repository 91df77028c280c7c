package publish

import (
	"math"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
)

// A fastCheck is all that most entities need on most ticks: it sees that they keep to their legs.
type fastCheck struct {
	// scale is in quanta per unit of the game's, and limit is the square of the tolerance in quanta.
	scale float64
	limit int64
	// lead is how many quarters of a tick to look ahead.
	lead  int32
	shape shape
	faces bool
	// ticks is how many have passed since the last check.
	ticks int16
}

func (w *worker) fastCheckFor(shape shape) fastCheck {
	// Truncation takes up to a quantum from each axis.
	limit := int64(math.Sqrt(w.limits[0])*quanta) - 2
	return fastCheck{
		scale: w.Store.Format.Scale * quanta,
		limit: limit * limit,
		lead:  w.lead,
		shape: shape,
		faces: shape&faces != 0,
		ticks: int16(min(w.elapsed, math.MaxInt16)),
	}
}

// filter advances those of some rows that keep to their legs, and appends the others. headings may be nil.
func (c *fastCheck) filter(
	toCheck []int32, from, to int, rs []replica, ds []drift, positions []motion.Position, headings []motion.Heading,
) []int32 {
	if c.ticks == 1 {
		toCheck, from = c.filterVectorised(toCheck, from, to, rs, ds, positions, headings)
	}
	for i := from; i < to; i++ {
		if !c.passes(&rs[i], &ds[i], positions, headings, i) {
			toCheck = append(toCheck, int32(i))
		}
	}
	return toCheck
}

// passes is filter for one row.
func (c *fastCheck) passes(r *replica, d *drift, positions []motion.Position, headings []motion.Heading, row int) bool {
	// An entity that faces the way it moves has no heading to watch while it does.
	facesAhead := c.faces && r.vel[0]|r.vel[1] != 0
	sameHeading := headings == nil || facesAhead || quantisedAngle(headings[row].Angle) == r.heading
	eligible := sameHeading && r.shape == c.shape && d.ticksUntilRecheck >= max(c.ticks, 1)
	return eligible && c.advance(r, d, &positions[row].Vec3)
}

// advance records a new position if the entity's leg still holds there. It reports whether it does.
// It is written out by axis, since the compiler keeps no array in registers.
func (c *fastCheck) advance(r *replica, d *drift, position *geom.Vec3) bool {
	steps := float64(d.steps) + float64(c.ticks)
	vx, vy, vz := float64(r.vel[0]), float64(r.vel[1]), float64(r.vel[2])
	x := math.Trunc(position.X*c.scale) - r.last.X - vx*steps
	y := math.Trunc(position.Y*c.scale) - r.last.Y - vy*steps
	z := math.Trunc(position.Z*c.scale) - r.last.Z - vz*steps
	dx, dy, dz := x-float64(d.legError[0]), y-float64(d.legError[1]), z-float64(d.legError[2])
	if c.ticks == 0 || r.vel[0]|r.vel[1]|r.vel[2] == 0 {
		return dx == 0 && dy == 0 && dz == 0 // To start needs a full check,
	}
	if c.ticks > 1 {
		ticks := float64(c.ticks)
		dx, dy, dz = dx/ticks, dy/ticks, dz/ticks
	}
	if dx == -vx && dy == -vy && dz == -vz {
		return false // and so does to stop.
	}
	lead, limit := float64(c.lead)/4, float64(c.limit)
	aheadX, aheadY, aheadZ := x+math.Floor(lead*dx), y+math.Floor(lead*dy), z+math.Floor(lead*dz)
	if !(x*x+y*y+z*z <= limit) || aheadX*aheadX+aheadY*aheadY+aheadZ*aheadZ > limit { // NaN fails too.
		return false
	}
	d.legError[0], d.legError[1], d.legError[2] = int16(x), int16(y), int16(z)
	d.stepError[0], d.stepError[1], d.stepError[2] = int16(dx), int16(dy), int16(dz)
	d.ticksUntilRecheck -= c.ticks
	d.steps += c.ticks
	return true
}
