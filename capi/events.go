package main

// #include "bridge.h"
import "C"

import (
	"unsafe"

	"github.com/dunlin-net/dunlin/client"
	"github.com/dunlin-net/dunlin/ecs"
)

// frame is all that lasts from one update to the next. It stands in for the Go client's callbacks.
type frame struct {
	// number is the generation of the messages' handles.
	number   uint32
	events   []event
	drained  int
	messages []record
	// departed are the entities that this update removed, and remains their components.
	departed map[ecs.Entity]departed
	remains  []record
	// itemBytes is what the events about items take. itemsUntold says that some of the latest component's were left out.
	itemBytes   uint64
	itemsUntold bool
}

// reason is the message of an event that has only words.
type reason struct {
	Text string `net:"len=1000"`
}

// record is a value of a type.
type record struct {
	*declared
	at unsafe.Pointer
}

// event is a dunlin_event without what its entity can tell later.
type event struct {
	kind, reason C.int32_t
	entity       ecs.Entity
	// name is empty where it is the template's, or none.
	name string
	// field and index say which item of the component it is about.
	field   string
	index   int
	message handle
	command uint64
	time    float64
	actor   *actor
	light   bool
}

func (s *session) nextFrame() {
	for _, records := range [...][]record{s.messages, s.remains} {
		for _, r := range records {
			r.giveBack()
		}
	}
	clear(s.departed)
	s.frame = frame{number: s.number + 1, events: s.events[:0], messages: s.messages[:0], departed: s.departed, remains: s.remains[:0]}
}

func (s *session) newMessage(d *declared) (handle, unsafe.Pointer) {
	r := record{d, address(d.take())}
	s.messages = append(s.messages, r)
	return s.pack(messageHandle, uint32(len(s.messages)-1), s.number), r.at
}

// newOwnMessage returns a message of a type from ownEvent.
func newOwnMessage[T any](s *session, d *declared, value T) handle {
	message, at := s.newMessage(d)
	*(*T)(at) = value
	return message
}

func (s *session) newReason(text string) handle { return newOwnMessage(s, s.reason, reason{text}) }

func (s *session) message(h handle) (record, error) {
	index, generation := s.unpack(h)
	if kindOf(h) != messageHandle || generation != s.number || int(index) >= len(s.messages) {
		return record{}, badHandle(h, messageHandle)
	}
	return s.messages[index], nil
}

var reasons = [...]C.int32_t{
	client.OutOfView: C.DUNLIN_REASON_OUT_OF_VIEW, client.Hidden: C.DUNLIN_REASON_HIDDEN, client.Destroyed: C.DUNLIN_REASON_DESTROYED,
}

func (s *session) listen() {
	s.departed = map[ecs.Entity]departed{}
	s.client.OnAdd(func(e ecs.Entity) { s.tell(event{kind: C.DUNLIN_EVENT_ADDED, entity: e}) })
	s.client.OnRemove(func(e ecs.Entity, why client.Reason) {
		s.keepRemains(e)
		s.tell(event{kind: C.DUNLIN_EVENT_REMOVED, entity: e, reason: reasons[why]})
	})
	s.client.OnRefusal(func(r client.Refusal) {
		s.tell(event{kind: C.DUNLIN_EVENT_REFUSED, command: r.Command, message: s.newReason(r.Text)})
	})
}

func (s *session) tell(e event) { s.events = append(s.events, e) }

// Changed implements learner.Learner.
func (s *session) Changed(e ecs.Entity, typ int) {
	s.endItems(e, typ)
	s.tell(event{kind: C.DUNLIN_EVENT_CHANGED, entity: e, name: s.types[typ].Name})
}

// Event implements learner.Learner.
func (s *session) Event(typ int, source ecs.Entity, time float64) unsafe.Pointer {
	message, value := s.newMessage(s.types[typ])
	s.tell(event{kind: C.DUNLIN_EVENT_GAME, entity: source, name: s.types[typ].Name, message: message, time: time})
	return value
}

//export dunlin_next_event
func dunlin_next_event(client C.dunlin_client, to *C.dunlin_event) C.dunlin_result {
	return with(client, func(s *session) error {
		if _, err := sized(to, "event"); err != nil {
			return err
		}
		if s.drained == len(s.events) {
			return errDone
		}
		e := &s.events[s.drained]
		s.drained++
		about, name := s.describe(e.entity), e.name
		out := C.dunlin_event{
			kind: e.kind, entity: s.handleOf(e.entity), message: e.message, command: C.uint64_t(e.command), light: flag(e.light),
			reason: e.reason, id: C.uint32_t(about.id), time: C.double(s.client.Time().Now), pose: about.pose,
			index: C.uint32_t(e.index),
		}
		switch e.kind {
		case C.DUNLIN_EVENT_ADDED, C.DUNLIN_EVENT_REMOVED, C.DUNLIN_EVENT_ACTOR_BIND:
			name = about.template
		case C.DUNLIN_EVENT_ITEM_ADDED, C.DUNLIN_EVENT_ITEM_CHANGED, C.DUNLIN_EVENT_ITEM_REMOVED:
			name += "." + e.field
		case C.DUNLIN_EVENT_GAME:
			out.time, out.entity = C.double(e.time), s.reference(e.entity)
		}
		if e.actor != nil {
			out.actor, out.actor_kind = e.actor.handle, e.actor.kind
		}
		copyText(bytesOf(&out.name), name)
		return store(to, &out, "event")
	})
}
