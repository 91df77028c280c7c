package bench

import (
	"math"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/formats/track"
	"github.com/dunlin-net/dunlin/motion"
)

// Playback acts out a recording in a world. It belongs to that world's goroutine.
type Playback struct {
	World     *ecs.World
	Recording *track.Recording
	// Spawn creates the entity for a track whose time 0 is at the world's time origin.
	Spawn func(t *track.Track, origin float64) ecs.Entity
	// Loop starts the recording again one tick after its last row.
	Loop bool
	// Skip is how far into the recording it is at the world's time 0.
	Skip float64
	// Offset is added to every position.
	Offset geom.Vec3

	lap float64
	// next is the first track that has not begun in this lap.
	next   int
	actors []actor
}

type actor struct {
	entity ecs.Entity
	track  *track.Track
}

// slack keeps a row that falls on a tick from being rounded to either side of it.
const slack = 1e-9

// Step puts the world in the state of time t. A track that lies wholly between two
// ticks is shown for the second.
func (p *Playback) Step(t ecs.Time) {
	origin := -p.Skip
	if p.Loop {
		period := p.Recording.Duration + t.Delta
		lap := math.Floor((t.Now - origin + slack) / period)
		if lap != p.lap {
			p.dismiss(math.Inf(1))
			p.lap, p.next = lap, 0
		}
		origin += lap * period
	}
	now := t.Now - origin
	p.dismiss(now)
	for tracks := p.Recording.Tracks; p.next < len(tracks) && tracks[p.next].Start() <= now+slack; p.next++ {
		if next := &tracks[p.next]; next.End() > now-t.Delta {
			p.actors = append(p.actors, actor{p.Spawn(next, origin), next})
		}
	}
	for _, a := range p.actors {
		ecs.Set(p.World, a.entity, motion.Position{Vec3: a.track.At(now).Add(p.Offset)})
	}
}

// dismiss destroys the entities whose last row is before a time.
func (p *Playback) dismiss(now float64) {
	staying := p.actors[:0]
	for _, a := range p.actors {
		if a.track.End() < now-slack {
			p.World.Despawn(a.entity)
		} else {
			staying = append(staying, a)
		}
	}
	p.actors = staying
}

// Ended reports whether the last entity has come and gone for good.
func (p *Playback) Ended() bool {
	return !p.Loop && p.next == len(p.Recording.Tracks) && len(p.actors) == 0
}
