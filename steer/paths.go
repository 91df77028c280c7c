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
	p := &s.planner
	g := s.grounds[slices.IndexFunc(s.grounds, func(g *ground) bool { return &g.Ground == of })]
	if !slices.Contains(p.fields, g) {
		p.fields = append(p.fields, g)
		g.field.Aim(g.Mesh, o.to)
	}
	used, done := g.field.Advance(s.left())
	if s.spent += used; !done {
		return nil
	}
	return &g.field
}

// leadSteps is what it costs to look a ship up in a field and write its route.
const leadSteps = 8

// lead sends the next ship a few seconds along its own shortest path, which costs much less than
// its lane and its place. Those follow before it has to brake.
func (s *Steering) lead(o *order) bool {
	p := &s.planner
	if p.next == len(o.ships) {
		return true
	}
	e := o.ships[p.next].ship
	h, route := s.helms.Get(e), s.routes.Get(e)
	if h == nil || h.round != s.round || h.order != o || h.plan != 0 || h.led || h.disabled || h.stunned > s.time.Now {
		p.next++
		return false
	}
	from, to, fresh := h.at.Pos, o.to, true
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
	h.way = append(h.way[:0], waypoint{at: to, seenFrom: from, seen: fresh, time: never})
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
	p := &s.planner
	if p.next == len(o.group.Clusters) {
		return true
	}
	c := o.group.Clusters[p.next]
	path, done := s.path(o, c)
	if !done {
		return false
	}
	if path.Status == nav.None {
		path.Points = append(path.Points[:0], c.Leader.Pos, c.Leader.Pos)
	}
	c.Spine, c.Status, c.Fixed = path.Points, path.Status, len(o.Via) > 0
	c.Measure()
	if !o.target.IsZero() {
		depth := (math.Sqrt(float64(c.Size())) - 1) * o.group.Spacing
		c.Trim(max(0, c.Length()-max(0, o.distance+depth/2-c.End().Sub(o.to).Len())))
	}
	o.group.Line(c, p.margin)
	s.spent += searchSteps + len(c.Spine) + c.Size()/4
	p.next++
	return false
}

func (s *Steering) path(o *order, c *course.Cluster) (path nav.Path, done bool) {
	p, mesh := &s.planner, c.Ground.Mesh
	switch {
	case mesh == nil || len(o.Via) > 0:
		return given(o, c), true
	case len(o.group.Clusters) > manyClusters || len(p.fields) > 0:
		field := s.fieldOf(o, c.Ground)
		if field == nil {
			return path, false
		}
		return field.Path(c.Leader, reserve(c.Spine, 16)), true
	case !p.searching:
		p.search.Start(mesh, c.Leader.Pos, o.to)
	}
	used, done := p.search.Advance(s.left())
	s.spent, p.searching = s.spent+used, !done
	return p.search.Path(c.Spine), done
}

// given returns the path through the order's own points, each moved to the nearest ground.
func given(o *order, c *course.Cluster) nav.Path {
	path := nav.Path{Points: append(c.Spine[:0], c.Leader.Pos), Status: nav.OK}
	for _, list := range [...][]geom.Vec2{o.Via, {o.to}} {
		for _, at := range list {
			path.Points = append(path.Points, c.Ground.Nearest(at).Pos)
		}
	}
	*c.Ground.Steps += len(path.Points)
	path.Points = c.Ground.Simplify(path.Points, o.Leeway)
	if mesh := c.Ground.Mesh; mesh != nil && !mesh.Reachable(c.Leader.Pos, o.to) {
		path.Status = nav.Partial
	}
	return path
}
