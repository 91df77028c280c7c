package smooth

import (
	"math"

	"github.com/dunlin-net/dunlin/motion"
)

// Update is a leg as a Smoother is given it. It is a plain value.
type Update struct {
	Leg motion.Leg
	// Arrived is the time at which it became known.
	Arrived float64
	// Snap is true for Place, and false for Follow.
	Snap bool
}

// Lateness returns how many seconds news has lately taken to arrive, and how many Buffer allows for that.
func (s *Smoother) Lateness() (mean, allowed float64) { return s.lag.mean, s.lag.now }

// Recall returns what a Smoother draws in this style at a time, after one or more updates, the first
// of which counts as long past. allowed is as Lateness gives it. The updates are overwritten.
func (s Style) Recall(updates []Update, now, allowed float64) motion.Drawn {
	never := math.Inf(-1)
	o, leg := offset{fade: fade{at: never, until: never}}, updates[0].Leg
	if s.Mode == Buffer {
		s.MaxFrame = 0
		past := now - allowed - s.Time
		h := history{leg: leg, from: never, queue: updates[1:]}
		if updates[0].Snap {
			h.from = leg.Start
		}
		return h.draw(&s, &timeline{last: never, reached: never, now: past, reach: past, delay: now - past}, &o)
	}
	for i := 1; i < len(updates); i++ {
		if u := &updates[i]; u.Snap {
			leg, o = u.Leg, offset{fade: fade{at: u.Arrived}}
		} else {
			o.follow(&s, never, never, &leg, &u.Leg, u.Arrived)
		}
	}
	o.shrink(o.advance(&s, now))
	d := pose(&leg, now, true)
	o.apply(&s, &d)
	return d
}
