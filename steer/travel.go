package steer

import (
	"math"
	"slices"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/nav"
	"github.com/dunlin-net/dunlin/steer/internal/crowd"
)

// traveller is the state of a loose unit that follows its waypoints.
type traveller struct {
	// hungry says that it needs more waypoints, and blinded that it did not see the next when it last looked.
	hungry, blinded bool
	// cornering says that it has to get to its next waypoint before it can see the one after.
	cornering bool
	// narrow says that it is held up where two cannot pass.
	narrow bool
	// landing says that it is so near its place that a route is no use. settled says that it has got as near as it can.
	landing, settled bool
	// parked says that it has got as near to its target as the plan leads.
	parked bool
	// ceded says that another has its place.
	ceded bool
	// jammed says that it needs a way round other units, and wedged that those include idle friends, who have no room to step aside.
	jammed, wedged bool
	// hemmed says that an idle friend is in its way.
	hemmed bool
	// waiting says that there is no way round, and announced that the game has been told.
	waiting, announced bool
	// insistence lifts its rank.
	insistence uint8
	// confirmed is when it last had reason to wait.
	confirmed float64

	// left is how far it has to go, and beyond how much of that is after the next waypoint.
	left, beyond float64
	// nearest is the least distance that it has had to that, and stalled how long others have kept it from getting nearer.
	nearest, stalled float64
	// leastLeft is the least that it has had left, and astray for how long it has had more.
	leastLeft, astray float64
	// intent is the velocity that it wants, and yielding for how much longer it lets oncoming friends by.
	intent   geom.Vec2
	yielding float64
	// opposed is for how much longer it knows of friends near it who are stuck head on.
	opposed float64
	// retreat is for how much longer it backs off, to free one that it is wedged against.
	retreat float64
	// insists is the time until which its insistence holds.
	insists float64
	// barges is the time until which even a heavy friend has to make room for it.
	barges float64
	// barged counts how often one has had to.
	barged int

	// tries counts the ways round that it has taken since it had triedAt to go, and retry is when it may ask for another.
	tries   int
	triedAt float64
	retry   float64
	// retreats is the time before which it does not back off again.
	retreats float64
}

// travel returns the wish of a unit that is on its way. It is safe in parallel code.
func (h *helm) travel(dt float64) wish {
	if len(h.way) > 0 && (h.look || h.way[0].at.Pos.Dist(h.at.Pos) <= h.top()*dt+h.margin()) {
		h.lookAhead(dt)
	}
	if len(h.way) == 0 {
		return wish{stance: crowd.Moving, left: never}
	}
	next := &h.way[0]
	w := h.stopOn(next.at.Pos, dt)
	h.progressTo(w.aim, dt)
	h.left = w.aim + h.beyond
	h.astray += dt
	if h.left < h.leastLeft-h.radius || h.leastLeft == 0 {
		h.leastLeft, h.astray = h.left, 0
	}
	w.left, h.landing = h.left, next.stops() && w.aim < 4*h.radius
	switch {
	case next.kind == place:
		// Rank goes by the group's goal, or one whose place is far would hold up all behind it.
		w.left = h.at.Pos.Dist(h.order.to.Pos)
		if w.sidles && !h.walks && h.ship.TurnRadius == 0 {
			w.face = h.order.Face
		}
		h.settled = h.settled || w.aim == 0 && h.velocity == geom.Vec2{} && h.faces(w.face)
		// Others may never leave it in peace to land.
		h.settled = h.settled || w.aim < h.radius && h.stalled > jamAfter && h.calm < 0.5
	case len(h.way) > 1 && !next.stops() && w.aim > 0:
		if h.cornering && (w.aim <= h.top()*dt || h.scraping) {
			break
		}
		// It has to slow only for the turn.
		way, onward := next.at.Pos.Sub(h.at.Pos).Scale(1/w.aim), h.way[1].at.Pos.Sub(next.at.Pos)
		through := h.stopping(onward.Len()+h.beyond*min(1, float64(len(h.way)-2)), dt) * max(0, way.Dot(onward.Unit()))
		speed := min(h.top(), math.Sqrt(through*through+2*h.ship.Accel*(w.aim+h.radius)))
		w.velocity, w.stops, w.sidles = way.Scale(speed), false, false
		w.aim, w.horizon = max(w.aim, h.margin()), w.left/h.top()
	}
	if h.intent = w.velocity; h.waiting {
		w.stance = crowd.Queued
	}
	h.opposed -= dt
	if h.yielding -= dt; h.yielding > 0 {
		if h.narrow { // standing is no help there
			return wish{stance: crowd.Moving, left: w.left, velocity: w.velocity.Scale(-0.5), sidles: true}
		}
		return wish{stance: crowd.Queued, left: w.left}
	}
	if aside, should := h.keepRight(w.aim); should {
		w.velocity = aside
	}
	return w
}

// wait notes that a unit has reason to.
func (h *helm) wait(now float64) { h.waiting, h.confirmed = true, now }

// progressTo takes in the distance to what a unit heads for.
func (h *helm) progressTo(distance, dt float64) {
	if h.nearest == never {
		h.nearest = distance
	}
	if distance < h.nearest-h.radius/2 {
		h.nearest, h.stalled, h.waiting, h.barged = distance, 0, false, 0
	} else if h.calm < 0.5 || h.scraping {
		h.stalled += dt
	}
}

// lookAhead drops the waypoints that a unit has no more use for, and finds out if it has lost sight of the next.
func (h *helm) lookAhead(dt float64) {
	for len(h.way) > 1 && !h.way[0].stops() {
		w, next := &h.way[0], &h.way[1]
		way := w.at.Pos.Sub(h.at.Pos)
		distance, passed := way.Len(), way.Dot(next.at.Pos.Sub(w.at.Pos)) < 0
		near := h.margin() + h.ship.TurnRadius
		if w.kind == gate && len(h.order.Via) > 0 && h.stalled < 1 {
			near, passed = h.order.Leeway+h.ship.TurnRadius, passed && distance < near
		} else if h.stalled > jamAfter/2.0 || w.kind == bend && !h.ground.varied {
			near = never
		}
		// Others may never let it stand on the very corner.
		reached := distance < 1e-3*h.radius || distance < h.radius && h.stalled > jamAfter
		near = max(near, h.top()*dt)
		if !reached && !passed && distance >= near {
			break
		}
		// In a queue a lane is worth nothing, and the shortest way feeds a gap from both sides.
		hidden := !reached && !h.sees(next.at)
		queues := hidden && w.kind == gate && h.stalled > jamAfter/2.0 && !h.blinded && !h.lost && len(h.order.Via) == 0
		if h.cornering = hidden && !queues; h.cornering {
			break
		}
		h.beyond = max(0, h.beyond-w.at.Pos.Dist(next.at.Pos))
		h.way, h.hungry, h.lost, h.nearest = slices.Delete(h.way, 0, 1), true, false, never
		if queues {
			h.lost, h.blinded = true, true
			return
		}
	}
	if !h.look || h.ground.Mesh == nil {
		return
	}
	// In a crowd, sight of a corner comes and goes.
	blinded := h.way[0].at.Pos != h.at.Pos && !h.ground.Mesh.Sees(h.at, h.way[0].at)
	h.lost, h.blinded = blinded && (h.blinded || h.calm > 0.5) || h.jammed, blinded
}

// inSingleFile reports whether the walls leave little or no room for another of its size to pass a unit.
func (h *helm) inSingleFile() bool { return isNarrow(h.ground.Mesh, h.at, 2.5*h.radius) }

// isNarrow reports whether there are walls on both sides of a point, with less than some room between.
func isNarrow(mesh *nav.Mesh, at nav.Point, room float64) bool {
	for i := range 4 {
		across := geom.Direction(float64(i) * math.Pi / 4).Scale(1.2 * room)
		left, free := mesh.Raycast(at, at.Pos.Add(across))
		if free {
			continue
		}
		if right, _ := mesh.Raycast(at, at.Pos.Sub(across)); left.At.Pos.Dist(right.At.Pos) < room {
			return true
		}
	}
	return false
}

// sees reports whether a unit can go straight to a point, past the jam that it is avoiding, if any.
func (h *helm) sees(to nav.Point) bool {
	if h.view != nil {
		from, _ := h.view.Escape(h.at)
		return h.view.Sees(from, to) && h.ground.Mesh.Sees(h.at, to)
	}
	return h.ground.Mesh == nil || h.ground.Mesh.Sees(h.at, to)
}

// supply gives a loose unit its next few waypoints.
func (s *Steering) supply(h *helm) {
	s.spent += 2
	if h.hungry = false; h.view != nil && len(h.way) <= 1 {
		h.view = nil
	}
	if h.view == nil && len(h.order.Via) == 0 {
		h.ground.Hint(h.at)
		s.choose(h, 0, h.at)
	}
	for i := 0; i < 3 && h.fetch(i); {
		i++
	}
	if h.nearest = never; len(h.way) > 0 {
		h.beyond = h.wayFrom(0)
	}
}

// wayFrom returns about how far it is from one of a unit's waypoints to the end of the course.
func (h *helm) wayFrom(i int) (length float64) {
	_, c := h.course()
	for ; i < len(h.way); i++ {
		w := &h.way[i]
		if w.onCourse() && c != nil {
			return length + c.Left(w.progress())
		}
		if i+1 < len(h.way) && h.way[i+1].kind == place {
			length += w.at.Pos.Dist(h.order.to.Pos)
		} else if i+1 < len(h.way) {
			length += w.at.Pos.Dist(h.way[i+1].at.Pos)
		}
	}
	return length
}

// atEntrance reports whether a unit has got to a link.
func (h *helm) atEntrance(now float64) bool {
	if h.loose {
		return h.landing && len(h.way) > 0 && h.way[0].kind == entrance && h.way[0].at.Pos.Dist(h.at.Pos) <= h.radius
	}
	return h.boarding && now >= h.rest
}
