package game

import (
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/schema"
	"github.com/dunlin-net/dunlin/steer"
)

// Schema lists all that passes between the game and its page.
var Schema = schema.Must(
	schema.Component[Health](), schema.Component[Fleet](), schema.Component[steer.Waypoints](),
	schema.Command[Move](), schema.Command[Build](), schema.Command[Survey](), schema.Command[Rename](), schema.Command[Claim](),
	schema.Event[Chart](), schema.Event[Seat](), schema.Event[Shot](), schema.Event[Pulse](),
)

// Hello is the payload of a request to join, as JSON. A client without one is a spectator.
type Hello struct {
	// Name is the captain's. With one, the client gets a fleet if any is free.
	Name string `json:"name"`
	// Witness is the Ticket of a Seat. The client then sees what that seat sees, and commands nothing.
	Witness string `json:"witness"`
}

// Health is what is left of a ship or a fort, in percent.
type Health struct {
	Percent uint8 `net:"max=100"`
}

// Fleet is one side's row of the scoreboard.
type Fleet struct {
	Team uint8
	// Captain is empty while the computer leads.
	Captain string `net:"len=48"`
	// Score counts the enemy ships and forts that it has destroyed.
	Score uint32
}

// Move orders ships to a place, at once or after their other orders.
type Move struct {
	Ships []ecs.Entity `net:"len=300"`
	To    geom.Vec2    `net:"min=0,max=1280,step=0.125"`
	Queue bool
}

// Build places a fort.
type Build struct {
	At geom.Vec2 `net:"min=0,max=1280,step=0.125"`
}

// Survey is refused just as a Build would be, and does nothing.
type Survey struct {
	At geom.Vec2 `net:"min=0,max=1280,step=0.125"`
}

// Claim gives a spectator a fleet that has no captain.
type Claim struct {
	Name string `net:"len=48"`
}

// Rename changes the captain's name.
type Rename struct {
	Name string `net:"len=48"`
}

// Chart is the level, for drawing: Cells by Cells squares, in rows from the south-west corner.
type Chart struct {
	Size  float32
	Cells uint16
	Land  []bool `net:"len=262144"`
}

// Seat tells a client who it is, and the rules that the page draws.
type Seat struct {
	// Team is 1 or 2, or 0 for a spectator.
	Team   uint8
	Ticket string `net:"len=32"`
	// Front is where to look first.
	Front             geom.Vec2
	Sight, FortRadius float32
}

// Shot is a cannonball, which leaves the event's source and lands after Flight seconds.
type Shot struct {
	To     geom.Vec2 `net:"min=0,max=1280,step=0.125"`
	Flight float32   `net:"min=0,max=2,step=0.05"`
}

// Pulse is the server's own state, four times a second.
type Pulse struct {
	Entities uint32
	// TickMs is the longest tick since the last pulse, in wall time.
	TickMs float32
}
