package main

import (
	"encoding"
	"slices"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/schema"
	"github.com/dunlin-net/dunlin/steer"
)

// forms has a field of every form.
type forms struct {
	Bool     bool
	Byte     uint8
	Ranged   int16  `net:"min=-5,max=1000"`
	Single   int8   `net:"min=7,max=7"`
	Hash     uint64 `net:"min=0,max=18446744073709551615"`
	Far      int64  `net:"min=-9223372036854775808,max=-9223372036854775000"`
	Signed   int64
	Unsigned uint64
	Count    int32 `net:"min=3"`
	Stance   uint8 `net:"enum=hold|roam|flee"`
	Float32  float32
	Float64  float64
	Ore      float64 `net:"min=0,max=5000,step=0.5"`
	Uneven   float64 `net:"min=-1.25,max=7.1,step=0.3"`
	Coarse   float32 `net:"min=0.05,max=9,step=1/7"`
	Fine     float64 `net:"min=-1000000000,max=1000000000,step=0.0001"`
	Angle    float64 `net:"angle"`
	Quarter  float64 `net:"angle,step=1.6"`
	Turn     geom.Quat
	Rough    geom.Quat `net:"step=0.7"`
	Place    geom.Vec3 `net:"min=-100,max=100,step=0.01"`
	Entity   ecs.Entity
	Text     string    `net:"len=12"`
	Own      blob      `net:"len=6"`
	Ammo     [3]uint16 `net:"max=999"`
	Flags    [20]bool
	Names    []string          `net:"len=3|8"`
	Slots    []slot            `net:"len=2"`
	Scores   map[int64]uint8   `net:"len=3"`
	Labels   map[string][]bool `net:"len=4|9|5"`
}

type slot struct {
	Item int64
	At   geom.Vec2 `net:"min=-1,max=1,step=0.1"`
}

// blob has an encoding of its own.
type blob []byte

var _ encoding.BinaryUnmarshaler = (*blob)(nil)

func (b blob) MarshalBinary() ([]byte, error) { return b, nil }

func (b *blob) UnmarshalBinary(data []byte) error {
	*b = slices.Clone(data)
	return nil
}

type (
	health struct{ HP uint8 }
	cargo  struct {
		Kind uint8   `net:"enum=ore|ice|scrap"`
		Tons float64 `net:"min=0,max=500,step=0.5,to=owner"`
		Name string  `net:"len=16,band=high"`
		Lid  bool
	}
	target struct {
		Of   ecs.Entity
		Pack []ecs.Entity `net:"len=4"`
	}
	// stock changes by item, and its tiles are large enough to go by parcel.
	stock struct {
		Tiles  []uint16          `net:"len=20000"`
		Prices map[string]uint16 `net:"len=40|8"`
		Sold   uint8
	}
	elite  struct{}
	hull   struct{ Armour uint8 }
	turret struct {
		Heat float64 `net:"min=0,max=100,step=0.1" smooth:"200ms"`
		Aim  float64 `net:"angle" smooth:"100ms,angle"`
	}
	runner struct {
		Velocity geom.Vec2 `net:"min=-20,max=20,step=0.01,to=owner"`
	}
	controls struct {
		Move geom.Vec2 `net:"min=-1,max=1,step=0.01"`
		Fire bool
	}
	shot struct {
		Target ecs.Entity
		Power  uint8
	}
	// say comes back as said, unless its text is "no" or "kick".
	say struct {
		Text string       `net:"len=3000"`
		To   []ecs.Entity `net:"len=3"`
	}
	said say
	// keep becomes the hero's kept.
	keep forms
	kept forms
)

var declared = schema.Must(
	schema.Component[health]().Named("Health"), schema.Component[cargo]().Named("Cargo"), schema.Component[target]().Named("Target"),
	schema.Component[elite]().Named("Elite"), schema.Shared[hull]().Named("Hull"), schema.Component[turret]().Named("Turret"),
	schema.Component[runner]().Named("Runner"), schema.Component[kept]().Named("Kept"), schema.Component[steer.Waypoints](),
	schema.Component[stock]().Named("Stock"),
	schema.Input[controls]().Named("Controls"), schema.Event[shot]().Named("Shot"), schema.Event[said]().Named("Said"),
	schema.Command[say]().Named("Say"), schema.Command[keep]().Named("Keep"),
)

// step is also in web/test/sdk/game.ts.
func step(at *motion.Position, facing *motion.Heading, r *runner, in controls, dt float64) {
	r.Velocity = r.Velocity.Add(in.Move.Scale(6).Sub(r.Velocity).Scale(0.25))
	at.Vec3 = at.Add(r.Velocity.Scale(dt).XYZ())
	facing.Angle += in.Move.X * dt
}
