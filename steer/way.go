package steer

import (
	"math"
	"slices"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/nav"
	"github.com/dunlin-net/dunlin/steer/internal/course"
	"github.com/dunlin-net/dunlin/steer/internal/pilot"
)

// waypoint is a point for the pilot to reach.
type waypoint struct {
	at nav.Point
	// seenFrom is a point from which the line to it is known to be clear, if seen.
	seenFrom geom.Vec2
	// time is when the route passes it, or else infinite.
	time float64
	// beyond is, for an entrance, the course on the other side of its link.
	beyond *course.Course
	// along and stage are where on the course a gate or an entrance is. They are zero for those of a detour.
	along float64
	stage int32
	kind  kind
	seen  bool
}

func (w *waypoint) progress() course.Progress {
	return course.Progress{Stage: int(w.stage), Along: w.along}
}

// onCourse reports whether it is the course's own, and not a detour's.
func (w *waypoint) onCourse() bool {
	return w.kind == gate || w.kind == entrance && w.progress() != course.Progress{}
}

// stops reports whether the route has to end at the waypoint.
func (w *waypoint) stops() bool { return w.kind == place || w.kind == entrance }

type kind uint8

const (
	bend     kind = iota // only a means to get to a later waypoint
	gate                 // the ship's lane through a gate
	place                // the end
	entrance             // of a link
)

var never = math.Inf(1)

// hair is how many radii rounding may put a route along a wall inside it.
const hair = 1e-6

// trySteps is what it costs to simulate a manoeuvre, in the steps of a search.
const trySteps = 4

// course returns the ship's part in the plan that it follows, or nils if that plan is gone.
func (h *helm) course() (*course.Member, *course.Cluster) {
	if o := h.order; o != nil && o.ready && o.plan == h.plan {
		if m := &o.group.Members[h.tickets[0].index]; m.Ground != nil {
			return m, o.group.Clusters[m.Cluster]
		}
	}
	return nil, nil
}

// hasUnplanned reports whether there are waypoints that the route does not lead past yet.
func (h *helm) hasUnplanned() bool { return int(h.planned) < len(h.way) }

// pilotFor readies the pilot for a ship that is, or will be, at a point.
func (s *Steering) pilotFor(h *helm, at nav.Point) *pilot.Pilot {
	if h.ground.Storeys() {
		h.ground.Hint(at)
		h.ground.Goal = at
	}
	s.pilot.Limits, s.pilot.Radius, s.pilot.Ground = h.limits(), h.radius, nil
	if h.ground.Mesh != nil {
		s.pilot.Ground = &h.ground.Ground
	}
	return &s.pilot
}

func (s *Steering) needsPlanning(h *helm) bool {
	o := h.order
	switch {
	case h.transit != nil:
		return false
	case h.suspect:
		return true
	case h.disabled || h.stunned > s.time.Now:
		return false
	case o == nil:
		return h.urgent && !h.loose
	case o.ready && o.plan != h.plan:
		return true
	case h.loose:
		h.hungry = h.hungry || len(h.way) < 2 && h.gate != 0
		return !h.direct && o.ready && (h.hungry || h.lost || h.free() && len(h.way) > 0)
	}
	wanted := h.urgent || !h.finished && !h.boarding && h.brake < s.time.Now+lookahead
	return wanted && (o.ready || h.hasUnplanned())
}

// notice takes in this tick's changes to a ship's ground.
func (h *helm) notice(route *motion.Route, now float64) {
	if h.distrust(); h.loose {
		h.view = nil
		return
	}
	even := !h.ground.varied && (h.driver == nil || len(h.shares) == 0)
	for _, change := range h.ground.changes {
		if !change.Closes && (change.Link || even) {
			continue
		}
		from := h.at.Pos
		h.suspect = h.suspect || change.Distance(from, from) == 0
		for i := route.Index(now); i < route.Len()-1 && !h.suspect; i++ {
			to, bulge := route.Leg(i+1).Position.XY(), h.aside().Len()
			if route.Leg(i).TurnRate != 0 {
				bulge += from.Dist(to)
			}
			h.suspect, from = change.Distance(from, to) <= bulge, to
		}
	}
}

// distrust forgets which lines were clear, since the mesh may be another one now.
func (h *helm) distrust() {
	for i := range h.way {
		h.way[i].seen = false
	}
}

// verify checks a route against a changed mesh.
func (s *Steering) verify(h *helm, route *motion.Route) {
	h.suspect = false
	s.spent++
	legs, now, p := route.Legs(), s.time.Now, s.pilotFor(h, h.at)
	if at := h.ground.From(h.at, state(route, now).Position.XY()); h.ground.Nearest(at).Pos.Dist(at.Pos) > hair*h.radius {
		s.loosen(h, route)
		return
	}
	// Its speeds may be others now.
	h.urgent = h.urgent || now < h.rest && (h.ground.varied || len(h.shares) > 0)
	for i := route.Index(now); i < len(legs)-1; i++ {
		if !p.Safe(&legs[i], max(now, legs[i].Start), legs[i+1].Start) {
			s.rescue(h, route)
			return
		}
	}
}

// hop takes a ship's route one waypoint further, and reports whether more can be done in this tick.
func (s *Steering) hop(e ecs.Entity, h *helm, route *motion.Route, until int) bool {
	if o := h.order; o != nil && o.ready && o.plan != h.plan {
		s.takeUp(h, route)
		return true
	}
	switch {
	case h.loose && h.hungry:
		s.supply(h)
		return true
	case h.loose && h.lost:
		return s.startDetour(e, h, route) && s.searchDetour(until)
	case h.loose:
		h.ground.Hint(h.at)
		return s.reembark(h, route)
	case h.urgent:
		// If there is no room even to brake, the old route is safe, and the next tick tries again.
		if h.order != nil && s.turnAway(h, route) {
			return true
		}
		h.urgent = !s.stop(h, route)
		return !h.urgent
	}
	if !h.lost {
		s.dropPassed(h)
		from, end := h.state(route, max(s.time.Now, h.brake)), s.restingPlace(h, route)
		if !s.choose(h, int(h.planned), end) {
			h.finished = h.gate == 0 && h.order.ready // a follower that is near enough has nowhere to go
			return false
		}
		if s.steer(h, route, &from, end) {
			return true
		}
		h.lost = true
	}
	return s.startDetour(e, h, route) && s.searchDetour(until)
}

// turnAway replaces the route from now on with one to the first waypoint, if that can be done safely.
func (s *Steering) turnAway(h *helm, route *motion.Route) bool {
	from := h.state(route, s.time.Now)
	s.dropPassed(h)
	h.planned = 0
	at := h.ground.From(h.at, from.Position.XY())
	return s.choose(h, 0, at) && s.steer(h, route, &from, at)
}

// steer extends the route to the first waypoint that is not planned.
func (s *Steering) steer(h *helm, route *motion.Route, from *motion.Leg, via nav.Point) bool {
	w, p := &h.way[h.planned], s.pilotFor(h, via)
	h.ground.Goal = w.at
	plan := p.Steer(from, via.Pos, w.at.Pos, w.seen && w.seenFrom == via.Pos)
	if s.spent, s.pilot.Tried = s.spent+trySteps*s.pilot.Tried, 0; plan == nil {
		return false
	}
	if h.urgent {
		s.forget(h)
	}
	if passes := s.commit(h, plan, route, from.Start); h.planned > 0 {
		h.way[h.planned-1].time = passes
	}
	w.time, h.planned, h.urgent = h.rest, h.planned+1, false
	h.finished, h.boarding = w.kind == place, w.kind == entrance
	if face := h.order.Face; h.finished && face != (geom.Vec2{}) {
		brake, end := h.brake, state(route, h.rest)
		s.commit(h, s.pilot.Face(&end, face.Angle()), route, end.Start)
		h.brake = brake
	}
	return true
}

// dropPassed forgets the waypoints that are behind the ship.
func (s *Steering) dropPassed(h *helm) {
	n := 0
	for n < len(h.way) && h.way[n].time <= s.time.Now && !h.way[n].stops() {
		n++
	}
	h.way, h.planned = slices.Delete(h.way, 0, n), max(0, h.planned-int32(n))
}

// forget notes that the route no longer leads past any waypoint.
func (s *Steering) forget(h *helm) {
	s.dropPassed(h)
	for i := range h.way {
		h.way[i].time = never
	}
	h.planned, h.lost, h.finished, h.boarding = 0, false, false, false
}

// takeUp puts a ship on the course that has been planned for it.
func (s *Steering) takeUp(h *helm, route *motion.Route) {
	s.spent += 4
	h.plan, h.gate, h.stage = h.order.plan, 0, 0
	h.lost, h.finished, h.boarding = false, false, false
	if h.direct = h.direct && !h.blind; h.direct {
		return
	}
	h.adrift = false
	h.traveller, h.view, h.blind, h.look = traveller{nearest: never, hungry: true}, nil, false, true
	from := h.at.Pos
	switch {
	case h.led && !h.urgent && !h.loose:
		from = s.restingPlace(h, route).Pos
	case h.led && len(h.order.Via) > 0: // it was restored with some of them among its waypoints
	default:
		h.way, h.planned, h.urgent = h.way[:0], 0, !h.loose
	}
	h.led = false
	if way := h.order.to.Pos.Sub(h.at.Pos); h.ship.ReverseSpeed > 0 && h.rest <= s.time.Now && h.backs(math.Abs(geom.WrapAngle(way.Angle()-h.heading)), way.Len()) {
		s.loosen(h, route) // routes go only forwards
		h.calm = 0
	}
	m, c := h.course()
	if c != nil && !h.order.target.IsZero() {
		h.takeStation(m, c)
	}
	switch {
	case c == nil: // its Ship was not valid when the plan was made
		h.order.stale, h.order.ready = true, false
	case c.Length() > 0 || c.Next != nil || h.order.target.IsZero() || h.order.approach:
		h.gate = int32(c.Enter(from, 1.5*from.Sub(c.Leader.Pos).Len()+h.margin()))
		h.result = h.order.judge(h.tickets[0].index, c.Status)
		h.left = c.Left(course.Progress{}) - h.at.Pos.Sub(c.Leader.Pos).Dot(c.Spine[1].Pos.Sub(c.Leader.Pos).Unit())
	}
}

// fetch reports whether the way has a waypoint at an index, and adds one from the course if it has none.
func (h *helm) fetch(i int) bool {
	if i < len(h.way) {
		return true
	}
	m, c := h.course()
	if c == nil || h.gate == 0 {
		return false
	}
	switch stage := c.Stage(int(h.stage)); {
	case stage.Gate(int(h.gate)) != nil:
		g := stage.Gate(int(h.gate))
		h.way = append(h.way, waypoint{at: stage.Lane(g, m.Lane), time: never, stage: h.stage, along: g.Along, kind: gate})
		h.gate++
	case stage.Next != nil:
		w := entranceOf(stage)
		w.stage, w.along = h.stage, stage.Length()
		h.way = append(h.way, w)
		h.gate, h.stage = 1, h.stage+1
	default:
		h.goToPlace(len(h.way), m)
	}
	return true
}

func entranceOf(c *course.Course) waypoint {
	return waypoint{at: c.End(), time: never, kind: entrance, beyond: c.Next}
}

// goToPlace replaces the waypoints from an index on with the ship's place.
func (h *helm) goToPlace(i int, m *course.Member) {
	h.way, h.gate = append(h.way[:i], waypoint{at: m.Place, time: never, kind: place}), 0
}

// choose makes the waypoint at an index the one to head for from a point. It leaves out those that
// would only slow the ship down, or take it past its place. It reports whether there is any.
func (s *Steering) choose(h *helm, i int, from nav.Point) bool {
	if !h.fetch(i) {
		return false
	}
	m, c := h.course()
	for !h.way[i].stops() {
		w := &h.way[i]
		distance, free := w.at.Pos.Dist(from.Pos), w.kind == bend || len(h.order.Via) == 0
		if free && c != nil && w.kind == gate && c.Stage(int(w.stage)).Next == nil && c.Last().Length()-w.along < 1.5*c.Spread && h.ground.Sees(from, m.Place) {
			h.goToPlace(i, m)
			break
		}
		near := h.margin()
		if w.kind == bend || c == nil || c.Size() == 1 { // in a band, a short cut would cross other lanes
			near += h.limits().Braking(h.ship.MaxSpeed)
		}
		if distance > near || !free && distance > h.order.Leeway || !h.fetch(i+1) {
			break
		}
		if next := &h.way[i+1]; h.ground.Sees(from, next.at) && h.noSlower(from, h.way[i].at, next.at) {
			next.seenFrom, next.seen = from.Pos, true
		} else if distance > 0 {
			break
		}
		h.way = slices.Delete(h.way, i, i+1)
	}
	return true
}

// noSlower reports whether the straight line between two points is about as quick as the way by a third.
func (h *helm) noSlower(from, by, to nav.Point) bool {
	g := h.ground
	return !g.varied || g.Cost(from, to) <= 1.02*(g.Cost(from, by)+g.Cost(by, to))
}
