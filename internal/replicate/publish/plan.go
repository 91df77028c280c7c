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
	s, f := w.Store, now.routeState
	e, leg, grain := s.EnsureExtra(r.id), &s.Legs[0][r.id], &s.Format.Grains[0]
	was := *leg
	plans, _ := grain.Advance(leg, e.Plans, s.Tick)
	fresh, onRoute := len(plans), w.onRoute(r, now)
	if onRoute {
		plans, fresh = w.forecast(r, now, plans)
	} else if f.planned = notPlanned; len(plans) > 0 || onlyPlanEnds(r, leg) {
		plans, fresh = append(plans[:0], w.planOffRoute(r, now, leg)), 0
	}
	if fresh < len(plans) {
		from := w.data.Len()
		s.Format.WritePlans(&w.data, plans[fresh:], s.Tick)
		w.record(wire.Plans, r.id, 0, from)
		started = plans[fresh].Tick == s.Tick
	}
	e.Plans, _ = grain.Advance(leg, plans, s.Tick)
	if *leg != was {
		r.settled &^= 1
	}
	now.underWay = onRoute && !leg.Resting()

	f.edition, f.recheckAt = now.route.Edition(), w.nextLegTick(now.route, s.Tick)
	if len(e.Plans) > 0 {
		f.recheckAt = min(f.recheckAt, e.Plans[0].Tick)
	}
	if f.planned != notPlanned {
		f.recheckAt = min(f.recheckAt, w.nextLegTick(now.route, f.planned)-s.Format.Lead())
	}
	return started
}

// onlyPlanEnds reports whether a leg has what no correction would end: a drive, or the turn of an entity without a heading.
func onlyPlanEnds(r *replica, leg *wire.Leg) bool {
	return leg.Driven() || leg.Turn != 0 && r.shape&headed == 0
}

// planOffRoute returns the plan that starts now, and leads from a leg to the motion that was measured.
func (w *worker) planOffRoute(r *replica, now *pose, leg *wire.Leg) wire.Plan {
	s := w.Store
	free := motion.Leg{Position: now.position, Heading: now.heading}
	if w.pace(now, 0) != wire.Rest {
		free.Velocity = now.step.Scale(float64(s.Format.TickRate))
	}
	want, pace := w.quantiseLeg(r, &free, s.Tick, 0)
	return s.Format.Grains[0].PlanFor(leg, &want, pace)
}

// pushed reports whether an entity that is on a leg has been moved off its route.
func (w *worker) pushed(now *pose, leg *wire.Leg) bool {
	s := w.Store
	time := s.Format.Seconds(s.Tick)
	source, _ := now.route.At(time)
	return now.position.Sub(source.PositionAt(time)).Len() > s.Bands[0].Tolerance/10 || leg.Driven() && leg.Moving()
}

// onRoute reports whether the route is any guide to the entity's motion.
func (w *worker) onRoute(r *replica, now *pose) bool {
	f := w.Store.Format
	time := f.Seconds(w.Store.Tick)
	source, ok := now.route.At(time)
	switch {
	case !ok || !w.fitsWire(&source, time):
		return false
	case r.shape&routeOnly != 0:
		return true
	case r.still == restTicks:
		before := time - f.Seconds(1)
		earlier, _ := now.route.At(before)
		if earlier.PositionAt(before).Sub(source.PositionAt(time)).Len()*f.Scale > 1 || r.shape&headed != 0 && earlier.TurnRate != 0 {
			return false
		}
	}
	derives := r.shape&faces != 0 && !source.Driven() && source.Velocity.XY() != geom.Vec2{}
	return r.shape&headed == 0 || derives || math.Abs(geom.WrapAngle(now.heading-source.HeadingAt(time))) <= w.HeadingTolerance/2
}

// fitsWire reports whether a leg, from a time on, is finite and well within what the wire can hold.
func (w *worker) fitsWire(l *motion.Leg, time float64) bool {
	f := w.Store.Format
	rate := float64(f.TickRate)
	perTick := f.Scale / rate
	sum := func(v geom.Vec3) float64 { return math.Abs(v.X) + math.Abs(v.Y) + math.Abs(v.Z) }
	return l.Heading*0 == 0 && l.Speed >= 0 && math.Abs(l.TurnRate)/rate < 3 &&
		(sum(l.Position)+(sum(l.Velocity)+l.Speed+l.SpeedAt(time))*math.Abs(time-l.Start))*f.Scale < wire.MaxPosition/2 &&
		sum(l.Velocity)*perTick < wire.MaxVelocity/2 &&
		(l.SpeedAt(time)+2*math.Abs(l.Accel))*perTick*wire.SpeedUnits < wire.MaxSpeed/2
}

// forecast brings the plans in line with the route. Those from fresh on are new.
func (w *worker) forecast(r *replica, now *pose, plans []wire.Plan) (all []wire.Plan, fresh int) {
	s, f := w.Store, now.routeState
	leg, grain, end := &s.Legs[0][r.id], &s.Format.Grains[0], s.Tick+s.Format.Lead()
	tick := s.Tick
	offCourse := leg.Driven() && (r.still == restTicks || r.shape&headed != 0 && w.headingError(leg, now, 0) > 1)
	if f.planned != notPlanned && f.edition == now.route.Edition() && !offCourse {
		if s.Tick < f.recheckAt {
			return plans, len(plans)
		}
		tick = w.nextLegTick(now.route, f.planned)
	}
	// An entity that is pushed off its route stays as far off it on the next leg.
	pushed := w.pushed(now, leg)

	fresh = math.MaxInt
	for tail, kept := *leg, 0; tick <= end; {
		before := tail
		for ; kept < len(plans) && plans[kept].Tick <= tick; kept++ {
			before = tail
			grain.Follow(&tail, &plans[kept])
		}
		time, next := s.Format.Seconds(tick), w.nextLegTick(now.route, tick)
		source, _ := now.route.At(time)
		if !w.fitsWire(&source, time) {
			end = tick - 1
			break
		}
		if source = source.From(time); tick == s.Tick {
			source.Position = now.position
		} else if at := tail.At(tick); pushed {
			source.Position = toVec3(at).Scale(1 / s.Format.Scale)
		}
		want, pace := w.quantiseLeg(r, &source, tick, next-tick)
		// A squaredError in the present is cheaper to correct than to plan for.
		near := tick == s.Tick || squaredError(&tail, source.Position, s.Format.Scale, tick) <= w.limits[0]/4
		if !near || !sameSteering(r, &tail, &want) || !pushed && !want.Driven() && !sameVelocity(grain, &tail, &want, pace) {
			if kept > 0 && plans[kept-1].Tick == tick {
				kept, tail = kept-1, before
			}
			plans, fresh = append(plans[:kept], grain.PlanFor(&tail, &want, pace)), min(fresh, kept)
			tail, kept = want, kept+1
		}
		if tick = next; kept < len(plans) {
			tick = min(tick, plans[kept].Tick)
		}
	}
	f.planned = end
	return plans, min(fresh, len(plans))
}

// nextLegTick returns the first tick after another at which a new leg of a route holds.
func (w *worker) nextLegTick(route *motion.Route, after int64) int64 {
	f, legs := w.Store.Format, route.Legs()
	time := f.Seconds(after)
	i := route.Index(time)
	if i < len(legs) && legs[i].Start <= time {
		i++
	}
	if i == len(legs) || !(legs[i].Start < wire.MaxSeconds) {
		return never
	}
	tick := max(after+1, int64(legs[i].Start*float64(f.TickRate)))
	if f.Seconds(tick) < legs[i].Start {
		tick++
	}
	return tick
}

// quantiseLeg puts a leg that starts at a tick on the wire's grids, finely enough to last so many ticks.
func (w *worker) quantiseLeg(r *replica, l *motion.Leg, tick, ticks int64) (wire.Leg, wire.Pace) {
	f := w.Store.Format
	grain, rate := &f.Grains[0], float64(f.TickRate)
	q, pace := wire.Leg{Tick: tick}, wire.PaceFor(2*f.Seconds(ticks))
	for axis, v := range w.snap(l.Velocity.Scale(1/rate), grain.Velocity[pace]) {
		q.Vel[axis] = int32(v)
	}
	if !q.Moving() {
		pace = wire.Rest
	}
	perTick, step := f.Scale/rate*wire.SpeedUnits, float64(grain.SpeedStep())
	q.Speed, q.Accel = int32(math.Round(l.Speed*perTick/step)*step), 2*int32(math.Round(l.Accel*perTick/rate/2))
	if q.Accel < 0 && q.Speed == 0 {
		q.Accel = 0
	} else if q.Accel < 0 && l.Stops {
		q.Accel++
	}
	w.place(&q, l.Position, grain.PlanGrid(pace, q.Driven()))
	if r.shape&faces == 0 || !q.Advancing() {
		q.Heading, q.Turn = wireAngle(l.Heading), int16(math.Round(l.TurnRate/rate*wire.AnglesPerRadian))
	}
	if q.Driven() {
		q.Heading = uint16(int64(math.Round(l.Heading*wire.AnglesPerRadian/wire.CourseStep)) * wire.CourseStep)
	}
	return q, pace
}

// sameSteering reports whether a published leg steers as a wanted one does, but for what rounding can add up to.
func sameSteering(r *replica, have, want *wire.Leg) bool {
	if have.Driven() != want.Driven() {
		return false
	}
	if r.shape&faces != 0 && (have.Advancing() || want.Advancing()) {
		return true
	}
	age, slack := want.Tick-have.Tick, int64(wire.HeadingStep)
	if want.Driven() {
		slack = 2 * wire.CourseStep
	}
	if have.Turn != 0 {
		slack += min(age, wire.HeadingStep)
	}
	return have.Turn == want.Turn && have.Accel == want.Accel &&
		abs(int64(int16(have.HeadingAt(want.Tick)-want.Heading))) <= slack &&
		abs(have.SpeedAt(want.Tick)-int64(want.Speed)) <= int64(want.Speed)/1024+2*wire.SpeedUnits
}

func sameVelocity(g *wire.Grain, have, want *wire.Leg, pace wire.Pace) bool {
	for axis, v := range want.Vel {
		if off := abs(int64(v) - int64(have.Vel[axis])); off > 0 && (pace == wire.Rest || off >= g.Velocity[pace]) {
			return false
		}
	}
	return true
}

func abs(v int64) int64 { return max(v, -v) }
