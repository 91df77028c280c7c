// Package fog is fog of war: an entity under it is sent only to the teams that have a unit in sight of it.
//
// Give a template a [Sight] or [Covered], and its entities an audience.Team. A server does the rest at the end of
// each step, after the systems have moved them. Sight is a circle on the ground, until Server.SetFog gives it a
// level whose walls, buildings and heights block it. docs/reference/sight.md has the rules.
package fog

import (
	"fmt"
	"math"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/nav"
	"github.com/dunlin-net/dunlin/schema"
)

// Sight is a component that lets an entity's team see all within a radius of it. As a
// trait it also brings Covered. It is a plain value.
type Sight struct {
	Radius float64
	// Angle makes it a cone that is so many radians wide, about the entity's heading. Zero means all round.
	Angle float64
	// Detects is the radius within which its team also sees what is Cloaked, wherever that team has sight.
	Detects float64
}

// Build implements ecs.Trait.
func (s Sight) Build(b *ecs.Builder) {
	switch {
	case !(s.Radius >= 0):
		b.Fail(fmt.Errorf("the radius is %g, but must not be negative", s.Radius))
	case !(s.Angle >= 0 && s.Angle <= 2*math.Pi):
		b.Fail(fmt.Errorf("the angle is %g, but must be in radians, from 0 to 2π", s.Angle))
	case !(s.Detects >= 0):
		b.Fail(fmt.Errorf("it detects within %g, which must not be negative", s.Detects))
	}
	b.Add(s, Covered{})
}

// Covered is a trait for entities that are under the fog.
type Covered struct{}

// Build implements ecs.Trait.
func (c Covered) Build(b *ecs.Builder) { b.Add(c, audience.Seen{}) }

// Cloaked is a tag for entities that only detectors see. It puts them under the fog.
type Cloaked struct{}

// Flying is a tag for entities that see, and are seen, over walls and heights.
type Flying struct{}

// Remembered is a tag for entities that a team keeps, as it last saw them, until it looks again.
// It puts them under the fog.
type Remembered struct{}

// Memory is a component that a client's entity has while it is only remembered, if the game's schema has [Memories].
type Memory struct {
	// Since is the game's time at which it was last seen, in seconds.
	Since float64
}

// Memories declares Memory, for schema.New.
func Memories() schema.Decl { return schema.Component[Memory]().Named("FogMemory") }

// Light is a scan or a flare, for Server.Light. It shines over walls and heights. It is a plain value.
type Light struct {
	Team   audience.Team
	At     geom.Vec3
	Radius float64
	// Seconds is for how long, in the game's time.
	Seconds float64
	// Detects says that it also shows what is Cloaked.
	Detects bool
}

// Options are for Server.SetFog.
type Options struct {
	// Level has the walls, buildings and heights that block sight. From then on, each team's units
	// find their ways by what the team has seen of it.
	Level *nav.Map
	// Min and Max are the corners of the fog's map in a game without a Level, where sight stays exact circles.
	Min, Max geom.Vec2
	// CellSize is the side of the squares that sight and the map go by. Zero means 2, or the
	// nearest below that fits the level's Grid, and more if the map would have over 1,024 a side.
	CellSize float64
	// EyeHeight is by how much ground has to be above an observer to block its sight. Zero means 1.5.
	EyeHeight float64
}
