package main

// #include "bridge.h"
import "C"

import (
	"reflect"
	"strings"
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
	byName     map[string]*declared
	refusal    *declared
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
}

// refusal is the message of a DUNLIN_EVENT_REFUSED.
type refusal struct {
	Text string `net:"len=1000"`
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
	}
	t, err := codec.Declare("Refusal", codec.Event, reflect.TypeFor[refusal]())
	if err != nil {
		panic(err) // it is our own
	}
	s.refusal = &declared{Type: t, layout: t.Layout()}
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

func address(v reflect.Value) unsafe.Pointer { return unsafe.Pointer(v.UnsafeAddr()) }

var errNoSchema = fail(C.DUNLIN_ERROR_STATE, "the schema is not known until the client has connected")

// named returns a type of one of two kinds.
func (s *schema) named(name string, kind, or codec.Kind) (*declared, error) {
	switch d := s.byName[name]; {
	case s.set == nil:
		return nil, errNoSchema
	case d == nil:
		return nil, fail(C.DUNLIN_ERROR_NAME, "the schema has no %s named %.200q", kind, name)
	case d.Kind != kind && d.Kind != or:
		return nil, fail(C.DUNLIN_ERROR_TYPE, "%s is declared as %s, not as %s", name, d.Kind, kind)
	default:
		return d, nil
	}
}

func (s *schema) isComponent(name string) bool {
	d := s.byName[name]
	return d != nil && d.id != 0
}

// component splits a path into its component and the rest. A name may itself have dots, so the longest wins.
func (s *schema) component(path string) (d *declared, rest string, err error) {
	name := path
	for !s.isComponent(name) && strings.Contains(name, ".") {
		name = name[:strings.LastIndexByte(name, '.')]
	}
	d, err = s.named(name, codec.Component, codec.Shared)
	return d, strings.TrimPrefix(path[len(name):], "."), err
}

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
