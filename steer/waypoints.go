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
	goal := h.order.to.Pos
	for _, each := range h.way {
		if each.kind == place {
			goal = each.at.Pos
		} else if each.time > s.time.Now && len(w.Points) < mostBends {
			w.Points = append(w.Points, each.at.Pos)
		}
	}
	if m, c := h.course(); c != nil && h.gate > 0 {
		goal = m.Place.Pos
		for stage, i := c.Stage(int(h.stage)), int(h.gate); stage != nil && len(w.Points) < mostBends && (stage.Known(i) || s.left() > 0); i++ {
			if g := stage.Gate(i); g != nil {
				w.Points = append(w.Points, stage.Lane(g, m.Lane).Pos)
				continue
			}
			if stage.Next != nil && len(w.Points)+2 <= mostBends {
				w.Points = append(w.Points, stage.End().Pos, stage.Next.Spine[0].Pos)
			}
			stage, i = stage.Next, 0
		}
	}
	w.Points = append(w.Points, goal)
	for _, t := range h.tickets[1:min(len(h.tickets), most-mostBends)] {
		w.Points = append(w.Points, t.order.to.Pos)
	}
}
