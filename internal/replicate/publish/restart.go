package publish

import (
	"math"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
)

// changeFacing gives an entity's legs a heading of their own, or takes it away. They keep their
// motion, since a feed does this often, and a slow band would show the entity at rest for its interval.
func (w *worker) changeFacing(r *replica, now *pose) {
	s := w.Store
	s.Entities[r.id].Faces = r.shape&faces != 0
	w.dropPlans(r, now)
	for _, legs := range s.Legs {
		if leg := &legs[r.id]; !leg.Driven() {
			leg.Heading = wire.AngleOf(now.heading)
			leg.Turn = 0
		}
	}
	r.settled = 0
}

func (w *worker) dropPlans(r *replica, now *pose) {
	if x := w.Store.Extra(r.id); x != nil {
		x.Plans = x.Plans[:0]
		w.endUnplanned(r)
	}
	if now.routeState != nil {
		now.routeState.planned = notPlanned
	}
}

// restart gives an entity new legs that owe nothing to the old ones. They go on at the velocity that it is known to have.
func (w *worker) restart(r *replica, now *pose, was shape) {
	s := w.Store
	e := &s.Entities[r.id]
	e.Placed = r.shape&placed != 0
	e.Faces = r.shape&faces != 0
	w.dropPlans(r, now)
	if was&teleported != 0 {
		s.EnsureExtra(r.id).Teleported = s.Tick + 1
	}
	if was&published == 0 {
		r.phase = phaseOf(now.position)
	}
	now.step = w.knownStep(r, now, was)
	for band := range s.Bands {
		leg := &s.Legs[band][r.id]
		*leg = w.restingLeg(now, band)
		if len(w.restoredFacings) > 0 && r.shape&(faces|headed) == faces {
			leg.Heading = w.restoredFacings[w.EntityAt(r.id)]
		}
		if now.step != (geom.Vec3{}) && (band > 0 || now.route == nil) { // else a plan sets it off
			w.setOff(leg, now, band)
		}
	}
	w.startMeasuring(r, now)
	w.habits[r.id] = habit{calm: w.habits[r.id].calm}
	w.calmDown(r)
}

// knownStep returns the way that an entity makes in a tick, as far as that can be told without a last position.
func (w *worker) knownStep(r *replica, now *pose, was shape) (step geom.Vec3) {
	s := w.Store
	switch {
	case r.shape&placed == 0 || now.plain != nil:
	case r.shape&routeOnly != 0:
		step = now.step
	case now.route != nil && now.route.Len() > 0 && !w.pushed(now, &wire.Leg{}):
		source, _ := now.route.At(s.Now())
		step = source.VelocityAt(s.Now()).Scale(s.Format.Seconds(1))
	case now.launch != nil:
		step = now.launch.Velocity.Scale(s.Format.Seconds(1))
	case was&placed != 0:
		step = w.fromQuanta(toVec3(r.vel))
	}
	if !within(w.toQuanta(step), maxStep) {
		return geom.Vec3{}
	}
	return step
}

// setOff gives a resting leg of a band the velocity and the acceleration of a pose.
func (w *worker) setOff(leg *wire.Leg, now *pose, band int) {
	f := w.Store.Format
	grain := &f.Grains[band]
	pace := w.setVelocity(leg, now.step, grain, wire.Steady)
	leg.Arc = wire.ArcOf(now.acceleration.Scale(f.Scale))
	w.place(leg, now.position, grain.Grid(pace))
}

// startMeasuring takes a pose, with its step, as the one that the next is compared with.
func (w *worker) startMeasuring(r *replica, now *pose) {
	r.last = w.toQuanta(now.position)
	r.heading = quantisedAngle(now.heading)
	r.vel = toInts[int32](w.toQuanta(now.step))
	r.still, r.settled = restTicks, allBands
	if now.step != (geom.Vec3{}) {
		r.still, r.settled = 0, 0
	}
}

// A move is a jump if it is longer than jumpFactor times what the speed explains, plus so many tolerances, plus so many a second.
const jumpFactor, jumpTolerances, jumpTolerancesPerSecond = 4, 100, 500

// isJump reports whether a distance is too far to have come in so many ticks, after steps of some length.
func (w *worker) isJump(distance, step float64, ticks int64) bool {
	s := w.Store
	allowed := s.Bands[0].Tolerance * (jumpTolerances + jumpTolerancesPerSecond*s.Format.Seconds(ticks))
	return distance > allowed+jumpFactor*step*float64(max(ticks, 1))
}

// jumpsFrom reports whether a route's position at a tick is a jump from where a leg is then.
func (w *worker) jumpsFrom(r *replica, leg *wire.Leg, to geom.Vec3, tick int64) bool {
	scale := w.Store.Format.Scale
	step := toVec3(leg.At(tick)).Sub(toVec3(leg.At(tick - 1))).Len()
	return r.shape&fed == 0 && w.isJump(math.Sqrt(squaredError(leg, to, scale, tick))/scale, step/scale, 1)
}

// hasJumped reports whether an entity has been put somewhere else, as by a respawn.
func (w *worker) hasJumped(r *replica, now *pose) bool {
	s := w.Store
	if r.shape&routeOnly != 0 {
		leg := s.Legs[0][r.id]
		if x := s.Extra(r.id); x != nil {
			for i := 0; i < len(x.Plans) && x.Plans[i].Tick <= s.GameTick; i++ {
				s.Format.Grains[0].Follow(&leg, &x.Plans[i])
			}
		}
		distance := math.Sqrt(squaredError(&leg, now.position, s.Format.Scale, s.GameTick)) / s.Format.Scale
		return w.isJump(distance, now.step.Len(), w.elapsed) && w.jumpsFrom(r, &leg, now.position, s.GameTick)
	}
	way := now.position.Sub(w.fromQuanta(r.last))
	if within(way, jumpTolerances/2*s.Bands[0].Tolerance) {
		return false // as for nearly all, and without a square root
	}
	return w.isJump(way.Len(), w.fromQuanta(toVec3(r.vel)).Len(), w.elapsed)
}

// phaseOf hashes a position to a byte.
func phaseOf(p geom.Vec3) uint8 {
	mixed := math.Float64bits(p.X) ^ math.Float64bits(p.Y)>>7
	return uint8(mixed * 0x9e3779b97f4a7c15 >> 56)
}

// restingLeg returns a leg of a band that starts now, and stays at a pose.
func (w *worker) restingLeg(now *pose, band int) wire.Leg {
	s := w.Store
	return wire.Leg{
		Tick:    s.GameTick,
		Pos:     w.snap(now.position, s.Format.Grains[band].Resting),
		Heading: wire.AngleOf(now.heading),
	}
}
