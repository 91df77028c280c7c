package value

import (
	"bytes"
	"encoding"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/motion"
)

// Game is what a Decoder has to ask of the program that the values are for.
type Game interface {
	// Field returns today's name of a saved field, or "" if it is to be dropped. inUse says that
	// today's type has a field of the saved name.
	Field(typ, name string, inUse bool) string
	// Template returns the template for a saved name. It may be nil.
	Template(name string) *ecs.Template
	// FieldAdded tells of a field that the saved type lacks. The label names it in today's type.
	FieldAdded(typ, name, label string)
	// FieldGone tells of a saved field for which today's type has no field of the name that Field gave.
	FieldGone(typ, name, today string)
	// Misfit tells of values that cannot become today's type. The key is the saved name of their
	// field, component or variable.
	Misfit(key, problem string)
	// Note tells of a difference that the game has asked for.
	Note(format string, args ...any)
}

// Decoder reads values into today's types. Its errors are its Reader's.
type Decoder struct {
	r       *Reader
	game    Game
	types   []stored
	objects [][]byte

	plans map[pair]*plan
	// made are the objects that have memory, and unread those among them that are yet to be filled.
	made   map[pair]unsafe.Pointer
	unread []pending
	// depth counts the slices and maps being read, and planning the plans being made.
	depth, planning int
	// key is the saved name of the innermost field, component or variable that is being planned.
	key string
}

// pair is the number of a type or an object in the file, and the type that it is read as.
type pair struct {
	number int
	typ    reflect.Type
}

type pending struct {
	data []byte
	plan *plan
	at   unsafe.Pointer
}

// plan reads one saved type into one of today's. A type that contains itself needs it before it is done.
type plan struct{ get get }

// get overwrites what the file has of the value at p. It never writes through a pointer,
// slice or map that it finds there.
type get func(p unsafe.Pointer)

// NewDecoder reads what Encoder.Tables wrote.
func NewDecoder(r *Reader, game Game) *Decoder {
	d := &Decoder{r: r, game: game, types: readTypes(r), plans: map[pair]*plan{}, made: map[pair]unsafe.Pointer{}}
	d.objects = make([][]byte, r.Count(1, objectEntryCost))
	for i := range d.objects {
		d.objects[i] = r.Bytes()
	}
	return d
}

// Type reads the number of a type.
func (d *Decoder) Type() int { return d.r.Below(len(d.types)) }

// Has reports whether the file has a type of some name, or a field if that is like "game.Health.HP".
func (d *Decoder) Has(name string) bool {
	for i := range d.types {
		t := &d.types[i]
		rest, ok := strings.CutPrefix(name, t.name)
		if ok && (rest == "" || slices.ContainsFunc(t.fields, func(f field) bool { return rest == "."+f.name })) {
			return true
		}
	}
	return false
}

// Decode reads data, which holds n values of a saved type, into an array of t. The key is the name that they were saved under.
func (d *Decoder) Decode(data []byte, saved int, t reflect.Type, key string, first unsafe.Pointer, n int) {
	if d.r.Err() != nil {
		return
	}
	d.key = key
	p := d.plan(saved, t, t.String())
	d.r.Within(data, func() { d.each(p, first, n, t.Size()) })
	for len(d.unread) > 0 { // a loop, so that a long chain of pointers takes no stack
		o := d.unread[len(d.unread)-1]
		d.unread = d.unread[:len(d.unread)-1]
		d.r.Within(o.data, func() { o.plan.get(o.at) })
	}
}

func (d *Decoder) each(p *plan, first unsafe.Pointer, n int, size uintptr) {
	for i := 0; i < n && d.r.err == nil; i++ {
		p.get(unsafe.Add(first, uintptr(i)*size))
	}
}

// plan returns how to read a saved type as t. The label names the field that it is for.
func (d *Decoder) plan(saved int, t reflect.Type, label string) *plan {
	t = plain(t)
	key, p := pair{saved, t}, &plan{func(unsafe.Pointer) {}}
	if known := d.plans[key]; known != nil {
		return known
	}
	// Only a type with a name can contain itself. It also makes a better label than any one of its uses.
	if t.Name() != "" && d.types[saved].mayBe(t) {
		d.plans[key], label = p, t.String()
	}
	if d.planning++; d.planning > 10*maxDepth {
		d.r.Damaged("its types nest too deep")
	}
	if s := &d.types[saved]; d.r.Reserve(1+len(s.fields), planCost) {
		if get := d.convert(s, t, label); get != nil {
			p.get = get
		} else {
			d.game.Misfit(d.key, fmt.Sprintf("%s: it was saved as %s, which cannot become %v", label, s.name, t))
			p.get = func(unsafe.Pointer) { d.skip(saved) }
		}
	}
	d.planning--
	return p
}

// mayBe reports whether a saved type is of the same kind of container as t.
func (s *stored) mayBe(t reflect.Type) bool {
	if t == entityType || t == templateType {
		return false
	}
	switch k := t.Kind(); s.kind {
	case kindStruct:
		return k == reflect.Struct && t != timeType
	case kindArray:
		return halves(t).Kind() == reflect.Array
	case kindSlice:
		return k == reflect.Slice
	case kindMap:
		return k == reflect.Map
	case kindPointer:
		return k == reflect.Pointer
	}
	return false
}

func (d *Decoder) convert(s *stored, t reflect.Type, label string) get {
	r := d.r
	switch k := t.Kind(); {
	case s.kind == kindBool && k == reflect.Bool:
		return func(p unsafe.Pointer) { *(*bool)(p) = r.Below(2) == 1 }
	case s.kind == kindString && k == reflect.String:
		return func(p unsafe.Pointer) { *(*string)(p) = r.Text() }
	case s.kind == kindEntity && t == entityType:
		return func(p unsafe.Pointer) { *(*ecs.Entity)(p) = ecs.EntityOf(r.Uint32(), r.Uint32()) }
	case s.kind == kindTemplate && t == templateType:
		return func(p unsafe.Pointer) { *(**ecs.Template)(p) = d.game.Template(string(r.Bytes())) }
	case s.kind == kindOpaque && marshals(t):
		return func(p unsafe.Pointer) { d.unmarshal(reflect.NewAt(t, p), label) }
	case !s.mayBe(t):
		return d.number(s.kind, t, label)
	case t == routeType:
		return d.route(s)
	case s.kind == kindStruct:
		return d.record(s, t, label)
	case s.kind == kindArray:
		return d.array(s, halves(t), label)
	case s.kind == kindSlice:
		return d.slice(s, t, label)
	case s.kind == kindMap:
		return d.table(s, t, label)
	}
	return d.pointer(s, t, label)
}

func (d *Decoder) unmarshal(into reflect.Value, label string) {
	defer func() {
		if cause := recover(); cause != nil {
			d.r.Fail("%s: UnmarshalBinary panicked: %q", label, fmt.Sprint(cause))
		}
	}()
	data := d.r.Bytes()
	if !d.r.Reserve(len(data), opaqueCost) {
		return
	}
	into.Elem().SetZero()
	if err := into.Interface().(encoding.BinaryUnmarshaler).UnmarshalBinary(bytes.Clone(data)); err != nil {
		d.r.Fail("%s: UnmarshalBinary: %q", label, err)
	}
}

func (d *Decoder) route(s *stored) get {
	var form route
	get := d.record(s, reflect.TypeFor[route](), routeType.String())
	return func(p unsafe.Pointer) {
		form = route{}
		if get(unsafe.Pointer(&form)); d.r.Reserve(len(form.Legs), legCost) {
			*(*motion.Route)(p) = motion.NewRoute(form.Legs...)
		}
	}
}
