package smooth

import (
	"math"
	"slices"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/protocol/clock"
	"github.com/dunlin-net/dunlin/motion"
)

// history is the component of an entity that is drawn in the past.
type history struct {
	leg motion.Leg
	// parent is the one whose frame the leg is in. snapped says that the entity was teleported in this frame.
	parent  ecs.Entity
	snapped bool
	// from is when it appeared, in real time. Until then it waits at the start of its leg.
	from  float64
	queue []Update
}

func (h *history) add(u Update, c *clock.Game) {
	u.of = c.When(u.Leg.Start)
	h.queue = append(h.queue, u)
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
	t := timeline{last: p.last - s.lag.last - style.Time, now: p.now - s.lag.now - style.Time, clock: s.clock}
	t.delay = p.now - t.now
	t.reached, t.reach = t.gameAt(t.last), t.gameAt(t.now)
	if t.waited = s.lastHorizon < t.last; t.waited {
		t.reached = p.reached
	}
	if t.waits = s.frameHorizon < t.now; t.waits {
		t.reach = p.reach
	}
	return t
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
		h := history{leg: *leg, parent: s.parentOf(e), from: math.Inf(-1)}
		if !o.drawn() {
			h.from = s.clock.When(leg.Start)
		}
		ecs.Set(s.world, e, h)
	} else {
		ecs.Remove[history](s.world, e)
	}
	if b := s.bodies.Get(e); b != nil {
		b.fade = undrawn
	}
	if r := s.riders.rides.Get(e); r != nil && o.drawn() {
		// What is drawn is not in the leg's frame, so the ride makes up for the change.
		r.slips = true
		*o = offset{fade: fade{at: t.last}}
	} else if o.drawn() {
		*o = offset{
			position: d.Position.Sub(leg.PositionAt(t.reached)), heading: geom.WrapAngle(d.Heading - leg.HeadingAt(t.reached)),
			fade: fade{at: t.last, until: t.last + style.Time},
		}
	}
}

// draw plays the updates whose time has come. Each is blended into so as to be reached as it happened.
func (h *history) draw(style *Style, t *timeline, o *offset) motion.Drawn {
	h.snapped = false
	n := 0
	for ; n < len(h.queue); n++ {
		u := &h.queue[n]
		at := u.of
		if !u.Snap && !u.reframes {
			at -= style.Time
		}
		if at = max(at, u.Arrived-t.delay, h.from); at > t.now {
			break
		}
		if u.Snap || u.reframes {
			h.leg, h.parent, h.from, *o = u.Leg, u.parent, u.of, offset{fade: fade{at: at}}
			h.snapped = h.snapped || u.Snap
		} else {
			o.follow(style, t, &h.leg, &u.Leg, at)
		}
	}
	h.queue = slices.Delete(h.queue, 0, n)
	o.resume(style, t, &h.leg)
	if o.shrink(style, o.advance(style, t.now)); style.skips(t.now - t.last) {
		o.clear()
	}
	reach := t.reach
	if t.now < h.from {
		reach = h.leg.Start
	}
	d := pose(&h.leg, reach, !t.waits && t.now >= h.from)
	o.apply(style, t, &d)
	return d
}
