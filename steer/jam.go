package steer

import (
	"cmp"
	"math"
	"slices"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/nav"
	"github.com/dunlin-net/dunlin/steer/internal/crowd"
)

// jam is a mesh on which those who stand in a unit's way are obstacles. It serves all that are like it and near it, for a while.
type jam struct {
	base, mesh *nav.Mesh
	asker      crowd.Body
	// reach is how far from the asker all of them are on it.
	reach, made float64
	bodies      []*crowd.Body
	sites       []nav.Site
}

const (
	// mostInTheWay is how many units a way round a jam takes account of.
	mostInTheWay = 128
	// A mesh serves for jamLife seconds. The next is made after jamGap, and siteGap more for each unit on this one.
	jamLife, jamGap, siteGap = 2, 0.25, 1.0 / mostInTheWay
	// farthestInTheWay is in radii of the unit that asks. A mesh costs by the ground that its units are spread over.
	farthestInTheWay = 100
	// siteSteps is what it costs to make a unit an obstacle.
	siteSteps = 150
)

// meshRound returns the mesh for a unit's way round a jam, or nil if it has to wait for one.
func (s *Steering) meshRound(h *helm) *nav.Mesh {
	now, j := s.time.Now, &s.jam
	asker := crowd.Body{At: h.at, Mass: h.mass, Side: int16(h.agent.team), Layer: uint8(h.agent.layer)}
	if h.wedged {
		asker.Mass = 0
	}
	if j.base == h.ground.Mesh && now < j.made+jamLife && j.asker.Side == asker.Side && j.asker.Layer == asker.Layer &&
		j.asker.Mass == asker.Mass && j.asker.At.Pos.Dist(h.at.Pos) < j.reach/2 {
		return j.mesh
	}
	if j.base != nil && now < j.made+jamGap+siteGap*float64(len(j.sites)) {
		return nil
	}
	j.base, j.asker, j.made, j.reach, j.bodies = h.ground.Mesh, asker, now, farthestInTheWay*h.radius, j.bodies[:0]
	s.units.Chunks(func(c *ecs.Chunk, helms []helm, _ []motion.Position) {
		seen := ecs.Column[audience.Seen](c)
		for i := 0; i < len(helms) && ecs.ChunkHas[Separate](c); i++ {
			other := &helms[i]
			if other.at.Pos.Dist(h.at.Pos) > j.reach {
				continue
			}
			if other.driver == nil || int(other.index) >= len(s.mover.bodies) || s.mover.bodies[other.index].To.Pos != other.at.Pos {
				continue // it has not been in the crowd
			}
			var sight crowd.Sight
			if seen != nil && now >= other.felt {
				sight.SeenBy = &seen[i].By
			}
			if b := &s.mover.bodies[other.index]; standsInTheWay(b, &asker) && sight.Shows(b, asker.Side) {
				j.bodies = append(j.bodies, b)
			}
		}
	})
	distance := func(b *crowd.Body) float64 { return b.At.Pos.Dist(h.at.Pos) }
	slices.SortStableFunc(j.bodies, func(a, b *crowd.Body) int { return cmp.Compare(distance(a), distance(b)) })
	s.spent += len(s.mover.bodies)/16 + len(j.bodies)
	if len(j.bodies) > mostInTheWay {
		j.bodies, j.reach = j.bodies[:mostInTheWay], distance(j.bodies[mostInTheWay])
	}
	j.sites = j.sites[:0]
	for _, b := range j.bodies {
		j.sites = append(j.sites, nav.Site{Shape: octagon(b.At.Pos, b.Radius), Height: b.At.Z})
	}
	s.spent += siteSteps * len(j.sites)
	var err error
	if j.mesh, err = j.base.With(j.sites...); err != nil {
		j.mesh = j.base // it waits, as if there were no other way
	}
	return j.mesh
}

func standsInTheWay(b, asker *crowd.Body) bool {
	const still = 0.2
	return b.Stance != crowd.Absent && b.Layer == asker.Layer && !b.Yields(asker, asker.Mass) && b.To.Pos.Dist(b.At.Pos) <= still*b.Reach
}

func octagon(middle geom.Vec2, radius float64) nav.Polygon {
	shape := make(nav.Polygon, 8)
	for i := range shape {
		shape[i] = middle.Add(geom.Direction((float64(i) + 0.5) * math.Pi / 4).Scale(radius / math.Cos(math.Pi/8)))
	}
	return shape
}

// goRound takes in the search for a way round a jam, and reports whether the unit is to take it.
func (s *Steering) goRound(h *helm, path *nav.Path, mesh *nav.Mesh, to nav.Point) bool {
	h.jammed, h.lost, h.retry = false, false, s.time.Now+jamLife
	// The heavy do not make way for the light, but neither do they keep a friend locked up.
	// A way out that it has tried again and again is as good as none.
	const mostBarges, vainTries = 3, 8
	if h.hemmed && h.stalled > 2*settleAfter && h.barged < mostBarges && (h.tries > vainTries || h.lockedIn(mesh)) {
		h.barges, h.barged = h.retry, h.barged+1
		h.waiting, h.view = false, nil
		return false
	}
	// A place that is taken will do, if the way ends beside it.
	if path.Status == nav.None || path.Points[len(path.Points)-1].Dist(to.Pos) > 4*h.radius || path.Status != nav.OK && path.Length < 2*h.radius {
		if h.stalled >= jamAfter {
			h.wait(s.time.Now)
		}
		return false
	}
	// Ways round may lead back to where it was, as they do if its place is walled in by others.
	const mostTries = 4
	if h.tries++; h.left < h.triedAt-2*h.radius || h.triedAt == 0 {
		h.tries, h.triedAt = 1, h.left
	}
	if h.settled = h.tries > mostTries && h.withinFormation(); h.settled {
		return false
	}
	if o := h.order; h.stalled >= jamAfter && path.Length > h.left+16*h.radius {
		// Its mates behind it cannot tell that the way is jammed, and would carry it back.
		o.jams, o.jammedAt = o.jams+1, h.left-4*h.radius
		for _, mate := range o.ships {
			s.helms.Get(mate.ship) // one that cruises would not hear of it
		}
	}
	h.jams, h.view, h.waiting, h.leastLeft = h.order.jams, mesh, false, 0
	h.way, h.gate = append(h.way[:0], waypoint{at: to, time: never, kind: place}), 0
	return true
}

// lockedIn reports whether a unit has no way out, in any direction, on the mesh of a jam.
func (h *helm) lockedIn(mesh *nav.Mesh) bool {
	from, _ := mesh.Escape(h.at)
	if from.Pos.Dist(h.at.Pos) > h.radius/2 {
		return true
	}
	far := 8 * h.radius
	for i := range 8 {
		if out, ok := mesh.Find(nav.Point{Pos: h.at.Pos.Add(geom.Direction(float64(i) * math.Pi / 4).Scale(far)), Z: h.at.Z}); ok && mesh.Reaches(from, out) {
			return false
		}
	}
	return true
}

// hearOfJams has a unit look for another way if a mate ahead of it has found one.
func (s *Steering) hearOfJams(h *helm, route *motion.Route) {
	if o := h.order; h.jams != o.jams && h.transit == nil {
		s.room.lendDriver(h)
		if h.jams = o.jams; h.view == nil && !h.direct && len(h.way) > 0 && h.distanceLeft(s.time.Now) >= o.jammedAt {
			s.loosen(h, route)
			h.jammed, h.lost, h.calm = true, true, 0
		}
	}
}

// distanceLeft returns about how far a unit has to go.
func (h *helm) distanceLeft(now float64) float64 {
	for i := range h.way {
		if w := &h.way[i]; w.time > now || w.stops() {
			return h.at.Pos.Dist(w.at.Pos) + h.wayFrom(i)
		}
	}
	return h.left
}
