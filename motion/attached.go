package motion

import (
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
)

// Attached is a component that makes an entity a rider of another, its parent. It needs no declaration.
//
// The server works out a rider's Position, Heading and Rotation from it after the systems of each
// tick, so a game moves a rider by changing these fields. Once the parent is gone, the server takes
// the component away, and the entity stays where it is.
type Attached struct {
	// To is the parent, which must have a position or a route.
	To ecs.Entity
	// Offset is in the parent's frame, where +X is ahead, +Y is to the left and +Z is up.
	// The parent's Scale does not change it.
	Offset geom.Vec3
	// Heading is in radians from the parent's. With FaceVelocity, the server sets it as the Offset changes.
	Heading float64
	// Rotation is the rider's own tilt, which is applied before that Heading. The zero value is upright.
	Rotation geom.Quat
}

// MaxNesting is how many parents a rider can have above it.
const MaxNesting = 32

// Seat returns the rider's pose in its parent's frame.
func (a *Attached) Seat() Frame {
	return Frame{Position: a.Offset, Heading: a.Heading, Rotation: a.Rotation}
}

// Frame is a whole pose, and so the axes in which the poses of riders are given.
type Frame struct {
	Position geom.Vec3
	Heading  float64
	// Rotation is applied before the Heading. It has length one, or is the zero value for upright.
	Rotation geom.Quat
}

// Upright reports whether the frame has no Rotation.
func (f Frame) Upright() bool { return f.Rotation == geom.Quat{} }

// Turn returns the direction in the world of one in the frame.
func (f Frame) Turn(v geom.Vec3) geom.Vec3 {
	if !f.Upright() {
		v = f.Rotation.Rotate(v)
	}
	return turned(v, f.Heading)
}

func turned(v geom.Vec3, heading float64) geom.Vec3 {
	if v.X == 0 && v.Y == 0 {
		return v
	}
	ahead := geom.Direction(heading)
	return geom.Vec3{X: v.X*ahead.X - v.Y*ahead.Y, Y: v.X*ahead.Y + v.Y*ahead.X, Z: v.Z}
}

// ToWorld returns the pose in the world of one in the frame. It is upright if both are.
func (f Frame) ToWorld(seat Frame) Frame {
	world := Frame{
		Position: f.Position.Add(f.Turn(seat.Position)),
		Heading:  geom.WrapAngle(f.Heading + seat.Heading),
		Rotation: seat.Rotation,
	}
	if !f.Upright() {
		world.Rotation = f.tiltFor(seat.Heading).Mul(seat.Rotation.Unit())
	}
	return world
}

// FromWorld undoes ToWorld.
func (f Frame) FromWorld(world Frame) Frame {
	seat := Frame{
		Position: turned(world.Position.Sub(f.Position), -f.Heading),
		Heading:  geom.WrapAngle(world.Heading - f.Heading),
		Rotation: world.Rotation,
	}
	if !f.Upright() {
		seat.Position = f.Rotation.Inverse().Rotate(seat.Position)
		seat.Rotation = f.tiltFor(seat.Heading).Inverse().Mul(world.Rotation.Unit())
	}
	return seat
}

// tiltFor returns the frame's Rotation as a rider with some heading has it: a ship's pitch is a roll to one who faces abeam.
func (f Frame) tiltFor(heading float64) geom.Quat {
	q := f.Rotation
	axis := turned(geom.Vec3{X: q.X, Y: q.Y, Z: q.Z}, -heading)
	return geom.Quat{X: axis.X, Y: axis.Y, Z: axis.Z, W: q.W}
}
