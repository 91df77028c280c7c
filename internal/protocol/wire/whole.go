package wire

import (
	"errors"
	"math"

	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
	"github.com/dunlin-net/dunlin/internal/protocol/codec"
	"github.com/dunlin-net/dunlin/motion"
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

// Whole is all of an entity's published motion, for a client that does not hold what came before.
type Whole struct {
	Mode
	Leg
	Plans []Plan
	// Spin, if not nil, takes the place of the entity's motion.Rotation. It is borrowed.
	Spin *motion.Spin
}

// seatOrigin is what a rider's position is relative to. It suits a few dozen tolerances.
var seatOrigin = Origin{Reach: 15}

// parentOrder is the code order of a parent's network id.
const parentOrder = codec.IDBits

// The forms of a Whole. The full one can also have a drive, plans, a parent and a spin.
const (
	plainForm = iota
	facingForm
	unplacedForm
	fullForm
)

// WriteWhole appends an entity's motion as of a tick. Only a curved leg tells when it began.
// It returns where in w its shape begins, and where that ends. All up to there is its head, which says what numbers follow.
func (f *Format) WriteWhole(w *bitio.Writer, m *Whole, o *Origin, tick int64) (shapeStart, headEnd int) {
	switch {
	case !m.Placed:
		w.Bits(unplacedForm, 2)
		return w.Len(), w.Len()
	case m.Parent != 0 || m.Spin != nil:
		w.Bits(fullForm, 2)
		w.Bool(m.Faces)
		w.Bits(0, 2) // a full form that has neither of the next two, which says that more flags follow
		w.Bool(m.Driven())
		w.Bool(len(m.Plans) > 0)
		w.Bool(m.Parent != 0)
		w.Bool(m.Spin != nil)
	case m.Driven() || len(m.Plans) > 0:
		w.Bits(fullForm, 2)
		w.Bool(m.Faces)
		w.Bool(m.Driven())
		w.Bool(len(m.Plans) > 0)
	case m.Faces:
		w.Bits(facingForm, 2)
	default:
		w.Bits(plainForm, 2)
	}
	if len(f.Grains) > 1 {
		w.Uint(uint64(m.Band), 0)
	}
	g, l := f.GrainOf(m.Mode), m.Leg
	if !l.Curved() {
		l.Tick, l.Pos, l.Heading = tick, l.At(tick), l.HeadingAt(tick)
	}
	shape := shape{pace: g.paceOf(&l), height: l.Pos[2] != 0 || l.Vel[2] != 0, arc: l.Arc != 0}
	shape.heading = (l.Heading != 0 || l.Turn != 0) && (!m.Faces || !l.Advancing())
	shapeStart = w.Len()
	shape.write(w)
	headEnd = w.Len()
	if m.Parent != 0 {
		w.Uint(uint64(m.Parent), parentOrder)
		o = &seatOrigin
	}
	if shape.arc {
		l.Arc.write(w)
	}
	if shape.heading {
		writeRate(w, int32(l.Turn), turnOrder)
		bits := l.headingBits(l.Driven())
		w.Bits(uint64(l.Heading>>(16-bits)), bits)
	}
	if l.Driven() {
		w.Uint(uint64(l.Speed), speedOrder)
		writeRate(w, l.Accel, accelOrder)
	}
	if l.Curved() {
		w.Uint(uint64(tick-l.Tick), ageOrder)
	}
	grid := g.PlanGrid(shape.pace, l.Curved())
	for axis := range shape.axes() {
		if shape.pace != Rest {
			w.Int(int64(l.Vel[axis]/int32(g.Velocity[shape.pace])), wholeVelocityOrder[shape.pace])
		}
		w.Int(-Divide(o.point()[axis]-l.Pos[axis], grid), axisOrder(o, axis, grid))
	}
	if len(m.Plans) > 0 {
		f.WritePlans(w, m.Plans, tick)
	}
	if m.Spin != nil {
		WriteSpin(w, m.Spin.RotationAt(f.Seconds(tick)), m.Spin.Velocity, true)
	}
	return shapeStart, headEnd
}

func (o *Origin) point() [3]int64 { return [3]int64{o.Pos[0], o.Pos[1]} }

// headingBits returns the size of a whole leg's heading, which is on the coarse grid only if nothing can have moved it off.
func (l *Leg) headingBits(driven bool) int {
	if driven || l.Turn != 0 {
		return 16
	}
	return headingBits
}

// ErrLeg means that a leg, or the result of a correction, is past the limits of the format.
var ErrLeg = errors.New("leg out of range")

// within reports whether so many steps stay within ±limit. It uses floats, which cannot wrap.
func within(steps, step int64, limit float64) bool {
	return math.Abs(float64(steps)*float64(step)) <= limit
}

// wholeHead says which numbers a whole motion has.
type wholeHead struct {
	Mode
	shape                        shape
	driven, planned, rides, spun bool
}

// ReadWhole replaces m with what WriteWhole wrote. Any spin goes where spin points.
func (f *Format) ReadWhole(r *bitio.Reader, m *Whole, spin *motion.Spin, o *Origin, tick int64) {
	f.readWholeNumbers(r, f.readWholeHead(r), m, spin, o, tick)
}

func (f *Format) readWholeHead(r *bitio.Reader) (head wholeHead) {
	form := r.Bits(2)
	if form == unplacedForm {
		return head
	}
	head.Mode = Mode{Placed: true, Faces: form == facingForm}
	if form == fullForm {
		head.Faces, head.driven, head.planned = r.Bool(), r.Bool(), r.Bool()
		if !head.driven && !head.planned {
			head.driven, head.planned, head.rides, head.spun = r.Bool(), r.Bool(), r.Bool(), r.Bool()
		}
	}
	var band uint64
	if len(f.Grains) > 1 {
		band = r.Uint(0)
	}
	if band >= uint64(len(f.Grains)) {
		r.Fail(ErrLeg)
		return wholeHead{}
	}
	head.Band = uint8(band)
	head.shape = readShape(r)
	return head
}

func (f *Format) readWholeNumbers(r *bitio.Reader, head wholeHead, m *Whole, spin *motion.Spin, o *Origin, tick int64) {
	*m = Whole{Mode: head.Mode, Leg: Leg{Tick: tick}, Plans: m.Plans[:0]}
	if !m.Placed {
		return
	}
	shape, driven, ok := head.shape, head.driven, true
	if head.rides {
		parent := r.Uint(parentOrder)
		m.Parent, o, ok = uint32(parent), &seatOrigin, parent > 0 && parent <= MaxID
	}
	g, l := f.GrainOf(m.Mode), &m.Leg
	if shape.arc {
		l.Arc = readArc(r)
	}
	if shape.heading {
		l.Turn = readTurn(r)
		bits := l.headingBits(driven)
		l.Heading = uint16(r.Bits(bits) << (16 - bits))
	}
	if driven {
		speed, accel := r.Uint(speedOrder), readRate(r, accelOrder, MaxSpeed)
		l.Speed, l.Accel, ok = int32(speed), accel, ok && speed <= MaxSpeed
	}
	curved := driven || shape.arc
	if curved {
		age := r.Uint(ageOrder)
		l.Tick, ok = tick-int64(age), ok && age <= uint64(tick)
	}
	var shift [3]int64
	grid := g.PlanGrid(shape.pace, curved)
	for axis := range shape.axes() {
		if shape.pace != Rest {
			l.Vel[axis] = g.readVelocity(r, shape.pace)
		}
		shift[axis] = r.Int(axisOrder(o, axis, grid))
	}
	ok = l.place(o.point(), shift, grid) && ok
	if head.planned {
		f.ReadPlans(r, m, tick)
	}
	if head.spun {
		*spin = f.ReadSpin(r, tick)
		m.Spin = spin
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

// Rebase makes curved motion start at a tick, so that it tells nothing of the time before. The position
// and an arc's velocity are rounded, so no correction fits the result. Plans are copied into a buffer.
func (f *Format) Rebase(m *Whole, tick int64, buffer *[]Plan) {
	g, exact := &f.Grains[m.Band], m.Leg
	m.Tick, m.Heading, m.Speed = tick, exact.HeadingAt(tick), int32(exact.SpeedAt(tick))
	for axis := range 3 {
		v := exact.VelAt(axis, tick)
		if step := g.Velocity[Steady]; exact.Arc != 0 {
			m.Vel[axis] = int32(Divide(min(max(v, -MaxVelocity/2), MaxVelocity/2), step) * step)
		}
	}
	m.place(exact.At(tick), [3]int64{}, g.Resting)
	if len(m.Plans) > 0 {
		// The first plan makes up for the rounding.
		*buffer = append((*buffer)[:0], m.Plans...)
		m.Plans = *buffer
		first := &m.Plans[0]
		g.Follow(&exact, first)
		*first = g.PlanFor(&m.Leg, &exact, first.Pace)
	}
}

var wholeVelocityOrder = [Rest]int{4, 7, 10}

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

const turnOrder, speedOrder, accelOrder, ageOrder = 9, 18, 13, 6

func writeHeading(w *bitio.Writer, heading uint16, turn int16) {
	w.Bits(uint64(heading/HeadingStep), headingBits)
	writeRate(w, int32(turn), turnOrder)
}

func readHeading(r *bitio.Reader) (heading uint16, turn int16) {
	return uint16(r.Bits(headingBits)) * HeadingStep, readTurn(r)
}

func readTurn(r *bitio.Reader) int16 { return int16(readRate(r, turnOrder, -math.MinInt16)) }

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
