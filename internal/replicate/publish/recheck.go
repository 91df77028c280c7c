package publish

import (
	"math"

	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
)

// scheduleRecheck leaves an entity to glance, for as long as its nearest leg vouches for all else.
func (w *worker) scheduleRecheck(r *replica, now *pose) {
	s := w.Store
	leg := &s.Legs[0][r.id]
	if !leg.Moving() {
		if r.settled == allBands && r.vel == [3]int32{} {
			r.ticksUntilRecheck = math.MaxInt16
		}
		return
	}
	at, vel := toVec3(leg.At(s.Tick)).Scale(quanta), toVec3(leg.Vel).Scale(quanta)
	stepError, legError := toVec3(r.vel).Sub(vel), r.last.Sub(at)
	if !within(vel, maxStep) || !within(stepError, math.MaxInt16) || !within(legError, math.MaxInt16/4) ||
		r.still > 0 || needsHeading(r, leg) && (leg.Turn != 0 || w.headingError(leg, now, 0) > 1) {
		return
	}
	now.position, now.step = w.fromQuanta(at), w.fromQuanta(vel)
	r.ticksUntilRecheck = int16(min(w.ticksUntilUpdate(r, now, 1, s.Bands[0].Tolerance)-1, math.MaxInt16))
	r.vel, r.stepError, r.legError = toInts[int32](vel), toInts[int16](stepError), toInts[int16](legError)
}

// ticksUntilUpdate returns how soon an entity could need another cell, or a correction in a band from
// first on, if it stays within a margin of the straight line that a pose and its step describe.
func (w *worker) ticksUntilUpdate(r *replica, line *pose, first int, margin float64) int64 {
	s, ticks := w.Store, int64(never)
	for band := first; band < len(s.Bands); band++ {
		n, every := w.ticksUntilCorrection(r, line, &s.Legs[band][r.id], band, margin), s.Bands[band].Every
		ticks = min(ticks, n+(every-(s.Tick+n+int64(r.phase))%every)%every)
	}
	if r.class == page.Global {
		return ticks
	}
	half, way := s.Grid.Size/2+s.Grid.Slack-margin, line.position.XY().Sub(line.center)
	if max(math.Abs(way.X), math.Abs(way.Y)) > half {
		return 1
	}
	return min(ticks,
		ticksToCover(half-way.X*math.Copysign(1, line.step.X), math.Abs(line.step.X)),
		ticksToCover(half-way.Y*math.Copysign(1, line.step.Y), math.Abs(line.step.Y)))
}

func (w *worker) ticksUntilCorrection(r *replica, line *pose, leg *wire.Leg, band int, margin float64) int64 {
	s, scale := w.Store, w.Store.Format.Scale
	unsettled := r.still == restTicks && r.settled&(1<<band) == 0
	// Nobody watches the heading of an entity that faces the way it moves, though a coarse leg may be at rest.
	unwatched := r.shape&(faces|routeOnly) == faces
	if unsettled || leg.Driven() || needsHeading(r, leg) && (unwatched || leg.Turn != 0 || w.headingError(leg, line, band) > 1) {
		return 1
	}
	drift := line.step.Scale(scale).Sub(toVec3(leg.Vel))
	return ticksToCover(math.Sqrt(w.limits[band])-margin*scale-math.Sqrt(squaredError(leg, line.position, scale, s.Tick)), drift.Len())
}

// ticksToCover returns the first tick on which steps have gone beyond a distance.
func ticksToCover(distance, step float64) int64 {
	if distance <= 0 {
		return 1
	}
	return 1 + int64(min(distance/step, wire.MaxSeconds))
}
