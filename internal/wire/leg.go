package wire

import (
	"errors"
	"math"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/bitio"
	"github.com/dunlin-net/dunlin/motion"
)

// Limits of a leg, in position units. They keep its arithmetic exact in a float64.
const (
	MaxPosition = 1 << 47
	MaxVelocity = 1 << 30 // per tick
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
}

// Mode is what a client must know to interpret an entity's leg.
type Mode struct {
	// Placed is false for an entity without a position, which has no leg.
	Placed bool
	// Faces is true if the heading follows the velocity while there is one.
	Faces bool
	Band  uint8
}

// At returns one coordinate at a tick.
func (l *Leg) At(axis int, tick int64) int64 {
	return l.Pos[axis] + int64(l.Vel[axis])*(tick-l.Tick)
}

// HeadingAt returns the heading at a tick.
func (l *Leg) HeadingAt(tick int64) uint16 {
	return l.Heading + uint16(int64(l.Turn)*(tick-l.Tick))
}

// Moving reports whether the leg has a velocity.
func (l *Leg) Moving() bool { return l.Vel != [3]int32{} }

// Advancing reports whether the leg moves over the ground, and so has a direction to face.
func (l *Leg) Advancing() bool { return l.Vel[0]|l.Vel[1] != 0 }

// Motion converts a leg to the game's units.
func (f *Format) Motion(l *Leg, faces bool) motion.Leg {
	rate := float64(f.TickRate)
	m := motion.Leg{
		Start:    f.Seconds(l.Tick),
		Position: geom.Vec3{X: float64(l.Pos[0]) / f.Scale, Y: float64(l.Pos[1]) / f.Scale, Z: float64(l.Pos[2]) / f.Scale},
		Velocity: geom.Vec3{X: float64(l.Vel[0]), Y: float64(l.Vel[1]), Z: float64(l.Vel[2])}.Scale(rate / f.Scale),
		Heading:  float64(int16(l.Heading)) / 32768 * math.Pi,
		TurnRate: float64(l.Turn) * rate / AnglesPerRadian,
	}
	if faces && l.Advancing() {
		m.Heading, m.TurnRate = m.Velocity.XY().Angle(), 0
	}
	return m
}

// Origin is a point near a client's viewer. Whole legs are sent relative to it,
// which keeps them short anywhere in a large world.
type Origin struct {
	Pos [2]int64
	// Reach is the bit length of the distances to expect, in position units.
	Reach int
}

// Write appends the origin.
func (o *Origin) Write(w *bitio.Writer) {
	w.Int(o.Pos[0], 20)
	w.Int(o.Pos[1], 20)
	w.Bits(uint64(o.Reach), 6)
}

// Read replaces the origin.
func (o *Origin) Read(r *bitio.Reader) {
	o.Pos = [2]int64{r.Int(20), r.Int(20)}
	o.Reach = int(r.Bits(6))
	if !within(o.Pos[0], 1, MaxPosition) || !within(o.Pos[1], 1, MaxPosition) {
		r.Fail(errors.New("origin out of range"))
	}
}

// order returns the code order for distances from the origin, counted in steps of grid.
func (o *Origin) order(grid int64) int { return max(0, o.Reach-bitLen(grid)) }

// base returns where a leg would have started, in steps of grid, to be at the origin now.
func (o *Origin) base(l *Leg, axis int, tick, grid int64) int64 {
	from := -int64(l.Vel[axis]) * (tick - l.Tick)
	if axis < 2 {
		from += o.Pos[axis]
	}
	return Divide(from, grid)
}

// WriteLeg appends a whole leg, for a client that does not hold the one before it.
func (f *Format) WriteLeg(w *bitio.Writer, l *Leg, m Mode, o *Origin, tick int64) {
	w.Bool(m.Placed)
	if !m.Placed {
		return
	}
	g := &f.Grains[m.Band]
	pace := g.paceOf(l)
	shape := shape{pace: pace, height: l.Pos[2] != 0 || l.Vel[2] != 0}
	shape.heading = (l.Heading != 0 || l.Turn != 0) && (!m.Faces || !l.Advancing())
	w.Bool(m.Faces)
	w.Uint(uint64(m.Band), 0)
	shape.write(w)
	if shape.heading {
		writeHeading(w, l.Heading, l.Turn)
	}
	if pace != Rest || l.Turn != 0 {
		w.Uint(uint64(tick-l.Tick), ageOrder[pace])
	}
	grid := g.Grid(pace)
	for axis := range shape.axes() {
		if pace != Rest {
			w.Int(int64(l.Vel[axis])/g.Velocity[pace], wholeVelocityOrder[pace])
		}
		w.Int(l.Pos[axis]/grid-o.base(l, axis, tick, grid), axisOrder(o, axis, grid))
	}
}

// ErrLeg means that a leg, or the result of a correction, is past the limits of the format.
var ErrLeg = errors.New("leg out of range")

// within reports whether so many steps stay within ±limit. It uses floats, which cannot wrap.
func within(steps, step int64, limit float64) bool {
	return math.Abs(float64(steps)*float64(step)) <= limit
}

// ReadLeg reads what WriteLeg wrote.
func (f *Format) ReadLeg(r *bitio.Reader, o *Origin, tick int64) (Leg, Mode) {
	l := Leg{Tick: tick}
	if !r.Bool() {
		return l, Mode{}
	}
	faces, band := r.Bool(), r.Uint(0)
	if band >= uint64(len(f.Grains)) {
		r.Fail(ErrLeg)
		return l, Mode{}
	}
	g := &f.Grains[band]
	shape, ok := readShape(r), true
	if shape.heading {
		l.Heading, l.Turn = readHeading(r)
	}
	if shape.pace != Rest || l.Turn != 0 {
		age := r.Uint(ageOrder[shape.pace])
		l.Tick, ok = tick-int64(age), age <= uint64(tick)
	}
	grid := g.Grid(shape.pace)
	for axis := range shape.axes() {
		if shape.pace != Rest {
			steps, step := r.Int(wholeVelocityOrder[shape.pace]), g.Velocity[shape.pace]
			l.Vel[axis], ok = int32(steps*step), ok && within(steps, step, MaxVelocity)
		}
		steps := r.Int(axisOrder(o, axis, grid)) + o.base(&l, axis, tick, grid)
		l.Pos[axis], ok = steps*grid, ok && within(steps, grid, MaxPosition)
	}
	if !ok {
		r.Fail(ErrLeg)
	}
	return l, Mode{Placed: true, Faces: faces, Band: uint8(band)}
}

var (
	ageOrder           = [Rest + 1]int{4, 6, 8, 4}
	wholeVelocityOrder = [Rest]int{4, 7, 10}
)

func axisOrder(o *Origin, axis int, grid int64) int {
	if axis == 2 {
		return 6
	}
	return o.order(grid)
}

// paceOf returns the coarsest pace that can express a leg's velocity.
func (g *Grain) paceOf(l *Leg) Pace {
	if !l.Moving() {
		return Rest
	}
	for pace := Erratic; pace < Steady; pace++ {
		step := int32(g.Velocity[pace])
		if l.Vel[0]%step == 0 && l.Vel[1]%step == 0 && l.Vel[2]%step == 0 {
			return pace
		}
	}
	return Steady
}

func writeHeading(w *bitio.Writer, heading uint16, turn int16) {
	w.Bits(uint64(heading/HeadingStep), headingBits)
	w.Bool(turn != 0)
	if turn != 0 {
		w.Int(int64(turn), 9)
	}
}

func readHeading(r *bitio.Reader) (heading uint16, turn int16) {
	heading = uint16(r.Bits(headingBits)) * HeadingStep
	if r.Bool() {
		v := r.Int(9)
		if turn = int16(v); int64(turn) != v {
			r.Fail(ErrLeg)
		}
	}
	return heading, turn
}
