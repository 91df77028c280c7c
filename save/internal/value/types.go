// Package value turns Go values of any type into bytes that describe themselves, and back into
// types that may have changed since. docs/reference/saves.md gives the format. Nothing here is safe to share.
package value

import (
	"encoding"
	"encoding/binary"
	"reflect"
	"time"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/motion"
)

// kind is how a type is stored. The numbers are in files, and never change.
type kind uint8

const (
	kindBool kind = iota + 1
	kindByte
	kindUint
	kindInt
	kindFloat32
	kindFloat64
	kindString
	kindOpaque
	kindEntity
	kindTemplate
	kindStruct
	kindArray
	kindSlice
	kindMap
	kindPointer
)

// stored is a type as a file describes it. It refers to others by their place in the file's list.
type stored struct {
	kind      kind
	name      string
	fields    []field
	key, elem int
	length    int

	// These are worked out on reading. least is the length of the shortest value, height
	// how deep structs and arrays nest in it, and filled the types of the fields that take any bytes.
	least, height int
	filled        []int
}

type field struct {
	name string
	typ  int
}

// parts returns the types that a type refers to.
func (s *stored) parts() (types []int) {
	switch s.kind {
	case kindMap:
		return []int{s.key, s.elem}
	case kindArray, kindSlice, kindPointer:
		return []int{s.elem}
	}
	for _, f := range s.fields {
		types = append(types, f.typ)
	}
	return types
}

const (
	maxTypes = 1 << 16
	// maxDepth bounds structs and arrays within each other, and slices and maps within each other.
	maxDepth = 100
	// maxLength bounds the bytes of a value, so that no sum or product of lengths overflows.
	maxLength = 1<<31 - 1
)

var (
	entityType   = reflect.TypeFor[ecs.Entity]()
	templateType = reflect.TypeFor[*ecs.Template]()
	routeType    = reflect.TypeFor[motion.Route]()
	timeType     = reflect.TypeFor[time.Time]()
)

// route is the form in which a motion.Route is stored.
type route struct{ Legs []motion.Leg }

// plain returns the type whose rules hold for t. One that is defined from an entity, a route
// or a time has the same private layout, which must not get into a file.
func plain(t reflect.Type) reflect.Type {
	for _, special := range [...]reflect.Type{entityType, routeType, timeType} {
		if t.Kind() == reflect.Struct && t.ConvertibleTo(special) {
			return special
		}
	}
	return t
}

type marshaler interface {
	encoding.BinaryMarshaler
	encoding.BinaryUnmarshaler
}

func marshals(t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[marshaler]())
}

// opaque reports whether a type is stored by its own methods. That is a last resort, for those
// that point elsewhere: the methods may be meant for the wire, and round. Nor may they be
// an embedded field's, which would leave out the other fields.
func opaque(t reflect.Type) bool {
	if !marshals(t) || !pointsElsewhere(t) {
		return false
	}
	for i := 0; t.Kind() == reflect.Struct && i < t.NumField(); i++ {
		if f := t.Field(i); f.Anonymous && (marshals(f.Type) || f.Type.Implements(reflect.TypeFor[marshaler]())) {
			return false
		}
	}
	return true
}

func pointsElsewhere(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Pointer, reflect.Interface, reflect.Func, reflect.Chan, reflect.UnsafePointer:
		return true
	case reflect.Array:
		return pointsElsewhere(t.Elem())
	case reflect.Struct:
		for f := range t.Fields() {
			if !leftOut(f) && pointsElsewhere(f.Type) {
				return true
			}
		}
	}
	return false
}

// inexact reports whether two values of a comparable type can differ, and yet be saved alike.
func inexact(t reflect.Type) bool {
	if opaque(plain(t)) {
		return true
	}
	switch t.Kind() {
	case reflect.Array:
		return inexact(t.Elem())
	case reflect.Struct:
		for f := range t.Fields() {
			if leftOut(f) || inexact(f.Type) {
				return true
			}
		}
	}
	return false
}

func leftOut(f reflect.StructField) bool { return f.Name == "_" || f.Tag.Get("save") == "-" }

// halves returns the array that a complex number is stored as, and any other type as it is.
func halves(t reflect.Type) reflect.Type {
	switch t.Kind() {
	case reflect.Complex64:
		return reflect.TypeFor[[2]float32]()
	case reflect.Complex128:
		return reflect.TypeFor[[2]float64]()
	}
	return t
}

func signed(k reflect.Kind) bool   { return k >= reflect.Int && k <= reflect.Int64 }
func unsigned(k reflect.Kind) bool { return k >= reflect.Uint && k <= reflect.Uintptr }

// AppendUint appends a number.
func AppendUint[T int | uint32 | uint64](b []byte, n T) []byte {
	return binary.AppendUvarint(b, uint64(n))
}

// AppendBytes appends a length and so many bytes.
func AppendBytes[T string | []byte](b []byte, s T) []byte { return append(AppendUint(b, len(s)), s...) }

func (s *stored) append(b []byte) []byte {
	b = AppendBytes(append(b, byte(s.kind)), s.name)
	switch s.kind {
	case kindStruct:
		b = AppendUint(b, len(s.fields))
		for _, f := range s.fields {
			b = AppendUint(AppendBytes(b, f.name), f.typ)
		}
	case kindArray:
		b = AppendUint(AppendUint(b, s.length), s.elem)
	case kindMap:
		b = AppendUint(AppendUint(b, s.key), s.elem)
	case kindSlice, kindPointer:
		b = AppendUint(b, s.elem)
	}
	return b
}

// readTypes reads a file's list of types, and makes sure that the values of each have an end.
func readTypes(r *Reader) []stored {
	n := r.Count(2, 128)
	if n > maxTypes {
		r.Damaged("it has %d types", n)
		return nil
	}
	types := make([]stored, n)
	for i := range types {
		t := &types[i]
		switch t.kind, t.name = kind(r.byte()), r.Name(); t.kind {
		case kindStruct:
			t.fields = make([]field, r.Count(2, 32))
			for j := range t.fields {
				t.fields[j] = field{r.Name(), r.Below(n)}
			}
		case kindArray:
			t.length, t.elem = r.Below(maxLength), r.Below(n)
		case kindMap:
			t.key, t.elem = r.Below(n), r.Below(n)
		case kindSlice, kindPointer:
			t.elem = r.Below(n)
		default:
			if t.kind < kindBool || t.kind > kindPointer {
				r.Damaged("a type is of kind %d", t.kind)
			}
		}
	}
	for i := range types {
		measure(r, types, i, 0)
	}
	return types
}

func measure(r *Reader, types []stored, i, depth int) {
	t := &types[i]
	if t.height > 0 || r.Err() != nil {
		return
	}
	if depth > maxDepth {
		r.Damaged("the type %s contains itself, or nests too deep", t.name)
		return
	}
	least, height := int64(0), 0
	part := func(typ, times int) bool {
		measure(r, types, typ, depth+1)
		least, height = min(maxLength, least+int64(types[typ].least)*int64(times)), max(height, types[typ].height)
		return types[typ].least > 0
	}
	switch t.kind {
	case kindStruct:
		for _, f := range t.fields {
			if part(f.typ, 1) {
				t.filled = append(t.filled, f.typ)
			}
		}
	case kindArray:
		part(t.elem, t.length)
	default:
		least = 1
	}
	if t.least, t.height = int(least), height+1; t.height > maxDepth {
		r.Damaged("the type %s nests too deep", t.name)
	}
}
