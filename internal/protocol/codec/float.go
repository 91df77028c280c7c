package codec

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"strconv"
	"unsafe"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
)

// maxExact bounds the integers that describe a grid, so that a float64 holds them and their differences.
const maxExact = 1 << 52

var errTooManyDigits = errors.New("min, max and step together need more than 15 digits")

func (n *node) prepareFloat() error {
	if n.Bits != 32 && n.Bits != 64 {
		return fmt.Errorf("a float has 32 or 64 bits, not %d", n.Bits)
	}
	n.scalar(opFloat, n.Bits)
	return nil
}

func (n *node) loadFloat(p unsafe.Pointer) float64 {
	if n.size == 4 {
		return float64(*(*float32)(p))
	}
	return *(*float64)(p)
}

func finite(v float64) bool { return v-v == 0 }

func (n *node) floatCode(v float64) (code uint64, clamped bool) {
	switch clamped = !finite(v); {
	case math.IsNaN(v):
		v = 0
	case n.Bits == 32 && math.Abs(v) > math.MaxFloat32:
		v, clamped = math.Copysign(math.MaxFloat32, v), true
	case clamped:
		v = math.Copysign(math.MaxFloat64, v)
	}
	if n.Bits == 32 {
		return uint64(math.Float32bits(float32(v))), clamped
	}
	return math.Float64bits(v), clamped
}

// realCode returns the encoding of a float, with or without a range, or of an angle.
func (n *node) realCode(v float64) (code uint64, clamped bool) {
	switch n.op {
	case opFixed:
		return n.grid.code(v)
	case opAngle:
		return n.angleCode(v)
	}
	return n.floatCode(v)
}

// floatValue returns what a code stands for. It is not finite if the code stands for nothing.
func (n *node) floatValue(code uint64) float64 {
	switch {
	case n.op == opAngle:
		return n.angleValue(code)
	case n.op == opFixed && code > n.grid.last:
		return math.NaN()
	case n.op == opFixed:
		return n.grid.value(code)
	case n.Bits == 32:
		return float64(math.Float32frombits(uint32(code)))
	}
	return math.Float64frombits(code)
}

func (n *node) decodeFloat(r *bitio.Reader, p unsafe.Pointer) {
	switch v := n.floatValue(r.Bits(n.maxBits)); {
	case !finite(v):
		r.Fail(n.errInvalid())
	case n.size == 4:
		*(*float32)(p) = float32(v)
	default:
		*(*float64)(p) = v
	}
}

// distance returns how far the live value is from the one that a code stands for.
func (n *node) distance(code uint64, p unsafe.Pointer) float64 {
	if n.op == opQuat {
		return quatValue(n.quatParts(code)).AngleTo((*geom.Quat)(p).Unit())
	}
	d := n.loadFloat(p) - n.floatValue(code)
	if n.op == opAngle {
		d = geom.WrapAngle(d)
	}
	return math.Abs(d)
}

func (n *node) checkFloat(p unsafe.Pointer) string {
	if _, clamped := n.code(p); !clamped {
		return ""
	}
	v := n.loadFloat(p)
	text := func(v float64) string { return formatFloat(v, 8*int(n.size)) }
	switch {
	case !finite(v):
		return fmt.Sprintf(" is %s, not a finite number", text(v))
	case v < n.grid.lo:
		return fmt.Sprintf(" is %s, below its minimum %s", text(v), text(n.grid.lo))
	}
	return fmt.Sprintf(" is %s, above its maximum %s", text(v), text(n.grid.hi))
}

// formatFloat writes v as people do in a tag: without an exponent, unless it is extreme.
func formatFloat(v float64, size int) string {
	if a := math.Abs(v); a > 1e-9 && a < 1e16 {
		return strconv.FormatFloat(v, 'f', -1, size)
	}
	return strconv.FormatFloat(v, 'g', -1, size)
}

// grid is the values that a float with a range can take: both ends, and evenly spaced points between.
// It counts in whole units of 1/scale, so that a point is one exactly rounded division on any machine.
type grid struct {
	min, max, step, scale int64
	origin                int64  // where code 0 would lie, were it not held to min
	last                  uint64 // the code of max
	single                bool   // values are float32

	lo, hi       float64 // the values of the first and last codes
	loCut, hiCut float64 // halfway from those to their neighbours, which may be less than a step away
	start, rate  float64 // a value's code is (value − start) × rate, rounded
}

func (n *node) prepareFixed() error {
	if err := n.prepareFloat(); err != nil {
		return err
	}
	var units [4]int64
	for i, s := range []string{n.Min, n.Max, n.Step, n.Scale} {
		v, ok := parseInt(s, true)
		if units[i] = int64(v); !ok || units[i] > maxExact || units[i] < -maxExact {
			return errTooManyDigits
		}
	}
	g := &grid{min: units[0], max: units[1], step: units[2], scale: units[3], origin: units[0], single: n.Bits == 32}
	switch {
	case g.step <= 0 || g.scale <= 0:
		return errors.New("step must be above zero")
	case g.min >= g.max:
		return errors.New("min must be below max")
	case g.step > g.max-g.min:
		return errors.New("step is larger than the whole range")
	}
	if g.min < 0 && g.max >= 0 { // put a point on zero
		g.origin = -((g.step - 1 - g.min) / g.step * g.step)
	}
	g.last = uint64((g.max - g.origin + g.step - 1) / g.step)
	g.lo, g.hi = g.value(0), g.value(g.last)
	second, lastButOne := g.value(1), g.value(g.last-1)
	g.loCut, g.hiCut = (g.lo+second)/2, (g.hi+lastButOne)/2
	g.start, g.rate = float64(g.origin)/float64(g.scale), float64(g.scale)/float64(g.step)

	// Rounding to the Go type must move a point by well under half a step, or it would encode as its neighbour.
	precision := 48
	if g.single {
		precision = 22
	}
	if max(g.max, -g.min)/g.step >= 1<<precision || second == g.lo || lastButOne == g.hi {
		return fmt.Errorf("a float%d cannot tell such small steps apart over this range", n.Bits)
	}
	n.grid = g
	n.scalar(opFixed, bits.Len64(g.last))
	return nil
}

func (g *grid) value(code uint64) float64 {
	v := float64(min(max(g.origin+int64(code)*g.step, g.min), g.max)) / float64(g.scale)
	if g.single {
		return float64(float32(v))
	}
	return v
}

func (g *grid) code(v float64) (code uint64, clamped bool) {
	if math.IsNaN(v) {
		v, clamped = 0, true
	}
	switch {
	case v <= g.lo || v < g.loCut:
		return 0, clamped || v < g.lo
	case v >= g.hi || v > g.hiCut:
		return g.last, clamped || v > g.hi
	}
	return uint64(int64(float64((v-g.start)*g.rate) + 0.5)), clamped
}
