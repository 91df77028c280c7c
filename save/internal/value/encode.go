package value

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"reflect"
	"unsafe"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/motion"
)

// Encoder writes values, and gathers the types and the objects that they need. The zero value works.
type Encoder struct {
	// types and writers are in order of number.
	types   []stored
	writers []*Type
	known   map[reflect.Type]*Type
	// objects are what pointers point to. Each is written once, so sharing and cycles survive.
	objects []object
	numbers map[object]int
	depth   int
	memory  int64
	err     error
}

type object struct {
	typ *Type
	at  unsafe.Pointer
}

// Type writes the values of one Go type.
type Type struct {
	// Number is its place in the file's list.
	Number int
	put    put
	// planning is the memory that a Decoder reserves each time that it is asked for this type.
	planning int64
}

type put func(b []byte, p unsafe.Pointer) []byte

// Append appends n values, which lie so many bytes apart.
func (t *Type) Append(b []byte, first unsafe.Pointer, n int, stride uintptr) []byte {
	for i := range uintptr(n) {
		if cap(b)-len(b) < 1024 { // append alone would grow a long list in many small steps
			b = append(make([]byte, 0, 2*len(b)+4096), b...)
		}
		b = t.put(b, unsafe.Add(first, i*stride))
	}
	return b
}

// Name returns the name that a type has in files.
func Name(t reflect.Type) string { return fmt.Sprintf("%.1000s", t) }

// Type returns the writer of a type. If the type cannot be saved, Tables returns an error.
// Call it once for each Decode that will read the values.
func (e *Encoder) Type(t reflect.Type) *Type {
	typ := e.typeAt(t, t.String())
	e.memory += typ.planning
	return typ
}

func (e *Encoder) fail(path, format string, args ...any) {
	e.err = cmp.Or(e.err, fmt.Errorf("%s: "+format, append([]any{path}, args...)...))
}

// Tables returns the types and objects of all values written, which a reader needs first.
func (e *Encoder) Tables() ([]byte, error) {
	var objects, scratch []byte
	for i := 0; i < len(e.objects) && e.err == nil; i++ { // an object may add more
		scratch = e.objects[i].typ.put(scratch[:0], e.objects[i].at)
		if len(scratch) >= maxLength {
			e.fail(e.types[e.objects[i].typ.Number].name, "what one pointer points to takes more than 2 GiB")
		}
		e.reserve(1, objectEntryCost+objectCost+uintptr(len(scratch)))
		objects = AppendBytes(objects, scratch)
	}
	b := AppendUint(nil, len(e.types))
	for i := range e.types {
		b = e.types[i].append(b)
	}
	// The types are read back, so that every limit on reading them holds for writing too.
	r := NewReader(b, math.MaxInt64)
	readTypes(r)
	if r.Err() != nil && e.err == nil {
		e.err = fmt.Errorf("the game's types are beyond what a file can describe, and a restore would say: %w", r.Err())
	}
	e.memory += r.Reserved()
	return append(AppendUint(b, len(e.objects)), objects...), e.err
}

// Memory returns how much a Decoder reserves for all that has been written, beside the bytes
// themselves and the places that it is given to fill.
func (e *Encoder) Memory() int64 { return e.memory }

func (e *Encoder) reserve(n int, each uintptr) { e.memory += int64(n) * int64(each) }

func (e *Encoder) typeAt(t reflect.Type, path string) *Type {
	t = plain(t)
	if known := e.known[t]; known != nil {
		return known
	}
	if e.known == nil {
		e.known, e.numbers = map[reflect.Type]*Type{}, map[object]int{}
	}
	made := &Type{Number: len(e.types)}
	e.known[t], e.types = made, append(e.types, stored{})
	e.writers = append(e.writers, made)
	s := stored{name: Name(t)}
	made.put = e.describe(&s, t, path)
	e.types[made.Number] = s
	made.planning = planCost * int64(1+len(s.fields))
	for _, part := range s.parts() {
		made.planning += e.writers[part].planning
	}
	if t.Name() != "" && s.mayBe(t) { // a Decoder plans such a type only once
		e.memory += made.planning
		made.planning = 0
	}
	return made
}

func (e *Encoder) describe(s *stored, t reflect.Type, path string) put {
	switch {
	case t == entityType:
		s.kind = kindEntity
		return func(b []byte, p unsafe.Pointer) []byte {
			return AppendUint(AppendUint(b, (*ecs.Entity)(p).Index()), (*ecs.Entity)(p).Generation())
		}
	case t == templateType:
		s.kind = kindTemplate
		return func(b []byte, p unsafe.Pointer) []byte {
			if template := *(**ecs.Template)(p); template != nil {
				return AppendBytes(b, template.Name())
			}
			return AppendBytes(b, "")
		}
	case t == routeType:
		var form route
		put := e.record(s, reflect.TypeFor[route](), path)
		return func(b []byte, p unsafe.Pointer) []byte {
			form.Legs = (*motion.Route)(p).Legs()
			e.reserve(len(form.Legs), legCost)
			return put(b, unsafe.Pointer(&form))
		}
	case opaque(t):
		s.kind = kindOpaque
		return func(b []byte, p unsafe.Pointer) []byte {
			data, err := reflect.NewAt(t, p).Interface().(marshaler).MarshalBinary()
			if err != nil {
				e.fail(path, "%w", err)
			}
			e.reserve(len(data), opaqueCost)
			return AppendBytes(b, data)
		}
	}
	switch t = halves(t); t.Kind() {
	case reflect.String:
		s.kind = kindString
		return func(b []byte, p unsafe.Pointer) []byte {
			e.reserve(len(*(*string)(p)), 1)
			return AppendBytes(b, *(*string)(p))
		}
	case reflect.Struct:
		return e.record(s, t, path)
	case reflect.Array:
		elem, n, size := e.typeAt(t.Elem(), path), t.Len(), t.Elem().Size()
		s.kind, s.length, s.elem = kindArray, n, elem.Number
		return func(b []byte, p unsafe.Pointer) []byte { return elem.Append(b, p, n, size) }
	case reflect.Slice:
		return e.slice(s, t, path)
	case reflect.Map:
		return e.table(s, t, path)
	case reflect.Pointer:
		return e.pointer(s, t, path)
	case reflect.Func, reflect.Chan, reflect.Interface, reflect.UnsafePointer:
		e.fail(path, "%v cannot be saved, as no %v can; leave out a field with the tag `save:\"-\"`, or a component with save.Skip", t, t.Kind())
		return func(b []byte, _ unsafe.Pointer) []byte { return b }
	}
	return scalar(s, t)
}

func (e *Encoder) record(s *stored, t reflect.Type, path string) put {
	type step struct {
		typ    *Type
		offset uintptr
	}
	var steps []step
	s.kind = kindStruct
	for f := range t.Fields() {
		if leftOut(f) {
			continue
		}
		if tag, ok := f.Tag.Lookup("save"); ok {
			e.fail(path+"."+f.Name, `the tag is save:%q, but can only be save:"-"`, tag)
		}
		typ := e.typeAt(f.Type, path+"."+f.Name)
		s.fields, steps = append(s.fields, field{f.Name, typ.Number}), append(steps, step{typ, f.Offset})
	}
	return func(b []byte, p unsafe.Pointer) []byte {
		for _, s := range steps {
			b = s.typ.put(b, unsafe.Add(p, s.offset))
		}
		return b
	}
}

// descend reports whether a slice or a map may be written. If so, the caller lowers depth afterwards.
func (e *Encoder) descend(path string) bool {
	if e.depth == maxDepth && e.err == nil {
		e.fail(path, "its slices and maps contain themselves, or nest more than %d deep", maxDepth)
	}
	if e.err == nil {
		e.depth++
	}
	return e.err == nil
}

func (e *Encoder) slice(s *stored, t reflect.Type, path string) put {
	elem, size := e.typeAt(t.Elem(), path), t.Elem().Size()
	s.kind, s.elem = kindSlice, elem.Number
	return func(b []byte, p unsafe.Pointer) []byte {
		items := *(*[]byte)(p) // all slices have the same header
		if items == nil || !e.descend(path) {
			return append(b, 0)
		}
		if len(items) >= maxLength-1 {
			e.fail(path, "a slice has %d items, which is more than a file can hold", len(items))
			items = nil
		}
		e.reserve(len(items), size)
		b = elem.Append(AppendUint(b, len(items)+1), unsafe.Pointer(unsafe.SliceData(items)), len(items), size)
		e.depth--
		return b
	}
}

func (e *Encoder) table(s *stored, t reflect.Type, path string) put {
	key, elem := e.typeAt(t.Key(), path), e.typeAt(t.Elem(), path)
	s.kind, s.key, s.elem = kindMap, key.Number, elem.Number
	keysMayMerge := inexact(t.Key())
	return func(b []byte, p unsafe.Pointer) []byte {
		m := reflect.NewAt(t, p).Elem()
		if m.IsNil() || !e.descend(path) {
			return append(b, 0)
		}
		e.reserve(m.Len()+spareSlots, slotCost(t))
		b = AppendUint(b, m.Len()+1)
		k, v := reflect.New(t.Key()), reflect.New(t.Elem())
		written := map[string]bool{}
		for it := m.MapRange(); it.Next(); {
			k.Elem().SetIterKey(it)
			v.Elem().SetIterValue(it)
			start := len(b)
			b = key.put(b, k.UnsafePointer())
			if keysMayMerge {
				if written[string(b[start:])] {
					e.fail(path, "two keys of a map differ only in what is not saved of a %v", t.Key())
				}
				written[string(b[start:])] = true
			}
			b = elem.put(b, v.UnsafePointer())
		}
		e.depth--
		return b
	}
}

func (e *Encoder) pointer(s *stored, t reflect.Type, path string) put {
	elem := e.typeAt(t.Elem(), path)
	s.kind, s.elem = kindPointer, elem.Number
	return func(b []byte, p unsafe.Pointer) []byte {
		o := object{elem, *(*unsafe.Pointer)(p)}
		if o.at != nil && e.numbers[o] == 0 {
			e.reserve(1, t.Elem().Size())
			e.objects = append(e.objects, o)
			e.numbers[o] = len(e.objects)
		}
		return AppendUint(b, e.numbers[o])
	}
}

func scalar(s *stored, t reflect.Type) put {
	switch k, size := t.Kind(), t.Size(); {
	case k == reflect.Float32:
		s.kind = kindFloat32
		return func(b []byte, p unsafe.Pointer) []byte { return binary.LittleEndian.AppendUint32(b, *(*uint32)(p)) }
	case k == reflect.Float64:
		s.kind = kindFloat64
		return func(b []byte, p unsafe.Pointer) []byte { return binary.LittleEndian.AppendUint64(b, *(*uint64)(p)) }
	case signed(k):
		s.kind = kindInt
		spare := 64 - 8*size
		return func(b []byte, p unsafe.Pointer) []byte {
			return binary.AppendVarint(b, int64(load(p, size)<<spare)>>spare)
		}
	case size > 1:
		s.kind = kindUint
		return func(b []byte, p unsafe.Pointer) []byte { return AppendUint(b, load(p, size)) }
	case k == reflect.Bool:
		s.kind = kindBool
	default:
		s.kind = kindByte
	}
	return func(b []byte, p unsafe.Pointer) []byte { return append(b, *(*byte)(p)) }
}
