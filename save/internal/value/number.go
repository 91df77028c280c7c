package value

import (
	"encoding/binary"
	"math"
	"math/bits"
	"reflect"
	"unsafe"
)

func load(p unsafe.Pointer, size uintptr) uint64 {
	switch size {
	case 1:
		return uint64(*(*uint8)(p))
	case 2:
		return uint64(*(*uint16)(p))
	case 4:
		return uint64(*(*uint32)(p))
	}
	return *(*uint64)(p)
}

func store(p unsafe.Pointer, size uintptr, v uint64) {
	switch size {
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

// integer is a number of any integer type.
type integer struct {
	negative bool
	size     uint64
}

func (r *Reader) integer(k kind) integer {
	switch k {
	case kindByte:
		return integer{size: uint64(r.byte())}
	case kindUint:
		return integer{size: r.uint()}
	}
	v := r.Int()
	if v < 0 {
		return integer{true, -uint64(v)}
	}
	return integer{size: uint64(v)}
}

// put stores the number at p, and reports whether it is the same there.
func (n integer) put(p unsafe.Pointer, k reflect.Kind, size uintptr) bool {
	digits, v, f := bits.Len64(n.size)-bits.TrailingZeros64(n.size), n.size, float64(n.size)
	if n.negative {
		v, f = -v, -f
	}
	switch spare := 64 - 8*size; {
	case k == reflect.Float32:
		*(*float32)(p) = float32(f)
		return digits <= 24
	case k == reflect.Float64:
		*(*float64)(p) = f
		return digits <= 53
	case signed(k):
		store(p, size, v)
		return int64(v<<spare)>>spare == int64(v) && int64(v) < 0 == n.negative
	default:
		store(p, size, v)
		return !n.negative && v<<spare>>spare == v
	}
}

// number returns the reader of a number into a type, or nil if not even some values would fit.
// Whether each does is checked as it comes, so no change of type ever alters one.
func (d *Decoder) number(from kind, t reflect.Type, label string) get {
	r, k, size := d.r, t.Kind(), t.Size()
	switch float := k == reflect.Float32 || k == reflect.Float64; {
	case from == kindFloat64 && k == reflect.Float64:
		return func(p unsafe.Pointer) { *(*uint64)(p) = binary.LittleEndian.Uint64(r.fixed(8)) }
	case from == kindFloat32 && k == reflect.Float32:
		return func(p unsafe.Pointer) { *(*uint32)(p) = binary.LittleEndian.Uint32(r.fixed(4)) }
	case from == kindFloat32 && float:
		return func(p unsafe.Pointer) {
			*(*float64)(p) = float64(math.Float32frombits(binary.LittleEndian.Uint32(r.fixed(4))))
		}
	case from == kindFloat64 && float:
		return func(p unsafe.Pointer) {
			v := math.Float64frombits(binary.LittleEndian.Uint64(r.fixed(8)))
			if *(*float32)(p) = float32(v); float64(float32(v)) != v && !math.IsNaN(v) {
				r.Fail("%s: the saved value %v does not fit in %v", label, v, t)
			}
		}
	case from >= kindByte && from <= kindInt && (float || signed(k) || unsigned(k)):
		return func(p unsafe.Pointer) {
			if n := r.integer(from); !n.put(p, k, size) {
				r.Fail("%s: the saved value %s%d does not fit in %v", label, map[bool]string{true: "-"}[n.negative], n.size, t)
			}
		}
	}
	return nil
}
