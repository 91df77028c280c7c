package publish

import (
	"math"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/page"
	"github.com/dunlin-net/dunlin/internal/wire"
	"github.com/dunlin-net/dunlin/lod"
	"github.com/dunlin-net/dunlin/motion"
)

// shape is which of the components that the publisher knows an entity had at the last tick.
type shape uint16

const (
	published shape = 1 << iota
	placed
	headed
	faces
	guarded
	routed
	// derived entities have a route and no position.
	derived
	// These are never a chunk's, so they take an entity off the common path.
	teleported
	stirred

	// A change in these cannot be sent as a correction.
	legShape = published | placed | headed | faces | routed | derived | teleported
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
	if ecs.ChunkHas[motion.Route](c) {
		s |= routed
	}
	if positioned := ecs.ChunkHas[motion.Position](c); positioned || s&routed != 0 {
		if s |= placed; !positioned {
			s |= derived | headed
		} else if ecs.ChunkHas[motion.Heading](c) {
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

// classes are those of a chunk's entities.
type classes struct {
	each []lod.Importance
	all  page.Class
}

func classesOf(c *ecs.Chunk, s shape) classes {
	if s&placed == 0 || ecs.ChunkHas[lod.AlwaysRelevant](c) {
		return classes{all: page.Global}
	}
	return classes{each: ecs.Column[lod.Importance](c)}
}

func (c *classes) of(row int) page.Class {
	if c.each == nil {
		return c.all
	}
	return min(max(c.each[row], lod.Minor), lod.Critical)
}

// detectMotion keeps a chunk's legs within tolerance, and its entities in the right pages.
func (w *worker) detectMotion(c *ecs.Chunk, rs []replica) {
	shape := shapeOf(c)
	if shape&routed != 0 {
		w.detectRoutes(c, rs, shape)
		return
	}
	positions, headings := ecs.Column[motion.Position](c), ecs.Column[motion.Heading](c)
	plain, classes := ecs.Column[motion.Plain](c), classesOf(c, shape)
	s := w.Store
	scale, half := s.Format.Scale, s.Grid.Size/2+s.Grid.Slack
	if classes.all == page.Global {
		half = math.Inf(1)
	}
	legs, tick := s.Legs[0], s.Tick
	// For most entities on most ticks, all there is to do is see that the leg still holds.
	common := shape&placed != 0 && (shape&headed == 0 || shape&faces != 0) && plain == nil
	for i := range rs {
		r, class := &rs[i], classes.of(i)
		if common && r.shape == shape && r.class == class {
			p, leg := positions[i].Vec3, &legs[r.id]
			if p != r.position && leg.Vel[0]|leg.Vel[1] != 0 && straightMiss(leg, p, scale, tick) <= w.limit(r, 0) &&
				math.Abs(p.X-r.center.X) <= half && math.Abs(p.Y-r.center.Y) <= half && (len(s.Bands) == 1 || w.farLegsHold(r, p)) {
				r.step = [3]float32{float32(p.X - r.position.X), float32(p.Y - r.position.Y), float32(p.Z - r.position.Z)}
				r.position, r.still, r.settled = p, 0, 0
				if headings != nil {
					r.heading = float32(headings[i].Angle)
				}
				continue
			}
		}
		var now pose
		if shape&placed != 0 {
			now.position = positions[i].Vec3
		}
		if shape&headed != 0 {
			now.heading = float32(headings[i].Angle)
		}
		if plain != nil {
			now.plain = &plain[i]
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

	plain    *motion.Plain
	route    *motion.Route
	follower *follower
	// underWay says that the route moves it, even if it was still until now.
	underWay bool
}

// limit returns the square of how far a band's leg may be off, in position units.
func (w *worker) limit(r *replica, band int) float64 { return w.limits[r.veiled&1][band] }

// miss returns the square of the distance between a leg and a position, in position units.
func miss(l *wire.Leg, p geom.Vec3, scale float64, tick int64) float64 {
	if l.Driven() {
		p = p.Sub(l.Sweep(tick - l.Tick).Scale(1 / scale))
	}
	return straightMiss(l, p, scale, tick)
}

func straightMiss(l *wire.Leg, p geom.Vec3, scale float64, tick int64) float64 {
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
		if leg := &s.Legs[band][r.id]; leg.Vel[0]|leg.Vel[1] == 0 || straightMiss(leg, p, s.Format.Scale, s.Tick) > w.limit(r, band) {
			return false
		}
	}
	return true
}
