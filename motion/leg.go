package motion

import "github.com/dunlin-net/dunlin/geom"

// Leg is a stretch of steady motion. It is evaluated in closed form, so neither
// frame rate nor a late join can make two machines disagree about it.
type Leg struct {
	// Start is the time, in seconds, at which Position and Heading hold.
	Start    float64
	Position geom.Vec3
	// Velocity is in units per second.
	Velocity geom.Vec3
	Heading  float64
	// TurnRate is in radians per second. It turns the heading, not the velocity.
	TurnRate float64
}

// PositionAt returns the position at time t.
func (l *Leg) PositionAt(t float64) geom.Vec3 {
	return l.Position.Add(l.Velocity.Scale(t - l.Start))
}

// HeadingAt returns the heading at time t, in [−π, π].
func (l *Leg) HeadingAt(t float64) float64 {
	return geom.WrapAngle(l.Heading + l.TurnRate*(t-l.Start))
}
