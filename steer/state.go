package steer

import "github.com/dunlin-net/dunlin/ecs"

// State is what a unit is doing.
type State uint8

const (
	// Idle means that it has no order.
	Idle State = iota
	// Moving means that it is carrying one out.
	Moving
	// Waiting means that others block its way, and that it has found no other. It goes on when they are gone.
	Waiting
	// InRange means that it is within the range of what it approaches.
	InRange
	// Paused means that it has broken off its orders.
	Paused
	// Holding means that it gives way to nobody.
	Holding
)

// String returns the name in lower case, such as "in range".
func (s State) String() string {
	return [...]string{"idle", "moving", "waiting", "in range", "paused", "holding", "unknown"}[min(s, Holding+1)]
}

// State returns what a unit is doing. An entity that is not a unit is Idle.
func (s *Steering) State(unit ecs.Entity) State {
	switch h := s.helms.peek(unit); {
	case h == nil:
		return Idle
	case h.held:
		return Holding
	case h.paused:
		return Paused
	case h.order == nil:
		return Idle
	case h.inRange:
		return InRange
	case h.driver != nil && (h.waiting || h.parked && h.order.approach):
		return Waiting
	}
	return Moving
}

// Task is the order that a unit is carrying out, or has paused. It is a plain value.
type Task struct {
	Order   OrderID
	Purpose string
	// Target is what the unit follows or approaches, if anything.
	Target ecs.Entity
}

// Task returns a unit's, which is the zero value if it has no order.
func (s *Steering) Task(unit ecs.Entity) Task {
	h := s.helms.peek(unit)
	if h == nil || len(h.tickets) == 0 {
		return Task{}
	}
	o := h.tickets[0].order
	return Task{o.id, o.Purpose, o.target}
}

// Waits returns the units that have begun to wait in the last step. The slice is valid until the next step.
func (s *Steering) Waits() []ecs.Entity { return s.waits }

// report tells the game of what has become of a unit.
func (s *Steering) report(e ecs.Entity, h *helm) {
	const stale = 5
	if h.driver == nil {
		return
	}
	if !h.direct && s.time.Now > h.confirmed+stale {
		h.waiting = false
	}
	if h.waiting && !h.announced {
		s.waits = append(s.waits, e)
	}
	h.announced = h.waiting
	if h.waiting {
		s.waiting++
	}
}
