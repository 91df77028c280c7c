package steer

import (
	"math"
	"slices"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/nav"
)

// Crossing is a unit's way over a link. It is a plain value.
type Crossing struct {
	Unit ecs.Entity
	Link nav.LinkID
	// From is where it sets off at the time Start, and To where it is at the time End.
	From, To   geom.Vec3
	Start, End float64
}

// Crossings returns those that began in the last step. The slice is valid until the next step.
func (s *Steering) Crossings() []Crossing { return s.crossings }

// transit is a crossing that is under way. The names of its fields are in saves.
type transit struct {
	Crossing Crossing
	Teleport bool
	Rise     float64
}

// leg returns the motion until the crossing's end.
func (t *transit) leg() motion.Leg {
	c := &t.Crossing
	if t.Teleport {
		return motion.Leg{Start: c.Start, Position: c.From}
	}
	seconds := c.End - c.Start
	return motion.Arc(c.Start, c.From, c.To, seconds, geom.Vec3{Z: -8 * t.Rise / (seconds * seconds)})
}

// cross sends a unit over a link, to an exit, if it is its turn, and reports whether that link is still there. Nothing stops it on the way.
func (s *Steering) cross(e ecs.Entity, b *helm, id nav.LinkID, exit nav.Point) (there bool) {
	link, there := b.ground.Mesh.Link(id)
	exit, open := b.ground.Mesh.Find(exit)
	if !there || !open {
		return false
	}
	speed := b.ship.MaxSpeed
	if ecs.Has[Separate](s.world, e) {
		// Each has to have left the exit before the next comes.
		if s.boarded[id] > s.time.Now {
			return true
		}
		s.boarded[id] = s.time.Now + 2*b.radius/speed + math.Sqrt(4*b.radius/b.ship.Accel)
	}
	s.room.lendDriver(b)
	b.velocity = geom.Vec2{}
	c := Crossing{Unit: e, Link: id, From: b.position(), To: b.position(), Start: s.time.Now}
	c.To.X, c.To.Y, c.End = exit.Pos.X, exit.Pos.Y, c.Start+max(link.Cost/speed, s.time.Delta/2)
	if z := b.ground.Mesh.HeightAt(exit); z != 0 || b.onFloor {
		c.To.Z = z
	}
	b.transit, s.crossings = &transit{c, link.Teleport, link.Rise}, append(s.crossings, c)
	return true
}

// board sends a unit that has come to the entrance of a link over that.
func (s *Steering) board(e ecs.Entity, h *helm, route *motion.Route) {
	passed := max(1, int(h.planned))
	if w := h.way[passed-1]; !s.cross(e, h, w.beyond.Entry, w.beyond.Spine[0]) {
		h.order.stale = true
	}
	if h.transit == nil {
		return
	}
	h.way, h.planned, h.boarding = slices.Delete(h.way, 0, passed), 0, false
	if s.loosen(h, route); route != nil {
		s.room.routes.Unpack(route)
		h.transit.writeRoute(route, h.heading)
	}
	h.hungry, h.landing = true, false
}

func (t *transit) writeRoute(route *motion.Route, heading float64) {
	leg := t.leg()
	leg.Heading = heading
	route.Clear()
	if route.Add(leg); !t.Teleport { // a teleport's end is not for clients to blend into
		route.Add(motion.Leg{Start: t.Crossing.End, Position: t.Crossing.To, Heading: heading})
	}
}

// carry moves a unit that is on a link, and reports whether that is over.
func (s *Steering) carry(e ecs.Entity, h *helm, p *motion.Position) (over bool) {
	t := h.transit
	if s.time.Now < t.Crossing.End {
		leg := t.leg()
		p.Vec3 = leg.PositionAt(s.time.Now)
		return false
	}
	if t.Teleport {
		ecs.Set(s.world, e, motion.Teleported{})
	}
	h.transit, h.at, h.z = nil, h.ground.Nearest(nav.At(t.Crossing.To)), t.Crossing.To.Z
	h.write(p)
	return true
}
