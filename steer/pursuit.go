package steer

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/nav"
	"github.com/dunlin-net/dunlin/steer/internal/course"
	"github.com/dunlin-net/dunlin/steer/internal/crowd"
)

// Follow keeps units at a distance from an entity that has a motion.Position or Route, at its speed. It ends,
// as Blocked, when that is gone. Units do not back away from it, unless they have Places.
func (s *Steering) Follow(units []ecs.Entity, target ecs.Entity, distance float64, how *Order) (OrderID, error) {
	return s.pursue(units, target, distance, how, false)
}

// Approach has units close in on a target, until the gap between their edge and its edge is within a range, and
// spread round it. A target that is not a unit has the edge of its Extent. Each reports Arrived when it first gets
// in range, and keeps there. It ends, as Blocked, when the target is gone.
func (s *Steering) Approach(units []ecs.Entity, target ecs.Entity, within float64, how *Order) (OrderID, error) {
	return s.pursue(units, target, within, how, true)
}

func (s *Steering) pursue(units []ecs.Entity, target ecs.Entity, distance float64, how *Order, approach bool) (OrderID, error) {
	at, there := motion.Locate(s.world, target, s.time.Now)
	if !there {
		return 0, fmt.Errorf("steer: %v cannot be followed, since it has no position", target)
	}
	if how != nil && len(how.Via) > 0 {
		return 0, errors.New("steer: Via is only for Move")
	}
	if err := check(setting{"the distance", distance, true}); err != nil {
		return 0, fmt.Errorf("steer: %w", err)
	}
	o, err := s.newOrder(units, how, at.XY())
	if err != nil {
		return 0, err
	}
	o.target, o.distance, o.approach, o.to = target, distance, approach, nav.At(at)
	return s.issue(o, units), nil
}

// sighting is an order's target as of this tick.
type sighting struct {
	at, velocity geom.Vec2
	// forward has length 1.
	forward geom.Vec2
	extent  Extent
	// round is that of the last sighting.
	round int64
}

// sight looks at an order's target.
func (s *Steering) sight(o *order, at geom.Vec2) {
	t := &o.sighting
	if t.velocity = (geom.Vec2{}); t.round == s.round-1 && t.round > 0 && s.time.Delta > 0 {
		t.velocity = at.Sub(t.at).Scale(1 / s.time.Delta)
	}
	t.at, t.round, t.extent = at, s.round, s.extentOf(o.target)
	if facing := ecs.Get[motion.Heading](s.world, o.target); facing != nil && sound(math.Abs(facing.Angle)) {
		t.forward = geom.Direction(facing.Angle)
	} else if t.velocity != (geom.Vec2{}) && len(o.Places) > 0 {
		t.forward = t.velocity.Unit()
	}
	t.forward = cmp.Or(t.forward, geom.Vec2{X: 1})
}

// extentOf returns the shape of any entity. One that is no unit and has no Extent is a point.
func (s *Steering) extentOf(e ecs.Entity) Extent {
	if own := ecs.Get[Extent](s.world, e); own != nil && sound(own.Half.X) && sound(own.Half.Y) && sound(own.Radius) {
		return *own
	}
	if motor, unit := s.motorOf(e); unit && sound(motor.Radius) {
		return Extent{Radius: radiusOr(motor.Radius)}
	}
	return Extent{}
}

// Gap returns the distance between the edges of two entities as seen from above, as Approach measures it.
// It is not positive if they touch, and infinite if either has no position.
func (s *Steering) Gap(a, b ecs.Entity) float64 {
	var outlines [2]sighting
	for i, e := range [...]ecs.Entity{a, b} {
		at, there := motion.Locate(s.world, e, s.time.Now)
		if !there {
			return math.Inf(1)
		}
		t := &outlines[i]
		t.at, t.extent, t.forward = at.XY(), s.extentOf(e), geom.Vec2{X: 1}
		if t.extent.Half == (geom.Vec2{}) {
			continue
		}
		if facing := ecs.Get[motion.Heading](s.world, e); facing != nil {
			t.forward = geom.Direction(facing.Angle)
		}
	}
	nearest := outlines[1].core(outlines[0].at)
	return nearest.Dist(outlines[0].core(nearest)) - outlines[0].extent.Radius - outlines[1].extent.Radius
}

// takeRanges finds which units of an approach are in range, whether or not they can move.
func (s *Steering) takeRanges(o *order) {
	for _, m := range o.ships {
		h := s.helms.Get(m.ship)
		if h == nil || h.order != o || h.round != s.round {
			continue
		}
		_, excess := h.closing()
		if h.inRange = excess <= 0 && h.transit == nil; h.inRange && !h.told {
			h.told, s.outcomes = true, append(s.outcomes, Outcome{m.ship, o.id, Arrived})
		}
	}
}

// within returns the point of the world for one in the target's frame.
func (t *sighting) within(p geom.Vec2) geom.Vec2 {
	return t.at.Add(t.forward.Scale(p.X)).Add(leftOf(t.forward).Scale(p.Y))
}

// core returns the point of the target's box that is nearest to another.
func (t *sighting) core(to geom.Vec2) geom.Vec2 {
	way, half := to.Sub(t.at), t.extent.Half
	return t.within(geom.XY(max(-half.X, min(way.Dot(t.forward), half.X)), max(-half.Y, min(way.Dot(leftOf(t.forward)), half.Y))))
}

func leftOf(v geom.Vec2) geom.Vec2 { return geom.Vec2{X: -v.Y, Y: v.X} }

// pursuit is the state of a unit whose order has a target.
type pursuit struct {
	// direct says that it heads straight for the target, and blind that a wall has come between them since.
	direct, blind bool
	// inRange is for an approach, and told says that its outcome has been reported.
	inRange, told bool
}

// station is where by its target a unit tries to be.
type station struct {
	// keep is a follower's distance, and slant the angle by which it trails to one side.
	keep, slant float64
	// orbit is 1 or −1 while it goes round the target in search of room, and orbited how far it has gone so, in radians.
	orbit, orbited float64
	// recoil is for how much longer it keeps clear of what it has run into.
	recoil float64
}

// takeStation works out from its place how a follower is to trail the target.
func (h *helm) takeStation(m *course.Member, c *course.Cluster) {
	o := h.order
	if h.keep, h.slant = o.distance, 0; c.Size() > 1 {
		way, middle := o.to.Pos.Sub(m.Place.Pos), o.to.Pos.Sub(c.Goal().Pos)
		h.keep, h.slant = max(o.distance, way.Len()), max(-1, min(geom.WrapAngle(middle.Angle()-way.Angle()), 1))
	}
}

// closing returns the direction of the target, and how far the unit has to go in it. That is negative if it is nearer than it need be.
func (h *helm) closing() (direction geom.Vec2, excess float64) {
	o := h.order
	var way geom.Vec2
	switch {
	case o.approach:
		// Bodies and walls may keep a unit from quite touching.
		way, excess = o.sighting.core(h.at.Pos).Sub(h.at.Pos), -max(o.distance, h.radius/5)-h.radius-o.sighting.extent.Radius
	case len(o.Places) > 0:
		station := nav.Point{Pos: o.sighting.within(o.Places[h.tickets[0].index]), Z: h.at.Z}
		way = h.ground.Nearest(station).Pos.Sub(h.at.Pos)
	default:
		way, excess = o.sighting.at.Sub(h.at.Pos), -h.keep
	}
	return way.Unit(), excess + way.Len()
}

// watchTarget decides whether a unit can head straight for its target. It is safe in parallel code.
func (h *helm) watchTarget() {
	if h.plan == 0 || h.order.sighting.round == 0 {
		return
	}
	const seconds = 4
	direction, excess := h.closing()
	near := excess < seconds*h.ship.MaxSpeed+h.limits().Braking(h.ship.MaxSpeed)
	if near && excess > 0 && h.ground.Mesh != nil {
		_, near = h.ground.Mesh.Raycast(h.at, h.at.Pos.Add(direction.Scale(excess)))
	}
	if near && !h.direct && h.view == nil {
		h.direct, h.nearest, h.stalled, h.lost, h.jammed, h.parked = true, never, 0, false, false, false
	}
	h.blind = h.direct && !near
}

// pursue returns the wish of a unit that heads straight for its target.
func (h *helm) pursue(dt float64) wish {
	o := h.order
	direction, excess := h.closing()
	// It is to be as far from the target after this tick, in which that moves too.
	own := o.sighting.velocity.Scale(1 / h.share())
	if !o.approach && len(o.Places) == 0 {
		excess -= o.sighting.velocity.Dot(direction) * dt
	}
	w := wish{stance: crowd.Moving, left: max(0, excess), aim: max(excess, h.margin()), horizon: max(0, excess) / h.top()}
	switch {
	case o.approach:
		return h.closeIn(w, direction, excess, own.Dot(direction), dt)
	case len(o.Places) > 0:
		w.velocity = own.Add(direction.Scale(h.catchUp(excess, dt)))
		w.sidles = own == geom.Vec2{} && excess < h.radius
	default:
		speed := max(0, own.Dot(direction)+h.catchUp(excess, dt)) / math.Cos(h.slant)
		w.velocity = geom.Direction(direction.Angle() + h.slant).Scale(speed)
	}
	// Behind a leader that stands, one that others keep from its station makes do.
	if h.progressTo(excess, dt); own != (geom.Vec2{}) {
		h.nearest, h.stalled = never, 0
	}
	if w.velocity = shorten(w.velocity, h.top()); h.stalled > jamAfter || w.velocity == (geom.Vec2{}) {
		return wish{stance: crowd.Idle}
	}
	w.aim += own.Len()
	return w
}

// catchUp returns by how much a unit should be quicker than its target, so as to make up a distance.
func (h *helm) catchUp(excess, dt float64) float64 {
	const gain, nearEnough = 2, 0.02
	if math.Abs(excess) < nearEnough*h.radius {
		return 0
	}
	return math.Copysign(min(h.stopping(math.Abs(excess)*0.7, dt), gain*math.Abs(excess)), excess)
}

// closeIn returns the wish of a unit that is to get in range. If others are in its way, it goes round the target, once.
func (h *helm) closeIn(w wish, direction geom.Vec2, excess, fleeing, dt float64) wish {
	o := h.order
	if excess <= 0 {
		h.orbit, h.orbited, h.stalled, h.nearest, h.waiting = 0, 0, 0, never, false
		// Those who have room ahead can be pushed on, so that the rear gets in range too.
		w = wish{stance: crowd.Idle}
		if max(o.distance, h.radius/5)+excess < h.radius {
			w.stance = crowd.Planted
		}
		if keep := fleeing + h.catchUp(excess+h.radius/10+fleeing*dt, dt); fleeing > 0 && keep > 0 {
			w = wish{stance: crowd.Moving, velocity: direction.Scale(min(keep, h.top())), aim: never}
		}
		return w
	}
	w.velocity = direction.Scale(min(h.top(), max(0, fleeing)+h.stopping(excess+h.radius/10, dt)))
	w.sidles = excess < h.radius && fleeing == 0
	if h.progressTo(excess, dt); o.sighting.velocity != (geom.Vec2{}) {
		h.orbited, h.waiting = 0, false
	}
	const patience = 0.4
	if h.stalled < patience {
		h.orbit = 0
		return w
	}
	if h.waiting = h.orbited > 2*math.Pi || h.stalled > 60; h.waiting {
		w.stance = crowd.Queued
		return w
	}
	if h.orbit == 0 {
		// The group parts in the middle, so that none goes against another.
		if _, c := h.course(); c != nil {
			h.orbit = h.at.Pos.Sub(o.sighting.at).Dot(leftOf(c.Coming))
		}
		h.orbit = math.Copysign(1, h.orbit)
	}
	h.orbited += h.top() / 3 * dt / max(h.radius, h.at.Pos.Dist(o.sighting.at))
	// It presses inwards while that lets it on, and so falls into any gap.
	inward := 1.0
	if h.snagged {
		h.recoil = 0.3
	}
	if h.recoil -= dt; h.recoil > 0 {
		inward = -0.3
	}
	w.velocity, w.sidles, w.horizon = direction.Scale(inward).Add(leftOf(direction).Scale(h.orbit)).Unit().Scale(h.top()), false, 0
	return w
}
