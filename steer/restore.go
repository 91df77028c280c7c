package steer

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/base/keep"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/nav"
)

func (k keeper) Load(from keep.Saved) (apply func(), err error) {
	var state saved
	if err := from.Decode(&state); err != nil {
		return nil, err
	}
	if err := state.check(from.Reserve); err != nil {
		return nil, err
	}
	return func() {
		k.lastOrder, k.outcomes = state.LastOrder, state.Outcomes
		l, idle := loader{saved: &state, made: map[batch]*order{}}, 0
		for i := range state.Ships {
			ship := &state.Ships[i]
			if h := k.helms.Get(ship.Ship); h != nil {
				h.ensureDriver()
				l.restore(ship, h)
				h.told, h.inRange, h.orbited = ship.Told, ship.InRange && h.order != nil, ship.Orbited
				k.restorePose(ship, h)
			} else if len(ship.Orders) > 0 && k.world.Alive(ship.Ship) {
				idle++
			}
		}
		l.finish()
		if idle > 0 {
			from.Note("%d entities had orders, but their templates are no longer ships", idle)
		}
		for i := range state.Transits {
			k.restoreTransit(&state.Transits[i])
		}
		for _, w := range state.Walkers {
			if g := k.helms.Get(w.Walker); g != nil && finite(w.Velocity) {
				g.ensureDriver()
				g.velocity = w.Velocity
			}
		}
	}, nil
}

// check holds the orders to the limits of those that a game gives, and reserves the memory to restore them.
func (s *saved) check(reserve func(bytes int) error) error {
	for _, o := range s.Orders {
		how := Order{Face: o.Face, Spacing: o.Spacing, Leeway: o.Leeway, Via: o.Via, Heights: o.Heights, Shape: o.Shape, Abreast: o.Abreast}
		err := cmp.Or(how.check(o.Points), check(setting{"the distance", o.Distance, true}))
		if n := len(o.Points); n < 1 || n > MaxQueue || n > 1 && !o.Patrol || o.Patrol && !o.Target.IsZero() ||
			len(o.Via) > 0 && (o.Patrol || !o.Target.IsZero()) || o.ID > s.LastOrder || o.Approach && o.Target.IsZero() || o.Interrupt && o.Patrol {
			err = errors.New("it is not a move, a patrol or a following")
		}
		if err != nil {
			return fmt.Errorf("order %d: %w", o.ID, err)
		}
	}
	for _, t := range s.Transits {
		c := t.Crossing
		if !finite(c.From.XY()) || !finite(c.To.XY()) || !finite(geom.XY(c.From.Z, c.To.Z)) || !sound(t.Rise) || !sound(math.Abs(c.Start)) || !(c.End-c.Start >= 1/farthest && sound(c.End-c.Start)) {
			return fmt.Errorf("unit %v is on a link that leads nowhere", c.Unit)
		}
	}
	seen := make(map[ecs.Entity]bool, len(s.Ships))
	for _, ship := range s.Ships {
		if seen[ship.Ship] || len(ship.Orders) > MaxQueue {
			return fmt.Errorf("ship %v is there twice, or has too many orders", ship.Ship)
		}
		if len(ship.Ahead) > 2*MaxVia || slices.ContainsFunc(ship.Ahead, func(w savedWaypoint) bool { return !finite(w.At) }) {
			return fmt.Errorf("ship %v has too many waypoints, or one that is nowhere", ship.Ship)
		}
		if slices.ContainsFunc(ship.Shares, func(each share) bool { return !(each.Speed >= 1e-6 && each.Speed <= 1e6) }) {
			return fmt.Errorf("ship %v is on ground that has no speed", ship.Ship)
		}
		if err := reserve(128 * len(ship.Ahead)); err != nil {
			return err
		}
		seen[ship.Ship] = true
		var last OrderID
		for i, t := range ship.Orders {
			if t.Order < 0 || t.Order >= len(s.Orders) {
				return fmt.Errorf("ship %v has an order that is not there", ship.Ship)
			}
			o := &s.Orders[t.Order]
			if o.ID <= last || o.Interrupt && i > 0 || !finite(t.Own) || t.Passed < 0 || t.Passed >= len(o.Points)+len(o.Via) {
				return fmt.Errorf("ship %v has order %d out of turn, or is past its end", ship.Ship, o.ID)
			}
			// A member of each stretch, and at worst an order of its own.
			if err := reserve(384 + 32*len(o.Points)); err != nil {
				return err
			}
			if !o.Interrupt {
				last = o.ID
			}
		}
	}
	return nil
}

// loader makes orders of saved ones. They are planned anew, like any that have just been given.
type loader struct {
	*saved
	made map[batch]*order
}

// batch is the ships of a saved order that have passed so many points of its Via.
type batch struct{ order, passed int }

func (l *loader) restore(ship *savedShip, h *helm) {
	for _, t := range ship.Orders {
		form := &l.Orders[t.Order]
		key := batch{t.Order, min(t.Passed, len(form.Via))}
		if l.made[key] == nil {
			l.made[key] = form.restore(key.passed)
		}
		first, stretch := l.made[key], l.made[key]
		for range t.Passed - key.passed {
			stretch = stretch.after
		}
		if t.Given {
			first.Places = append(first.Places, t.Own)
		}
		h.tickets = append(h.tickets, ticket{stretch, int32(len(first.ships))})
		if first.ships = append(first.ships, member{ship: ship.Ship, reachable: t.Reachable && stretch == first}); t.Placed && finite(t.Place) {
			first.places = append(first.places, nav.Point{Pos: t.Place, Z: t.PlaceZ})
		}
	}
	// These come last, when there is a journey to break off.
	if ship.Paused {
		defer h.pause(math.Inf(-1))
	}
	if h.interrupted() {
		defer h.interrupt(h.tickets[0], math.Inf(-1))
		h.tickets = slices.Delete(h.tickets, 0, 1)
	}
	if len(h.tickets) > 0 {
		h.order = h.tickets[0].order
	}
	h.urgent, h.stun, h.held = true, ship.Stun, ship.Held && len(ship.Orders) == 0
	if h.order == nil || !h.order.target.IsZero() {
		return
	}
	kind := bend
	if len(h.order.Via) > 0 {
		kind, h.led = gate, true
	}
	for _, w := range ship.Ahead {
		h.way = append(h.way, waypoint{at: nav.Point{Pos: w.At, Z: w.Z}, time: never, kind: kind})
	}
}

func (o *savedOrder) restore(passed int) *order {
	how := Order{
		Face: o.Face, Spacing: o.Spacing, Leeway: o.Leeway, Via: o.Via[passed:],
		Interrupt: o.Interrupt, Together: o.Together, Shape: o.Shape, Abreast: o.Abreast, Purpose: o.Purpose,
	}
	if len(o.Heights) > 1 {
		how.Heights = o.Heights[passed:]
	} else {
		how.Heights = o.Heights
	}
	if passed > 0 && len(how.Via) == 0 {
		how.Via = o.Points // so that no point that is still ahead is cut
	}
	first := &order{Order: how, id: o.ID, to: how.point(o.Points[0], len(how.Via)), target: o.Target, distance: o.Distance, approach: o.Approach, stale: true}
	if o.Patrol {
		first.loop(how.points(o.Points)[1:])
	}
	return first
}

func (l *loader) finish() {
	for _, first := range l.made {
		if len(first.places) < len(first.ships) {
			first.places = nil
		}
		if len(first.Places) < len(first.ships) {
			first.Places = nil
		}
		for o := first.after; o != nil && o != first; o = o.after {
			o.ships, o.Places = slices.Clone(first.ships), first.Places
		}
	}
}

// restorePose lets a ship keep to its route, which is safe and ends at rest, until its order is planned.
func (s *Steering) restorePose(ship *savedShip, h *helm) {
	e := ship.Ship
	at, facing, route, numbers := s.positions.Get(e), ecs.Get[motion.Heading](s.world, e), s.routes.Get(e), ecs.Get[Ship](s.world, e)
	if pushed := ship.Offset != (geom.Vec2{}); pushed && at != nil && finite(ship.Offset) && h.order == nil && !ship.Ousted {
		h.leave(at.XY().Sub(ship.Offset), 0)
		if facing != nil && sound(math.Abs(facing.Angle)) {
			h.bearing = facing.Angle
		}
	}
	if at == nil || facing == nil || route == nil || numbers == nil {
		return
	}
	if !piloted(route.Legs()) || numbers.check() != nil && route.Len() > 1 {
		route.Clear()
	}
	if !ship.OnRoute || route.Len() == 0 || !finite(at.XY()) || !finite(geom.Vec2{X: at.Z, Y: facing.Angle}) {
		return
	}
	s.remodel(h, model{ship: *numbers})
	h.at, h.z, h.heading, h.restored = nav.At(at.Vec3), at.Z, facing.Angle, true
	h.brake, h.rest, h.shares = route.End(), route.End(), ship.Shares
	if h.adrift = ship.Offset != (geom.Vec2{}); !h.adrift && ship.OnCourse && ship.Brake <= h.rest && h.order != nil && h.order.target.IsZero() {
		// A new plan from the ship's place could miss a corner that the route is already turning for.
		h.brake, h.led, h.urgent = ship.Brake, true, false
		for ; h.hasUnplanned() && ship.Ahead[h.planned].Time <= h.rest; h.planned++ {
			h.way[h.planned].time = ship.Ahead[h.planned].Time
		}
	}
}

func (s *Steering) restoreTransit(t *transit) {
	e := t.Crossing.Unit
	h := s.helms.Get(e)
	if h == nil {
		return
	}
	h.transit, h.restored = t, false
	if route, facing := s.routes.Get(e), ecs.Get[motion.Heading](s.world, e); route != nil && facing != nil {
		t.writeRoute(route, facing.Angle)
	}
}

// piloted reports whether legs are of the kind that a pilot writes. Others could take any time to check.
func piloted(legs []motion.Leg) bool {
	for i, l := range legs {
		numbers := [...]float64{l.Start, l.Position.X, l.Position.Y, l.Position.Z, l.Heading, l.TurnRate, l.Accel}
		switch {
		case l.Velocity != (geom.Vec3{}) || !sound(l.Speed) || slices.ContainsFunc(numbers[:], func(v float64) bool { return !sound(math.Abs(v)) }):
			return false
		case i == len(legs)-1:
			return !l.Driven() && l.TurnRate == 0
		case math.Abs(l.TurnRate)*(legs[i+1].Start-l.Start) > 2*math.Pi:
			return false
		}
	}
	return true
}

// resume takes up a restored route, if the ship can have its ground. The map may have changed, so the route is checked.
func (s *Steering) resume(h *helm, route *motion.Route, ship Ship, a agent) {
	urgent := h.urgent || ship != h.ship
	if s.refit(h, route, ship, a); h.ground == nil {
		h.urgent = true
		return
	}
	if h.restored = false; route == nil || ship.TurnRadius > 0 {
		return
	}
	h.loose, h.unplaced, h.suspect, h.nextLeg = false, false, true, math.Inf(-1)
	h.at = h.ground.place(h.position())
	h.goal, h.calm, h.urgent = h.at.Pos, peace, urgent && (h.order != nil || s.time.Now < h.rest)
}

// onward returns where the rest of its order begins for a ship that is led.
func (s *Steering) onward(h *helm, route *motion.Route) nav.Point {
	switch {
	case len(h.order.Via) > 0 && h.hasUnplanned():
		return h.ground.Nearest(h.way[len(h.way)-1].at)
	case !h.urgent && route != nil && route.Len() > 0:
		return h.ground.Nearest(s.restingPlace(h, route))
	}
	return h.at
}

// keepPlaces puts a restored group back in the formation that it had, of which some
// ships may have arrived. If the ground has changed too much, the new formation stands.
func (s *Steering) keepPlaces(o *order) {
	places := o.places
	if o.places = nil; places == nil {
		return
	}
	s.spent += 2 * len(places)
	for i, m := range o.group.Members {
		if m.Ground != nil && m.Ground.Mesh != nil && !m.Ground.Mesh.Reaches(m.Place, places[i]) {
			return
		}
	}
	for i := range o.group.Members {
		if m := &o.group.Members[i]; m.Ground != nil {
			c := o.group.Clusters[m.Cluster]
			m.Place, c.Spread = places[i], max(c.Spread, places[i].Pos.Dist(c.Goal().Pos))
		}
	}
}
