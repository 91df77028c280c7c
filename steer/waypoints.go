package steer

import (
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
)

// Waypoints is a component that lists where a ship is yet to go, for its owner to draw.
// Declare it in the schema and add it to a ship, and it is kept current.
type Waypoints struct {
	// Points are the bends of the present order, and then the goals of those in the queue.
	// If there are too many, the last bends are left out.
	Points []geom.Vec2 `net:"len=64,to=owner"`
}

func (s *Steering) list(_ ecs.Entity, h *helm, w *Waypoints) {
	const most, mostBends = 64, 48
	w.Points = reserve(w.Points[:0], most)
	if h.order == nil {
		return
	}
	goal := h.order.to
	for _, each := range h.way {
		if each.kind == place {
			goal = each.at
		} else if each.time > s.time.Now && len(w.Points) < mostBends {
			w.Points = append(w.Points, each.at)
		}
	}
	if m, c := h.course(); c != nil && h.gate > 0 {
		goal = m.Place
		for i := h.gate; len(w.Points) < mostBends && (c.Known(i) || s.left() > 0) && c.Gate(i) != nil; i++ {
			w.Points = append(w.Points, c.Gate(i).Lane(m.Lane))
		}
	}
	w.Points = append(w.Points, goal)
	for _, t := range h.tickets[1:min(len(h.tickets), most-mostBends)] {
		w.Points = append(w.Points, t.order.to)
	}
}
