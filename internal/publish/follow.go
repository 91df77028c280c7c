package publish

import (
	"fmt"
	"math"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/page"
	"github.com/dunlin-net/dunlin/internal/wire"
)

// follow is the whole of what detectMotion does for one entity.
func (w *worker) follow(r *replica, now *pose, shape shape, class page.Class) {
	s := w.Store
	w.clamp(r, now)
	was := r.shape
	m := move{id: r.id, class: class, reset: (was^shape)&legShape != 0}
	if r.shape = shape; m.reset {
		w.restart(r, now, was)
	}
	if shape&derived != 0 {
		w.measureRoute(r, now)
	} else if !m.reset && shape&placed != 0 {
		w.measure(r, now)
	}
	if now.route != nil {
		w.plan(r, now)
	}
	for band := range s.Bands {
		if shape&placed != 0 && r.settled&(1<<band) == 0 && w.due(r, band) {
			w.correct(r, now, band)
		}
	}
	if all := uint8(1<<len(s.Bands) - 1); r.settled&all == all {
		r.settled = allBands
	}
	half := s.Grid.Size/2 + s.Grid.Slack
	strayed := math.Abs(now.position.X-r.center.X) > half || math.Abs(now.position.Y-r.center.Y) > half
	if m.place = was&published == 0 || class != r.class || strayed && class != page.Global; m.place {
		m.cell = s.Grid.CellOf(now.position.XY())
		r.center = s.Grid.Center(m.cell)
	}
	if m.place || m.reset {
		w.moved = append(w.moved, m)
	}
	if was&guarded != 0 && shape&guarded == 0 {
		w.setFacts(r, &page.Facts{})
	}
	r.position, r.heading, r.class = now.position, now.heading, class
}

// clamp brings a pose within what a leg can hold. What is not a number keeps its last value.
func (w *worker) clamp(r *replica, now *pose) {
	position, heading := now.position, now.heading
	edge := wire.MaxPosition / 2 / w.Store.Format.Scale
	within := func(v, last float64) float64 {
		if math.IsNaN(v) {
			return last
		}
		return min(max(v, -edge), edge)
	}
	p := &now.position
	p.X, p.Y, p.Z = within(p.X, r.position.X), within(p.Y, r.position.Y), within(p.Z, r.position.Z)
	if now.heading*0 != 0 {
		now.heading = r.heading
	}
	if now.position != position || now.heading != heading {
		w.flaw(r.id, func() error {
			return fmt.Errorf("position %v, heading %v: both must be finite, and the position within ±%.4g", position, heading, edge)
		})
	}
}

// restart gives an entity new legs, at rest, that owe nothing to the old ones.
func (w *worker) restart(r *replica, now *pose, was shape) {
	s := w.Store
	e := &s.Entities[r.id]
	e.Placed, e.Faces = r.shape&placed != 0, r.shape&faces != 0
	if e.Plans != nil {
		*e.Plans = (*e.Plans)[:0]
	}
	if now.follower != nil {
		now.follower.planned = unplanned
	}
	if was&teleported != 0 {
		e.Teleported = s.Tick
	}
	if was&published == 0 {
		r.phase = uint8((math.Float64bits(now.position.X) ^ math.Float64bits(now.position.Y)>>7) * 0x9e3779b97f4a7c15 >> 56)
	}
	for band := range s.Bands {
		s.Legs[band][r.id] = wire.Leg{Tick: s.Tick, Pos: w.snap(now.position, s.Format.Grains[band].Resting), Heading: angle(now.heading)}
	}
	r.step, r.still, r.settled = [3]float32{}, restTicks, allBands
}

// measure works out how an entity moved in this tick.
func (w *worker) measure(r *replica, now *pose) {
	last := geom.Vec3{X: float64(r.step[0]), Y: float64(r.step[1]), Z: float64(r.step[2])}
	step := now.position.Sub(r.position)
	r.step = [3]float32{float32(step.X), float32(step.Y), float32(step.Z)}
	// A sudden leap is more likely a change of place than of speed. If it is not, the next tick shows that.
	if step.Len() > 4*last.Len()+10*w.Store.Bands[0].Tolerance {
		step = last
	}
	now.step, now.swerve = step, step.Sub(last).Len()
	if now.heading != r.heading {
		now.turn = float32(geom.WrapAngle(float64(now.heading - r.heading)))
	}
	if now.plain != nil {
		now.step, now.turn = geom.Vec3{}, 0
	}
	if now.position == r.position && now.heading == r.heading {
		r.still = min(r.still+1, restTicks)
	} else {
		r.still, r.settled = 0, 0
	}
}
