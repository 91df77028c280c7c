package motion

import "github.com/dunlin-net/dunlin/geom"

// Leg is a stretch of steady motion. It is evaluated in closed form, so neither
// frame rate nor a late join can make two machines disagree about it.
//
// An entity moves by the sum of Velocity, which keeps its direction unless Acceleration bends it,
// and Speed, which follows the heading. A walker or a shell needs only the first, a ship only the second.
type Leg struct {
	// Start is the game's time, in seconds, at which Position, Heading and Speed hold.
	Start    float64
	Position geom.Vec3
	// Velocity is in units per second, along a straight line in three dimensions.
	Velocity geom.Vec3
	// Heading is the way that the entity faces.
	Heading float64
	// TurnRate is in radians per second, anticlockwise.
	TurnRate float64
	// Speed is along the heading, and horizontal. It is not negative, and Accel changes it per second until it is zero.
	Speed, Accel float64
	// Stops says that a negative Accel is meant to end in a halt, and not at a lower speed.
	Stops bool
	// Acceleration changes Velocity per second, as gravity does.
	Acceleration geom.Vec3
}

// Arc returns the leg that leaves one point at a time, and passes another so many seconds later
// under a steady acceleration. It faces the way that it sets off.
func Arc(start float64, from, to geom.Vec3, seconds float64, acceleration geom.Vec3) Leg {
	velocity := to.Sub(from).Scale(1 / seconds).Sub(acceleration.Scale(seconds / 2))
	return Leg{Start: start, Position: from, Velocity: velocity, Heading: velocity.XY().Angle(), Acceleration: acceleration}
}

// Curved reports whether the leg is driven or has an Acceleration. If not, it is a straight line at a steady rate.
func (l *Leg) Curved() bool { return l.Driven() || l.Acceleration != geom.Vec3{} }

// Driven reports whether the leg has a Speed or an Accel.
func (l *Leg) Driven() bool { return l.Speed != 0 || l.Accel != 0 }

// PositionAt returns the position at time t.
func (l *Leg) PositionAt(t float64) geom.Vec3 {
	age := t - l.Start
	p := l.Position.Add(l.Velocity.Scale(age))
	if l.Driven() {
		p = p.Add(l.sweep(age).XYZ())
	}
	if l.Acceleration != (geom.Vec3{}) {
		p = p.Add(l.Acceleration.Scale(age * age / 2))
	}
	return p
}

// HeadingAt returns the heading at time t, in [−π, π].
func (l *Leg) HeadingAt(t float64) float64 {
	return geom.WrapAngle(l.Heading + l.TurnRate*(t-l.Start))
}

// SpeedAt returns the speed along the heading at time t.
func (l *Leg) SpeedAt(t float64) float64 { return max(0, l.Speed+l.Accel*(t-l.Start)) }

// VelocityAt returns the whole velocity at time t.
func (l *Leg) VelocityAt(t float64) geom.Vec3 {
	if !l.Driven() {
		return l.freeVelocityAt(t)
	}
	return l.freeVelocityAt(t).Add(geom.Direction(l.HeadingAt(t)).Scale(l.SpeedAt(t)).XYZ())
}

// freeVelocityAt returns the part of the velocity that does not follow the heading.
func (l *Leg) freeVelocityAt(t float64) geom.Vec3 {
	if l.Acceleration == (geom.Vec3{}) {
		return l.Velocity
	}
	return l.Velocity.Add(l.Acceleration.Scale(t - l.Start))
}

// From returns the same motion as a leg that starts at time t.
func (l *Leg) From(t float64) Leg {
	next := *l
	next.Start, next.Position, next.Heading, next.Speed = t, l.PositionAt(t), l.HeadingAt(t), l.SpeedAt(t)
	next.Velocity = l.freeVelocityAt(t)
	return next
}

// Motor is what an engine and a rudder are doing: a set of the states below.
type Motor uint8

// The states of a motor.
const (
	Accelerating Motor = 1 << iota
	// Slowing is to a lower speed, and Braking to a halt.
	Slowing
	Braking
	TurningLeft
	TurningRight
)

// Motor returns the states that a leg is made of.
func (l *Leg) Motor() (m Motor) {
	switch {
	case l.Accel > 0:
		m = Accelerating
	case l.Accel < 0 && l.Stops:
		m = Braking
	case l.Accel < 0:
		m = Slowing
	}
	if l.TurnRate > 0 {
		m |= TurningLeft
	} else if l.TurnRate < 0 {
		m |= TurningRight
	}
	return m
}
