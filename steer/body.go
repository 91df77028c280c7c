package steer

import (
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/fog"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/nav"
)

// Separate is a tag for units that are solid: no two that have it overlap.
type Separate struct{}

// Layer is where a unit is. Those of different layers do not meet.
type Layer uint8

const (
	// Ground is the default.
	Ground Layer = iota
	// Sea is on the map too. Give such units a Class, which keeps them to the water.
	Sea
	// Air knows no walls, and leaves a unit's Z to the game.
	Air
)

// Body is a component for a unit whose mass or layer is not the default. It is a plain value.
type Body struct {
	// Mass says who gives way. Zero means the square of the radius.
	Mass  float64
	Layer Layer
}

// showLayer has a unit see, and be seen, over walls for as long as it is in the Air.
func showLayer(w *ecs.World, e ecs.Entity, was, is Layer) {
	if is == Air && was != Air {
		ecs.Set(w, e, fog.Flying{})
	} else if is != Air && was == Air {
		ecs.Remove[fog.Flying](w, e)
	}
}

// Role is a component that says where in a formation a unit stands. Lower ranks are in front, and a unit without one has 0.
// It is a plain value.
type Role struct{ Rank int8 }

// Extent is a component with the shape of a target that is not a unit, such as a building: a box round its
// position, turned by its motion.Heading and grown by a radius. It is a plain value.
type Extent struct {
	// Half is half the box's length and width.
	Half   geom.Vec2
	Radius float64
}

// body is a unit's place in the world.
type body struct {
	// at and z are the position as it was last written.
	at     nav.Point
	z      float64
	ground *ground
	// transit is nil unless it is on a link.
	transit *transit
	// onFloor says that the level has heights.
	onFloor bool
}

func (b *body) write(p *motion.Position) {
	if mesh := b.ground.Mesh; mesh != nil {
		if mesh.Storeys() {
			b.z, b.onFloor = b.at.Z, true
		} else if z := mesh.Height(b.at.Pos); z != 0 || b.onFloor {
			b.z, b.onFloor = z, true
		}
	}
	p.Vec3 = b.position()
}

func (b *body) position() geom.Vec3 { return geom.Vec3{X: b.at.Pos.X, Y: b.at.Pos.Y, Z: b.z} }
