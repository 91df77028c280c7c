// Package vision is the fog of war at work: it finds the teams that see each entity.
package vision

import (
	"math"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/fog"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
)

// Fog works out who sees what in one world. It belongs to that world's goroutine.
type Fog struct {
	world   *ecs.World
	sighted *ecs.Query2[fog.Sight, audience.Team]
	covered *ecs.Query1[audience.Seen]
	walking *ecs.Query1[audience.Team]
	lights  *ecs.Query1[Lit]
	// incomplete find those that are under the fog, and lack a part of Covered.
	incomplete [3]*ecs.Query
	used       bool
	// These have the observers as if nothing blocked their sight.
	circles, detectors circles
	cones              cones
	// level is nil unless the fog has a grid.
	level   *level
	neutral neutral
	// cloaked are the targets of the present question that have to be detected too.
	cloaked []cloaked
	routed  []motion.Position
	turned  []motion.Heading
}

type cloaked struct {
	at       geom.Vec2
	seen     *audience.Teams
	detected audience.Teams
}

// Lit is the component of a fog.Light, which is an entity of its own. Its name and fields are in saves.
type Lit struct {
	fog.Light
	Until float64
}

// New returns the fog of a world.
func New(w *ecs.World) *Fog {
	return &Fog{
		world:   w,
		sighted: ecs.NewQuery2[fog.Sight, audience.Team](w),
		covered: ecs.NewQuery1[audience.Seen](w, ecs.All[fog.Covered]()),
		walking: ecs.NewQuery1[audience.Team](w, ecs.None[fog.Flying]()),
		lights:  ecs.NewQuery1[Lit](w),
		incomplete: [...]*ecs.Query{
			ecs.NewQuery(w, ecs.All[fog.Covered](), ecs.None[audience.Seen]()),
			ecs.NewQuery(w, ecs.All[fog.Cloaked](), ecs.None[fog.Covered]()),
			ecs.NewQuery(w, ecs.All[fog.Remembered](), ecs.None[fog.Covered]()),
		},
	}
}

// Update writes the audience.Seen of each covered entity. Routes are read at the time now.
func (f *Fog) Update(now float64) {
	f.complete()
	f.circles.reset()
	f.detectors.reset()
	f.cones.all = f.cones.all[:0]
	l := f.level
	if l != nil {
		l.coverage.begin()
	}
	if f.blocked() {
		l.features.follow()
		l.coverage.sights.forget(l.features.changed)
		l.features.tellTouching()
	}
	f.shineLights(now)
	f.collectObservers(now)
	if l != nil {
		l.coverage.end()
		l.tiles.update()
	}
	if f.blocked() && len(l.features.all) > 0 {
		f.touchFeatures(now)
		l.features.tellSeeing(&l.coverage)
	}
	f.collectTargets(now)
	f.answer()
	f.shareWithNeutral()
}

// blocked reports whether the game has given a level.
func (f *Fog) blocked() bool { return f.level != nil && f.level.blocks }

// complete covers the entities that were given a tag alone.
func (f *Fog) complete() {
	for _, q := range f.incomplete {
		q.Chunks(func(c *ecs.Chunk) {
			for _, e := range c.Entities() {
				ecs.Set(f.world, e, fog.Covered{})
				ecs.Set(f.world, e, audience.Seen{})
			}
		})
	}
}

func (f *Fog) collectObservers(now float64) {
	f.sighted.Chunks(func(c *ecs.Chunk, sights []fog.Sight, teams []audience.Team) {
		f.used = true
		positions, headings := f.poses(c, now)
		flying, rides, entities := ecs.ChunkHas[fog.Flying](c), ecs.ChunkHas[motion.Attached](c), c.Entities()
		var seen []audience.Seen
		if f.seenAsObservers(c) {
			seen = ecs.Column[audience.Seen](c)
			clear(seen)
		}
		for i := range positions {
			at, sight := &positions[i].Vec3, &sights[i]
			if !finite(at.XY()) {
				continue
			}
			if seen != nil && sight.Radius >= 0 && sight.Angle == 0 && sight.Detects == 0 {
				seen[i].By.Add(teams[i])
				f.circles.observers = append(f.circles.observers, observer{at.XY(), sight.Radius * sight.Radius, uint64(teams[i]), &seen[i].By})
				continue
			}
			if seen != nil {
				f.circles.targets = append(f.circles.targets, target{at.XY(), &seen[i].By})
			}
			if rides {
				flying = carries[fog.Flying](f.world, entities[i])
			}
			switch {
			case !(sight.Radius >= 0):
			case headings != nil && headings[i].Angle-headings[i].Angle == 0:
				f.observe(entities[i], *at, headings[i].Angle, sight, teams[i], flying)
			default:
				f.observe(entities[i], *at, 0, sight, teams[i], flying)
			}
		}
	})
}

// shineLights comes before any pointer into the world is taken, since it despawns those that have gone out.
func (f *Fog) shineLights(now float64) {
	f.lights.Each(func(e ecs.Entity, l *Lit) {
		if now > l.Until {
			f.world.Despawn(e)
			return
		}
		sight := fog.Sight{Radius: l.Radius}
		if l.Detects {
			sight.Detects = l.Radius
		}
		f.observe(e, l.At, 0, &sight, l.Team, true)
	})
}

// seenAsObservers reports whether a chunk's entities are targets as part of being observers, which saves sorting them twice.
func (f *Fog) seenAsObservers(c *ecs.Chunk) bool {
	return f.level == nil && ecs.ChunkHas[fog.Sight](c) && ecs.ChunkHas[audience.Team](c) && ecs.ChunkHas[fog.Covered](c) &&
		!ecs.ChunkHas[fog.Cloaked](c) && !ecs.ChunkHas[motion.Attached](c)
}

func (f *Fog) observe(e ecs.Entity, at geom.Vec3, heading float64, sight *fog.Sight, team audience.Team, flying bool) {
	o := observer{at.XY(), sight.Radius * sight.Radius, uint64(team), nil}
	if a := arcOf(heading, sight.Angle); a.whole() {
		f.circles.observers = append(f.circles.observers, o)
	} else {
		f.cones.all = append(f.cones.all, cone{o, a})
	}
	if sight.Detects > 0 {
		f.detectors.observers = append(f.detectors.observers, observer{at.XY(), sight.Detects * sight.Detects, uint64(team), nil})
	}
	if f.level != nil {
		f.level.observe(e, at, heading, sight, team, flying)
	}
}

func (f *Fog) touchFeatures(now float64) {
	f.walking.Chunks(func(c *ecs.Chunk, teams []audience.Team) {
		positions, _ := f.poses(c, now)
		for i := range positions {
			if at := positions[i].Vec3; finite(at.XY()) {
				f.level.touch(at, teams[i])
			}
		}
	})
}

func (f *Fog) collectTargets(now float64) {
	f.covered.Chunks(func(c *ecs.Chunk, seen []audience.Seen) {
		f.used = true
		if f.seenAsObservers(c) {
			return
		}
		clear(seen)
		positions, _ := f.poses(c, now)
		t := Target{Flying: ecs.ChunkHas[fog.Flying](c), Cloaked: ecs.ChunkHas[fog.Cloaked](c), whole: ecs.ChunkHas[fog.Remembered](c)}
		rides := ecs.ChunkHas[motion.Attached](c)
		for i := range positions {
			if rides {
				t.Flying, t.Cloaked = carries[fog.Flying](f.world, c.Entities()[i]), carries[fog.Cloaked](f.world, c.Entities()[i])
			}
			if t.At = positions[i].Vec3; finite(t.At.XY()) {
				f.ask(&t, &seen[i].By)
			}
		}
	})
}

// poses returns the positions of a chunk's entities and their headings, if they have any.
func (f *Fog) poses(c *ecs.Chunk, now float64) ([]motion.Position, []motion.Heading) {
	if positions := ecs.Column[motion.Position](c); positions != nil {
		return positions, ecs.Column[motion.Heading](c)
	}
	f.routed, f.turned = f.routed[:0], f.turned[:0]
	for _, route := range ecs.Column[motion.Route](c) {
		at, heading := geom.Vec3{X: math.NaN()}, 0.0
		if leg, ok := route.At(now); ok {
			at, heading = leg.PositionAt(now), leg.HeadingAt(now)
		}
		f.routed = append(f.routed, motion.Position{Vec3: at})
		f.turned = append(f.turned, motion.Heading{Angle: heading})
	}
	return f.routed, f.turned
}

// Used reports whether the world has ever had fog. It stays true, so that losing the last unit does not lift it.
func (f *Fog) Used() bool { return f.used }

// Use makes Used true, for a restored world that had fog.
func (f *Fog) Use() { f.used = true }
