package steer

import (
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/fog"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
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
	// Mass says who gives way: a light unit more than a heavy one. Zero means the square of the radius.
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

// write puts a unit's position in its component, at the height of its ground.
func (h *helm) write(p *motion.Position) {
	if mesh := h.ground.Mesh; mesh != nil {
		if mesh.Storeys() {
			h.z, h.onFloor = h.at.Z, true
		} else if z := mesh.Height(h.at.Pos); z != 0 || h.onFloor {
			h.z, h.onFloor = z, true
		}
	}
	p.Vec3 = h.position()
}

func (h *helm) position() geom.Vec3 { return geom.Vec3{X: h.at.Pos.X, Y: h.at.Pos.Y, Z: h.z} }
