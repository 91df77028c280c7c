package publish

import (
	"math"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
)

// mayNudge reports whether a leg is straight, and follows motion that is measured. What a route tells of is stated exactly.
func mayNudge(r *replica, now *pose, leg *wire.Leg, key int) bool {
	told := r.shape&routeOnly != 0 || now.underWay || now.acceleration != geom.Vec3{}
	return !told && now.plain == nil && key != page.UnplannedKey && !leg.Curved()
}

// miss is how a leg is off, on the ground. Lengths are in tolerances, and times in ticks.
type miss struct {
	// off is the true position less the leg's, and drift the same for the velocity.
	off, drift geom.Vec2
	velocity   geom.Vec2
	age        float64
}

// nudge corrects a leg coarsely, unless an exact one would last or no nudge will do. It reports whether it has.
func (w *worker) nudge(r *replica, now *pose, leg *wire.Leg, grain *wire.Grain, band, key int, h *habit) bool {
	s := w.Store
	perUnit := 1 / float64(10*grain.Resting)
	m := miss{
		off:      errorOf(leg, now.position, s.Format.Scale, s.GameTick).XY().Scale(perUnit),
		velocity: now.step.XY().Scale(s.Format.Scale * perUnit),
		age:      float64(s.GameTick - leg.Tick),
	}
	m.drift = m.velocity.Sub(toVec3(leg.Vel).XY().Scale(perUnit))
	distance := math.Sqrt(m.off.Dot(m.off))
	if distance == 0 {
		return false
	}
	unit := m.off.Scale(1 / distance)
	persistence := h.noteError(unit)
	if w.pace(now, band) == wire.Steady && (!h.restless || m.steady(s.Format.TickRate)) || w.stopsForGood(now, h, &m) {
		return false
	}
	h.exact = false

	// What sways will swing back, so it gets less than the velocity that it has now. What is in a turn gets more.
	const gain, persistentGain, lean = 0.3, 0.75, 0.045
	change := m.drift.Scale(gain + persistentGain*persistence).Add(unit.Scale(lean))
	if h.turningFor > 0 {
		const turnGain = 1.1
		h.turningFor--
		change = m.drift.Scale(turnGain)
	}
	if !leg.Moving() {
		change = m.velocity
	}
	n := m.nudgeFor(change, float64(grain.Velocity[wire.Varying])*perUnit)
	next, ok := w.nudged(r, leg, grain, n)
	if r.shape&faces != 0 && m.velocity.Dot(toVec3(next.Vel).XY()) < 0 {
		// It would face the wrong way.
		n = wire.NudgeOf(directionOf(unit), wire.Halt)
		next, ok = w.nudged(r, leg, grain, n)
	}
	if !ok || !w.willDo(r, now, &next, grain, band) {
		return false
	}
	*leg = next
	h.direction = uint8(n.Direction())
	w.records = append(w.records, page.Record{Item: n.Item(r.id), Run: wire.Nudges, Key: uint16(key)})
	return true
}

// stopsForGood reports whether an entity has come to a sudden stop that is likely to last.
func (w *worker) stopsForGood(now *pose, h *habit, m *miss) bool {
	return now.stepChange == 0 && now.step == geom.Vec3{} && (!h.restless || m.steady(w.Store.Format.TickRate))
}

// steady reports whether the velocity has been the same for all of the leg's life, and that was a second or more.
func (m *miss) steady(tickRate int) bool {
	const slack = 0.4
	unexplained := m.off.Sub(m.drift.Scale(m.age))
	return m.age >= float64(tickRate) && unexplained.Dot(unexplained) < slack*slack
}

// nudgeFor returns the nudge that comes nearest to a change of velocity, where one of wire.NudgeSteps is so long.
func (m *miss) nudgeFor(change geom.Vec2, step float64) wire.Nudge {
	// The one direction is that in which the leg would be off in about so many ticks.
	const outlook = 5
	direction := directionOf(m.off.Add(change.Scale(outlook)))
	if m.velocity == (geom.Vec2{}) {
		return wire.NudgeOf(direction, wire.Halt)
	}
	twice := 2 * change.Dot(directions[direction]) / step
	strength := 0
	for strength+1 < len(wire.NudgeSteps) && twice > float64(wire.NudgeSteps[strength]+wire.NudgeSteps[strength+1]) {
		strength++
	}
	return wire.NudgeOf(direction, strength)
}

// nudged returns what a nudge makes of a leg, and whether that is within the limits of one.
func (w *worker) nudged(r *replica, leg *wire.Leg, grain *wire.Grain, n wire.Nudge) (next wire.Leg, ok bool) {
	next, c := *leg, n.Correction()
	ok = grain.Apply(&next, &c, w.Store.GameTick, r.shape&faces != 0)
	return next, ok
}

// willDo reports whether a nudged leg is within tolerance, and has a chance to stay so.
func (w *worker) willDo(r *replica, now *pose, leg *wire.Leg, grain *wire.Grain, band int) bool {
	s := w.Store
	tolerance := float64(10 * grain.Resting)
	const mostOff, mostDrift = 0.98, 1.5
	drift := now.step.Scale(s.Format.Scale).Sub(toVec3(leg.Vel))
	switch {
	case squaredError(leg, now.position, s.Format.Scale, s.GameTick) > mostOff*mostOff*tolerance*tolerance:
		return false
	case drift.Dot(drift) > mostDrift*mostDrift*tolerance*tolerance:
		return false
	case math.Abs(drift.Z)*float64(s.Format.TickRate) > 2*tolerance:
		return false // a nudge does nothing for the height, which would soon fail
	}
	return !needsHeading(r, leg) || leg.Turn == 0 && w.headingError(leg, now, band) <= 0.8
}

// directions are those of nudges, as vectors of length one.
var directions = [wire.Directions]geom.Vec2{
	{X: 1}, {X: diagonal, Y: diagonal}, {Y: 1}, {X: -diagonal, Y: diagonal},
	{X: -1}, {X: -diagonal, Y: -diagonal}, {Y: -1}, {X: diagonal, Y: -diagonal},
}

const diagonal = math.Sqrt2 / 2

// directionOf returns the index of the one of the directions that is nearest to a vector's.
func directionOf(v geom.Vec2) int {
	const tangent = math.Sqrt2 - 1 // of half the angle between two
	x, y := math.Abs(v.X), math.Abs(v.Y)
	direction := int(bitio.Bit(y > tangent*x) + bitio.Bit(x < tangent*y))
	if v.X < 0 {
		direction = 4 - direction
	}
	if v.Y < 0 {
		direction = -direction
	}
	return direction & (wire.Directions - 1)
}
