package wire

import (
	"math"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
)

// Limits of a leg, in position units. They keep its arithmetic exact in a float64.
const (
	MaxPosition = 1 << 47
	MaxVelocity = 1 << 30 // per tick
	// SpeedUnits of Speed or Accel make one position unit, and MaxSpeed bounds both.
	SpeedUnits = 256
	MaxSpeed   = 1 << 30
)

// Angles are 65,536ths of a turn, so that they wrap by themselves.
const (
	AnglesPerRadian = 65536 / (2 * math.Pi)
	headingBits     = 12
	// HeadingStep is the grid that a heading is sent on.
	HeadingStep = 1 << (16 - headingBits)
)

// Leg is motion.Leg in integers, which every platform evaluates alike.
type Leg struct {
	Tick    int64
	Pos     [3]int64
	Vel     [3]int32
	Heading uint16
	Turn    int16
	// Speed and Accel are per tick. An odd Accel ends in a halt.
	Speed, Accel int32
	Arc          Arc
}

// Mode is what a client must know to interpret an entity's leg.
type Mode struct {
	// Placed is false for an entity without a position, which has no leg.
	Placed bool
	// Faces is true if the heading follows the velocity while there is one.
	Faces bool
	Band  uint8
	// Parent is the network id of the entity in whose frame the leg is, or 0 for the world's.
	Parent uint32
}

// GrainOf returns the precision of an entity's legs. A rider's is the finest in any band, so that it keeps to its seat.
func (f *Format) GrainOf(m Mode) *Grain {
	if m.Parent != 0 {
		return &f.Grains[0]
	}
	return &f.Grains[m.Band]
}

// Driven reports whether the leg moves along its heading.
func (l *Leg) Driven() bool { return l.Speed|l.Accel != 0 }

// Curved reports whether the leg is anything but a straight line at a steady rate.
func (l *Leg) Curved() bool { return l.Driven() || l.Arc != 0 }

// Even reports whether the leg goes straight at a steady rate, be that by its drive.
func (l *Leg) Even() bool { return l.Arc == 0 && l.Accel == 0 && (l.Speed == 0 || l.Turn == 0) }

// At returns the position at a tick.
func (l *Leg) At(tick int64) [3]int64 {
	age := tick - l.Tick
	at := [3]int64{l.Pos[0] + int64(l.Vel[0])*age, l.Pos[1] + int64(l.Vel[1])*age, l.Pos[2] + int64(l.Vel[2])*age}
	if l.Driven() {
		way := l.Sweep(age)
		at[0], at[1] = at[0]+roundWay(way.X), at[1]+roundWay(way.Y)
	}
	if l.Arc != 0 {
		for axis := range at {
			at[axis] += roundWay(l.Arc.fall(axis, age))
		}
	}
	return at
}

func roundWay(v float64) int64 {
	return int64(math.Floor(min(max(v, -4*MaxPosition), 4*MaxPosition) + 0.5))
}

// VelAt returns one axis of Vel, as the arc has changed it by a tick.
func (l *Leg) VelAt(axis int, tick int64) int64 {
	if l.Arc == 0 {
		return int64(l.Vel[axis])
	}
	return l.arcingVelAt(axis, tick)
}

func (l *Leg) arcingVelAt(axis int, tick int64) int64 {
	return int64(l.Vel[axis]) + roundWay(float64(l.Arc.Axis(axis)*float64(tick-l.Tick)))
}

// Bend returns the way that the drive and the arc add to a straight line in so many ticks.
func (l *Leg) Bend(age int64) (way geom.Vec3) {
	if l.Driven() {
		way = l.Sweep(age)
	}
	if l.Arc != 0 {
		way = way.Add(geom.Vec3{X: l.Arc.fall(0, age), Y: l.Arc.fall(1, age), Z: l.Arc.fall(2, age)})
	}
	return way
}

// Sweep returns the way that Speed makes in so many ticks.
func (l *Leg) Sweep(age int64) geom.Vec3 {
	drive := motion.Leg{
		Heading: float64(l.Heading) / AnglesPerRadian, TurnRate: float64(l.Turn) / AnglesPerRadian,
		Speed: float64(l.Speed) / SpeedUnits, Accel: float64(l.Accel) / SpeedUnits,
	}
	return drive.PositionAt(float64(age))
}

// SpeedAt returns the speed at a tick, or twice MaxSpeed if it is more than that.
func (l *Leg) SpeedAt(tick int64) int64 {
	return int64(min(max(float64(l.Speed)+float64(float64(l.Accel)*float64(tick-l.Tick)), 0), 2*MaxSpeed))
}

// HeadingAt returns the heading at a tick.
func (l *Leg) HeadingAt(tick int64) uint16 {
	return l.Heading + uint16(int64(l.Turn)*(tick-l.Tick))
}

// Moving reports whether the leg has a velocity.
func (l *Leg) Moving() bool { return l.Vel != [3]int32{} }

// Advancing reports whether the velocity gives a direction to face, which lasts.
func (l *Leg) Advancing() bool { return l.Vel[0]|l.Vel[1] != 0 && !l.Driven() && !l.Arc.Swerves() }

// Resting reports whether nothing about the leg changes with time.
func (l *Leg) Resting() bool { return !l.Moving() && !l.Curved() && l.Turn == 0 }

// Motion converts a leg to the game's units.
func (f *Format) Motion(l *Leg, faces bool) motion.Leg {
	rate := float64(f.TickRate)
	m := motion.Leg{
		Start:    f.Seconds(l.Tick),
		Position: geom.Vec3{X: float64(l.Pos[0]) / f.Scale, Y: float64(l.Pos[1]) / f.Scale, Z: float64(l.Pos[2]) / f.Scale},
		Velocity: geom.Vec3{X: float64(l.Vel[0]), Y: float64(l.Vel[1]), Z: float64(l.Vel[2])}.Scale(rate / f.Scale),
		Heading:  float64(int16(l.Heading)) / 32768 * math.Pi,
		TurnRate: float64(l.Turn) * rate / AnglesPerRadian,
		Speed:    float64(l.Speed) / SpeedUnits * rate / f.Scale,
		Accel:    float64(l.Accel) / SpeedUnits * rate * rate / f.Scale,
		Stops:    l.Accel&1 != 0,
	}
	if l.Arc != 0 {
		m.Acceleration = l.Arc.Vector().Scale(rate * rate / f.Scale)
	}
	if faces && l.Advancing() {
		m.Heading, m.TurnRate = m.Velocity.XY().Angle(), 0
	}
	return m
}
