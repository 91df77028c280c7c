package represent

import (
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
)

// stages is a set of the systems that pass over stationary entities at rest.
type stages uint8

const (
	collecting stages = 1 << iota
	banding
	packing
	allStages = collecting | banding | packing
)

// patrol is how many stationary entities a frame at rest checks for changes that nobody announced.
const patrol = 256

// rest tracks which work on stationary entities can be left out.
type rest struct {
	due stages
	// next is the number of the first entity for the next patrol.
	next int
}

// take reports whether a stage is due, and if so passes the turn to those after it.
func (r *rest) take(stage stages) bool {
	if r.due&stage == 0 {
		return false
	}
	r.due = (r.due | allStages&^(stage-1)) &^ stage
	return true
}

// rested is the component that holds what a stationary entity was last seen with.
type rested struct {
	position, scale geom.Vec3
	heading         float64
	rotation        geom.Quat
	data            Data
}

// Wake makes the next frame look at all stationary entities. Call it after changing
// the pose or the Data of one. Otherwise the change shows when the scene comes across it:
// at rest, it checks 256 of them a frame. All other changes wake the scene by themselves.
func (s *Scene) Wake() { s.rest.due = allStages }

// wakeOnChanges wakes the scene whenever a stationary entity comes or goes, or its position does.
func (s *Scene) wakeOnChanges() {
	stationary := ecs.NewAccess[rested](s.world)
	wake := func(e ecs.Entity, _ *motion.Drawn) {
		if stationary.Get(e) != nil {
			s.Wake()
		}
	}
	ecs.OnAdd(s.world, wake)
	ecs.OnRemove(s.world, wake)
}

// stirs reports whether this frame has to collect the stationary entities.
func (s *Scene) stirs() bool {
	changed := s.rest.due&collecting == 0 && s.patrol()
	if !s.rest.take(collecting) && !changed {
		return false
	}
	s.each(true, func(c chunk) { changed = c.changed(0, c.Len()) || changed })
	if changed {
		s.Wake() // for the next frame too, since it may go on moving
	}
	return true
}

// patrol reports whether any of the next few stationary entities has changed.
func (s *Scene) patrol() (changed bool) {
	from, count := s.rest.next, 0
	s.each(true, func(c chunk) {
		first, end := max(from-count, 0), min(from+patrol-count, c.Len())
		changed = first < end && c.changed(first, end) || changed
		count += c.Len()
	})
	if s.rest.next += patrol; s.rest.next >= count {
		s.rest.next = 0
	}
	return changed
}

// changed reports whether some rows differ from when it was last asked about them.
func (c chunk) changed(first, end int) (changed bool) {
	if c.drawn == nil {
		return false
	}
	last, x := ecs.Column[rested](c.Chunk), c.extras()
	for i := first; i < end; i++ {
		now := rested{position: c.drawn[i].Position, heading: c.drawn[i].Heading}
		if x.scales != nil {
			now.scale = x.scales[i].Factor
		}
		if x.rotations != nil {
			now.rotation = x.rotations[i].Quat
		}
		if x.data != nil {
			now.data = x.data[i]
		}
		if now != last[i] {
			last[i], changed = now, true
		}
	}
	return changed
}
