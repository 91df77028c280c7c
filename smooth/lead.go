package smooth

import (
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/motion"
)

// led is the component of an entity that moves by the legs given to Lead. It keeps the latest of the others.
type led struct {
	heard  motion.Leg
	parent ecs.Entity
	// placed says that there has been a Place since the last Lead.
	placed bool
}

func (s remote) Lead(e ecs.Entity, leg motion.Leg, parent ecs.Entity, at float64, snap bool) {
	old := s.legs.Get(e)
	if old == nil {
		return
	}
	if l := s.leds.Get(e); l != nil {
		l.placed = false
	} else {
		ecs.Set(s.world, e, led{heard: *old, parent: s.parentOf(e)})
		s.settleTimeline(e)
		s.legs.Get(e).Start += s.ahead.reach - s.present.reach // so that it is where it was, on its new timeline
	}
	s.move(e, &leg, parent, s.clock.WhenSteady(at), snap)
}

func (s remote) Release(e ecs.Entity, at float64) {
	if s.leds.Get(e) == nil {
		return
	}
	l := *s.leds.Get(e)
	ecs.Remove[led](s.world, e)
	s.legs.Get(e).Start -= s.ahead.reach - s.present.reach
	s.move(e, &l.heard, l.parent, s.clock.WhenSteady(at), l.placed)
}

// setAside reports whether an entity is led, and if so keeps a leg for later.
func (s *Smoother) setAside(e ecs.Entity, leg *motion.Leg, parent ecs.Entity, placed bool) bool {
	l := s.leds.Get(e)
	if l != nil {
		l.heard, l.parent, l.placed = *leg, parent, l.placed || placed
	}
	return l != nil
}

// settleTimeline brings an entity that has just become led out of the past.
func (s *Smoother) settleTimeline(e ecs.Entity) {
	if s.histories.Get(e) == nil {
		return
	}
	leg, o, d := *s.legs.Get(e), *s.offsets.Get(e), *ecs.Get[motion.Drawn](s.world, e) // copies, since the entity moves
	s.changeTimeline(e, s.styleOf(e), timeline{last: s.present.now, reached: s.present.reach}, &leg, &o, &d)
	*s.offsets.Get(e) = o
}

// inPresent returns the style for an entity that is led. That does not buffer, and is not gentle: its corrections
// are few and can be long, and a plain decay has the lower top speed. It is valid until the next call.
func (s *Smoother) inPresent(style *Style) *Style {
	s.unbuffered = *style
	s.unbuffered.Gentle = false
	if style.Mode == Buffer {
		s.unbuffered.Mode = Decay
	}
	return &s.unbuffered
}
