package steer

import (
	"cmp"
	"math"
	"slices"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/nav"
	"github.com/dunlin-net/dunlin/steer/internal/course"
)

// planner works on one order at a time, in stages that go on from tick to tick.
type planner struct {
	queue []*order
	stage stage
	// next is how far the stage has got, in members or clusters.
	next int
	// fields are the grounds whose field has been aimed at the goal.
	fields    []*ground
	search    nav.Search
	searching bool
	waited    bool
	// changes is Steering.changes as the order's planning began, and margin the largest of its ships'.
	changes int
	margin  float64
	scratch course.Scratch
}

type stage uint8

const (
	checking  stage = iota // whether the plan still holds on a changed mesh
	gathering              // where the ships start
	leading                // a first stretch for each ship of a very large order
	splitting              // into clusters
	tracing                // a path for each cluster
	placing                // the formation
	planned
)

const (
	// manyShips is more than can be planned for in a tick or two.
	manyShips = 1000
	// manyClusters is how many searches cost about as much as a field.
	manyClusters = 32
)

// review queues an order that ships are carrying out, if it needs planning.
func (s *Steering) review(o *order) {
	if !o.target.IsZero() && !s.track(o) {
		return
	}
	if o.stale {
		o.ready = false
	}
	if !o.queued && (o.stale || o.checked != s.changes) {
		o.queued, s.planner.queue = true, append(s.planner.queue, o)
	}
}

// track notes when what is followed has moved enough to plan again, and reports whether it is still there.
func (s *Steering) track(o *order) bool {
	at := s.positions.Get(o.target)
	if at == nil {
		for _, m := range o.ships {
			if h := s.helms.Get(m.ship); h != nil && h.order == o {
				s.conclude(m.ship, h, Blocked)
			}
		}
		return false
	}
	if !o.ready || !finite(at.XY()) || s.time.Now < o.planned+1 || len(o.group.Clusters) == 0 {
		return true
	}
	// From afar, a small move makes no difference yet. Each new plan costs bytes.
	nearest := math.Inf(1)
	for _, m := range o.ships {
		if h := s.helms.Get(m.ship); h != nil && h.order == o {
			nearest = min(nearest, h.at.Pos.Sub(o.to).Len())
		}
	}
	o.planned = s.time.Now
	o.stale = o.stale || at.XY().Sub(o.to).Len() > max(o.group.Spacing/2, nearest/4)
	return true
}

func (s *Steering) planOrders() {
	p := &s.planner
	for len(p.queue) > 0 && s.left() > 0 {
		o := p.queue[0]
		switch {
		case o.round != s.round: // no ship is left on it
			o.stale = o.stale || !o.ready
		case s.bulky(o) && !p.waited:
			p.waited = true
			return
		case !s.work(o):
			continue
		case p.stage != planned:
			p.stage, p.next = p.stage+1, 0
			continue
		}
		o.queued, p.queue = false, slices.Delete(p.queue, 0, 1)
		p.stage, p.next, p.searching = checking, 0, false
	}
}

// bulky reports whether the next piece of work may not fit in what is left of the tick.
// Such a piece waits for the next tick, but only once.
func (s *Steering) bulky(o *order) bool {
	p := &s.planner
	whole := p.stage == gathering || p.stage == placing || p.stage == splitting && p.next == 0
	return whole && s.left() < min(2*len(o.ships), s.options.Budget/2)
}

// work does a piece of the present stage, and reports whether that is over.
func (s *Steering) work(o *order) bool {
	p := &s.planner
	p.waited = false
	switch p.stage {
	case checking:
		return s.recheck(o)
	case gathering:
		s.gather(o)
	case leading:
		return len(o.ships) <= manyShips || len(o.Via) > 0 || !o.target.IsZero() || s.lead(o)
	case splitting:
		if p.next == 0 {
			o.group.Begin(&p.scratch)
			s.spent += len(o.ships) / 2
		}
		p.next = o.group.Split(&p.scratch, p.next)
		return p.next == len(o.ships)
	case tracing:
		return s.trace(o)
	case placing:
		if p.next++; !o.group.Place(&p.scratch, o.Face, p.next-1) {
			return false
		}
		o.plan, o.ready, o.planned = o.plan+1, !o.stale, s.time.Now
		for _, m := range o.ships {
			if h := s.helms.Get(m.ship); h != nil && h.order == o && h.ground != nil && s.routes.Get(m.ship) != nil {
				s.due = append(s.due, m.ship)
			}
		}
	case planned:
		o.checked = p.changes
	}
	return true
}

// recheck looks at the next cluster's path, and at the end at the places.
func (s *Steering) recheck(o *order) bool {
	p := &s.planner
	if p.next == 0 {
		p.changes = s.changes
	}
	if o.stale || !o.ready {
		return true
	}
	if p.next < len(o.group.Clusters) {
		c := o.group.Clusters[p.next]
		p.next++
		s.spent += 4 * len(c.Spine)
		mesh := c.Ground.Mesh
		o.stale = !c.Fixed && !mesh.Walkable(c.Spine) || c.Status != nav.OK && mesh.Reachable(c.End(), o.to)
		return false
	}
	s.spent += len(o.ships)
	for i := range o.group.Members {
		if m := &o.group.Members[i]; m.Ground != nil && !o.ships[i].done {
			_, on := m.Ground.Mesh.Locate(m.Place)
			o.stale = o.stale || !on
		}
	}
	if !o.stale {
		p.stage = planned
	}
	return true
}

// gather finds where each ship will begin the order.
func (s *Steering) gather(o *order) {
	p, g := &s.planner, &o.group
	o.stale, o.ready, p.changes, p.margin, p.fields = false, false, s.changes, 0, p.fields[:0]
	if at := s.positions.Get(o.target); at != nil && finite(at.XY()) {
		o.to = at.XY()
	}
	g.Members = slices.Grow(g.Members[:0], len(o.ships))[:len(o.ships)]
	radius := 0.0
	for i := range o.ships {
		m, h := &g.Members[i], s.helms.Get(o.ships[i].ship)
		*m, o.ships[i].done = course.Member{}, false
		if h == nil || h.ground == nil {
			continue
		}
		if start, ok := h.startOf(o); ok {
			m.Ground, m.Start, m.Radius = &h.ground.Ground, start, h.radius
			radius, p.margin = max(radius, h.radius), max(p.margin, h.margin())
		}
	}
	g.Spacing, o.Leeway = max(cmp.Or(o.Spacing, 4*radius), 2*radius), cmp.Or(o.Leeway, radius)
	s.spent += len(o.ships) / 2
}

// startOf returns where a ship will begin an order. ok is false if it no longer has it.
func (h *helm) startOf(o *order) (start nav.Point, ok bool) {
	if h.order == o {
		return h.at, true
	}
	i := slices.IndexFunc(h.tickets, func(t ticket) bool { return t.order.id == o.id })
	if i < 0 {
		return start, false
	}
	before := ticket{o.before, h.tickets[i].index}
	if h.tickets[i].order == o {
		before = h.tickets[i-1]
	}
	if b := before.order; b.ready && b.group.Members[before.index].Ground != nil {
		return h.ground.Nearest(b.group.Members[before.index].Place), true
	}
	return h.ground.Nearest(before.order.to), true
}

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

// lead sends the next ship a few seconds along its own shortest path, which costs much less than
// its lane and its place. Those follow before it has to brake.
func (s *Steering) lead(o *order) bool {
	p := &s.planner
	if p.next == len(o.ships) {
		return true
	}
	e := o.ships[p.next].ship
	h, route := s.helms.Get(e), s.routes.Get(e)
	if h == nil || route == nil || h.order != o || h.ground == nil || h.plan != 0 || h.led || h.disabled || h.stunned > s.time.Now {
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
	p.next++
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
