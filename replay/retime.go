package replay

import (
	"math"

	"github.com/dunlin-net/dunlin/internal/protocol/wire"
)

// moment is a time in a replay, as it is shown at one tick of the server's.
type moment struct {
	// tick and fraction are the replay's, and now is the server's tick.
	tick     int64
	fraction float64
	now      int64
	// rate is how many of the replay's ticks pass in each of the server's.
	rate float64
}

// fine is the one band that a replay is served in. With no grid, it holds a recorded leg whatever tick that is moved to.
var fine = wire.Grain{Moving: 1, Resting: 1, Velocity: [wire.Rest]int64{1, 1, 1}}

// position returns where a recorded leg is.
func (m moment) position(l *wire.Leg) [3]int64 {
	at := l.At(m.tick)
	if m.fraction > 0 {
		for axis, next := range l.At(m.tick + 1) {
			at[axis] += int64(math.Round(m.fraction * float64(next-at[axis])))
		}
	}
	for axis, v := range at {
		at[axis] = min(max(v, -wire.MaxPosition), wire.MaxPosition)
	}
	return at
}

func (m moment) heading(l *wire.Leg) uint16 {
	return l.HeadingAt(m.tick) + uint16(int64(math.Round(m.fraction*float64(l.Turn))))
}

// retime returns a recorded leg as one in the server's time, and whether its heading follows its velocity.
func (m moment) retime(recorded *wire.Whole) (l wire.Leg, faces bool) {
	from := &recorded.Leg
	scale := func(v, by, least, most float64) int32 { return int32(min(max(math.Round(v*by), least), most)) }
	l = wire.Leg{Tick: m.now, Pos: m.position(from), Heading: m.heading(from)}
	for axis, v := range from.Vel {
		l.Vel[axis] = scale(float64(v), m.rate, -wire.MaxVelocity, wire.MaxVelocity)
	}
	l.Turn = int16(scale(float64(from.Turn), m.rate, -math.MaxInt16, math.MaxInt16))
	l.Speed = scale(float64(from.SpeedAt(m.tick))+m.fraction*float64(from.Accel), m.rate, 0, wire.MaxSpeed)
	if from.Accel != 0 && m.rate > 0 {
		// The lowest bit says whether it ends in a halt.
		l.Accel = scale(float64(from.Accel), m.rate*m.rate, 2-wire.MaxSpeed, wire.MaxSpeed-2)&^1 | from.Accel&1
	}
	if recorded.Faces && from.Advancing() {
		// Slow motion rounds a velocity too coarsely to tell the way, so then the heading is spelt out.
		faces = m.rate >= 1
		l.Heading, l.Turn = uint16(int64(math.Round(math.Atan2(float64(from.Vel[1]), float64(from.Vel[0]))*wire.AnglesPerRadian))), 0
	}
	if l.Turn == 0 && !l.Driven() {
		l.Heading = wire.SnapHeading(l.Heading)
	}
	return l, faces
}

// Rounding its rates has a retimed leg stray. These are how far it may: a twentieth of the nearest band's tolerance, and 0.2°.
const maxStray, maxSwerve = 50, 36

// strays reports whether a retimed leg needs replacing.
func (m moment) strays(shown *wire.Leg, recorded *wire.Whole) bool {
	if recorded.Resting() {
		return false
	}
	at, want := shown.At(m.now), m.position(&recorded.Leg)
	for axis := range at {
		if off := at[axis] - want[axis]; max(off, -off) > maxStray {
			return true
		}
	}
	off := int(int16(shown.HeadingAt(m.now) - m.heading(&recorded.Leg)))
	return max(off, -off) > maxSwerve && (!recorded.Faces || !recorded.Advancing())
}
