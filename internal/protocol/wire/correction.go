package wire

import (
	"math"
	"math/bits"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
)

// Pace is how finely a leg states its velocity. A velocity that will soon be
// replaced is not worth many bits; one that holds for a minute is.
type Pace uint8

// The paces, coarsest first.
const (
	Erratic Pace = iota
	Varying
	Steady
	// Rest has no velocity, and a finer position.
	Rest

	paceBits = 2
)

// paceSeconds is the time in which one step of velocity adds up to the tolerance.
var paceSeconds = [Rest]float64{0.8, 3.2, 25}

var (
	positionOrder = [Rest + 1]int{2, 2, 2, 3}
	velocityOrder = [Rest]int{3, 4, 6}
)

// PaceFor returns the pace for a velocity that is expected to hold for so many seconds.
func PaceFor(seconds float64) Pace {
	switch {
	case seconds < 1:
		return Erratic
	case seconds < 5:
		return Varying
	default:
		return Steady
	}
}

// Grid returns the step of the positions that legs of a pace start on.
func (g *Grain) Grid(p Pace) int64 {
	if p == Rest {
		return g.Resting
	}
	return g.Moving
}

// Phase returns how far from a grid's points a leg with some velocity is at a tick. A leg
// is on the grid at tick 0, not at its start, so it can be told without saying when that was.
func Phase(velocity int32, tick, grid int64) int64 {
	if velocity == 0 {
		return 0
	}
	return int64(velocity) % grid * (tick % grid) % grid
}

// shiftTo returns by how many steps of a grid one leg starts from where another is then.
func (l *Leg) shiftTo(to *Leg, grid int64) (shift [3]int64) {
	for axis, at := range l.At(to.Tick) {
		if at != to.Pos[axis] {
			shift[axis] = -Divide(at-to.Pos[axis], grid)
		}
	}
	return shift
}

// place starts a leg, which has its tick and velocity, some steps of a grid from a point. It
// reports whether that is within the limits.
func (l *Leg) place(near, shift [3]int64, grid int64) bool {
	ok := true
	for axis, at := range near {
		if l.Pos[axis] = 0; at|shift[axis]|int64(l.Vel[axis]) != 0 {
			phase := Phase(l.Vel[axis], l.Tick, grid)
			steps := Divide(at-phase, grid) + shift[axis]
			l.Pos[axis], ok = steps*grid+phase, ok && within(steps, grid, MaxPosition)
		}
	}
	return ok
}

// A Correction turns an entity's leg into its next one. It is relative to where
// the old leg would be by now, so its numbers are small. Corrections also add
// up nearly alike in any order, which lets a client draw one that arrived early.
type Correction struct {
	Pace Pace
	// Pos and Vel are in steps of the band's grain.
	Pos, Vel [3]int64
	// Turns is true if Heading and Turn replace the old ones.
	Turns   bool
	Heading uint16
	Turn    int16
	// Arc replaces the old one.
	Arc Arc
	// Nudge is the one that it stands for, if any. Such a correction is written as that.
	Nudge Nudge
}

// Between returns the correction that gives leg from the position and velocity of
// leg to, which must lie on the grain's steps for the pace. faces is as in Mode.
func (g *Grain) Between(from, to *Leg, pace Pace, faces bool) Correction {
	c := Correction{Pace: pace, Heading: to.Heading, Turn: to.Turn, Arc: to.Arc}
	turn := from.Turn
	if from.StopsFacing(to, faces) {
		turn = 0
	}
	c.Turns = to.Turn != turn || to.Heading != from.HeadingFor(to, faces)
	c.Pos = from.shiftTo(to, g.Grid(pace))
	for axis := range 3 {
		v := from.VelAt(axis, to.Tick)
		if pace != Rest && v != int64(to.Vel[axis]) {
			c.Vel[axis] = -Divide(v-int64(to.Vel[axis]), g.Velocity[pace])
		}
	}
	return c
}

// Apply corrects a leg at a tick, and reports whether the result is within the limits of a leg.
func (g *Grain) Apply(l *Leg, c *Correction, tick int64, faces bool) bool {
	old := *l
	at, speed := l.At(tick), l.SpeedAt(tick)
	if c.Nudge != 0 {
		x, y := g.push(c.Nudge)
		at[0], at[1] = at[0]+x, at[1]+y
	}
	ok := speed <= MaxSpeed
	for axis := range 3 {
		v := l.VelAt(axis, tick)
		if l.Vel[axis] = 0; c.Pace != Rest && v|c.Vel[axis] != 0 {
			step := g.Velocity[c.Pace]
			steps := Divide(v, step) + c.Vel[axis]
			l.Vel[axis], ok = int32(steps*step), ok && within(steps, step, MaxVelocity)
		}
	}
	l.Tick, l.Speed, l.Arc = tick, int32(speed), c.Arc
	switch {
	case c.Turns:
		l.Heading, l.Turn = c.Heading, c.Turn
	case old.StopsFacing(l, faces):
		l.Heading, l.Turn = old.HeadingFor(l, faces), 0
	default:
		l.Heading = old.HeadingFor(l, faces)
	}
	return l.place(at, c.Pos, g.Grid(c.Pace)) && ok
}

// StopsFacing reports whether the leg's velocity gives its heading, and that of the next one does not.
func (l *Leg) StopsFacing(next *Leg, faces bool) bool {
	return faces && l.Advancing() && !next.Advancing()
}

// HeadingFor returns the heading that a leg hands to the next one, on the grid that a whole leg can state.
func (l *Leg) HeadingFor(next *Leg, faces bool) uint16 {
	switch {
	case l.Driven():
		return l.HeadingAt(next.Tick)
	case l.StopsFacing(next, faces):
		return AngleOf(math.Atan2(float64(l.Vel[1]), float64(l.Vel[0])))
	}
	return SnapHeading(l.HeadingAt(next.Tick))
}

// AngleOf returns a heading in radians on the grid that it is sent on.
func AngleOf(radians float64) uint16 {
	return uint16(int64(math.Round(geom.WrapAngle(radians)*AnglesPerRadian/HeadingStep)) * HeadingStep)
}

// Write appends the correction. It can be read without knowing the entity.
func (c *Correction) Write(w *bitio.Writer) {
	s := shape{pace: c.Pace, height: c.Pos[2] != 0 || c.Vel[2] != 0, heading: c.Turns, arc: c.Arc != 0}
	s.write(w)
	if s.arc {
		c.Arc.write(w)
	}
	if c.Turns {
		writeHeading(w, c.Heading, c.Turn)
	}
	for axis := range s.axes() {
		if c.Pace != Rest {
			w.Int(c.Vel[axis], velocityOrder[c.Pace])
		}
		w.Int(c.Pos[axis], positionOrder[c.Pace])
	}
}

// Read replaces the correction.
func (c *Correction) Read(r *bitio.Reader) { c.readAfterPace(r, Pace(r.Bits(paceBits))) }

func (c *Correction) readAfterPace(r *bitio.Reader, pace Pace) {
	s := readExtras(r, pace)
	*c = Correction{Pace: s.pace, Turns: s.heading}
	if s.arc {
		c.Arc = readArc(r)
	}
	if c.Turns {
		c.Heading, c.Turn = readHeading(r)
	}
	for axis := range s.axes() {
		if c.Pace != Rest {
			c.Vel[axis] = r.Int(velocityOrder[c.Pace])
		}
		c.Pos[axis] = r.Int(positionOrder[c.Pace])
	}
}

// shape says which numbers a leg or correction carries.
type shape struct {
	pace                 Pace
	height, heading, arc bool
}

func (s shape) axes() int {
	if s.height || s.arc {
		return 3
	}
	return 2
}

func (s shape) write(w *bitio.Writer) {
	w.Bits(uint64(s.pace), paceBits)
	extra := s.height || s.heading || s.arc
	w.Bool(extra)
	switch {
	case s.arc:
		w.Bits(0, 2) // an extra that is neither of the others
		w.Bool(s.heading)
	case extra:
		w.Bool(s.height)
		w.Bool(s.heading)
	}
}

func readShape(r *bitio.Reader) shape { return readExtras(r, Pace(r.Bits(paceBits))) }

func readExtras(r *bitio.Reader, pace Pace) shape {
	s := shape{pace: pace}
	if r.Bool() {
		s.height = r.Bool()
		s.heading = r.Bool()
		if !s.height && !s.heading {
			s.arc = true
			s.heading = r.Bool()
		}
	}
	return s
}

// SnapHeading rounds a heading to the grid that it is sent on.
func SnapHeading(h uint16) uint16 { return (h + HeadingStep/2) &^ (HeadingStep - 1) }

// Divide returns a/b rounded to the nearest integer, halves upward. b is positive.
func Divide(a, b int64) int64 {
	a += b / 2
	q := a / b
	if a%b < 0 {
		q--
	}
	return q
}

func bitLen(v int64) int { return bits.Len64(uint64(v)) }
