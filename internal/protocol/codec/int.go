package codec

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"reflect"
	"slices"
	"strconv"
	"unsafe"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
)

// Orders of the variable-length codes.
const (
	varintOrder = 7
	lengthOrder = 3 // as in bitio's blobs
)

// IDBits is the size of network ids, in all but the largest worlds.
const IDBits = 22

// intRange encodes an integer by its code: its distance above the minimum.
// Signed values are held in two's complement, so that one subtraction serves both.
type intRange struct {
	min, span uint64
	width     int  // of a code on the wire, or 0 for a varint
	negative  bool // min is below zero
	size      uint8
	signed    bool // the Go type is
}

func (n *node) prepareInt() error {
	g := intRange{negative: len(n.Min) > 0 && n.Min[0] == '-'}
	lo, okLo := parseInt(n.Min, g.negative)
	hi, okHi := parseInt(n.Max, g.negative)
	if !okLo || !okHi || g.negative && int64(lo) > int64(hi) || !g.negative && lo > hi {
		return fmt.Errorf("min=%.24s and max=%.24s are not a range of 64-bit integers", n.Min, n.Max)
	}
	g.min, g.span = lo, hi-lo
	n.setInts(g)
	if n.Type == "varint" {
		n.ints.width, n.plain = 0, false
		n.minBits, n.maxBits = varintOrder+1, bitio.UintLen(g.span, varintOrder)
		if g.negative {
			n.maxBits = max(bitio.IntLen(int64(lo), varintOrder), bitio.IntLen(int64(hi), varintOrder))
		}
	}
	return nil
}

// parseInt accepts only the shortest way to write a number, so that equal numbers are equal strings.
func parseInt(s string, signed bool) (v uint64, ok bool) {
	if signed {
		i, err := strconv.ParseInt(s, 10, 64)
		return uint64(i), err == nil && strconv.FormatInt(i, 10) == s
	}
	v, err := strconv.ParseUint(s, 10, 64)
	return v, err == nil && strconv.FormatUint(v, 10) == s
}

func (n *node) prepareEnum() error {
	if len(n.Enum) == 0 {
		return errors.New("enum has no names")
	}
	n.setInts(intRange{span: uint64(len(n.Enum) - 1)})
	if n.goType != nil && n.goType.Kind() == reflect.String {
		n.op, n.flat = opWord, false
	}
	return checkNames("enum value", n.Enum...)
}

var littleEndian = *(*uint16)(unsafe.Pointer(&[2]byte{1})) == 1

// setInts sets n up to send codes of a fixed width.
func (n *node) setInts(g intRange) {
	g.width = max(1, bits.Len64(g.span))
	if n.goType != nil {
		g.size, g.signed = uint8(n.size), isSigned(n.goType)
		n.plain = littleEndian && !g.signed && g.span == 1<<(8*n.size)-1
	}
	n.ints = g
	n.scalar(opInt, g.width)
}

func isSigned(t reflect.Type) bool { return t.Kind() >= reflect.Int && t.Kind() <= reflect.Int64 }

func (g *intRange) load(p unsafe.Pointer) (v uint64) {
	switch g.size {
	case 1:
		v = uint64(*(*uint8)(p))
	case 2:
		v = uint64(*(*uint16)(p))
	case 4:
		v = uint64(*(*uint32)(p))
	default:
		return *(*uint64)(p)
	}
	if g.signed {
		spare := (64 - 8*g.size) & 63
		return uint64(int64(v<<spare) >> spare)
	}
	return v
}

func (g *intRange) store(p unsafe.Pointer, v uint64) {
	switch g.size {
	case 1:
		*(*uint8)(p) = uint8(v)
	case 2:
		*(*uint16)(p) = uint16(v)
	case 4:
		*(*uint32)(p) = uint32(v)
	default:
		*(*uint64)(p) = v
	}
}

func (g *intRange) code(p unsafe.Pointer) (code uint64, clamped bool) {
	switch v := g.load(p); {
	case v-g.min <= g.span:
		return v - g.min, false
	case g.signed && int64(v) < int64(g.min), !g.signed && v < g.min:
		return 0, true
	}
	return g.span, true
}

func (g *intRange) write(w *bitio.Writer, code uint64) {
	switch {
	case g.width > 0:
		w.Bits(code, g.width)
	case g.negative: // small values are the common ones, and they lie round zero
		w.Int(int64(code+g.min), varintOrder)
	default:
		w.Uint(code, varintOrder)
	}
}

func (g *intRange) read(r *bitio.Reader) (code uint64) {
	switch {
	case g.width > 0:
		return r.Bits(g.width)
	case g.negative:
		return uint64(r.Int(varintOrder)) - g.min
	}
	return r.Uint(varintOrder)
}

func (n *node) wordCode(s string) (code uint64, clamped bool) {
	i := slices.Index(n.Enum, s)
	return uint64(max(i, 0)), i < 0
}

func (n *node) decodeInt(r *bitio.Reader, p unsafe.Pointer) {
	g := &n.ints
	switch code := g.read(r); {
	case r.Err() != nil:
	case code > g.span:
		r.Fail(n.errInvalid())
	case n.op == opWord:
		*(*string)(p) = n.Enum[code]
	default:
		g.store(p, code+g.min)
		if strconv.IntSize == 32 && g.load(p) != code+g.min {
			r.Fail(fmt.Errorf("value does not fit in this machine's %s", n.goType))
		}
	}
}

func (n *node) checkInt(p unsafe.Pointer) string {
	if n.op == opWord {
		if _, clamped := n.wordCode(*(*string)(p)); clamped {
			return fmt.Sprintf(" is %.64q, which is not in its %s", *(*string)(p), n.form)
		}
		return ""
	}
	g := &n.ints
	code, clamped := g.code(p)
	if !clamped {
		return ""
	}
	v := g.load(p)
	text, below := strconv.FormatUint(v, 10), v < g.min
	if g.signed {
		text, below = strconv.FormatInt(int64(v), 10), int64(v) < int64(code+g.min)
	}
	switch {
	case n.Enum != nil:
		return fmt.Sprintf(" is %s, which is not in its %s", text, n.form)
	case below:
		return fmt.Sprintf(" is %s, below its minimum %s", text, n.Min)
	}
	return fmt.Sprintf(" is %s, above its maximum %s", text, n.Max)
}

func (n *node) prepareEntity() error {
	if n.Bits < 1 || n.Bits > 31 {
		return fmt.Errorf("an entity has %d bits, outside 1 to 31", n.Bits)
	}
	n.op, n.hasRefs = opEntity, true
	n.minBits, n.maxBits = n.Bits+1, bitio.UintLen(math.MaxUint32, n.Bits)
	return nil
}

func netID(p unsafe.Pointer, refs Refs) uint64 {
	if e := *(*ecs.Entity)(p); refs != nil && !e.IsZero() {
		return uint64(refs.NetID(e))
	}
	return 0
}

func (n *node) decodeEntity(r *bitio.Reader, e *ecs.Entity, refs Refs) {
	*e = ecs.Entity{}
	switch id := r.Uint(n.Bits); {
	case id > math.MaxUint32:
		r.Fail(fmt.Errorf("entity id %d does not fit in 32 bits", id))
	case id != 0 && refs != nil:
		*e = refs.Entity(uint32(id))
		if tracker, ok := refs.(RefTracker); ok {
			tracker.Track(uint32(id), e)
		}
	}
}
