package main

// #include "bridge.h"
import "C"

import (
	"reflect"
	"unsafe"

	"github.com/dunlin-net/dunlin/capi/internal/field"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/internal/protocol/codec"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/receive/learner"
)

// schema is what a client has learnt of the server's types. It is zero until the welcome.
type schema struct {
	set   *codec.Set
	types []*declared
	// components are those of types that an entity can have.
	components []*declared
	// byName has the types' former names too.
	byName map[string]*declared
	// path is that of the call under way.
	path field.Path
}

// declared is one type, and the values of it that last for a frame.
type declared struct {
	*codec.Type
	index  int
	layout *codec.Layout
	id     ecs.ID
	// The first used of values have been handed out. The rest are zero.
	values []reflect.Value
	used   int
	// defaults is what a new command or input starts as, once there has been one.
	defaults reflect.Value
	// lacking says that this stands in for a command or an input that the server does not have.
	lacking      bool
	itemsWatched bool
}

// ownEvent declares a message that the library makes up, and no server sends.
func ownEvent[T any](name string) *declared {
	t, err := codec.Declare(name, codec.Event, reflect.TypeFor[T]())
	if err != nil {
		panic(err) // it is our own
	}
	return &declared{Type: t, layout: t.Layout()}
}

// Attach implements learner.Learner.
func (s *session) Attach(client learner.Untyped) { s.untyped = client }

// Learn implements learner.Learner.
func (s *session) Learn(f *wire.Format) {
	s.set, s.byName = f.Types, map[string]*declared{}
	for i, t := range f.Types.Types {
		d := &declared{Type: t, index: i, layout: t.Layout()}
		if t.Kind == codec.Component || t.Kind == codec.Shared {
			d.id, s.components = s.world.ID(t.Go), append(s.components, d)
		}
		s.types, s.byName[t.Name] = append(s.types, d), d
		for _, former := range t.Was {
			s.byName[former] = d
		}
	}
}

// take returns a zero value, for use until giveBack.
func (d *declared) take() reflect.Value {
	if d.used == len(d.values) {
		d.values = append(d.values, reflect.New(d.Go).Elem())
	}
	d.used++
	return d.values[d.used-1]
}

func (d *declared) giveBack() {
	for _, v := range d.values[:d.used] {
		v.SetZero()
	}
	d.used = 0
}

func (d *declared) setDefaults(value unsafe.Pointer) {
	if !d.defaults.IsValid() {
		d.defaults = reflect.New(d.Go).Elem()
		for _, f := range d.layout.Fields {
			f.SetDefault(unsafe.Add(address(d.defaults), f.Offset))
		}
	}
	reflect.NewAt(d.Go, value).Elem().Set(d.defaults)
}

func address(v reflect.Value) unsafe.Pointer { return unsafe.Pointer(v.UnsafeAddr()) }

var errNoSchema = fail(C.DUNLIN_ERROR_STATE, "the schema is not known until the client has connected")

//export dunlin_get_schema
//go:nosplit
func dunlin_get_schema(client C.dunlin_client, text *C.char, capacity C.uint32_t, length *C.uint32_t) C.dunlin_result {
	text = nilIfEmpty(text, capacity)
	return with(client, func(s *session) error {
		if s.set == nil {
			return errNoSchema
		}
		return putText(string(s.set.Describe()), text, capacity, length)
	})
}
