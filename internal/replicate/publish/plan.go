package publish

import (
	"math"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/motion"
)

// plan publishes the legs of an entity's route that start within the lead, in the nearest band.
// It only forecasts: whatever the entity then does, correct keeps the error within tolerance.
// It reports whether it published a leg that starts now.
func (w *worker) plan(r *replica, now *pose) (started bool) {
	s := w.Store
	extra := s.EnsureExtra(r.id)
	leg := &s.Legs[0][r.id]
	grain := &s.Format.Grains[0]
	was := *leg
	plans, _ := grain.Advance(leg, extra.Plans, s.GameTick)
	fresh := len(plans)
	onRoute := w.onRoute(r, now)
	if onRoute {
		source, _ := now.route.At(s.Now())
		now.acceleration = source.Acceleration.Scale(s.Format.Seconds(1) * s.Format.Seconds(1))
		plans, fresh = w.forecast(r, now, plans)
	} else {
		now.routeState.planned = notPlanned
		if len(plans) > 0 || onlyPlanEnds(r, leg) {
			plans = append(plans[:0], w.planOffRoute(r, now, leg))
			fresh = 0
		}
	}
	if fresh < len(plans) {
		w.recordPlans(r.id, 0, plans[fresh:])
		w.noteBustle(r, planWeight)
		started = plans[fresh].Tick == s.GameTick
	}
	extra.Plans, _ = grain.Advance(leg, plans, s.GameTick)
	if *leg != was {
		r.settled &^= 1
	}
	now.underWay = onRoute && !leg.Resting()
	w.scheduleRouteCheck(now, extra.Plans)
	return started
}

func (w *worker) recordPlans(id uint32, key int, plans []wire.Plan) {
	from := w.data.Len()
	w.Store.Format.WritePlans(&w.data, plans, w.Store.GameTick)
	w.record(wire.Plans, id, key, from)
}

// scheduleRouteCheck asks for a look at an entity when a leg of its route or a waiting plan starts,
// or when a leg that is not yet planned comes within the lead.
func (w *worker) scheduleRouteCheck(now *pose, waiting []wire.Plan) {
	state := now.routeState
	state.edition = now.route.Edition()
	state.recheckAt = w.nextLegTick(now.route, w.Store.GameTick)
	if len(waiting) > 0 {
		state.recheckAt = min(state.recheckAt, waiting[0].Tick)
	}
	if state.planned != notPlanned {
		entersLead := w.nextLegTick(now.route, state.planned) - w.Store.Format.Lead()
		state.recheckAt = min(state.recheckAt, entersLead)
	}
}

// onlyPlanEnds reports whether a leg has what no correction would end:
// a drive, an arc, or the turn of an entity without a heading.
func onlyPlanEnds(r *replica, leg *wire.Leg) bool {
	return leg.Curved() || leg.Turn != 0 && r.shape&headed == 0
}

// planOffRoute returns the plan that starts now, and leads from a leg to the motion that was measured.
func (w *worker) planOffRoute(r *replica, now *pose, leg *wire.Leg) wire.Plan {
	s := w.Store
	free := motion.Leg{Position: now.position, Heading: now.heading}
	if w.pace(now, 0) != wire.Rest {
		free.Velocity = now.step.Scale(float64(s.Format.TickRate))
	}
	want, pace := w.quantiseLeg(r, &free, s.GameTick, 0)
	return s.Format.Grains[0].PlanFor(leg, &want, pace)
}

// pushed reports whether an entity that is on a leg has been moved off its route.
func (w *worker) pushed(now *pose, leg *wire.Leg) bool {
	s := w.Store
	time := s.Now()
	source, _ := now.route.At(time)
	displaced := now.position.Sub(source.PositionAt(time)).Len() > s.Bands[0].Tolerance/10
	drifting := leg.Driven() && leg.Moving()
	return displaced || drifting
}

// onRoute reports whether the route is any guide to the entity's motion.
func (w *worker) onRoute(r *replica, now *pose) bool {
	f := w.Store.Format
	time := w.Store.Now()
	source, ok := now.route.At(time)
	switch {
	case !ok || !w.fitsWire(&source, time):
		return false
	case r.shape&routeOnly != 0:
		return true
	case r.still == restTicks:
		before := time - f.Seconds(1)
		earlier, _ := now.route.At(before)
		shouldMove := earlier.PositionAt(before).Sub(source.PositionAt(time)).Len()*f.Scale > 1
		shouldTurn := r.shape&headed != 0 && earlier.TurnRate != 0
		if shouldMove || shouldTurn {
			return false
		}
	}
	facesAhead := r.shape&faces != 0 && !source.Driven() && source.Velocity.XY() != geom.Vec2{}
	if r.shape&headed == 0 || facesAhead {
		return true
	}
	return math.Abs(geom.WrapAngle(now.heading-source.HeadingAt(time))) <= w.HeadingTolerance/2
}

// fitsWire reports whether a leg, from a time on, is finite and well within what the wire can hold.
func (w *worker) fitsWire(l *motion.Leg, time float64) bool {
	f := w.Store.Format
	rate := float64(f.TickRate)
	perTick := f.Scale / rate
	sum := func(v geom.Vec3) float64 { return math.Abs(v.X) + math.Abs(v.Y) + math.Abs(v.Z) }
	speed := l.SpeedAt(time)
	age := math.Abs(time - l.Start)
	// An arc may go on for a second before anybody looks again.
	velocity := sum(l.Velocity) + sum(l.Acceleration)*(age+1)
	farthest := sum(l.Position) + (velocity+l.Speed+speed)*age

	headingFits := finite(l.Heading) && math.Abs(l.TurnRate)/rate < 3
	positionFits := farthest*f.Scale < wire.MaxPosition/2
	velocityFits := velocity*perTick < wire.MaxVelocity/2
	speedFits := l.Speed >= 0 && (speed+2*math.Abs(l.Accel))*perTick*wire.SpeedUnits < wire.MaxSpeed/2
	return headingFits && positionFits && velocityFits && speedFits
}

// forecast brings the plans in line with the route. Those from fresh on are new.
func (w *worker) forecast(r *replica, now *pose, plans []wire.Plan) (all []wire.Plan, fresh int) {
	s := w.Store
	state := now.routeState
	leg := &s.Legs[0][r.id]
	grain := &s.Format.Grains[0]
	tick := s.GameTick
	end := s.GameTick + s.Format.Lead()
	plansHold := state.planned != notPlanned && state.edition == now.route.Edition() && !w.offCourse(r, now, leg)
	if plansHold {
		if s.GameTick < state.recheckAt {
			return plans, len(plans)
		}
		// In a fast game, a step can pass a leg that was still beyond the lead.
		tick = max(tick, w.nextLegTick(now.route, state.planned))
	}
	pushed := w.pushed(now, leg)

	// tail is the leg that a client will have at tick, once it has followed the plans before kept.
	tail := *leg
	kept := 0
	fresh = math.MaxInt
	for tick <= end {
		before := tail
		for ; kept < len(plans) && plans[kept].Tick <= tick; kept++ {
			before = tail
			grain.Follow(&tail, &plans[kept])
		}
		time := s.Format.Seconds(tick)
		source, _ := now.route.At(time)
		if !w.fitsWire(&source, time) {
			end = tick - 1
			break
		}
		source = source.From(time)
		if tick == s.GameTick {
			source.Position = now.position
		} else if pushed {
			// An entity that is pushed off its route stays as far off it on the next leg.
			source.Position = toVec3(tail.At(tick)).Scale(1 / s.Format.Scale)
		}
		if tick > s.GameTick && w.jumpsFrom(r, &tail, source.Position, tick) {
			// Clients would glide along a plan, so this waits to be found as a teleport.
			end = tick - 1
			break
		}
		next := w.nextLegTick(now.route, tick)
		if source.Acceleration.XY() != (geom.Vec2{}) && !source.Driven() && r.shape&faces != 0 {
			source.Heading = source.Velocity.XY().Angle()
		}
		want, pace := w.quantiseLeg(r, &source, tick, next-tick)

		// An error in the present is cheaper to correct than to plan for.
		near := tick == s.GameTick || squaredError(&tail, source.Position, s.Format.Scale, tick) <= w.limits[0]/4
		velocityHolds := pushed || want.Driven() || sameVelocity(grain, &tail, &want, pace)
		if !near || !velocityHolds || !sameSteering(r, &tail, &want) {
			if kept > 0 && plans[kept-1].Tick == tick {
				// The new plan takes the place of the one for the same tick.
				kept--
				tail = before
			}
			plans = append(plans[:kept], grain.PlanFor(&tail, &want, pace))
			fresh = min(fresh, kept)
			tail = want
			kept++
		}
		tick = next
		if kept < len(plans) {
			tick = min(tick, plans[kept].Tick)
		}
	}
	state.planned = end
	return plans, min(fresh, len(plans))
}

// offCourse reports whether a leg drives on though the entity has stopped, or points elsewhere.
func (w *worker) offCourse(r *replica, now *pose, leg *wire.Leg) bool {
	if !leg.Curved() {
		return false
	}
	return r.still == restTicks || leg.Driven() && r.shape&headed != 0 && w.headingError(leg, now, 0) > 1
}

// nextLegTick returns the first tick after another at which a new leg of a route holds.
func (w *worker) nextLegTick(route *motion.Route, after int64) int64 {
	f := w.Store.Format
	start := route.NextStart(f.Seconds(after))
	if !(start < wire.MaxSeconds) {
		return never
	}
	tick := max(after+1, int64(start*float64(f.TickRate)))
	if f.Seconds(tick) < start {
		tick++
	}
	return tick
}

// quantiseLeg puts a leg that starts at a tick on the wire's grids, finely enough to last so many ticks.
func (w *worker) quantiseLeg(r *replica, l *motion.Leg, tick, ticks int64) (wire.Leg, wire.Pace) {
	f := w.Store.Format
	grain := &f.Grains[0]
	rate := float64(f.TickRate)
	q := wire.Leg{Tick: tick, Arc: wire.ArcOf(l.Acceleration.Scale(f.Scale / (rate * rate)))}
	pace := wire.PaceFor(2 * f.Seconds(ticks))
	for axis, v := range w.snap(l.Velocity.Scale(1/rate), grain.Velocity[pace]) {
		q.Vel[axis] = int32(v)
	}
	if !q.Moving() {
		pace = wire.Rest
	}
	perTick := f.Scale / rate * wire.SpeedUnits
	step := float64(grain.SpeedStep())
	q.Speed = int32(math.Round(l.Speed*perTick/step) * step)
	// Accel is rounded to an even number, since an odd one says that the leg ends in a halt.
	q.Accel = 2 * int32(math.Round(l.Accel*perTick/rate/2))
	if q.Accel < 0 && q.Speed == 0 {
		q.Accel = 0
	} else if q.Accel < 0 && l.Stops {
		q.Accel++
	}
	w.place(&q, l.Position, grain.PlanGrid(pace, q.Curved()))
	if r.shape&faces == 0 || !q.Advancing() {
		q.Heading = wire.AngleOf(l.Heading)
		q.Turn = int16(math.Round(l.TurnRate / rate * wire.AnglesPerRadian))
	}
	if q.Driven() {
		q.Heading = uint16(int64(math.Round(l.Heading*wire.AnglesPerRadian/wire.CourseStep)) * wire.CourseStep)
	}
	return q, pace
}

// sameSteering reports whether a published leg steers as a wanted one does, but for what rounding can add up to.
func sameSteering(r *replica, have, want *wire.Leg) bool {
	if have.Driven() != want.Driven() || have.Arc != want.Arc {
		return false
	}
	if r.shape&faces != 0 && (have.Advancing() || want.Advancing()) {
		return true
	}
	age := want.Tick - have.Tick
	slack := int64(wire.HeadingStep)
	if want.Driven() {
		slack = 2 * wire.CourseStep
	}
	if have.Turn != 0 {
		slack += min(age, wire.HeadingStep)
	}
	if have.Turn != want.Turn || have.Accel != want.Accel {
		return false
	}
	headingOff := abs(int64(int16(have.HeadingAt(want.Tick) - want.Heading)))
	speedOff := abs(have.SpeedAt(want.Tick) - int64(want.Speed))
	return headingOff <= slack && speedOff <= int64(want.Speed)/1024+2*wire.SpeedUnits
}

func sameVelocity(g *wire.Grain, have, want *wire.Leg, pace wire.Pace) bool {
	var slack int64
	if want.Arc != 0 {
		slack = g.Velocity[min(pace, wire.Steady)] + 1 // both have been rounded, at different ticks
	} else if pace != wire.Rest {
		slack = g.Velocity[pace] - 1
	}
	for axis := range 3 {
		v := have.VelAt(axis, want.Tick)
		if abs(int64(want.Vel[axis])-v) > slack {
			return false
		}
	}
	return true
}

func abs(v int64) int64 { return max(v, -v) }
