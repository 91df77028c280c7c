package steer

import (
	"math"
	"slices"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/nav"
	"github.com/dunlin-net/dunlin/steer/internal/course"
)

// fieldOf returns a field towards the order's goal, or nil while that is being worked out.
func (s *Steering) fieldOf(o *order, of *course.Ground) *nav.Field {
	p := s.planner
	i := slices.Index(p.aimed, of)
	if i < 0 {
		if i, p.aimed = len(p.aimed), append(p.aimed, of); i == len(p.fields) {
			p.fields = append(p.fields, new(nav.Field))
		}
		p.fields[i].AimAt(of.Mesh, o.to)
	}
	used, done := p.fields[i].Advance(s.left())
	if s.spent += used; !done {
		return nil
	}
	return p.fields[i]
}

// leadSteps is what it costs to look a ship up in a field and write its route.
const leadSteps = 8

// lead sends the next ship a few seconds along its own shortest path, which costs much less than
// its lane and its place. Those follow before it has to brake.
func (s *Steering) lead(o *order) bool {
	p := s.planner
	if p.next == len(o.ships) {
		return true
	}
	e := o.ships[p.next].ship
	h, route := s.helms.Get(e), s.routes.Get(e)
	if h == nil || h.round != s.round || h.order != o || h.plan != 0 || h.led || h.loose || h.disabled || h.stunned > s.time.Now || h.transit != nil {
		p.next++
		return false
	}
	from, to, fresh := h.at.Pos, o.to.Pos, true
	if h.ground.Mesh != nil {
		field := s.fieldOf(o, &h.ground.Ground)
		if field == nil {
			return false
		}
		to, fresh = field.Next(h.at).Pos, field.Mesh() == h.ground.Mesh
	}
	p.next, s.spent = p.next+1, s.spent+leadSteps
	const seconds = 6
	far, way := 2*h.limits().Braking(h.ship.MaxSpeed)+seconds*h.ship.MaxSpeed, to.Sub(from)
	if length := way.Len(); length > far {
		to = from.Add(way.Scale(far / length))
	}
	s.room.open(h, route)
	defer s.room.stow(h, route)
	h.way = append(h.way[:0], waypoint{at: h.ground.From(h.at, to), seenFrom: from, seen: fresh, time: never})
	h.ground.Hint(h.at)
	s.pilot.Hurried = true
	if h.led = s.turnAway(h, route); !h.led {
		h.way = h.way[:0]
	}
	s.pilot.Hurried = false
	return false
}

// trace finds the spine of the next cluster.
func (s *Steering) trace(o *order) bool {
	p := s.planner
	if p.next == len(o.group.Clusters) {
		return true
	}
	c := o.group.Clusters[p.next]
	path, done := s.path(o, c)
	if !done {
		return false
	}
	if path.Status == nav.None {
		path = standstill(path.Points, c.Leader)
	}
	p.points = path.Points
	c.Status, c.Fixed = path.Status, len(o.Via) > 0
	c.Lay(&path)
	if last := c.Last(); !o.target.IsZero() && !o.approach {
		depth := (math.Sqrt(float64(c.Size())) - 1) * o.group.Spacing
		last.Trim(max(0, last.Length()-max(0, o.distance+depth/2-last.End().Pos.Dist(o.to.Pos))))
	}
	o.group.Line(&p.scratch, c, p.margin)
	s.spent += searchSteps + len(c.Spine) + c.Size()/4
	p.next++
	return false
}

func (s *Steering) path(o *order, c *course.Cluster) (path nav.Path, done bool) {
	p, mesh := s.planner, c.Ground.Mesh
	switch {
	case mesh == nil || len(o.Via) > 0:
		c.Checked = mesh
		return given(o, c, p.points), true
	case len(o.group.Clusters) > manyClusters || len(p.aimed) > 0:
		field := s.fieldOf(o, c.Ground)
		if field == nil {
			return path, false
		}
		c.Checked = field.Mesh()
		return field.Path(c.Leader, p.points), true
	case p.search == nil:
		c.Checked = mesh
		p.search = s.room.startSearch(mesh, c.Leader, o.to)
	}
	used, done := p.search.Advance(s.left())
	if s.spent += used; done {
		path = p.search.Path(p.points)
		s.room.endSearch(&p.search)
	}
	return path, done
}

// given returns the path through the order's own points, each moved to the nearest ground, in a buffer's room.
func given(o *order, c *course.Cluster, buffer []geom.Vec2) nav.Path {
	c.Spine = append(c.Spine[:0], c.Leader)
	for i, at := range o.Via {
		c.Spine = append(c.Spine, c.Ground.Nearest(o.point(at, i)))
	}
	c.Spine = append(c.Spine, c.Ground.Nearest(o.to))
	*c.Ground.Steps += len(c.Spine)
	path := nav.Path{Points: buffer[:0], Status: nav.OK}
	for _, at := range c.Ground.Simplify(c.Spine, o.Leeway) {
		if path.Points = append(path.Points, at.Pos); c.Ground.Storeys() {
			path.Heights = append(path.Heights, at.Z)
		}
	}
	if mesh := c.Ground.Mesh; mesh != nil && !mesh.Reaches(c.Leader, o.to) {
		path.Status = nav.Partial
	}
	return path
}
