package steer

import (
	"slices"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/nav"
	"github.com/dunlin-net/dunlin/steer/internal/course"
)

// detour is the search for a ship that cannot see its next waypoint, because it was pushed, or
// because something small lies across its lane. There is one at a time.
type detour struct {
	search *nav.Search
	course course.Course
	round  course.Ground
	// ship is zero if no search is under way. The result is of use only if from, to and mesh still hold.
	ship     ecs.Entity
	from, to nav.Point
	// mesh is base, unless it is for a way round a jam.
	mesh, base *nav.Mesh
	points     []geom.Vec2
}

// startDetour begins the search for a lost ship, from where its route ends, unless another is under way.
func (s *Steering) startDetour(e ecs.Entity, h *helm, route *motion.Route) bool {
	d := &s.detour
	if !d.ship.IsZero() {
		return false
	}
	m, c := h.course()
	if h.jammed {
		return s.startWayRound(e, h, m)
	}
	d.from, d.mesh, d.base = s.restingPlace(h, route), h.ground.Mesh, h.ground.Mesh
	if h.view != nil {
		h.jammed = true
		return s.startWayRound(e, h, m)
	}
	i := int(h.planned)
	for ; h.fetch(i); i++ {
		// A ship that starts on the far side of its cluster may be nearer to a later gate.
		if w := &h.way[i]; w.kind == place || w.onCourse() && (w.kind == entrance || c == nil || c.Fixed || w.stage > 0 || w.along > 2*c.Reach) && (c == nil || c.Fixed || d.mesh.Reaches(d.from, w.at)) {
			break
		}
	}
	if h.way = slices.Delete(h.way, int(h.planned), i); !h.hasUnplanned() {
		h.lost = false
		return false
	}
	d.ship, d.to = e, h.way[h.planned].at
	d.search = s.room.startSearch(d.mesh, d.from, d.to)
	s.spent += searchSteps
	return true
}

// startWayRound begins the search for a unit's way to its place, past those who stand in its way.
func (s *Steering) startWayRound(e ecs.Entity, h *helm, m *course.Member) bool {
	d := &s.detour
	if m == nil || h.ground.Mesh == nil { // in open space, it can only slide along them
		h.jammed, h.lost, h.waiting, h.retry = false, false, m != nil, s.time.Now+jamLife
		return false
	}
	if d.mesh, d.base = s.meshRound(h), h.ground.Mesh; d.mesh == nil {
		return false
	}
	d.from, _ = d.mesh.Escape(h.at)
	d.ship, d.to = e, m.Place
	d.search = s.room.startSearch(d.mesh, d.from, d.to)
	s.spent += searchSteps
	return true
}

// searchSteps is what it costs to begin a search and to read its result.
const searchSteps = 16

// searchDetour goes on with the search until so many steps are spent, and reports whether it is over.
func (s *Steering) searchDetour(until int) bool {
	d := &s.detour
	if d.ship.IsZero() {
		return true
	}
	used, done := d.search.Advance(max(1, until-s.spent))
	if s.spent += used; !done {
		return false
	}
	defer s.room.endSearch(&d.search)
	e, h := d.ship, s.helms.Get(d.ship)
	if d.ship = (ecs.Entity{}); h == nil || h.round != s.round || !h.lost || h.urgent || h.transit != nil || h.ground.Mesh != d.base {
		return true
	}
	s.room.lendDriver(h)
	path := d.search.Path(d.points)
	switch d.points = path.Points; {
	case h.jammed:
		if m, _ := h.course(); m == nil || m.Place != d.to || !s.goRound(h, &path, d.mesh, d.to) {
			return true
		}
	case !h.hasUnplanned() || h.way[h.planned].at != d.to || d.mesh != d.base:
		return true
	case !h.loose && s.restingPlace(h, s.routeOf(e, h)).Pos != d.from.Pos:
		return true
	}
	if path.Status == nav.None {
		path = standstill(path.Points, d.from)
	}
	d.points, d.course.Ground = path.Points, &h.ground.Ground
	if h.view != nil {
		d.round = course.Ground{Mesh: h.view, Steps: &s.spent}
		d.course.Ground = &d.round
	}
	d.course.Lay(&path)
	margin := h.margin()
	if h.loose && h.calm < 1 {
		margin = 0 // a crowd needs all of a gap
	}
	d.course.Open(0, margin, 0)
	i, before := int(h.planned), d.from.Pos
	insert := func(w waypoint) {
		w.seenFrom, w.seen = before, true
		h.way, i, before = slices.Insert(h.way, i, w), i+1, w.at.Pos
	}
	for c := &d.course; c != nil; c = c.Next {
		for k := 1; c.Gate(k) != nil; k++ {
			insert(waypoint{at: c.Gate(k).Left, time: never})
		}
		if c.Next != nil {
			insert(entranceOf(c))
			before = c.Next.Spine[0].Pos
		}
	}
	end := &h.way[i]
	if h.lost, h.blinded, h.hungry = false, false, true; h.view != nil {
		return true
	}
	end.at, end.seenFrom, end.seen = d.course.Last().End(), before, true
	// A place that has been built on is not a way that is cut.
	if path.Status != nav.OK && end.kind == place && h.result == Arrived && !d.mesh.Reaches(end.at, h.order.to) {
		h.result = Blocked
	}
	return true
}

// standstill returns the path that stays at a point, in a buffer's room.
func standstill(buffer []geom.Vec2, at nav.Point) nav.Path {
	p := nav.Path{Points: append(buffer[:0], at.Pos, at.Pos)}
	if at.Z != 0 {
		p.Heights = []float64{at.Z, at.Z}
	}
	return p
}
