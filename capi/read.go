package main

// #include "bridge.h"
import "C"

import (
	"cmp"
	"unsafe"

	"github.com/dunlin-net/dunlin/capi/internal/field"
)

var errLacks = fail(C.DUNLIN_ERROR_ABSENT, "the entity does not have that component")

// reading is the body of every export that reads a field. zero answers for one that the server lacks, if the client is lenient.
func reading(client, from handle, path *C.char, zero func() error, get func(*session, field.Value) error) C.dunlin_result {
	return with(client, func(s *session) error {
		defer s.path.Reset()
		message, at, err := s.locate(from, path)
		if err != nil {
			return s.forgiveRead(message, view(path), err, zero)
		}
		v, err := s.path.In(at)
		if err != nil {
			return err
		}
		if err := get(s, v); err != nil {
			return err
		}
		s.report(message, view(path), s.path.Forgiven)
		return nil
	})
}

// locate parses a path, and returns the message or the component that it starts from. Only a message comes with its type.
func (s *session) locate(from handle, path *C.char) (message *declared, at unsafe.Pointer, err error) {
	if kindOf(from) == messageHandle {
		m, err := s.message(from)
		switch {
		case err != nil:
			return nil, nil, err
		case path == nil:
			return nil, nil, null("path")
		}
		return m.declared, m.at, s.parseWithin(m.declared, view(path))
	}
	e, err := s.entity(from)
	switch {
	case err != nil:
		return nil, nil, err
	case path == nil:
		return nil, nil, null("path")
	}
	d, err := s.parse(view(path), componentKinds)
	if err != nil {
		return nil, nil, err
	}
	if at = s.componentOf(e, d); at == nil {
		return nil, nil, errLacks
	}
	return nil, at, nil
}

// putNone answers with no items. It clears the buffer, for a program that expects a vector and does not look at the count.
func putNone[T any](first *T, capacity C.uint32_t, count *C.uint32_t) error {
	buffer, err := room(0, first, capacity, count)
	clear(buffer[:cap(buffer)])
	return err
}

// getting is reading for a single number.
func getting[From, To ~float64 | ~int64 | ~uint64 | ~int | ~uint32](client, from handle, path *C.char, to *To, get func(field.Value) (From, error)) C.dunlin_result {
	zero := func() error { return put(to, 0, "the place for the value") }
	return reading(client, from, path, zero, func(_ *session, v field.Value) error {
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
	zero := func() error { return put(value, 0, "the place for the value") }
	return reading(client, from, path, zero, func(s *session, v field.Value) error {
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
	zero := func() error { return putNone(values, capacity, count) }
	return reading(client, from, path, zero, func(_ *session, v field.Value) error {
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
	zero := func() error { return putNone(values, capacity, count) }
	return reading(client, from, path, zero, func(s *session, v field.Value) error {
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
	zero := func() error { return putText("", text, capacity, length) }
	return reading(client, from, path, zero, func(_ *session, v field.Value) error {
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
	zero := func() error { return putNone((*byte)(bytes), capacity, count) }
	return reading(client, from, path, zero, func(_ *session, v field.Value) error {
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
		d, err := s.named(view(component), componentKinds)
		if err != nil {
			return s.forgiveRead(nil, view(component), err, func() error { return put(has, 0, "has") })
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
		if err := cmp.Or(err, missing); err != nil {
			return err
		}
		defer s.path.Reset()
		d, err := s.parse(view(path), componentKinds)
		if err != nil {
			return s.forgiveRead(nil, view(path), err, func() error {
				for i := range to {
					to[i] = absent
				}
				return nil
			})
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
