package publish

import (
	"fmt"
	"math"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
	"github.com/dunlin-net/dunlin/motion"
)

const (
	// restTicks is how long an entity must be still before its exact pose is sent.
	restTicks = 4
	allBands  = 1<<wire.MaxBands - 1
)

// pose is an entity's true state in this tick, and its change since the last.
type pose struct {
	position, step geom.Vec3
	heading, turn  float64
	// stepChange is how much step differs from the last one.
	stepChange float64
	// center is that of its cell.
	center geom.Vec2
	// acceleration is the change of step in each tick, where a route tells of one.
	acceleration geom.Vec3

	plain      *motion.Plain
	launch     *motion.Launch
	route      *motion.Route
	routeState *routeState
	// underWay says that the route moves it, even if it was still until now.
	underWay bool
}

// squaredError returns the square of the distance between a leg and a position, in position units.
func squaredError(l *wire.Leg, p geom.Vec3, scale float64, tick int64) float64 {
	off := errorOf(l, p, scale, tick)
	return off.Dot(off)
}

// errorOf returns a position less that of a leg, in position units.
func errorOf(l *wire.Leg, p geom.Vec3, scale float64, tick int64) geom.Vec3 {
	age := tick - l.Tick
	p = p.Scale(scale)
	if l.Curved() {
		p = p.Sub(l.Bend(age))
	}
	return geom.Vec3{
		X: p.X - float64(l.Pos[0]+int64(l.Vel[0])*age),
		Y: p.Y - float64(l.Pos[1]+int64(l.Vel[1])*age),
		Z: p.Z - float64(l.Pos[2]+int64(l.Vel[2])*age),
	}
}

// due reports whether this tick is one of those on which a band may correct an entity.
func (w *worker) due(r *replica, band int) bool {
	every := w.Store.Bands[band].Every
	return every == 1 || w.paused || (w.Store.GameTick+int64(r.phase))%every < w.elapsed
}

// updateMotion publishes whatever is new about one entity's motion. Its drift must be folded in.
func (w *worker) updateMotion(r *replica, now *pose, shape shape, class page.Class) {
	w.clamp(r, now)
	was := r.shape
	r.shape = shape
	last := r.last
	jumped := was&shape&placed != 0 && was&teleported == 0 && w.hasJumped(r, now)
	if jumped {
		was |= teleported
	}
	changed := (was ^ shape) & legShape
	reset := changed != 0
	if changed == faces && shape&routeOnly != 0 {
		w.changeFacing(r, now)
	} else if reset {
		w.restart(r, now, was)
	}
	if jumped && w.elapsed > 0 && shape&routeOnly == 0 {
		// If it was a first step at a great speed, the second will be believed.
		r.vel = limitedStep(r.last.Sub(last).Scale(1 / float64(w.elapsed)))
		r.still = 0
	}
	if shape&placed != 0 && (!reset || shape&routeOnly != 0) {
		w.measure(r, now, w.priorHeadingOf(r))
	}
	w.updateLegs(r, now)

	m := move{id: r.id, class: class, reset: reset}
	if was&seated > shape&seated {
		w.dismounted = append(w.dismounted, r.id)
	}
	if shape&seated == 0 { // else placeRiders sees to it
		m.place = was&(published|seated) != published || class != r.class || class != page.Global && w.leavingCell(r, now)
	}
	if m.place {
		m.cell = w.Store.Grid.CellOf(now.position.XY())
		now.center = w.Store.Grid.Center(m.cell)
	}
	if m.place || m.reset {
		w.moved = append(w.moved, m)
	}
	r.class = class

	if was&guarded != 0 && shape&guarded == 0 {
		w.setFacts(r, &page.Facts{})
	}
}

// updateLegs publishes the plans of an entity's route, and a correction in each band that is due and needs one.
func (w *worker) updateLegs(r *replica, now *pose) {
	s := w.Store
	first := 0
	// Clients apply a tick's corrections before its plans, so none may build on a plan of the same tick.
	if now.route != nil && w.plan(r, now) {
		first = 1
	}
	for band := first; band < len(s.Bands); band++ {
		if r.shape&placed == 0 || r.settled&(1<<band) != 0 || !w.due(r, band) {
			continue
		}
		if w.correct(r, now, &s.Legs[band][r.id], band, band) {
			r.settled |= 1 << band
		}
	}
	if inUse := uint8(1<<len(s.Bands) - 1); r.settled&inUse == inUse {
		r.settled = allBands
	}
}

// leavingCell reports whether an entity is about to be too far from its cell. Leaving two
// tolerances early lets its leg tell when that will be.
func (w *worker) leavingCell(r *replica, now *pose) bool {
	s := w.Store
	now.center = s.Grid.Center(s.PageOf(&s.Entities[r.id]).Cell)
	half := s.Grid.Size/2 + max(s.Grid.Slack-2*s.Bands[0].Tolerance, s.Grid.Slack/2)
	if r.shape&(routeOnly|guarded) == routeOnly|guarded {
		// Only at the very edge is it sure to be looked at. Any earlier look would depend on the rest of its route.
		half = s.Grid.Size/2 + s.Grid.Slack
	}
	offset := now.position.XY().Sub(now.center)
	beyond := func(v geom.Vec2, half float64) bool { return math.Abs(v.X) > half || math.Abs(v.Y) > half }
	if s.Tick%moveEvery == 0 && w.gathersMoves(r) && beyond(offset, (s.Grid.Size+s.Grid.Slack)/2) {
		return beyond(offset, half) || beyond(offset.Add(now.step.XY().Scale(moveEvery-1)), half)
	}
	return beyond(offset, half)
}

// clamp brings a pose within what a leg can hold. What is not a number keeps its last value.
func (w *worker) clamp(r *replica, now *pose) {
	position, heading := now.position, now.heading
	edge := wire.MaxPosition / 2 / w.Store.Format.Scale
	if within(position, edge) && finite(heading) {
		return
	}
	bound := func(v, last float64) float64 {
		if math.IsNaN(v) {
			return last
		}
		return min(max(v, -edge), edge)
	}
	last := w.fromQuanta(r.last)
	now.position = geom.Vec3{
		X: bound(position.X, last.X),
		Y: bound(position.Y, last.Y),
		Z: bound(position.Z, last.Z),
	}
	if !finite(heading) {
		now.heading = (float64(r.heading) + 0.5) / wire.AnglesPerRadian
	}
	w.noteClamped(r.id, func() error {
		return fmt.Errorf("position %v, heading %v: both must be finite, and the position within ±%.4g",
			position, heading, edge)
	})
}

// measure works out how an entity moved in this tick, unless its route has told.
func (w *worker) measure(r *replica, now *pose, prior priorHeading) {
	at := w.toQuanta(now.position)
	heading := quantisedAngle(now.heading)
	step := at.Sub(r.last)
	lastStep := toVec3(r.vel)
	before := w.fromQuanta(lastStep)
	still := at == r.last && heading == r.heading
	if w.elapsed == 0 && r.shape&routeOnly == 0 {
		// No time has passed, so whatever has changed is not motion.
		if now.plain == nil {
			now.step = before
		}
		if !still {
			r.last, r.heading, r.settled = at, heading, 0
		}
		return
	}
	if w.elapsed > 1 {
		step = step.Scale(1 / float64(w.elapsed))
	}
	switch {
	case r.shape&routeOnly != 0:
		step = w.toQuanta(now.step)
		// The change came at once, but the next like it is likely seconds away.
		now.stepChange = now.step.Sub(before).Len() / float64(2*w.Store.Format.TickRate)
		if !still || r.still != restTicks {
			r.settled = 0
		}
		// A route tells of a stop, so there is no need to wait and see.
		still = now.step == geom.Vec3{} && now.turn == 0 && now.acceleration == geom.Vec3{}
		r.still = restTicks
	case now.plain == nil:
		now.step = w.fromQuanta(step)
		// A sudden leap is more likely a change of place than of speed. If it is not, the next tick shows that.
		if now.step.Len() > 4*before.Len()+10*w.Store.Bands[0].Tolerance {
			now.step = before
		}
		now.stepChange = now.step.Sub(before).Len()
		facedAhead := r.shape&faces != 0 && (lastStep.X != 0 || lastStep.Y != 0)
		switch {
		case facedAhead:
		case w.elapsed > 1 && prior.noted:
			now.turn = float64(int16(heading-prior.angle)) / wire.AnglesPerRadian
		default:
			now.turn = float64(int16(heading-r.heading)) / wire.AnglesPerRadian / float64(w.elapsed)
		}
	}
	if still {
		if r.still == 0 || w.countsAsRest(r) {
			r.still = min(r.still+1, restTicks)
		}
	} else {
		r.still = 0
		r.settled = 0
	}
	r.last = at
	r.heading = heading
	r.vel = limitedStep(step)
}

// limitedStep returns a step in quanta as a replica holds it.
func limitedStep(step geom.Vec3) [3]int32 {
	if !within(step, maxStep) {
		step = step.Scale(maxStep / step.Len())
	}
	return toInts[int32](step)
}
