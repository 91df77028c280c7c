package main

// #include "bridge.h"
import "C"

import (
	"cmp"
	"unsafe"

	"github.com/dunlin-net/dunlin/capi/internal/field"
	"github.com/dunlin-net/dunlin/internal/protocol/codec"
)

var errLacks = fail(C.DUNLIN_ERROR_ABSENT, "the entity does not have that component")

// reading is the body of every export that reads a field.
func reading(client, from handle, path *C.char, f func(*session, field.Value) error) C.dunlin_result {
	return with(client, func(s *session) error {
		if kindOf(from) == messageHandle {
			m, err := s.message(from)
			if err != nil {
				return err
			}
			return s.visit(m, path, view(path), f)
		}
		e, err := s.entity(from)
		if err != nil {
			return err
		}
		if path == nil {
			return null("path")
		}
		d, rest, err := s.component(view(path))
		if err != nil {
			return err
		}
		return s.visit(record{d, s.componentOf(e, d)}, path, rest, f)
	})
}

// visit calls f for the field that the rest of a path names.
func (s *session) visit(r record, path *C.char, rest string, f func(*session, field.Value) error) error {
	defer s.path.Reset()
	switch err := s.path.Parse(r.layout, rest); {
	case path == nil:
		return null("path")
	case err != nil:
		return err
	case r.at == nil:
		return errLacks
	}
	v, err := s.path.In(r.at)
	if err != nil {
		return err
	}
	return f(s, v)
}

// getting is reading for a single number.
func getting[From, To ~float64 | ~int64 | ~uint64 | ~int | ~uint32](client, from handle, path *C.char, to *To, get func(field.Value) (From, error)) C.dunlin_result {
	return reading(client, from, path, func(_ *session, v field.Value) error {
		n, err := get(v)
		if err != nil {
			return err
		}
		return put(to, To(n), "the place for the value")
	})
}

//export dunlin_get_number
func dunlin_get_number(client C.dunlin_client, from C.dunlin_record, path *C.const_char, value *C.double) C.dunlin_result {
	return getting(client, from, path, value, field.Value.Number)
}

//export dunlin_get_int
func dunlin_get_int(client C.dunlin_client, from C.dunlin_record, path *C.const_char, value *C.int64_t) C.dunlin_result {
	return getting(client, from, path, value, field.Value.Int)
}

//export dunlin_get_uint
func dunlin_get_uint(client C.dunlin_client, from C.dunlin_record, path *C.const_char, value *C.uint64_t) C.dunlin_result {
	return getting(client, from, path, value, field.Value.Uint)
}

//export dunlin_get_length
func dunlin_get_length(client C.dunlin_client, from C.dunlin_record, path *C.const_char, length *C.uint32_t) C.dunlin_result {
	return getting(client, from, path, length, field.Value.Len)
}

//export dunlin_get_entity
func dunlin_get_entity(client C.dunlin_client, from C.dunlin_record, path *C.const_char, value *C.dunlin_entity) C.dunlin_result {
	return reading(client, from, path, func(s *session, v field.Value) error {
		e, err := v.Entity()
		if err != nil {
			return err
		}
		return put(value, s.reference(*e), "the place for the value")
	})
}

//export dunlin_get_numbers
//go:nosplit
func dunlin_get_numbers(client C.dunlin_client, from C.dunlin_record, path *C.const_char, values *C.double, capacity C.uint32_t, count *C.uint32_t) C.dunlin_result {
	values = nilIfEmpty(values, capacity)
	return reading(client, from, path, func(_ *session, v field.Value) error {
		n, err := v.Count()
		if err != nil {
			return err
		}
		to, err := room(n, (*float64)(values), capacity, count)
		if err == nil {
			v.Numbers(to)
		}
		return err
	})
}

//export dunlin_get_entities
//go:nosplit
func dunlin_get_entities(client C.dunlin_client, from C.dunlin_record, path *C.const_char, values *C.dunlin_entity, capacity C.uint32_t, count *C.uint32_t) C.dunlin_result {
	values = nilIfEmpty(values, capacity)
	return reading(client, from, path, func(s *session, v field.Value) error {
		entities, err := v.Entities()
		if err != nil {
			return err
		}
		to, err := room(len(entities), values, capacity, count)
		for i := range to {
			to[i] = s.reference(entities[i])
		}
		return err
	})
}

//export dunlin_get_string
//go:nosplit
func dunlin_get_string(client C.dunlin_client, from C.dunlin_record, path *C.const_char, text *C.char, capacity C.uint32_t, length *C.uint32_t) C.dunlin_result {
	text = nilIfEmpty(text, capacity)
	return reading(client, from, path, func(_ *session, v field.Value) error {
		s, err := v.Text()
		if err != nil {
			return err
		}
		return putText(s, text, capacity, length)
	})
}

//export dunlin_get_bytes
//go:nosplit
func dunlin_get_bytes(client C.dunlin_client, from C.dunlin_record, path *C.const_char, bytes unsafe.Pointer, capacity C.uint32_t, count *C.uint32_t) C.dunlin_result {
	bytes = unsafe.Pointer(nilIfEmpty((*byte)(bytes), capacity))
	return reading(client, from, path, func(_ *session, v field.Value) error {
		b, err := v.Bytes()
		if err != nil {
			return err
		}
		to, err := room(len(b), (*byte)(bytes), capacity, count)
		copy(to, b)
		return err
	})
}

//export dunlin_has
func dunlin_has(client C.dunlin_client, entity C.dunlin_entity, component *C.const_char, has *C.uint32_t) C.dunlin_result {
	return with(client, func(s *session) error {
		e, err := s.entity(entity)
		if err != nil {
			return err
		}
		if component == nil {
			return null("component")
		}
		d, err := s.named(view(component), codec.Component, codec.Shared)
		if err != nil {
			return err
		}
		return put(has, flag(s.componentOf(e, d) != nil), "has")
	})
}

//export dunlin_get_column
//go:nosplit
func dunlin_get_column(client C.dunlin_client, entities *C.const_entity, count C.uint32_t, path *C.const_char, absent C.double, values *C.double) C.dunlin_result {
	entities = nilIfEmpty(entities, count)
	values = nilIfEmpty(values, count)
	return with(client, func(s *session) error {
		if path == nil {
			return null("path")
		}
		handles, err := s.entities(entities, count)
		to, missing := array(values, count, "values")
		d, rest, unknown := s.component(view(path))
		if err := cmp.Or(err, missing, unknown); err != nil {
			return err
		}
		defer s.path.Reset()
		if err := s.path.Parse(d.layout, rest); err != nil {
			return err
		}
		if err := s.path.CheckNumber(); err != nil {
			return err
		}
		for i, h := range handles {
			to[i] = absent
			if component := s.componentOf(s.entityOf(h), d); component != nil {
				if v, err := s.path.In(component); err == nil {
					n, _ := v.Number() // it has been checked
					to[i] = C.double(n)
				}
			}
		}
		return nil
	})
}
