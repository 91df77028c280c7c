package main

import (
	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/fog"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/schema"
	"github.com/dunlin-net/dunlin/steer"
)

// gameSchema lists all that passes between the game and its page, besides positions.
var gameSchema = schema.Must(
	schema.Component[audience.Team](), schema.Component[Health](), schema.Component[Side](),
	schema.Component[steer.Waypoints](), fog.Tiles(), fog.Memories(),
	schema.Command[Order](), schema.Command[Make](), schema.Command[Control](),
	schema.Event[Fired](), schema.Event[Blast](),
)

// Health is what is left of a unit or a building.
type Health struct{ Left, Full uint16 }

// Side is the state of one of the two armies. It is on an entity without a position, which every player gets.
type Side struct {
	Human, Beaten bool
	// Yours is false for all but the side's own player.
	Yours   bool   `net:"to=owner"`
	Credits uint16 `net:"to=owner"`
	// Commander is the last player who led it, so that a restored match gives each its own side again.
	Commander audience.Owner `net:"-"`
	Base      ecs.Entity     `net:"-"`
}

// Order tells units what to do. "target" attacks an enemy, or boards a truck of one's own.
type Order struct {
	Verb   string       `net:"enum=move|attack|target|hold|stop|unload"`
	Units  []ecs.Entity `net:"len=500"`
	To     geom.Vec3    `net:"min=-1000,max=1000,step=0.125"`
	Target ecs.Entity
	Queue  bool
	Shape  steer.Shape `net:"enum=square|line|column|wedge"`
}

// Make buys units at the base, or a building at a place. A Trial is refused just as that would be, and does nothing.
type Make struct {
	Kind  string    `net:"len=16"`
	At    geom.Vec3 `net:"min=-1000,max=1000,step=0.125"`
	Trial bool
}

// Control acts on the whole match.
type Control struct {
	Do string `net:"enum=pause|resume|save|restore|restart"`
}

// Fired is a shot that comes from its shooter, and hits at once.
type Fired struct{ Target ecs.Entity }

// Blast is a shell's landing.
type Blast struct {
	At geom.Vec3 `net:"min=-1000,max=1000,step=0.125"`
}
