package publish

import (
	"math"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
)

// correct replaces a leg of a band, if it is too far off or the entity has come to rest, and publishes
// that under a key. It reports whether the leg is now the exact pose of rest.
func (w *worker) correct(r *replica, now *pose, leg *wire.Leg, band, key int) (settled bool) {
	s := w.Store
	settling := r.still == restTicks && (band > 0 || !now.underWay)
	if !settling && w.withinTolerance(r, now, leg, band) && !w.failsBeforeBeat(r, now, leg, key) {
		return false
	}

	next := wire.Leg{Tick: s.GameTick, Speed: leg.Speed, Accel: leg.Accel}
	if leg.Driven() {
		undriven := w.withoutDrive(now, leg)
		now = &undriven
	}
	grain := &s.Format.Grains[band]
	if key == page.SeatKey+band {
		grain = &s.Format.Grains[0]
	}
	if key == 0 && settling {
		w.calmDown(r)
	} else if key == 0 {
		w.noteBustle(r, 1)
	}
	h := w.habitOf(r, key)
	h.noteEnd(s.Format.Seconds(s.GameTick-leg.Tick), leg.Moving(), settling)
	if !settling && mayNudge(r, now, leg, key) && w.nudge(r, now, leg, grain, band, key, h) {
		return false
	}
	step := now.step
	if now.acceleration != (geom.Vec3{}) && !settling {
		next.Arc = wire.ArcOf(now.acceleration.Scale(s.Format.Scale))
		if r.shape&routeOnly == 0 {
			step = step.Add(now.acceleration.Scale(float64(w.elapsed) / 2)) // what was measured is the mean of the last ticks
		}
	}
	pace := w.setVelocity(&next, step, grain, w.pace(now, band))
	w.place(&next, now.position, grain.Grid(pace))

	facing := r.shape&faces != 0
	stops := leg.StopsFacing(&next, facing)
	if next.Heading = leg.HeadingFor(&next, facing); !stops {
		next.Turn = leg.Turn
	}
	turning := now.turn != 0 || leg.Turn != 0
	if needsHeading(r, &next) && (settling || turning || w.headingError(&next, now, band) > 0.5) {
		next.Heading = wire.AngleOf(now.heading)
		next.Turn = int16(math.Round(now.turn * wire.AnglesPerRadian * 0.99999))
	}
	c := grain.Between(leg, &next, pace, facing)
	staysPut := !leg.Moving() && !leg.Curved() && !next.Moving() && next.Arc == 0 && next.Pos == leg.Pos
	if staysPut && !c.Turns {
		return settling
	}
	grain.Apply(leg, &c, s.GameTick, facing)
	w.recordCorrection(r.id, key, &c)
	return settling
}

func (w *worker) recordCorrection(id uint32, key int, c *wire.Correction) {
	from := w.data.Len()
	c.Write(&w.data)
	w.record(wire.Corrections, id, key, from)
}

// withinTolerance reports whether a leg is near enough to the true position and heading for a band.
func (w *worker) withinTolerance(r *replica, now *pose, leg *wire.Leg, band int) bool {
	s := w.Store
	limit := w.limits[band]
	if leg.Curved() && s.Access(r.id) != nil && s.Access(r.id).Veiled {
		limit = w.limitIfRebased(leg, band)
	}
	if now.plain != nil && band == 0 {
		distance := now.plain.Distance * s.Format.Scale
		limit = min(limit, distance*distance)
	}
	near := squaredError(leg, now.position, s.Format.Scale, s.GameTick) <= limit
	return near && (!needsHeading(r, leg) || w.headingError(leg, now, band) <= 1)
}

// limitIfRebased returns a band's limit less the room that the rounding of wire.Rebase needs.
func (w *worker) limitIfRebased(leg *wire.Leg, band int) float64 {
	s := w.Store
	limit := 0.91 * math.Sqrt(w.limits[band])
	if leg.Arc != 0 {
		// Each axis of its velocity can be off by half a step, and by half a unit.
		limit -= math.Sqrt(3) / 2 * float64((s.Format.Grains[band].Velocity[wire.Steady]+1)*(s.GameTick-leg.Tick))
	}
	return limit * max(limit, 0)
}

// withoutDrive returns a pose whose step is what a leg's drive does not account for, since the drive goes on.
func (w *worker) withoutDrive(now *pose, leg *wire.Leg) pose {
	age := w.Store.GameTick - leg.Tick
	driven := leg.Sweep(age).Sub(leg.Sweep(age - 1))
	rest := *now
	rest.step = now.step.Sub(driven.Scale(1 / w.Store.Format.Scale))
	return rest
}

// setVelocity gives a new leg a step on the grid of a pace. It returns that pace, or Rest if the leg does not move.
func (w *worker) setVelocity(l *wire.Leg, step geom.Vec3, grain *wire.Grain, pace wire.Pace) wire.Pace {
	if pace == wire.Rest {
		return wire.Rest
	}
	for axis, v := range w.snap(step, grain.Velocity[pace]) {
		l.Vel[axis] = int32(v)
	}
	if !l.Moving() {
		return wire.Rest
	}
	return pace
}

// needsHeading reports whether corrections must see to a leg's heading, as neither a drive nor its velocity gives it.
func needsHeading(r *replica, l *wire.Leg) bool {
	return r.shape&headed != 0 && !l.Driven() && (r.shape&faces == 0 || !l.Advancing())
}

// headingError returns how far a leg's heading is off, in tolerances.
func (w *worker) headingError(l *wire.Leg, now *pose, band int) float64 {
	heading := float64(l.HeadingAt(w.Store.GameTick)) / wire.AnglesPerRadian
	return math.Abs(geom.WrapAngle(now.heading-heading)) / w.angleTolerance(w.HeadingTolerance, band)
}

// angleTolerance returns a band's from that of the nearest. It grows as the position's does, up to a limit.
func (w *worker) angleTolerance(nearest float64, band int) float64 {
	bands := w.Store.Bands
	return min(nearest*bands[band].Tolerance/bands[0].Tolerance, max(nearest, math.Pi/8))
}

// pace guesses how long a new leg will hold, from how fast the velocity is changing.
func (w *worker) pace(now *pose, band int) wire.Pace {
	f := w.Store.Format
	if speed := now.step.Len(); speed == 0 || speed*f.Scale > wire.MaxVelocity/2 {
		return wire.Rest
	}
	return wire.PaceFor(math.Sqrt(2*w.Store.Bands[band].Tolerance/now.stepChange) / float64(f.TickRate))
}

// snap returns a vector in position units, rounded to a grid.
func (w *worker) snap(v geom.Vec3, grid int64) [3]int64 {
	k := w.Store.Format.Scale / float64(grid)
	return [3]int64{
		int64(math.Round(v.X*k)) * grid,
		int64(math.Round(v.Y*k)) * grid,
		int64(math.Round(v.Z*k)) * grid,
	}
}

// place starts a leg, which has its tick and velocity, as near to a position as a grid allows.
func (w *worker) place(l *wire.Leg, at geom.Vec3, grid int64) {
	for axis, v := range [...]float64{at.X, at.Y, at.Z} {
		phase := wire.Phase(l.Vel[axis], l.Tick, grid)
		l.Pos[axis] = int64(math.Floor((v*w.Store.Format.Scale-float64(phase))/float64(grid)+0.5))*grid + phase
	}
}
