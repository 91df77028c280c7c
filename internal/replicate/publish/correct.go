package publish

import (
	"math"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
)

// correct replaces a leg of a band, if it is too far off or the entity has come to rest, and publishes
// that under a key. It reports whether the leg is now the exact pose of rest.
func (w *worker) correct(r *replica, now *pose, leg *wire.Leg, band, key int) (settled bool) {
	s := w.Store
	settling := r.still == restTicks && (band > 0 || !now.underWay)
	if !settling && w.withinTolerance(r, now, leg, band) {
		return false
	}

	next := wire.Leg{Tick: s.Tick, Speed: leg.Speed, Accel: leg.Accel}
	if leg.Driven() {
		undriven := w.withoutDrive(now, leg)
		now = &undriven
	}
	grain := &s.Format.Grains[band]
	pace := w.setVelocity(&next, now.step, grain, w.pace(now, band))
	w.place(&next, now.position, grain.Grid(pace))

	next.Heading, next.Turn = leg.CarriedHeading(s.Tick), leg.Turn
	stops := r.shape&faces != 0 && leg.Advancing() && !next.Advancing()
	turning := now.turn != 0 || leg.Turn != 0
	switch {
	case needsHeading(r, &next) && (settling || stops || turning || w.headingError(leg, now, band) > 0.5):
		next.Heading = wireAngle(now.heading)
		next.Turn = int16(math.Round(now.turn * wire.AnglesPerRadian * 0.99999))
	case stops:
		next.Heading = wireAngle(math.Atan2(float64(leg.Vel[1]), float64(leg.Vel[0])))
		next.Turn = 0
	}

	c := grain.Between(leg, &next, pace)
	// While the heading follows the velocity, a client is not told the one that it replaces.
	c.Turns = c.Turns || stops
	staysPut := !leg.Moving() && !leg.Driven() && !next.Moving() && next.Pos == leg.Pos
	if staysPut && !c.Turns {
		return settling
	}
	grain.Apply(leg, &c, s.Tick)
	from := w.data.Len()
	c.Write(&w.data)
	w.record(wire.Corrections, r.id, key, from)
	return settling
}

// withinTolerance reports whether a leg is near enough to the true position and heading for a band.
func (w *worker) withinTolerance(r *replica, now *pose, leg *wire.Leg, band int) bool {
	s := w.Store
	limit := w.limits[band]
	if leg.Driven() && s.Access(r.id).Veiled {
		limit *= 0.91 * 0.91 // This leaves room for the rounding of wire.Rebase.
	}
	if now.plain != nil && band == 0 {
		distance := now.plain.Distance * s.Format.Scale
		limit = min(limit, distance*distance)
	}
	near := squaredError(leg, now.position, s.Format.Scale, s.Tick) <= limit
	return near && (!needsHeading(r, leg) || w.headingError(leg, now, band) <= 1)
}

// withoutDrive returns a pose whose step is what a leg's drive does not account for, since the drive goes on.
func (w *worker) withoutDrive(now *pose, leg *wire.Leg) pose {
	age := w.Store.Tick - leg.Tick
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
// Those grow from band to band as the position's do.
func (w *worker) headingError(l *wire.Leg, now *pose, band int) float64 {
	bands := w.Store.Bands
	scaled := w.HeadingTolerance * bands[band].Tolerance / bands[0].Tolerance
	tolerance := min(scaled, max(w.HeadingTolerance, math.Pi/8))
	heading := float64(l.HeadingAt(w.Store.Tick)) / wire.AnglesPerRadian
	return math.Abs(geom.WrapAngle(now.heading-heading)) / tolerance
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

// wireAngle returns a heading on the grid that it is sent on.
func wireAngle(radians float64) uint16 {
	return uint16(int64(math.Round(geom.WrapAngle(radians)*wire.AnglesPerRadian/wire.HeadingStep)) * wire.HeadingStep)
}
