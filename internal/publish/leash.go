package publish

import (
	"math"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/page"
	"github.com/dunlin-net/dunlin/internal/wire"
)

// tether leaves an entity to glance, for as long as its nearest leg vouches for all else.
func (w *worker) tether(r *replica, now *pose) {
	s := w.Store
	leg := &s.Legs[0][r.id]
	if !leg.Moving() {
		if r.settled == allBands && r.vel == [3]int32{} {
			r.leash = math.MaxUint16
		}
		return
	}
	var slip, off, vel [3]int64
	at := leg.At(s.Tick)
	for axis := range 3 {
		vel[axis] = int64(leg.Vel[axis]) * quanta
		slip[axis], off[axis] = int64(r.vel[axis])-vel[axis], r.last[axis]-at[axis]*quanta
		if abs(slip[axis]) > math.MaxInt16 || abs(off[axis]) > math.MaxInt16/4 || abs(vel[axis]) > math.MaxInt32 {
			return
		}
		at[axis] *= quanta
	}
	if r.still > 0 || needsHeading(r, leg) && (leg.Turn != 0 || w.headingMiss(leg, now, 0) > 1) {
		return
	}
	along := *now
	along.position, along.step = w.measured(at), w.measured(vel)
	r.leash = uint16(min(w.ticksToNews(r, &along, 1, s.Bands[0].Tolerance)-1, math.MaxUint16))
	for axis := range 3 {
		r.vel[axis], r.slip[axis], r.off[axis] = int32(vel[axis]), int16(slip[axis]), int16(off[axis])
	}
}

// ticksToNews returns how soon an entity could need another cell, or a correction in a band from
// first on, if it stays within a margin of the straight line that a pose and its step describe.
func (w *worker) ticksToNews(r *replica, line *pose, first int, margin float64) int64 {
	s, ticks := w.Store, int64(never)
	for band := first; band < len(s.Bands); band++ {
		n, every := w.ticksToMiss(r, line, band, margin), s.Bands[band].Every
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

func (w *worker) ticksToMiss(r *replica, line *pose, band int, margin float64) int64 {
	s, scale := w.Store, w.Store.Format.Scale
	leg := &s.Legs[band][r.id]
	unsettled := r.still == restTicks && r.settled&(1<<band) == 0
	// Nobody watches the heading of an entity that faces the way it moves, though a coarse leg may be at rest.
	unwatched := r.shape&(faces|derived) == faces
	if unsettled || leg.Driven() || needsHeading(r, leg) && (unwatched || leg.Turn != 0 || w.headingMiss(leg, line, band) > 1) {
		return 1
	}
	drift := line.step.Scale(scale).Sub(geom.Vec3{X: float64(leg.Vel[0]), Y: float64(leg.Vel[1]), Z: float64(leg.Vel[2])})
	return ticksToCover(math.Sqrt(w.limits[band])-margin*scale-math.Sqrt(miss(leg, line.position, scale, s.Tick)), drift.Len())
}

// ticksToCover returns the first tick on which steps have gone beyond a distance.
func ticksToCover(distance, step float64) int64 {
	if distance <= 0 {
		return 1
	}
	return 1 + int64(min(distance/step, wire.MaxSeconds))
}
