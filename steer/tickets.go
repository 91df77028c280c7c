package steer

import (
	"cmp"
	"math"
	"slices"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
)

// ticket is a unit's part in an order.
type ticket struct {
	order *order
	index int32
}

// Stop drops all the orders of some units, with no outcome, and has them brake.
func (s *Steering) Stop(units ...ecs.Entity) {
	s.each(units, func(h *helm) { h.dropTickets(len(h.tickets)) })
}

// Skip drops the order that each unit is carrying out, with no outcome. It goes on with its next, if it has one.
func (s *Steering) Skip(units ...ecs.Entity) {
	s.each(units, func(h *helm) {
		if len(h.tickets) > 0 {
			h.dropTickets(1)
		}
	})
}

// Hold is Stop, after which nothing but the game moves the units, until their next order.
func (s *Steering) Hold(units ...ecs.Entity) {
	s.each(units, func(h *helm) {
		h.dropTickets(len(h.tickets))
		h.held = true
		if h.driver != nil {
			h.away = false
		}
	})
}

// Pause has units brake and stand, but keep their orders, until Resume or their next order.
func (s *Steering) Pause(units ...ecs.Entity) {
	s.each(units, func(h *helm) { h.pause(s.time.Now) })
}

func (h *helm) pause(now float64) {
	if h.held || h.paused {
		return
	}
	if !h.interrupted() {
		h.breakOff(now)
	}
	told := h.told && h.interrupted()
	h.begin(nil)
	h.paused, h.told = true, told
}

// Resume ends a Pause, or else drops an order that was an Interrupt. The units go on with what they were doing.
func (s *Steering) Resume(units ...ecs.Entity) {
	s.each(units, func(h *helm) {
		switch {
		case h.paused && h.interrupted():
			told := h.told
			h.begin(h.tickets[0].order)
			h.order.stale, h.told = true, told
		case h.paused:
			h.dropTickets(0)
		case h.interrupted():
			h.dropTickets(1)
		}
	})
}

// Stun stops units dead at the next step. After some seconds, which may be infinite, they go on
// with their orders. It takes the place of an earlier stun, so zero seconds end one.
func (s *Steering) Stun(seconds float64, units ...ecs.Entity) {
	s.each(units, func(h *helm) { h.stun, h.stunned = seconds, math.Inf(-1) })
}

func (s *Steering) each(units []ecs.Entity, do func(*helm)) {
	for _, e := range units {
		if h := s.helms.Get(e); h != nil {
			do(h)
		}
	}
}

// Orders returns how many orders a unit has, the one that it is carrying out included.
func (s *Steering) Orders(unit ecs.Entity) int {
	if h := s.helms.peek(unit); h != nil {
		return len(h.tickets)
	}
	return 0
}

func (s *Steering) issue(o *order, units []ecs.Entity) OrderID {
	s.spent = max(s.spent, s.options.Budget) + 3*len(units)/2 // an overrun, for the coming step to pay
	s.lastOrder++
	o.id, o.ships = s.lastOrder, make([]member, 0, len(units))
	places := o.Places
	o.Places = nil
	for i, e := range units {
		h := s.helms.Get(e)
		if h == nil || e == o.target || len(h.tickets) > 0 && (h.tickets[0].order == o || h.tickets[len(h.tickets)-1].order == o) {
			continue
		}
		t := ticket{o, int32(len(o.ships))}
		if o.ships = append(o.ships, member{ship: e}); len(places) > 0 {
			o.Places = append(o.Places, places[i])
		}
		switch {
		case o.Interrupt:
			h.interrupt(t, s.time.Now)
		case o.Queue && len(h.tickets) > 0:
			h.tickets = append(h.tickets, t)
		default:
			clear(h.tickets)
			h.tickets, h.shelved = append(h.tickets[:0], t), nil
			h.dropTickets(0)
		}
	}
	return o.id
}

func (h *helm) interrupted() bool { return len(h.tickets) > 0 && h.tickets[0].order.Interrupt }

// breakOff leaves a unit without an order, and keeps how far it had got with the one that it is to go back to.
func (h *helm) breakOff(now float64) {
	if h.interrupted() {
		h.tickets = slices.Delete(h.tickets, 0, 1)
	} else if h.order != nil {
		shelved := shelf{journey: h.journey}
		if h.driver != nil {
			shelved.tactics = h.tactics
		}
		shelved.way = slices.Clone(h.way)
		shelved.way = slices.DeleteFunc(shelved.way, func(w waypoint) bool { return w.time <= now && !w.stops() })
		h.shelved = &shelved
	}
	h.begin(nil)
}

func (h *helm) interrupt(t ticket, now float64) {
	h.breakOff(now)
	h.tickets = slices.Insert(h.tickets, 0, t)
	h.begin(t.order)
}

// dropTickets ends the first n orders, and begins the next or goes back to it.
func (h *helm) dropTickets(n int) {
	shelved := h.shelved
	if n > 1 || n == 1 && !h.interrupted() {
		shelved = nil
	}
	if h.tickets, h.shelved = slices.Delete(h.tickets, 0, n), nil; len(h.tickets) == 0 {
		h.begin(nil)
		return
	}
	t := h.tickets[0]
	h.begin(t.order)
	t.order.stale = t.order.stale || t.order.ships[t.index].done // a patrol has come round
	if shelved != nil {
		// It may be anywhere by now, and driving finds the way back onto a course best.
		h.ensureDriver()
		h.journey, h.tactics, h.hungry, h.adrift = shelved.journey, shelved.tactics, true, true
		for i := range h.way {
			h.way[i].time = never
		}
	}
}

// begin makes an order, or none, the one to carry out, from its start.
func (h *helm) begin(o *order) {
	clear(h.way)
	h.order, h.journey, h.planned = o, journey{way: h.way[:0]}, 0
	h.adrift, h.untidy = false, true
	h.urgent, h.lost, h.finished, h.boarding, h.held, h.paused = true, false, false, false, false, false
	if o != nil {
		h.jams = o.jams
	}
	if h.driver == nil {
		return
	}
	h.traveller, h.tactics, h.pace = traveller{nearest: never}, tactics{}, 0
	if o != nil {
		h.idler, h.away = idler{}, false
	}
}

// conclude reports the end of a unit's order.
func (s *Steering) conclude(e ecs.Entity, h *helm, result Result) {
	s.room.lendDriver(h)
	t := &h.tickets[0]
	if h.goal, h.last = h.at.Pos, t.order.id; len(h.way) > 0 && t.order.target.IsZero() {
		h.goal = h.way[len(h.way)-1].at.Pos
	}
	s.outcomes = append(s.outcomes, Outcome{e, t.order.id, result})
	t.order.ships[t.index] = member{ship: e, done: true}
	if t.order.after != nil && len(h.tickets) == 1 {
		t.order = t.order.after
		h.dropTickets(0)
		return
	}
	bearing, ceded := cmp.Or(t.order.Face, geom.Direction(h.heading)).Angle(), h.ceded
	// One that has been jostled takes the last step when it is left alone.
	if h.dropTickets(1); h.order == nil && h.loose && h.calm < peace && h.at.Pos.Dist(h.goal) < 4*h.radius && !ceded {
		h.leave(h.goal, bearing)
	}
}
