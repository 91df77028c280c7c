package codec

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"unsafe"

	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
)

// scalar is a bool, a number, an enum or a string, on its way between a form and a Go type that were not made for each other.
type scalar struct {
	// An integer is exact in magnitude and negative. Any other number is only in float, and has inexact set.
	magnitude         uint64
	negative, inexact bool
	float             float64
	// text is a string, or the name of an enum's value, whose index is the integer.
	text string
}

// integer returns the scalar for some bits, which are in two's complement if signed is set.
func integer(bits uint64, signed bool) scalar {
	if signed && int64(bits) < 0 {
		return scalar{magnitude: -bits, negative: true, float: float64(int64(bits))}
	}
	return scalar{magnitude: bits, float: float64(bits)}
}

func fraction(v float64) scalar { return scalar{float: v, inexact: true} }

// within returns the nearest integer from −below up to above, in two's complement.
func (v scalar) within(below, above uint64) (bits uint64, clamped bool) {
	if v.inexact {
		rounded := math.Round(v.float)
		v.negative = rounded < 0
		v.magnitude = math.MaxUint64
		if clamped = !(math.Abs(rounded) < 1<<64); !clamped {
			v.magnitude = uint64(math.Abs(rounded))
		} else if math.IsNaN(rounded) {
			v.magnitude = 0
		}
	}
	if v.negative {
		return -min(v.magnitude, below), clamped || v.magnitude > below
	}
	return min(v.magnitude, above), clamped || v.magnitude > above
}

// readScalar reads a value of n's form.
func (n *node) readScalar(r *bitio.Reader) scalar {
	switch n.op {
	case opBool:
		return integer(r.Bits(1), false)
	case opString:
		var text string
		n.decodeString(r, &text)
		return scalar{text: text}
	case opInt, opWord:
		code := n.ints.read(r)
		if code > n.ints.span {
			r.Fail(n.errInvalid())
			return scalar{}
		}
		v := integer(code+n.ints.min, n.ints.negative)
		if n.Enum != nil {
			v.text = n.Enum[code]
		}
		return v
	}
	v := n.floatValue(r.Bits(n.maxBits))
	if !finite(v) {
		r.Fail(n.errInvalid())
	}
	return fraction(v)
}

// writeScalar writes the nearest value of n's form. With named set, an enum goes by the scalar's text.
func (n *node) writeScalar(w *bitio.Writer, v scalar, named bool) (clamped bool) {
	var code uint64
	switch {
	case n.op == opBool:
		w.Bool(v.magnitude != 0)
	case n.op == opString:
		var b []byte
		b, clamped = n.text(unsafe.Pointer(&v.text))
		w.Blob(b)
	case n.Enum != nil && named:
		code, clamped = n.wordCode(v.text)
		n.ints.write(w, code)
	case n.op == opInt || n.op == opWord:
		code, clamped = n.ints.nearest(v)
		n.ints.write(w, code)
	default:
		code, clamped = n.realCode(v.float)
		w.Bits(code, n.maxBits)
	}
	return clamped
}

// nearest returns the code of the integer in the range that is nearest to a number.
func (g *intRange) nearest(v scalar) (code uint64, clamped bool) {
	top := g.min + g.span
	if !g.negative {
		bits, clamped := v.within(0, top)
		return max(bits, g.min) - g.min, clamped || bits < g.min
	}
	bits, clamped := v.within(-g.min, math.MaxInt64)
	return uint64(min(int64(bits), int64(top))) - g.min, clamped || int64(bits) > int64(top)
}

// loadScalar returns a value of n's Go type.
func (n *node) loadScalar(p unsafe.Pointer) scalar {
	switch n.op {
	case opBool:
		return integer(bitio.Bit(*(*bool)(p)), false)
	case opString, opWord:
		return scalar{text: *(*string)(p)}
	case opInt:
		v := integer(n.ints.load(p), n.ints.signed)
		if !v.negative && v.magnitude < uint64(len(n.Enum)) {
			v.text = n.Enum[v.magnitude]
		}
		return v
	}
	return fraction(n.loadFloat(p))
}

// storeScalar writes the nearest value of n's Go type, whatever range it was declared with. An enum keeps to its names.
func (n *node) storeScalar(p unsafe.Pointer, v scalar, named bool) (clamped bool) {
	var bits uint64
	switch {
	case n.op == opBool:
		*(*bool)(p) = v.magnitude != 0
	case n.op == opString || n.op == opWord:
		*(*string)(p) = v.text
	case n.Enum != nil && named:
		bits, clamped = n.wordCode(v.text)
		n.ints.store(p, bits)
	case n.Enum != nil:
		bits, clamped = n.ints.nearest(v)
		n.ints.store(p, bits)
	case n.op == opInt:
		bits, clamped = v.within(limitsOf(n.goType))
		n.ints.store(p, bits)
	case n.size == 4:
		clamped = math.Abs(v.float) > math.MaxFloat32
		*(*float32)(p) = float32(min(max(v.float, -math.MaxFloat32), math.MaxFloat32))
	default:
		*(*float64)(p) = v.float
	}
	return clamped
}

// limitsOf returns how far an integer type reaches below zero, and above it.
func limitsOf(t reflect.Type) (below, above uint64) {
	above = math.MaxUint64 >> (64 - t.Bits())
	if isSigned(t) {
		return above/2 + 1, above / 2
	}
	return 0, above
}

// isScalar reports whether n's form is one that a scalar holds.
func (n *node) isScalar() bool { return n.op <= opAngle || n.op == opString }

// parseScalar reads a value of n's form as a tag gives it, and reports whether it is one.
func (n *node) parseScalar(text string) (v scalar, ok bool) {
	switch {
	case n.op == opBool:
		return integer(bitio.Bit(text == "true"), false), text == "true" || text == "false"
	case n.op == opString:
		return scalar{text: text}, true
	case n.Enum != nil:
		v = integer(uint64(slices.Index(n.Enum, text)), false)
		v.text = text
		return v, slices.Contains(n.Enum, text)
	case n.op == opInt:
		bits, ok := parseInt(text, n.ints.negative)
		return integer(bits, n.ints.negative), ok
	}
	float, err := strconv.ParseFloat(text, 64)
	return fraction(float), err == nil && text == formatFloat(float, 64)
}

// takeDefault takes the key default from a tag. A description has a number in its shortest form.
func (n *node) takeDefault(tg tag) error {
	if !tg.has("default") || n.family() != "a number" || n.Type == "enum" {
		n.Default = tg.take("default")
		return nil
	}
	exact, err := tg.number("default")
	if err != nil {
		return err
	}
	n.Default = exact.RatString()
	if n.Type != "int" && n.Type != "varint" {
		float, _ := exact.Float64()
		n.Default = formatFloat(float, 64)
	}
	return nil
}

// prepareDefault checks that a default is a value of n's form.
func (n *node) prepareDefault() error {
	if n.Default == "" {
		return nil
	}
	if !n.isScalar() {
		return fmt.Errorf("default does not apply to a value that is sent as %s", n.Type)
	}
	var ok bool
	n.standard, ok = n.parseScalar(n.Default)
	if n.op == opFixed && n.Bits == 32 {
		n.standard.float = float64(float32(n.standard.float)) // as the bounds are
	}
	if !ok || n.writeScalar(new(bitio.Writer), n.standard, false) {
		return fmt.Errorf("default=%.64s is not a valid %s", n.Default, n.form)
	}
	return nil
}

// writeDefault writes the value of a field that the sender lacks: its default, or else the nearest to zero.
func (n *node) writeDefault(w *bitio.Writer) {
	switch n.op {
	case opStruct:
		for _, f := range n.Fields {
			f.writeDefault(w)
		}
	case opArray:
		for range n.Len {
			n.Of.writeDefault(w)
		}
	case opList, opMap:
		w.Uint(0, lengthOrder)
	case opEntity:
		w.Uint(0, n.Bits)
	case opHook:
		w.Bool(false)
	case opQuat:
		w.Bits(n.packQuat([4]int64{3: quatUnit(n.Bits)}), n.maxBits)
	default:
		n.writeScalar(w, n.standard, false)
	}
}

// storeDefault sets a field that the sender lacks to its default, or else to zero.
func (n *node) storeDefault(p unsafe.Pointer) {
	switch {
	case n.op == opStruct:
		for _, f := range n.Fields {
			f.storeDefault(f.in(p))
		}
	case n.op == opArray:
		for i := range n.Len {
			n.Of.storeDefault(n.Of.item(p, i))
		}
	case n.Default != "":
		n.storeScalar(p, n.standard, false)
	default:
		n.zero(p)
	}
}
