package smooth

import (
	"math"
	"slices"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
)

// history is the component of an entity that is drawn in the past.
type history struct {
	leg motion.Leg
	// from is when it appeared. Until then it waits there.
	from  float64
	queue []Update
}

// lag follows how late updates arrive, as RFC 6298 does a round trip.
type lag struct {
	mean, deviation float64
	heard           bool
	// last and now are the delays in use in the last frame and in this one.
	last, now float64
}

// maxLag is in seconds. The delay changes by at most lagRate seconds per second, which the eye does not catch.
const maxLag, lagRate = 1, 0.05

func (s remote) Heard(of, at float64) {
	l, late := &s.lag, min(max(at-of, 0), maxLag)
	if !l.heard {
		*l = lag{mean: late, heard: true, last: late, now: late}
	}
	l.deviation += (math.Abs(late-l.mean) - l.deviation) / 32
	l.mean += (late - l.mean) / 32
}

func (l *lag) advance(span float64) {
	most := lagRate * max(span, 0)
	l.last = l.now
	l.now += min(max(min(l.mean+3*l.deviation, maxLag)-l.now, -most), most)
}

// past returns the timeline of a style that buffers.
func (s *Smoother) past(style *Style) timeline {
	p := &s.present
	last, now := p.last-s.lag.last-style.Time, p.now-s.lag.now-style.Time
	return timeline{last: last, reached: min(last, p.reached), now: now, reach: min(now, p.reach), delay: p.now - now}
}

func (s remote) Delay(e ecs.Entity) float64 {
	if style := s.styleOf(e); style.Mode == Buffer {
		return s.lag.now + style.Time
	}
	return 0
}

// changeTimeline moves an entity from the present to the past or back, and keeps it where it was drawn.
// t is the present.
func (s *Smoother) changeTimeline(e ecs.Entity, style *Style, t timeline, leg *motion.Leg, o *offset, d *motion.Drawn) {
	if style.Mode == Buffer {
		t = s.past(style)
		h := history{leg: *leg, from: math.Inf(-1)}
		if !o.drawn() {
			h.from = leg.Start
		}
		ecs.Set(s.world, e, h)
	} else {
		ecs.Remove[history](s.world, e)
	}
	if b := s.bodies.Get(e); b != nil {
		b.fade = undrawn
	}
	if o.drawn() {
		*o = offset{
			position: d.Position.Sub(leg.PositionAt(t.reached)), heading: geom.WrapAngle(d.Heading - leg.HeadingAt(t.reached)),
			fade: fade{at: t.last, until: t.last + style.Time},
		}
	}
}

// draw plays the updates whose time has come. Each is blended into so as to be reached as it happened.
func (h *history) draw(style *Style, t *timeline, o *offset) motion.Drawn {
	n := 0
	for ; n < len(h.queue); n++ {
		u := &h.queue[n]
		at := u.Leg.Start
		if !u.Snap {
			at -= style.Time
		}
		if at = max(at, u.Arrived-t.delay, h.from); at > t.now {
			break
		}
		if u.Snap {
			h.leg, h.from, *o = u.Leg, u.Leg.Start, offset{fade: fade{at: at}}
		} else {
			o.follow(style, t.last, t.reached, &h.leg, &u.Leg, at)
		}
	}
	h.queue = slices.Delete(h.queue, 0, n)
	o.resume(style, t, &h.leg)
	if o.shrink(o.advance(style, t.now)); style.skips(t.now - t.last) {
		o.shrink(0)
	}
	d := pose(&h.leg, max(t.reach, h.from), t.reach == t.now && t.now >= h.from)
	o.apply(style, &d)
	return d
}
