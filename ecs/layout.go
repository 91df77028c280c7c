package ecs

import (
	"errors"
	"reflect"
	"unsafe"
)

// layout moves values of a type that is known only at run time. Values that
// hold pointers go through reflect, so that the garbage collector sees them.
type layout struct {
	typ      reflect.Type
	size     uintptr
	pointers bool // holds anything that the garbage collector follows
	aliases  bool // holds a slice or a map
	hashable bool // every value can be a map key, whatever it holds
}

func newLayout(t reflect.Type) layout {
	return layout{
		typ:      t,
		size:     t.Size(),
		pointers: holds(t, isPointer),
		aliases:  holds(t, isSliceOrMap),
		hashable: t.Comparable() && !holds(t, isInterface),
	}
}

// holds reports whether a value of type t directly contains one of a matching kind.
func holds(t reflect.Type, match func(reflect.Kind) bool) bool {
	switch t.Kind() {
	case reflect.Array:
		return t.Len() > 0 && holds(t.Elem(), match)
	case reflect.Struct:
		for i := range t.NumField() {
			if holds(t.Field(i).Type, match) {
				return true
			}
		}
		return false
	default:
		return match(t.Kind())
	}
}

func isPointer(k reflect.Kind) bool    { return k < reflect.Bool || k > reflect.Complex128 }
func isInterface(k reflect.Kind) bool  { return k == reflect.Interface }
func isSliceOrMap(k reflect.Kind) bool { return k == reflect.Slice || k == reflect.Map }

// alloc returns the first of n zero values. It is not nil, even for a tag.
func (l *layout) alloc(n int) unsafe.Pointer {
	return reflect.MakeSlice(reflect.SliceOf(l.typ), n, n).UnsafePointer()
}

// grown returns room for n values, the first used of them copied from old.
func (l *layout) grown(old unsafe.Pointer, used, n int) unsafe.Pointer {
	first := l.alloc(n)
	if used > 0 {
		reflect.Copy(reflect.SliceAt(l.typ, first, used), reflect.SliceAt(l.typ, old, used))
	}
	return first
}

func (l *layout) index(first unsafe.Pointer, i int) unsafe.Pointer {
	return unsafe.Add(first, uintptr(i)*l.size)
}

func (l *layout) value(p unsafe.Pointer) reflect.Value { return reflect.NewAt(l.typ, p).Elem() }

func (l *layout) bytes(p unsafe.Pointer) []byte { return unsafe.Slice((*byte)(p), l.size) }

func (l *layout) copy(dst, src unsafe.Pointer) {
	if l.pointers {
		l.value(dst).Set(l.value(src))
	} else {
		copy(l.bytes(dst), l.bytes(src))
	}
}

func (l *layout) zero(p unsafe.Pointer) {
	if l.pointers {
		l.value(p).SetZero()
	} else {
		clear(l.bytes(p))
	}
}

// forget lets go of whatever an unused value points to.
func (l *layout) forget(p unsafe.Pointer) {
	if l.pointers {
		l.value(p).SetZero()
	}
}

// maxNesting bounds slices and maps within each other, and traits within
// traits, so that one that contains itself is an error and not a crash.
const maxNesting = 100

var errTooDeep = errors.New("its slices and maps contain themselves, or nest more than 100 deep")

// unalias replaces each slice and map in the addressable value v with a copy.
// It does not follow pointers or interfaces.
func unalias(v reflect.Value, depth int) error {
	if depth > maxNesting {
		return errTooDeep
	}
	switch v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() {
			if err := unalias(v.Field(i), depth); err != nil {
				return err
			}
		}
	case reflect.Array:
		return unaliasElements(v, depth)
	case reflect.Slice:
		if v.IsNil() {
			return nil
		}
		v = writable(v)
		fresh := reflect.MakeSlice(v.Type(), v.Len(), v.Cap())
		reflect.Copy(fresh, v)
		v.Set(fresh)
		return unaliasElements(v, depth+1)
	case reflect.Map:
		if !v.IsNil() {
			return unaliasMap(writable(v), depth+1)
		}
	}
	return nil
}

func unaliasElements(v reflect.Value, depth int) error {
	if k := v.Type().Elem().Kind(); k != reflect.Struct && k != reflect.Array && !isSliceOrMap(k) {
		return nil
	}
	for i := range v.Len() {
		if err := unalias(v.Index(i), depth); err != nil {
			return err
		}
	}
	return nil
}

func unaliasMap(v reflect.Value, depth int) error {
	fresh := reflect.MakeMapWithSize(v.Type(), v.Len())
	element := reflect.New(v.Type().Elem()).Elem()
	for it := v.MapRange(); it.Next(); {
		element.SetIterValue(it)
		if err := unalias(element, depth); err != nil {
			return err
		}
		fresh.SetMapIndex(it.Key(), element)
	}
	v.Set(fresh)
	return nil
}

// writable lifts reflect's ban on setting unexported fields.
func writable(v reflect.Value) reflect.Value {
	return reflect.NewAt(v.Type(), v.Addr().UnsafePointer()).Elem()
}
