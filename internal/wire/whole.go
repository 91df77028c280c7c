package wire

import (
	"errors"
	"math"

	"github.com/dunlin-net/dunlin/internal/bitio"
)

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

// Whole is all of an entity's published motion, for a client that does not hold what came before.
type Whole struct {
	Mode
	Leg
	Plans []Plan
}

// The forms of a Whole. The full one also has a finer position, a drive and plans.
const (
	plainForm = iota
	facingForm
	unplacedForm
	fullForm
)

// WriteWhole appends an entity's motion.
func (f *Format) WriteWhole(w *bitio.Writer, m *Whole, o *Origin, tick int64) {
	if !m.Placed {
		w.Bits(unplacedForm, 2)
		return
	}
	g, l := &f.Grains[m.Band], &m.Leg
	pace := g.paceOf(l)
	grid := g.Grid(pace)
	full := l.Driven() || len(m.Plans) > 0 || l.Pos[0]%grid|l.Pos[1]%grid|l.Pos[2]%grid != 0
	switch {
	case full:
		w.Bits(fullForm, 2)
		w.Bool(m.Faces)
		w.Bool(l.Driven())
		w.Bool(len(m.Plans) > 0)
		grid = g.Resting
	case m.Faces:
		w.Bits(facingForm, 2)
	default:
		w.Bits(plainForm, 2)
	}
	if len(f.Grains) > 1 {
		w.Uint(uint64(m.Band), 0)
	}
	shape := shape{pace: pace, height: l.Pos[2] != 0 || l.Vel[2] != 0}
	shape.heading = (l.Heading != 0 || l.Turn != 0) && !l.Driven() && (!m.Faces || !l.Advancing())
	shape.write(w)
	if shape.heading {
		writeHeading(w, l.Heading, l.Turn)
	}
	if l.Driven() {
		w.Bits(uint64(l.Heading), 16)
		writeRate(w, int32(l.Turn), turnOrder)
		w.Uint(uint64(l.Speed), speedOrder)
		writeRate(w, l.Accel, accelOrder)
	}
	if !l.Resting() {
		w.Uint(uint64(tick-l.Tick), ageOrder[pace])
	}
	for axis := range shape.axes() {
		if pace != Rest {
			w.Int(int64(l.Vel[axis])/g.Velocity[pace], wholeVelocityOrder[pace])
		}
		w.Int(l.Pos[axis]/grid-o.base(l, axis, tick, grid), axisOrder(o, axis, grid))
	}
	if len(m.Plans) > 0 {
		f.WritePlans(w, m.Plans, tick)
	}
}

// ErrLeg means that a leg, or the result of a correction, is past the limits of the format.
var ErrLeg = errors.New("leg out of range")

// within reports whether so many steps stay within ±limit. It uses floats, which cannot wrap.
func within(steps, step int64, limit float64) bool {
	return math.Abs(float64(steps)*float64(step)) <= limit
}

// ReadWhole replaces m with what WriteWhole wrote.
func (f *Format) ReadWhole(r *bitio.Reader, m *Whole, o *Origin, tick int64) {
	*m = Whole{Leg: Leg{Tick: tick}, Plans: m.Plans[:0]}
	form := r.Bits(2)
	if form == unplacedForm {
		return
	}
	faces, driven, planned := form == facingForm, false, false
	if form == fullForm {
		faces, driven, planned = r.Bool(), r.Bool(), r.Bool()
	}
	var band uint64
	if len(f.Grains) > 1 {
		band = r.Uint(0)
	}
	if band >= uint64(len(f.Grains)) {
		r.Fail(ErrLeg)
		return
	}
	m.Mode = Mode{Placed: true, Faces: faces, Band: uint8(band)}
	g, l := &f.Grains[band], &m.Leg
	shape, ok := readShape(r), true
	if shape.heading {
		l.Heading, l.Turn = readHeading(r)
	}
	if driven {
		l.Heading, l.Turn = uint16(r.Bits(16)), readTurn(r)
		speed := r.Uint(speedOrder)
		l.Speed, l.Accel, ok = int32(speed), readRate(r, accelOrder, MaxSpeed), speed <= MaxSpeed
	}
	if shape.pace != Rest || l.Turn != 0 || driven {
		age := r.Uint(ageOrder[shape.pace])
		l.Tick, ok = tick-int64(age), ok && age <= uint64(tick)
	}
	grid := g.Grid(shape.pace)
	if form == fullForm {
		grid = g.Resting
	}
	for axis := range shape.axes() {
		if shape.pace != Rest {
			l.Vel[axis] = g.readVelocity(r, shape.pace)
		}
		steps := r.Int(axisOrder(o, axis, grid)) + o.base(l, axis, tick, grid)
		l.Pos[axis], ok = steps*grid, ok && within(steps, grid, MaxPosition)
	}
	if planned {
		f.ReadPlans(r, m, tick)
	}
	if !ok {
		r.Fail(ErrLeg)
	}
}

func (g *Grain) readVelocity(r *bitio.Reader, pace Pace) int32 {
	steps, step := r.Int(wholeVelocityOrder[pace]), g.Velocity[pace]
	if !within(steps, step, MaxVelocity) {
		r.Fail(ErrLeg)
	}
	return int32(steps * step)
}

// Rebase makes the motion start at a tick, so that it tells nothing of the time before. The
// position is rounded, so no correction fits the result. Plans are copied into a buffer.
func (f *Format) Rebase(m *Whole, tick int64, buffer *[]Plan) {
	g, exact := &f.Grains[m.Band], m.Leg
	for axis, v := range exact.At(tick) {
		m.Pos[axis] = Divide(v, g.Resting) * g.Resting
	}
	m.Tick, m.Heading, m.Speed = tick, exact.CarriedHeading(tick), int32(exact.SpeedAt(tick))
	if len(m.Plans) > 0 {
		// The first plan makes up for the rounding.
		*buffer = append((*buffer)[:0], m.Plans...)
		m.Plans = *buffer
		first := &m.Plans[0]
		g.Follow(&exact, first)
		*first = g.PlanFor(&m.Leg, &exact, first.Pace)
	}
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

const turnOrder, speedOrder, accelOrder = 9, 18, 13

func writeHeading(w *bitio.Writer, heading uint16, turn int16) {
	w.Bits(uint64(heading/HeadingStep), headingBits)
	writeRate(w, int32(turn), turnOrder)
}

func readHeading(r *bitio.Reader) (heading uint16, turn int16) {
	return uint16(r.Bits(headingBits)) * HeadingStep, readTurn(r)
}

func readTurn(r *bitio.Reader) int16 { return int16(readRate(r, turnOrder, math.MaxInt16)) }

// writeRate appends a number that is mostly zero.
func writeRate(w *bitio.Writer, v int32, order int) {
	w.Bool(v != 0)
	if v != 0 {
		w.Int(int64(v), order)
	}
}

func readRate(r *bitio.Reader, order int, limit float64) int32 {
	if !r.Bool() {
		return 0
	}
	v := r.Int(order)
	if !within(v, 1, limit) {
		r.Fail(ErrLeg)
	}
	return int32(v)
}
