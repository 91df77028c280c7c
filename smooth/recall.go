package smooth

import (
	"math"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/motion"
)

// Update is a leg as a smoother is given it. It is a plain value.
type Update struct {
	Leg motion.Leg
	// Arrived is the time at which it became known.
	Arrived float64
	// Snap is true for Smoother.Place, and false for Smoother.Follow.
	Snap bool

	// of is the real time at which the leg starts. With reframes, it is in another frame than the last: that of the parent.
	of       float64
	parent   ecs.Entity
	reframes bool
}

// Recall returns what a smoother draws in this style at a time, after one or more updates, the first of which
// counts as long past. allowed is the seconds that Buffer allows for late news. The updates are overwritten.
func (s Style) Recall(updates []Update, now, allowed float64) motion.Drawn {
	never := math.Inf(-1)
	o, leg := offset{fade: fade{at: never, until: never}}, updates[0].Leg
	if s.Mode == Buffer {
		s.MaxFrame = 0
		past := now - allowed - s.Time
		for i := range updates {
			updates[i].of = updates[i].Leg.Start
		}
		h := history{leg: leg, from: never, queue: updates[1:]}
		if updates[0].Snap {
			h.from = leg.Start
		}
		return h.draw(&s, &timeline{last: never, reached: never, now: past, reach: past, delay: now - past}, &o)
	}
	t := timeline{last: never, reached: never}
	for i := 1; i < len(updates); i++ {
		if u := &updates[i]; u.Snap {
			leg, o = u.Leg, offset{fade: fade{at: u.Arrived}}
		} else {
			o.follow(&s, &t, &leg, &u.Leg, u.Arrived)
		}
	}
	o.shrink(&s, o.advance(&s, now))
	d := pose(&leg, now, true)
	o.apply(&s, &t, &d)
	return d
}
