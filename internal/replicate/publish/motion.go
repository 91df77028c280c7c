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

	plain      *motion.Plain
	route      *motion.Route
	routeState *routeState
	// underWay says that the route moves it, even if it was still until now.
	underWay bool
}

// squaredError returns the square of the distance between a leg and a position, in position units.
func squaredError(l *wire.Leg, p geom.Vec3, scale float64, tick int64) float64 {
	age := tick - l.Tick
	if p = p.Scale(scale); l.Driven() {
		p = p.Sub(l.Sweep(age))
	}
	x := p.X - float64(l.Pos[0]+int64(l.Vel[0])*age)
	y := p.Y - float64(l.Pos[1]+int64(l.Vel[1])*age)
	z := p.Z - float64(l.Pos[2]+int64(l.Vel[2])*age)
	return x*x + y*y + z*z
}

func (w *worker) due(r *replica, band int) bool {
	every := w.Store.Bands[band].Every
	return every == 1 || (w.Store.Tick+int64(r.phase))%every == 0
}

// updateMotion publishes whatever is new about one entity's motion.
func (w *worker) updateMotion(r *replica, now *pose, shape shape, class page.Class) {
	s := w.Store
	w.clamp(r, now)
	was := r.shape
	changed := (was ^ shape) & legShape
	m := move{id: r.id, class: class, reset: changed != 0}
	r.shape = shape
	if changed == faces && shape&routeOnly != 0 {
		w.changeFacing(r, now)
	} else if m.reset {
		w.restart(r, now, was)
	}
	if shape&placed != 0 && (!m.reset || shape&routeOnly != 0) {
		w.measure(r, now)
	}
	first := 0
	// Clients apply a tick's corrections before its plans, so none may build on a plan of the same tick.
	if now.route != nil && w.plan(r, now) {
		first = 1
	}
	for band := first; band < len(s.Bands); band++ {
		if shape&placed != 0 && r.settled&(1<<band) == 0 && w.due(r, band) && w.correct(r, now, &s.Legs[band][r.id], band, band) {
			r.settled |= 1 << band
		}
	}
	if all := uint8(1<<len(s.Bands) - 1); r.settled&all == all {
		r.settled = allBands
	}
	if m.place = was&published == 0 || class != r.class || class != page.Global && w.leavingCell(r, now); m.place {
		m.cell = s.Grid.CellOf(now.position.XY())
		now.center = s.Grid.Center(m.cell)
	}
	if m.place || m.reset {
		w.moved = append(w.moved, m)
	}
	if was&guarded != 0 && shape&guarded == 0 {
		w.setFacts(r, &page.Facts{})
	}
	if r.class, r.ticksUntilRecheck = class, 0; shape&(placed|routed) == placed {
		w.scheduleRecheck(r, now)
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
	return math.Abs(now.position.X-now.center.X) > half || math.Abs(now.position.Y-now.center.Y) > half
}

// clamp brings a pose within what a leg can hold. What is not a number keeps its last value.
func (w *worker) clamp(r *replica, now *pose) {
	position, heading := now.position, now.heading
	edge := wire.MaxPosition / 2 / w.Store.Format.Scale
	if within(position, edge) && heading*0 == 0 {
		return
	}
	bound := func(v, last float64) float64 {
		if math.IsNaN(v) {
			return last
		}
		return min(max(v, -edge), edge)
	}
	last := w.fromQuanta(r.last)
	now.position = geom.Vec3{X: bound(position.X, last.X), Y: bound(position.Y, last.Y), Z: bound(position.Z, last.Z)}
	if heading*0 != 0 {
		now.heading = (float64(r.heading) + 0.5) / wire.AnglesPerRadian
	}
	w.noteClamped(r.id, func() error {
		return fmt.Errorf("position %v, heading %v: both must be finite, and the position within ±%.4g", position, heading, edge)
	})
}

// changeFacing gives an entity's legs a heading of their own, or takes it away. They keep their
// motion, since a feed does this often, and a slow band would show the entity at rest for its interval.
func (w *worker) changeFacing(r *replica, now *pose) {
	s := w.Store
	s.Entities[r.id].Faces = r.shape&faces != 0
	w.dropPlans(r, now)
	for _, legs := range s.Legs {
		if leg := &legs[r.id]; !leg.Driven() {
			leg.Heading = wireAngle(now.heading)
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

// restart gives an entity new legs, at rest, that owe nothing to the old ones.
func (w *worker) restart(r *replica, now *pose, was shape) {
	s := w.Store
	e := &s.Entities[r.id]
	e.Placed, e.Faces = r.shape&placed != 0, r.shape&faces != 0
	w.dropPlans(r, now)
	if was&teleported != 0 {
		s.EnsureExtra(r.id).Teleported = s.Tick + 1
	}
	if was&published == 0 {
		r.phase = uint8((math.Float64bits(now.position.X) ^ math.Float64bits(now.position.Y)>>7) * 0x9e3779b97f4a7c15 >> 56)
	}
	for band := range s.Bands {
		s.Legs[band][r.id] = wire.Leg{Tick: s.Tick, Pos: w.snap(now.position, s.Format.Grains[band].Resting), Heading: wireAngle(now.heading)}
	}
	r.last, r.heading, r.vel, r.stepError = w.toQuanta(now.position), quantisedAngle(now.heading), [3]int32{}, [3]int16{}
	r.still, r.settled = restTicks, allBands
}

// measure works out how an entity moved in this tick, unless its route has told.
func (w *worker) measure(r *replica, now *pose) {
	at, heading := w.toQuanta(now.position), quantisedAngle(now.heading)
	last, step := toVec3(r.vel).Add(toVec3(r.stepError)), at.Sub(r.last)
	before, still := w.fromQuanta(last), at == r.last && heading == r.heading
	if r.shape&routeOnly != 0 {
		// The change came at once, but the next like it is likely seconds away.
		step, now.stepChange = w.toQuanta(now.step), now.step.Sub(before).Len()/float64(2*w.Store.Format.TickRate)
		if !still || r.still != restTicks {
			r.settled = 0
		}
		still, r.still = now.step == geom.Vec3{} && now.turn == 0, restTicks
	} else if now.plain == nil {
		// A sudden leap is more likely a change of place than of speed. If it is not, the next tick shows that.
		if now.step = w.fromQuanta(step); now.step.Len() > 4*before.Len()+10*w.Store.Bands[0].Tolerance {
			now.step = before
		}
		if now.stepChange = now.step.Sub(before).Len(); r.shape&faces == 0 || last.X == 0 && last.Y == 0 {
			now.turn = float64(int16(heading-r.heading)) / wire.AnglesPerRadian
		}
	}
	if r.still = min(r.still+1, restTicks); !still {
		r.still, r.settled = 0, 0
	}
	if !within(step, maxStep) {
		step = step.Scale(maxStep / step.Len())
	}
	r.last, r.heading, r.vel, r.stepError = at, heading, toInts[int32](step), [3]int16{}
}
