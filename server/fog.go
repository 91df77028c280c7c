package server

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"reflect"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/fog"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/protocol/codec"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/replicate/vision"
)

// fogMapRate is how many times a second the teams' maps are brought up to date.
const fogMapRate = 4

// SetFog gives the fog a level that blocks sight, or just an area to keep a map of. Call it once, while setting up.
func (s *Server) SetFog(o fog.Options) error {
	if s.figures.Steps > 0 || s.phase != resting || s.fog.HasGrid() {
		return errors.New("server: SetFog can be called only once, and before the first step")
	}
	define := s.world.Define
	if _, err := wire.TypeOf(s.format.Types, reflect.TypeFor[fog.Tile](), codec.Component); err == nil {
		define = s.publisher.Define
	}
	err := s.fog.SetLevel(&o, max(1, s.options.TickRate/fogMapRate), func() (*ecs.Template, error) {
		return define("dunlin.fog", fog.Tile{}, audience.Seen{})
	})
	if err != nil {
		return fmt.Errorf("server: the fog: %w", err)
	}
	return nil
}

// SetNeutral has a team see, under the fog, only what all of some sides see. Put onlookers in that team, and a player learns
// nothing by watching the match as well. Give it no units. It gets no map of the fog. A later call takes the place of this one.
func (s *Server) SetNeutral(team audience.Team, sides ...audience.Team) {
	var all audience.Teams
	for _, side := range sides {
		all.Add(side)
	}
	s.fog.SetNeutral(team, all)
}

// FogMap returns a copy of what a team has explored and has in sight, as its players are sent it, or nil without SetFog.
func (s *Server) FogMap(team audience.Team) *fog.Map { return s.fog.Map(team) }

// Light lets a team see an area for a while. Despawning the entity that it returns puts the light out early.
// It panics if the place is not finite, or the radius or the time is negative.
func (s *Server) Light(l fog.Light) ecs.Entity {
	if !finite(l.At.XY()) || !(l.Radius >= 0) || !(l.Seconds >= 0) {
		panic(fmt.Sprintf("server: a light cannot be at %v, with a radius of %g, for %g s", l.At, l.Radius, l.Seconds))
	}
	s.fog.Use()
	return s.world.Spawn(nil, vision.Lit{Light: l, Until: math.Nextafter(s.Time().Now+l.Seconds, math.Inf(1))})
}

// SeenBy returns the teams that had a place on the ground in sight at the end of the last step. For an entity, read its audience.Seen.
func (s *Server) SeenBy(place geom.Vec3) audience.Teams {
	var teams [1]audience.Teams
	s.fog.SeenBy([]vision.Target{{At: place}}, teams[:])
	return teams[0]
}

// Memory is where a player last saw a fog.Remembered entity, and at what time of the game's. It is a plain value.
type Memory struct {
	At    geom.Vec3
	Since float64
}

// Recall returns the player's memory of an entity, which may have moved since, or be dead.
// ok is false unless the player only remembers it.
func (p *Player) Recall(e ecs.Entity) (_ Memory, ok bool) {
	publisher := p.players.publisher
	m := publisher.Recall(publisher.ID(e), &p.session.Viewer)
	return Memory{m.At, m.Since}, m.ID != 0
}

// Memories yields all that the player only remembers, in view or not.
func (p *Player) Memories() iter.Seq2[ecs.Entity, Memory] {
	return func(yield func(ecs.Entity, Memory) bool) {
		for e := range p.players.publisher.Remembered {
			if m, ok := p.Recall(e); ok && !yield(e, m) {
				return
			}
		}
	}
}
