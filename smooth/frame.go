package smooth

import (
	"cmp"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/lod"
	"github.com/dunlin-net/dunlin/motion"
)

// System returns the system that writes motion.Drawn, DrawnRotation and DrawnScale.
func (s *Smoother) System() ecs.System {
	return ecs.System{Name: SystemName, Side: ecs.Client, Run: s.run}
}

func (s *Smoother) run(t ecs.Time) {
	now := t.Now
	if s.clock != nil {
		now = t.Real()
	}
	s.time = t.Now
	s.lastHorizon, s.frameHorizon = s.frameHorizon, s.horizon
	s.present.advance(now, s.horizon)
	s.ahead.advance(now, s.horizon)
	s.lag.advance(s.present.now - s.present.last)
	// Two passes, since what the first adds to an entity is there only once it has ended.
	s.query.Chunks(s.equip)
	s.query.Chunks(s.draw)
	s.drawRiders()
}

var unsmoothed Style

func (s *Smoother) styleIn(c *ecs.Chunk) *Style {
	if ecs.ChunkHas[lod.Off](c) {
		return &unsmoothed
	}
	style := cmp.Or(ecs.ChunkShared[Style](c), &s.fallback)
	if ecs.ChunkHas[led](c) {
		return s.inPresent(style)
	}
	return style
}

// equip gives entities the components that their style needs, and ends those that have lingered.
func (s *Smoother) equip(c *ecs.Chunk, legs []motion.Leg, offsets []offset, _ []motion.Position, drawn []motion.Drawn) {
	style := s.styleIn(c)
	if buffers := style.Mode == Buffer; buffers != ecs.ChunkHas[history](c) {
		for i, e := range c.Entities() {
			s.changeTimeline(e, style, s.present, &legs[i], &offsets[i], &drawn[i])
		}
	}
	s.equipBodies(c, style)
	for i, gone := range ecs.Column[Gone](c) {
		if e := c.Entities()[i]; s.time >= gone.At+s.styleOf(e).Linger || s.clock != nil && s.time < gone.At {
			s.world.Despawn(e)
		}
	}
}

func (s *Smoother) draw(c *ecs.Chunk, legs []motion.Leg, offsets []offset, positions []motion.Position, drawn []motion.Drawn) {
	style, t := s.styleIn(c), s.present
	if ecs.ChunkHas[led](c) {
		t = s.ahead
	}
	headings, histories, local := ecs.Column[motion.Heading](c), ecs.Column[history](c), ecs.ChunkHas[Local](c)
	if local {
		s.watch(c, legs, positions, headings)
	}
	// Most offsets were last touched by the last frame, and shrink alike.
	usual := (&fade{at: t.last}).advance(style, t.now)
	skips, alike, past := style.skips(t.now-t.last), style.Mode <= Decay, s.past(style)
	for i := range legs {
		leg, o, d := &legs[i], &offsets[i], &drawn[i]
		if moving := !t.waits; moving && !leg.Curved() {
			// This is pose for most entities, without its calls and copies.
			age := t.reach - leg.Start
			d.Position, d.Velocity = leg.Position.Add(leg.Velocity.Scale(age)), leg.Velocity
			d.Heading = geom.WrapAngle(leg.Heading + leg.TurnRate*age)
		} else {
			*d = pose(leg, t.reach, moving)
		}
		if !local {
			positions[i].Vec3, headings[i].Angle = d.Position, d.Heading
		}
		if histories != nil {
			*d = histories[i].draw(style, &past, o)
			continue
		}
		o.resume(style, &t, leg)
		left := usual
		if !alike || o.at != t.last {
			left = o.advance(style, t.now)
		}
		if o.at = t.now; style == &unsmoothed {
			o.fade = undrawn // it will come back into view with no offset, whatever its style
		}
		if o.position == (geom.Vec3{}) && o.heading == 0 {
			continue
		}
		if skips {
			left = 0
		}
		o.shrink(style, left)
		o.apply(style, &t, d)
	}
	s.drawBodies(c, style, legs)
}

// watch turns what the game has written into legs.
func (s *Smoother) watch(c *ecs.Chunk, legs []motion.Leg, positions []motion.Position, headings []motion.Heading) {
	for i, e := range c.Entities() {
		if at, heading := positions[i].Vec3, headings[i].Angle; at != legs[i].Position || heading != legs[i].Heading {
			s.Follow(e, motion.Leg{Start: s.present.reach, Position: at, Heading: heading}, s.present.now)
		}
	}
}
