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

// filter advances the entities that keep to their legs, and appends the rows of the others. headings may be nil.
func (c *fastCheck) filter(toCheck []int32, rs []replica, ds []drift, positions []motion.Position, headings []motion.Heading) []int32 {
	done := 0
	if c.ticks == 1 {
		toCheck, done = c.filterVectorised(toCheck, rs, ds, positions, headings)
	}
	for i := done; i < len(rs); i++ {
		r := &rs[i]
		// An entity that faces the way it moves has no heading to watch while it does.
		facesAhead := c.faces && r.vel[0]|r.vel[1] != 0
		sameHeading := headings == nil || facesAhead || quantisedAngle(headings[i].Angle) == r.heading
		eligible := sameHeading && r.shape == c.shape && ds[i].ticksUntilRecheck >= max(c.ticks, 1)
		if !eligible || !c.advance(r, &ds[i], truncate(positions[i].Vec3, c.scale)) {
			toCheck = append(toCheck, int32(i))
		}
	}
	return toCheck
}

// advance records a new position, in quanta, if the entity's leg still holds there. It reports whether it does.
func (c *fastCheck) advance(r *replica, d *drift, position geom.Vec3) bool {
	vel := toVec3(r.vel)
	ticks := float64(c.ticks)
	legError := position.Sub(r.last).Sub(vel.Scale(float64(d.steps) + ticks))
	stepError := legError.Sub(toVec3(d.legError))
	if c.ticks == 0 {
		return stepError == geom.Vec3{}
	}
	stepError = geom.Vec3{X: stepError.X / ticks, Y: stepError.Y / ticks, Z: stepError.Z / ticks}
	moved := stepError.Add(vel) != geom.Vec3{}
	wasMoving := r.vel != [3]int32{}
	if !moved || !wasMoving {
		return moved == wasMoving // Both starting and stopping need a full check.
	}
	ahead := legError.Add(stepError.Scale(float64(c.lead) / 4))
	if !(max(legError.Dot(legError), ahead.Dot(ahead)) <= float64(c.limit)) { // NaN fails too.
		return false
	}
	*d = drift{toInts[int16](legError), d.ticksUntilRecheck - c.ticks, toInts[int16](stepError), d.steps + c.ticks}
	return true
}
