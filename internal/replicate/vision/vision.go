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
	world       *ecs.World
	sighted     *ecs.Query2[fog.Sight, audience.Team]
	covered     *ecs.Query1[audience.Seen]
	withoutSeen *ecs.Query
	used        bool
	search      search
	routed      []motion.Position
	// earlierObservers are those of the Update before the last.
	earlierObservers []observer
}

// New returns the fog of a world.
func New(w *ecs.World) *Fog {
	return &Fog{
		world:       w,
		sighted:     ecs.NewQuery2[fog.Sight, audience.Team](w),
		covered:     ecs.NewQuery1[audience.Seen](w, ecs.All[fog.Covered]()),
		withoutSeen: ecs.NewQuery(w, ecs.All[fog.Covered](), ecs.None[audience.Seen]()),
	}
}

// Update writes the audience.Seen of each covered entity. Routes are read at the time now.
func (f *Fog) Update(now float64) {
	f.addMissingSeen()
	f.collectObservers(now)
	f.collectTargets(now)
	f.search.run(f.search.observers)
}

// addMissingSeen completes the entities that were given the fog.Covered tag alone.
func (f *Fog) addMissingSeen() {
	f.withoutSeen.Chunks(func(c *ecs.Chunk) {
		for _, e := range c.Entities() {
			ecs.Set(f.world, e, audience.Seen{})
		}
	})
}

func (f *Fog) collectObservers(now float64) {
	s := &f.search
	s.observers, f.earlierObservers = f.earlierObservers[:0], s.observers
	f.sighted.Chunks(func(c *ecs.Chunk, sights []fog.Sight, teams []audience.Team) {
		f.used = true
		for i, p := range f.positions(c, now) {
			if radius := sights[i].Radius; radius >= 0 && finite(p.XY()) {
				s.observers = append(s.observers, observer{p.XY(), radius * radius, teams[i]})
			}
		}
	})
}

func (f *Fog) collectTargets(now float64) {
	s := &f.search
	s.targets = s.targets[:0]
	f.covered.Chunks(func(c *ecs.Chunk, seen []audience.Seen) {
		f.used = true
		clear(seen)
		for i, p := range f.positions(c, now) {
			s.add(p.XY(), &seen[i].By)
		}
	})
}

// positions returns those of a chunk's entities, if they have any.
func (f *Fog) positions(c *ecs.Chunk, now float64) []motion.Position {
	if positions := ecs.Column[motion.Position](c); positions != nil {
		return positions
	}
	f.routed = f.routed[:0]
	for _, route := range ecs.Column[motion.Route](c) {
		at := geom.Vec3{X: math.NaN()}
		if leg, ok := route.At(now); ok {
			at = leg.PositionAt(now)
		}
		f.routed = append(f.routed, motion.Position{Vec3: at})
	}
	return f.routed
}

// Used reports whether the world has ever had fog. It stays true, so that losing the last unit does not lift it.
func (f *Fog) Used() bool { return f.used }

// Use makes Used true, for a restored world that had fog.
func (f *Fog) Use() { f.used = true }

// SeenBy sets each of teams to those that had the place with the same index in sight at
// the last Update. Many places at once cost little more than one.
func (f *Fog) SeenBy(places []geom.Vec2, teams []audience.Teams) {
	f.seenWith(f.search.observers, places, teams)
}

// SeenEarlierBy is SeenBy as of the Update before the last.
func (f *Fog) SeenEarlierBy(places []geom.Vec2, teams []audience.Teams) {
	f.seenWith(f.earlierObservers, places, teams)
}

func (f *Fog) seenWith(observers []observer, places []geom.Vec2, teams []audience.Teams) {
	s := &f.search
	s.targets = s.targets[:0]
	for i, at := range places {
		teams[i] = audience.Teams{}
		s.add(at, &teams[i])
	}
	s.run(observers)
}
