package steer

import (
	"math"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/nav"
)

// peace is how many seconds a loose ship has to be left alone before it takes up a route again.
const peace = 2

// loosen takes a ship off its route, with the speed that it had at the last tick. It is safe in parallel code, for one with a driver.
func (s *Steering) loosen(h *helm, route *motion.Route) {
	s.room.lendDriver(h)
	if !h.loose && route != nil && route.Len() > 0 {
		h.velocity = geom.Direction(h.heading).Scale(h.state(route, s.time.Now-s.time.Delta).Speed)
	}
	if route != nil {
		route.Clear()
	}
	if !h.loose {
		s.forget(h)
		h.look, h.hungry, h.nearest = true, true, never
	}
	h.loose, h.suspect, h.urgent, h.shares = true, false, false, h.shares[:0]
	h.offset = geom.Vec2{}
}

// free reports whether a loose unit could as well be on a route.
func (h *helm) free() bool {
	return h.calm >= peace && !h.walks && h.ship.TurnRadius == 0 && !h.direct && !h.away && !h.jammed && h.view == nil && !h.landing && !h.parked
}

// embark gives a loose ship a route that goes straight on from where it was at the last tick.
func (s *Steering) embark(h *helm, route *motion.Route) {
	s.room.routes.Unpack(route)
	leg := motion.Leg{Start: s.time.Now, Position: h.position(), Heading: geom.WrapAngle(h.heading), Speed: h.velocity.Len()}
	if leg.Speed > 0 {
		if leg.Start -= s.time.Delta; h.ground.varied {
			h.shares = append(h.shares, share{math.Inf(-1), h.share()})
			leg.Speed *= h.share()
		}
	}
	h.stalled, h.waiting = 0, false
	route.Clear()
	route.Add(leg)
	s.forget(h)
	h.loose, h.urgent, h.brake, h.rest, h.nextLeg = false, true, leg.Start, leg.Start, math.Inf(-1)
}

// reembark tries to put a loose ship that is under way on a route.
func (s *Steering) reembark(h *helm, route *motion.Route) bool {
	velocity := h.velocity
	if velocity.Dot(geom.Direction(h.heading)) > 0.999*velocity.Len() &&
		h.ground.Clear(h.at.Pos, h.at.Pos.Add(velocity.Scale(s.time.Delta*h.share()))) {
		if s.embark(h, route); s.turnAway(h, route) {
			return true
		}
		s.loosen(h, route)
	}
	h.velocity, h.calm = velocity, peace*0.75
	return false
}

// rescue replaces a route that may lead into a wall, whatever the budget.
func (s *Steering) rescue(h *helm, route *motion.Route) {
	h.distrust()
	h.suspect, h.urgent = false, true
	if !s.stop(h, route) && (h.order == nil || h.stunned > s.time.Now || h.disabled || !s.turnAway(h, route)) {
		s.halt(h, route)
	}
}

// stop brakes on a straight line, if there is room.
func (s *Steering) stop(h *helm, route *motion.Route) bool {
	from := h.state(route, s.time.Now)
	plan := s.pilotFor(h, h.at).Stop(&from)
	if plan != nil {
		s.forget(h)
		s.commit(h, plan, route, from.Start)
	}
	return plan != nil
}

// halt stops a unit dead.
func (s *Steering) halt(h *helm, route *motion.Route) {
	s.room.lendDriver(h)
	if h.velocity = (geom.Vec2{}); h.loose || route == nil {
		return
	}
	s.room.routes.Unpack(route)
	now := s.time.Now
	leg := state(route, now)
	route.Add(motion.Leg{Start: now, Position: leg.Position, Heading: leg.Heading})
	s.forget(h)
	h.brake, h.rest, h.nextLeg, h.urgent = now, now, now, true
}

func state(route *motion.Route, t float64) motion.Leg {
	leg, _ := route.At(t)
	return leg.From(t)
}

// followRoute returns where a ship's route has it now, and keeps its leg current. It is safe in parallel code.
func (h *helm) followRoute(route *motion.Route, leg *motion.Leg, now float64) nav.Point {
	if h.nextLeg == never {
		return h.at
	}
	if now >= h.nextLeg {
		route.Forget(now)
		if route.Len() == 0 {
			return h.at
		}
		*leg = route.Leg(0)
		h.nextLeg = route.NextStart(leg.Start)
		h.untidy = h.untidy || steady(leg) // the others are soon over
	}
	h.heading = leg.HeadingAt(now)
	to := leg.PositionAt(now).XY().Add(h.aside())
	if !h.nudged() && !h.suspect {
		return h.ground.From(h.at, to)
	}
	// The route has been checked, but not the way beside it. And it ends on a place.
	at := h.ground.Move(h.at, to)
	if h.nudged() && now > h.brake-1 || at.Pos.Dist(to) > hair*h.radius {
		h.adrift = true
	}
	return at
}

// aside returns how far others have nudged a ship from its route.
func (h *helm) aside() geom.Vec2 {
	if h.driver == nil {
		return geom.Vec2{}
	}
	return h.offset
}

func (h *helm) nudged() bool { return h.aside() != geom.Vec2{} }

// glance has a ship go on beside its route, if others have only nudged it, and reports whether that is so.
func (h *helm) glance(to geom.Vec2, dt float64) bool {
	const mostSteps, mostAstray, headway = 3, 32, 1.0 / 3
	step := h.next.Sub(h.at.Pos)
	if to.Sub(h.at.Pos).Dot(step) < headway*squared(step) {
		h.stalled += dt
	} else {
		h.stalled = max(0, h.stalled-dt)
	}
	nudge := to.Sub(h.next).Add(shorten(step.Add(h.dodge.Scale(dt)), step.Len())).Sub(step)
	if h.order == nil || h.stalled > jamAfter/2.0 || nudge.Len() > mostSteps*step.Len() || h.offset.Len() > mostAstray*h.radius {
		return false
	}
	h.offset = h.offset.Add(nudge)
	return true
}
