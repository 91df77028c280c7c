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
	search nav.Search
	course course.Course
	// ship is zero if no search is under way. The result is of use only if from, to and mesh still hold.
	ship     ecs.Entity
	from, to geom.Vec2
	mesh     *nav.Mesh
}

// startDetour begins the search for a lost ship, from where its route ends, unless another is under way.
func (s *Steering) startDetour(e ecs.Entity, h *helm, route *motion.Route) bool {
	d := &s.detour
	if !d.ship.IsZero() {
		return false
	}
	d.from, d.mesh = restingPlace(route), h.ground.Mesh
	m, c := h.course()
	i := h.planned
	for ; h.fetch(i); i++ {
		// A ship that starts on the far side of its cluster may be nearer to a later gate.
		if w := &h.way[i]; w.kind == place || w.kind == gate && (c == nil || c.Fixed || w.along > 2*c.Reach) {
			break
		}
	}
	if h.way = slices.Delete(h.way, h.planned, i); h.planned == len(h.way) {
		h.lost = false
		return false
	}
	if c != nil && !c.Fixed && !d.mesh.Reachable(d.from, h.way[h.planned].at) {
		h.goToPlace(h.planned, m)
	}
	d.ship, d.to = e, h.way[h.planned].at
	d.search.Start(d.mesh, d.from, d.to)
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
	h, route := s.helms.Get(d.ship), s.routes.Get(d.ship)
	d.ship = ecs.Entity{}
	if h == nil || route == nil || len(route.Legs()) == 0 || !h.lost || h.urgent || h.ground.Mesh != d.mesh || h.planned == len(h.way) ||
		h.way[h.planned].at != d.to || restingPlace(route) != d.from {
		return true
	}
	path, c := d.search.Path(d.course.Spine), &d.course
	if path.Status == nav.None {
		path.Points = append(path.Points, d.from, d.from)
	}
	c.Spine, c.Ground = path.Points, &h.ground.Ground
	c.Measure()
	c.Open(0, h.margin(), 0)
	i, before := h.planned, d.from
	for ; c.Gate(i-h.planned+1) != nil; i++ {
		at := c.Gate(i - h.planned + 1).Left
		h.way, before = slices.Insert(h.way, i, waypoint{at: at, seenFrom: before, seen: true, time: never}), at
	}
	end := &h.way[i]
	end.at, end.seenFrom, end.seen, h.lost = c.End(), before, true, false
	if path.Status != nav.OK && end.kind == place && h.result == Arrived {
		h.result = Blocked
	}
	return true
}
