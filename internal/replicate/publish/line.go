package publish

import "math"

// An entity that keeps to its route mostly goes straight, at a steady rate. While it keeps close to that line, the tick at
// which any of its legs or its cell could first need to change is known. So the fast check holds it to the line, not to a leg.

// lineMargin is how close, as a share of the tolerance.
const lineMargin = 1.0 / 40

func (w *worker) lineCheckFor(shape shape) fastCheck {
	c := w.fastCheckFor(shape)
	limit := int64(math.Sqrt(w.limits[0])*quanta*lineMargin) - 4 // the position and the line's start are both truncated
	c.limit, c.lead, c.faces = limit*limit, 0, false
	return c
}

// scheduleLine works out for how many ticks the check of the line is enough for an entity with a route and a position.
// Its replica has that line already: where it is, and its last step. most is the first tick that must look at it anyway.
func (w *worker) scheduleLine(r *replica, d *drift, now *pose, most int64) {
	if r.vel == [3]int32{} {
		if r.settled == allBands && !now.routeState.underWay {
			d.ticksUntilRecheck = math.MaxInt16
		}
		return
	}
	if most <= 1 || !now.underWay || now.turn != 0 || !within(toVec3(r.vel), maxStep/2) {
		return
	}
	now.step = w.fromQuanta(toVec3(r.vel))
	ticks := min(most, w.ticksUntilUpdate(r, now, 0, lineMargin*w.Store.Bands[0].Tolerance))
	d.ticksUntilRecheck = int16(min(ticks-1, math.MaxInt16))
}
