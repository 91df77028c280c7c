package main

// #include "bridge.h"
import "C"

import (
	"unsafe"

	"github.com/dunlin-net/dunlin/capi/internal/field"
	"github.com/dunlin-net/dunlin/internal/receive/learner"
)

//export dunlin_new_message
func dunlin_new_message(client C.dunlin_client, name *C.const_char, message *C.dunlin_message) C.dunlin_result {
	return with(client, func(s *session) error {
		switch {
		case name == nil:
			return null("type")
		case message == nil:
			return null("message")
		}
		d, err := s.named(view(name), outgoingKinds)
		if hasFault(err, field.Name) {
			if d = standIn(view(name)); d != nil {
				err = s.forgiveWrite(nil, view(name), err)
			}
		}
		if err != nil {
			return err
		}
		made, value := s.newMessage(d)
		d.setDefaults(value)
		*message = made
		return nil
	})
}

// outgoing returns a message of some kinds. One that the server lacks may have been of any.
func (s *session) outgoing(h handle, k kinds) (record, error) {
	m, err := s.message(h)
	if err == nil && !m.lacking {
		err = k.check(m.declared)
	}
	return m, err
}

// writing is the body of every export that sets a field.
func writing(client, message handle, path *C.char, set func(*session, field.Value) error) C.dunlin_result {
	return with(client, func(s *session) error {
		m, err := s.outgoing(message, outgoingKinds)
		switch {
		case err != nil:
			return err
		case path == nil:
			return null("path")
		case m.lacking:
			return nil
		}
		defer s.path.Reset()
		if err = s.parseWithin(m.declared, view(path)); err == nil {
			err = s.path.Write(m.at, func(v field.Value) error { return set(s, v) })
		}
		if err != nil {
			return s.forgiveWrite(m.declared, view(path), err)
		}
		s.report(m.declared, view(path), s.path.Forgiven)
		return nil
	})
}

//export dunlin_set_number
func dunlin_set_number(client C.dunlin_client, message C.dunlin_message, path *C.const_char, value C.double) C.dunlin_result {
	return writing(client, message, path, func(_ *session, v field.Value) error { return v.SetNumber(float64(value)) })
}

//export dunlin_set_int
func dunlin_set_int(client C.dunlin_client, message C.dunlin_message, path *C.const_char, value C.int64_t) C.dunlin_result {
	return writing(client, message, path, func(_ *session, v field.Value) error { return v.SetInt(int64(value)) })
}

//export dunlin_set_uint
func dunlin_set_uint(client C.dunlin_client, message C.dunlin_message, path *C.const_char, value C.uint64_t) C.dunlin_result {
	return writing(client, message, path, func(_ *session, v field.Value) error { return v.SetUint(uint64(value)) })
}

//export dunlin_set_length
func dunlin_set_length(client C.dunlin_client, message C.dunlin_message, path *C.const_char, length C.uint32_t) C.dunlin_result {
	return writing(client, message, path, func(_ *session, v field.Value) error { return v.SetLen(int(length)) })
}

//export dunlin_set_entity
func dunlin_set_entity(client C.dunlin_client, message C.dunlin_message, path *C.const_char, value C.dunlin_entity) C.dunlin_result {
	return writing(client, message, path, func(s *session, v field.Value) error {
		if err := s.checkReferences(value); err != nil {
			return err
		}
		to, err := v.Entity()
		if err == nil {
			*to = s.entityOf(value)
		}
		return err
	})
}

//export dunlin_set_entities
//go:nosplit
func dunlin_set_entities(client C.dunlin_client, message C.dunlin_message, path *C.const_char, values *C.const_entity, count C.uint32_t) C.dunlin_result {
	values = nilIfEmpty(values, count)
	return writing(client, message, path, func(s *session, v field.Value) error {
		from, err := array(values, count, "values")
		if err != nil {
			return err
		}
		if err := s.checkReferences(from...); err != nil {
			return err
		}
		to, err := v.MakeEntities(len(from))
		for i := range to {
			to[i] = s.entityOf(from[i])
		}
		return err
	})
}

// checkReferences allows for none, as a field does.
func (s *session) checkReferences(handles ...handle) error {
	for _, h := range handles {
		if h == 0 {
			continue
		}
		if _, err := s.entity(h); err != nil {
			return err
		}
	}
	return nil
}

//export dunlin_set_numbers
//go:nosplit
func dunlin_set_numbers(client C.dunlin_client, message C.dunlin_message, path *C.const_char, values *C.const_double, count C.uint32_t) C.dunlin_result {
	values = nilIfEmpty(values, count)
	return writing(client, message, path, func(_ *session, v field.Value) error {
		from, err := array((*float64)(values), count, "values")
		if err != nil {
			return err
		}
		return v.SetNumbers(from)
	})
}

//export dunlin_set_string
func dunlin_set_string(client C.dunlin_client, message C.dunlin_message, path *C.const_char, text *C.const_char) C.dunlin_result {
	return writing(client, message, path, func(_ *session, v field.Value) error {
		if text == nil {
			return null("text")
		}
		return v.SetText(view(text))
	})
}

//export dunlin_set_bytes
//go:nosplit
func dunlin_set_bytes(client C.dunlin_client, message C.dunlin_message, path *C.const_char, bytes *C.const_void, count C.uint32_t) C.dunlin_result {
	bytes = nilIfEmpty(bytes, count)
	return writing(client, message, path, func(_ *session, v field.Value) error {
		from, err := array((*byte)(unsafe.Pointer(bytes)), count, "bytes")
		if err != nil {
			return err
		}
		return v.SetBytes(unsafe.String(unsafe.SliceData(from), len(from)))
	})
}

//export dunlin_send
func dunlin_send(client C.dunlin_client, command C.dunlin_message, number *C.uint64_t) C.dunlin_result {
	return with(client, func(s *session) error {
		m, err := s.outgoing(command, commandKinds)
		if err != nil {
			return err
		}
		n, err := s.send(m)
		if err == nil && number != nil {
			*number = C.uint64_t(n)
		}
		return err
	})
}

func (s *session) send(command record) (uint64, error) {
	if command.lacking {
		return s.untyped.SendUnknown(command.Name)
	}
	return s.untyped.Send(command.index, command.at)
}

//export dunlin_set_input
func dunlin_set_input(client C.dunlin_client, input C.dunlin_message) C.dunlin_result {
	return giveInput(client, input, learner.Untyped.SetInput)
}

//export dunlin_send_input
func dunlin_send_input(client C.dunlin_client, input C.dunlin_message) C.dunlin_result {
	return giveInput(client, input, learner.Untyped.SendInput)
}

func giveInput(client, input handle, give func(learner.Untyped, unsafe.Pointer) error) C.dunlin_result {
	return with(client, func(s *session) error {
		m, err := s.outgoing(input, inputKinds)
		if err != nil {
			return err
		}
		if m.lacking {
			return s.ended
		}
		return give(s.untyped, m.at)
	})
}
