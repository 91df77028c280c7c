// Package fog is fog of war: an entity under it is sent only to the teams that have a unit in sight of it.
//
// Give a template a [Sight] or [Covered], and its entities an audience.Team. A server does
// the rest at the end of each step, after the systems have moved them. Sight is a circle
// on the ground; height and walls play no part. For other rules, write audience.Seen yourself.
package fog

import (
	"fmt"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
)

// Sight is a component that lets an entity's team see all within a radius of it. As a
// trait it also brings Covered. It is a plain value.
type Sight struct{ Radius float64 }

// Build implements ecs.Trait.
func (s Sight) Build(b *ecs.Builder) {
	if !(s.Radius >= 0) {
		b.Fail(fmt.Errorf("the radius is %g, but must not be negative", s.Radius))
	}
	b.Add(s, Covered{})
}

// Covered is a trait for entities that are under the fog.
type Covered struct{}

// Build implements ecs.Trait.
func (c Covered) Build(b *ecs.Builder) { b.Add(c, audience.Seen{}) }

// Fog works out who sees what in one world. It belongs to that world's goroutine.
type Fog struct {
	world   *ecs.World
	seers   *ecs.Query3[Sight, motion.Position, audience.Team]
	covered *ecs.Query2[audience.Seen, motion.Position]
	bare    *ecs.Query
	used    bool
	search  search
}

// New returns the fog of a world. A server makes its own.
func New(w *ecs.World) *Fog {
	return &Fog{
		world:   w,
		seers:   ecs.NewQuery3[Sight, motion.Position, audience.Team](w),
		covered: ecs.NewQuery2[audience.Seen, motion.Position](w, ecs.All[Covered](), ecs.Optional[motion.Position]()),
		bare:    ecs.NewQuery(w, ecs.All[Covered](), ecs.None[audience.Seen]()),
	}
}

// Update writes the audience.Seen of each covered entity.
func (f *Fog) Update() {
	// Those that were given the tag alone.
	f.bare.Chunks(func(c *ecs.Chunk) {
		for _, e := range c.Entities() {
			ecs.Set(f.world, e, audience.Seen{})
		}
	})
	s := &f.search
	s.eyes, s.targets = s.eyes[:0], s.targets[:0]
	f.seers.Chunks(func(_ *ecs.Chunk, sights []Sight, positions []motion.Position, teams []audience.Team) {
		f.used = true
		for i, sight := range sights {
			if at := positions[i].XY(); sight.Radius >= 0 && finite(at) {
				s.eyes = append(s.eyes, eye{at, sight.Radius * sight.Radius, teams[i]})
			}
		}
	})
	f.covered.Chunks(func(_ *ecs.Chunk, seen []audience.Seen, positions []motion.Position) {
		f.used = true
		clear(seen)
		for i := range positions {
			s.add(positions[i].XY(), &seen[i].By)
		}
	})
	s.run()
}

// Used reports whether the world has ever had fog. It stays true, so that losing the last unit does not lift it.
func (f *Fog) Used() bool { return f.used }

// SeenBy sets each of teams to those that had the place with the same index in sight at
// the last Update. Many places at once cost little more than one.
func (f *Fog) SeenBy(places []geom.Vec2, teams []audience.Teams) {
	s := &f.search
	s.targets = s.targets[:0]
	for i, at := range places {
		teams[i] = audience.Teams{}
		s.add(at, &teams[i])
	}
	s.run()
}
