package steer

import (
	"iter"
	"slices"
)

// keepTogether sets the pace of each unit of an order, so that all have about as far to go, and so stand as they will at the end.
func (s *Steering) keepTogether(o *order) {
	const interval = 0.5
	now := s.time.Now
	if !o.Together || !o.ready || now < o.paced+interval {
		return
	}
	o.paced = now
	slowest := never
	for h := range s.carriers(o) {
		if h.stunned <= now && !h.disabled && !h.waiting {
			h.left = h.distanceToPlace(now)
			slowest = min(slowest, h.ship.MaxSpeed)
		}
	}
	// The slowest cannot catch up with anyone, so the others go by the last of them.
	mark := 0.0
	for h := range s.carriers(o) {
		if h.ship.MaxSpeed < 1.2*slowest && h.stunned <= now && !h.waiting {
			mark = max(mark, h.left)
		}
	}
	for h := range s.carriers(o) {
		if pace := slowest * h.paceFor((mark-h.left)/o.group.Spacing, h.pace/slowest); pace != h.pace && slowest < never {
			h.pace, h.urgent = pace, true
		}
	}
	s.spent += len(o.ships)
}

// distanceToPlace is distanceLeft, with the way from the end of the course to the unit's own row.
func (h *helm) distanceToPlace(now float64) float64 {
	left := h.distanceLeft(now)
	if m, c := h.course(); c != nil && slices.ContainsFunc(h.way, func(w waypoint) bool { return w.onCourse() && w.time > now }) {
		left += m.Place.Pos.Sub(c.Goal().Pos).Dot(c.Coming)
	}
	return left
}

// paceFor returns the share of its group's speed for a unit that is so many places ahead, and has had some share so far.
// There are only a few, since each change costs a route.
func (h *helm) paceFor(ahead, share float64) float64 {
	const hurry, dawdle, crawl = 1.5, 0.6, 0.25
	switch {
	case ahead < -0.5 || ahead < 0 && share > 1.1:
		return hurry
	case h.calm < 1: // in a queue it would hold up those that it waits for
		return 1
	case ahead > 4:
		return crawl
	case ahead > 1 || ahead > 0.3 && share > 0 && share < 0.9:
		return dawdle
	}
	return 1
}

// carriers yields the units that are carrying out an order, each with a driver.
func (s *Steering) carriers(o *order) iter.Seq[*helm] {
	return func(yield func(*helm) bool) {
		for _, m := range o.ships {
			if h := s.helms.Get(m.ship); h != nil && h.order == o && h.round == s.round {
				s.room.lendDriver(h) // it may have begun the order since it was inspected
				if !yield(h) {
					return
				}
			}
		}
	}
}
