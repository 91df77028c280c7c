package publish

import (
	"fmt"
	"math"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/page"
	"github.com/dunlin-net/dunlin/internal/wire"
	"github.com/dunlin-net/dunlin/lod"
	"github.com/dunlin-net/dunlin/motion"
)

// shape is which of the components that the publisher knows an entity had at the last tick.
type shape uint8

const (
	published shape = 1 << iota
	placed
	headed
	faces
	guarded
	// teleported is never a chunk's, so it takes an entity off the common path.
	teleported

	// A change in these cannot be sent as a correction.
	legShape = published | placed | headed | faces | teleported
)

// restTicks is how long an entity must be still before its exact pose is sent.
const restTicks = 4

// Teleport has clients show an entity's next position at once, and no way there.
func (p *Publisher) Teleport(e ecs.Entity) {
	if r := p.replicas.Get(e); r != nil {
		r.shape |= teleported
	}
}

func shapeOf(c *ecs.Chunk) shape {
	s := published
	if ecs.ChunkHas[motion.Position](c) {
		s |= placed
		if ecs.ChunkHas[motion.Heading](c) {
			s |= headed
		}
		if ecs.ChunkHas[motion.FaceVelocity](c) {
			s |= faces
		}
	}
	if hasFacts(c) {
		s |= guarded
	}
	return s
}

// detectMotion keeps a chunk's legs within tolerance, and its entities in the right pages.
func (w *worker) detectMotion(c *ecs.Chunk, rs []replica) {
	shape := shapeOf(c)
	positions, headings := ecs.Column[motion.Position](c), ecs.Column[motion.Heading](c)
	importances := ecs.Column[lod.Importance](c)
	class := lod.Normal
	if shape&placed == 0 || ecs.ChunkHas[lod.AlwaysRelevant](c) {
		class, importances = page.Global, nil
	}
	s := w.Store
	scale, half := s.Format.Scale, s.Grid.Size/2+s.Grid.Slack
	if class == page.Global {
		half = math.Inf(1)
	}
	legs, limit, tick := s.Legs[0], w.limit(0), s.Tick
	// For most entities on most ticks, all there is to do is see that the leg still holds.
	common := shape&placed != 0 && (shape&headed == 0 || shape&faces != 0)
	for i := range rs {
		r := &rs[i]
		if importances != nil {
			class = min(max(importances[i], lod.Minor), lod.Critical)
		}
		var now pose
		if shape&placed != 0 {
			now.position = positions[i].Vec3
		}
		if common && r.shape == shape && r.class == class {
			p, leg := now.position, &legs[r.id]
			if p != r.position && leg.Vel[0]|leg.Vel[1] != 0 && miss(leg, p, scale, tick) <= limit &&
				math.Abs(p.X-r.center.X) <= half && math.Abs(p.Y-r.center.Y) <= half && (len(s.Bands) == 1 || w.farLegsHold(r, p)) {
				r.step = [3]float32{float32(p.X - r.position.X), float32(p.Y - r.position.Y), float32(p.Z - r.position.Z)}
				r.position, r.still, r.settled = p, 0, 0
				if headings != nil {
					r.heading = float32(headings[i].Angle)
				}
				continue
			}
		}
		if shape&headed != 0 {
			now.heading = float32(headings[i].Angle)
		}
		if r.shape != shape || r.class != class || now.position != r.position || now.heading != r.heading || r.settled != allBands {
			w.follow(r, &now, shape, class)
		}
	}
}

const allBands = 1<<wire.MaxBands - 1

// pose is an entity's true state in this tick, and its change since the last.
type pose struct {
	position, step geom.Vec3
	heading, turn  float32
	// swerve is how much step differs from the last one.
	swerve float64
}

// limit returns the square of a band's tolerance, in position units, less what rounding could add.
func (w *worker) limit(band int) float64 {
	units := w.Store.Bands[band].Tolerance * w.Store.Format.Scale * 0.9999
	return units * units
}

// miss returns the square of the distance between a leg and a position, in position units.
func miss(l *wire.Leg, p geom.Vec3, scale float64, tick int64) float64 {
	age := tick - l.Tick
	x := p.X*scale - float64(l.Pos[0]+int64(l.Vel[0])*age)
	y := p.Y*scale - float64(l.Pos[1]+int64(l.Vel[1])*age)
	z := p.Z*scale - float64(l.Pos[2]+int64(l.Vel[2])*age)
	return x*x + y*y + z*z
}

func (w *worker) due(r *replica, band int) bool {
	every := w.Store.Bands[band].Every
	return every == 1 || (w.Store.Tick+int64(r.phase))%every == 0
}

func (w *worker) farLegsHold(r *replica, p geom.Vec3) bool {
	s := w.Store
	for band := 1; band < len(s.Bands); band++ {
		if !w.due(r, band) {
			continue
		}
		if leg := &s.Legs[band][r.id]; leg.Vel[0]|leg.Vel[1] == 0 || miss(leg, p, s.Format.Scale, s.Tick) > w.limit(band) {
			return false
		}
	}
	return true
}

// follow is the whole of what detectMotion does for one entity.
func (w *worker) follow(r *replica, now *pose, shape shape, class page.Class) {
	s := w.Store
	w.clamp(r, now)
	m := move{id: r.id, class: class, reset: (r.shape^shape)&legShape != 0}
	if m.reset {
		w.restart(r, now, shape)
	} else if shape&placed != 0 {
		w.measure(r, now)
		for band := range s.Bands {
			if r.settled&(1<<band) == 0 && w.due(r, band) {
				w.correct(r, now, band)
			}
		}
		if r.settled == 1<<len(s.Bands)-1 {
			r.settled = allBands
		}
	}
	half := s.Grid.Size/2 + s.Grid.Slack
	strayed := math.Abs(now.position.X-r.center.X) > half || math.Abs(now.position.Y-r.center.Y) > half
	if m.place = r.shape&published == 0 || class != r.class || strayed && class != page.Global; m.place {
		m.cell = s.Grid.CellOf(now.position.XY())
		r.center = s.Grid.Center(m.cell)
	}
	if m.place || m.reset {
		w.moved = append(w.moved, m)
	}
	if r.shape&guarded != 0 && shape&guarded == 0 {
		w.setFacts(r.id, &page.Facts{})
	}
	r.position, r.heading, r.shape, r.class = now.position, now.heading, shape, class
}

// clamp brings a pose within what a leg can hold. What is not a number keeps its last value.
func (w *worker) clamp(r *replica, now *pose) {
	was := *now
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
	if *now != was {
		w.flaw(r.id, func() error {
			return fmt.Errorf("position %v, heading %v: both must be finite, and the position within ±%.4g", was.position, was.heading, edge)
		})
	}
}

// restart gives an entity new legs, at rest, that owe nothing to the old ones.
func (w *worker) restart(r *replica, now *pose, shape shape) {
	s := w.Store
	e := &s.Entities[r.id]
	e.Placed, e.Faces = shape&placed != 0, shape&faces != 0
	if r.shape&teleported != 0 {
		e.Teleported = s.Tick
	}
	if r.shape&published == 0 {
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
	if now.position == r.position && now.heading == r.heading {
		r.still = min(r.still+1, restTicks)
	} else {
		r.still, r.settled = 0, 0
	}
}
