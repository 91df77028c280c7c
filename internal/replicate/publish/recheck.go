package publish

import (
	"math"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
)

// scheduleRecheck works out for how many ticks the fast check is enough for an entity. While the entity keeps
// to its nearest leg, that leg tells when its cell or another band's leg could first need to change.
func (w *worker) scheduleRecheck(r *replica, d *drift, now *pose) {
	s := w.Store
	leg := &s.Legs[0][r.id]
	if leg.Curved() {
		return
	}
	if !leg.Moving() {
		if r.settled == allBands && r.vel == [3]int32{} {
			d.ticksUntilRecheck = math.MaxInt16
		}
		return
	}
	at := toVec3(leg.At(s.GameTick)).Scale(quanta)
	vel := toVec3(leg.Vel).Scale(quanta)
	stepError := toVec3(r.vel).Sub(vel)
	legError := r.last.Sub(at)
	fitsReplica := within(vel, maxStep) && within(stepError, math.MaxInt16) && within(legError, math.MaxInt16/4)
	if !fitsReplica || r.still > 0 {
		return
	}
	if needsHeading(r, leg) && (leg.Turn != 0 || w.headingError(leg, now, 0) > 1) {
		return
	}
	now.position = w.fromQuanta(at)
	now.step = w.fromQuanta(vel)
	ticks := w.ticksUntilUpdate(r, now, 1, s.Bands[0].Tolerance)
	r.last = at
	r.vel = toInts[int32](vel)
	d.ticksUntilRecheck = int16(min(ticks-1, math.MaxInt16))
	d.stepError = toInts[int16](stepError)
	d.legError = toInts[int16](legError)
}

// ticksUntilUpdate returns how soon an entity could need another cell, or a correction in a band from
// first on, if it stays within a margin of the straight line that a pose and its step describe.
func (w *worker) ticksUntilUpdate(r *replica, line *pose, first int, margin float64) int64 {
	s := w.Store
	ticks := int64(never)
	for band := first; band < len(s.Bands); band++ {
		n := w.ticksUntilCorrection(r, line, &s.Legs[band][r.id], band, margin)
		every := s.Bands[band].Every
		untilDue := (every - (s.GameTick+n+int64(r.phase))%every) % every
		ticks = min(ticks, n+untilDue)
	}
	if r.class == page.Global || r.shape&seated != 0 {
		return ticks
	}
	half := s.Grid.Size/2 + s.Grid.Slack - margin
	offset := line.position.XY().Sub(line.center)
	if max(math.Abs(offset.X), math.Abs(offset.Y)) > half {
		return 1
	}
	leaves := min(
		ticksToCover(half-offset.X*math.Copysign(1, line.step.X), math.Abs(line.step.X)),
		ticksToCover(half-offset.Y*math.Copysign(1, line.step.Y), math.Abs(line.step.Y)))
	if w.gathersMoves(r) {
		leaves = w.moveTickBefore(leaves)
	}
	return min(ticks, leaves)
}

// ticksUntilCorrection is ticksUntilUpdate for one leg, whatever the interval of its band.
func (w *worker) ticksUntilCorrection(r *replica, line *pose, leg *wire.Leg, band int, margin float64) int64 {
	unsettled := r.still == restTicks && r.settled&(1<<band) == 0
	if unsettled || !leg.Even() {
		return 1
	}
	// The fast check skips the heading of an entity that faces the way it moves, though a coarse leg may be at rest.
	unwatched := r.shape&(faces|routeOnly) == faces && !line.underWay
	if needsHeading(r, leg) && (unwatched || leg.Turn != 0 || w.headingError(leg, line, band) > 1) {
		return 1
	}
	scale := w.Store.Format.Scale
	off := errorOf(leg, line.position, scale, w.Store.GameTick)
	drift := line.step.Scale(scale).Sub(toVec3(leg.Vel))
	if leg.Driven() {
		drift = drift.Sub(leg.Sweep(1))
	}
	return ticksToLeave(off, drift, math.Sqrt(w.limits[band])-margin*scale)
}

// ticksToLeave returns the first tick on which steps from a point could have left a ball round the origin.
func ticksToLeave(from, step geom.Vec3, radius float64) int64 {
	room := radius*radius - from.Dot(from)
	if !(radius > 0 && room > 0) {
		return 1
	}
	outward, squaredStep := from.Dot(step), step.Dot(step)
	const doubt = 0.9999 // for rounding
	return ticksToCover(doubt*room, math.Sqrt(outward*outward+squaredStep*room)+outward)
}

// ticksToCover returns the first tick on which steps have gone beyond a distance.
func ticksToCover(distance, step float64) int64 {
	if distance <= 0 {
		return 1
	}
	return 1 + int64(min(distance/step, wire.MaxSeconds))
}
