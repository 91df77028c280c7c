package steer

import (
	"math"
	"slices"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/steer/internal/course"
)

// saved is steering's part of a save: what units were told, and not how they meant to do it.
// The names of these fields are in files, and never change.
type saved struct {
	LastOrder OrderID
	Orders    []savedOrder
	Ships     []savedShip
	Walkers   []savedWalker
	Outcomes  []Outcome
	Transits  []transit

	reserves int64 `save:"-"`
}

// Reserves implements keep.Costly. The points of a patrol are saved once, but restored for each ship.
func (s *saved) Reserves() int64 { return s.reserves }

// savedOrder is an order, or the share of one for the ships that go by the same Via.
type savedOrder struct {
	ID OrderID
	// Points has one goal, unless it is a Patrol.
	Points []geom.Vec2
	Patrol bool
	// Target, if any, is followed at a Distance.
	Target          ecs.Entity
	Distance        float64
	Face            geom.Vec2
	Spacing, Leeway float64
	Via             []geom.Vec2
	// Heights has one for each of Via and then of Points, or none.
	Heights                       []float64
	Approach, Interrupt, Together bool
	Shape                         Shape
	Abreast                       int
	Purpose                       string
}

type savedShip struct {
	Ship   ecs.Entity
	Orders []savedTicket
	// Stun is how many seconds of one are left.
	Stun float64
	// OnRoute says that the ship is on its route, unless it has been pushed by an Offset. An idle one goes back by that.
	OnRoute bool
	Offset  geom.Vec2
	// Ousted says that it does not, since others have taken its place.
	Ousted bool
	// Told says that it has reported the outcome of an approach.
	Held, Paused, Told, InRange bool
	// Orbited is how far it has gone round its target in search of room.
	Orbited float64
	// OnCourse says that the route serves its order, and can be added to from the time Brake on.
	OnCourse bool
	Brake    float64
	// Ahead are points to go by before the rest of the order.
	Ahead []savedWaypoint
	// Shares say how fast the ground has the route played.
	Shares []share
}

type savedWaypoint struct {
	At geom.Vec2
	Z  float64
	// Time is when the route passes it, or else infinite.
	Time float64
}

// savedTicket is a ship's part in an order.
type savedTicket struct {
	// Order is an index into saved.Orders. Passed counts the points of its patrol or Via that are behind the ship, or in its Ahead.
	Order, Passed int
	// Placed says that the ship has been given a Place in the formation, and Reachable that there was a way there.
	Placed, Reachable bool
	Place             geom.Vec2
	PlaceZ            float64
	// Given says that the order has Places, of which this is its Own.
	Given bool
	Own   geom.Vec2
}

// savedWalker is the motor of any unit that is not on a route.
type savedWalker struct {
	Walker   ecs.Entity
	Velocity geom.Vec2
}

// keeper saves a Steering.
type keeper struct{ *Steering }

func (keeper) Name() string { return "steer" }

func (k keeper) Save() (any, error) {
	w := saver{saved: saved{LastOrder: k.lastOrder, Outcomes: k.outcomes}, known: map[source]savedTicket{}}
	w.Ships = make([]savedShip, 0, k.everyHelm.Count())
	// A copy with a blank driver stands in for a helm without one.
	var whole helm
	var blank driver
	k.everyHelm.Each(func(e ecs.Entity, _ *helm) {
		h := k.helms.Get(e)
		if h.driver == nil {
			whole = *h
			whole.driver, h = &blank, &whole
		}
		w.addTransit(h)
		if (h.loose || h.ground == nil) && h.velocity != (geom.Vec2{}) {
			w.Walkers = append(w.Walkers, savedWalker{e, h.velocity})
		}
		if h.walks && len(h.tickets) == 0 && !h.held && !h.paused && !h.away && !(h.stun > 0) && h.stunned <= k.time.Now {
			return
		}
		var interrupts []savedTicket
		if h.interrupted() {
			interrupts = append(interrupts, w.ticket(h, 0))
		}
		base := h.underneath()
		ship := k.saveShip(e, base)
		ship.Orders, ship.Held, ship.Paused, ship.Told = interrupts, h.held, h.paused, h.told
		ship.InRange, ship.Orbited = h.inRange, h.orbited
		for i := range base.tickets {
			ship.Orders = append(ship.Orders, w.ticket(base, i))
		}
		w.Ships = append(w.Ships, ship)
	})
	// What a restore would refuse must not replace a good file.
	err := w.check(func(bytes int) error {
		w.reserves += int64(bytes)
		return nil
	})
	return &w.saved, err
}

// underneath returns the helm as it would be if it had not broken off.
func (h *helm) underneath() *helm {
	if !h.interrupted() && !h.paused {
		return h
	}
	base := *h
	if base.order, base.journey, base.urgent = nil, (journey{}), true; h.interrupted() {
		base.tickets = h.tickets[1:]
	}
	if len(base.tickets) > 0 {
		base.order = base.tickets[0].order
	}
	if h.shelved != nil {
		base.journey = h.shelved.journey
	}
	return &base
}

func (s *Steering) saveShip(e ecs.Entity, h *helm) savedShip {
	ship := savedShip{Ship: e, Stun: h.stun, Shares: h.shares, Offset: h.offset}
	if h.away {
		ship.Offset = h.at.Pos.Sub(h.home)
	}
	if !(ship.Stun > 0) {
		ship.Stun = max(0, h.stunned-s.time.Now-s.time.Delta)
	}
	at, facing, numbers := s.positions.Get(e), ecs.Get[motion.Heading](s.world, e), ecs.Get[Ship](s.world, e)
	ship.OnRoute = (h.restored || h.ground != nil && !h.loose && !h.unplaced) && h.transit == nil && at != nil && facing != nil && numbers != nil &&
		at.XY() == h.at.Pos && at.Z == h.z && facing.Angle == h.heading
	if h.order == nil || !h.order.target.IsZero() {
		return ship
	}
	if ship.OnCourse = ship.OnRoute && !h.urgent && !h.boarding && len(h.shares) == 0 && *numbers == h.ship; ship.OnCourse {
		ship.Brake = h.brake
	}
	// The game's own points must be passed, whatever happens. Others matter only as part of the route.
	_, c := h.course()
	given := len(h.order.Via) > 0 && (c != nil || h.led)
	for i, w := range h.way {
		if !w.stops() && w.time > s.time.Now && (given && w.kind == gate || ship.OnCourse && i < int(h.planned)) {
			ship.Ahead = append(ship.Ahead, savedWaypoint{w.at.Pos, w.at.Z, w.time})
		}
	}
	return ship
}

// saver lists each order once, however many ships have it.
type saver struct {
	saved
	known map[source]savedTicket
}

func (w *saver) addTransit(h *helm) {
	if h.transit != nil {
		w.Transits = append(w.Transits, *h.transit)
	}
}

// source is an order and, if the ship is on its way by the order's Via, the ship's cluster.
type source struct {
	order   *order
	cluster *course.Cluster
}

func (w *saver) ticket(h *helm, i int) savedTicket {
	o, index := h.tickets[i].order, h.tickets[i].index
	from := source{order: o}
	if i == 0 && len(o.Via) > 0 {
		_, from.cluster = h.course()
	}
	if _, ok := w.known[from]; !ok {
		w.add(from)
	}
	t := w.known[from]
	if from.cluster != nil {
		t.Passed = min(h.bendsTaken(from.cluster), len(w.Orders[t.Order].Via))
	}
	t.Reachable = o.ships[index].reachable
	if t.Given = len(o.Places) > 0; t.Given {
		t.Own = o.Places[index]
	}
	switch {
	case o.after != nil || !o.target.IsZero():
	case o.places != nil:
		t.Placed, t.Place, t.PlaceZ = true, o.places[index].Pos, o.places[index].Z
	case o.ready && o.group.Members[index].Ground != nil:
		at := o.group.Members[index].Place
		t.Placed, t.Place, t.PlaceZ = true, at.Pos, at.Z
	}
	return t
}

func (w *saver) add(from source) {
	o := from.order
	form := savedOrder{
		ID: o.id, Patrol: o.after != nil, Target: o.target, Distance: o.distance,
		Face: o.Face, Spacing: o.Spacing, Leeway: o.Leeway,
		Approach: o.approach, Interrupt: o.Interrupt, Together: o.Together, Shape: o.Shape, Abreast: o.Abreast,
		Purpose: o.Purpose,
	}
	via := o.points(o.Via)
	if c := from.cluster; c != nil {
		via = c.Spine[1:max(2, len(c.Spine)-1)]
	}
	for _, at := range via {
		form.Via, form.Heights = append(form.Via, at.Pos), append(form.Heights, at.Z)
	}
	for stretch := o; stretch != nil && (stretch != o || form.Points == nil); stretch = stretch.after {
		w.known[source{stretch, from.cluster}] = savedTicket{Order: len(w.Orders), Passed: len(form.Points)}
		form.Points, form.Heights = append(form.Points, stretch.to.Pos), append(form.Heights, stretch.to.Z)
	}
	if !slices.ContainsFunc(form.Heights, func(z float64) bool { return z != 0 }) {
		form.Heights = nil
	}
	w.Orders = append(w.Orders, form)
}

// bendsTaken returns how many points of its course, the start aside, a ship has passed or has among its waypoints.
func (h *helm) bendsTaken(c *course.Cluster) int {
	if h.gate == 0 {
		return len(c.Spine)
	}
	return c.Before(math.Nextafter(c.Gate(int(h.gate)-1).Along, never))
}
