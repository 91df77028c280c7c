package main

// #include "bridge.h"
import "C"

import (
	"reflect"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/internal/protocol/codec"
)

// A few bytes from the server can remove a million items, so the events about them have a share of the memory limit.
const (
	usualItemBytes = 8 << 20
	itemShare      = 16
	// itemEventBytes is about what an event and its message take, without the text of a key.
	itemEventBytes = 160
)

// itemEvents makes the events about items.
type itemEvents struct {
	maxItemBytes uint64
	// The messages that hold a key, by its kind.
	signedKey, unsignedKey, textKey *declared
}

type (
	signedKey   struct{ Key int64 }
	unsignedKey struct{ Key uint64 }
	textKey     struct {
		Key string `net:"len=1000000"`
	}
)

func newItemEvents(maxMemory uint64) itemEvents {
	events := itemEvents{
		maxItemBytes: usualItemBytes,
		signedKey:    ownEvent[signedKey]("Item"),
		unsignedKey:  ownEvent[unsignedKey]("Item"),
		textKey:      ownEvent[textKey]("Item"),
	}
	if maxMemory != 0 {
		events.maxItemBytes = maxMemory / itemShare
	}
	return events
}

var itemKinds = [...]C.int32_t{
	codec.ItemAdded:   C.DUNLIN_EVENT_ITEM_ADDED,
	codec.ItemChanged: C.DUNLIN_EVENT_ITEM_CHANGED,
	codec.ItemRemoved: C.DUNLIN_EVENT_ITEM_REMOVED,
}

// Item implements learner.Learner.
func (s *session) Item(e ecs.Entity, typ int, change codec.ItemChange) {
	text, _ := change.Key.(string)
	s.itemBytes += itemEventBytes + uint64(len(text)+len(change.Field))
	if s.itemBytes > s.maxItemBytes {
		s.itemsUntold = true
		return
	}
	s.tell(event{
		kind:    itemKinds[change.Op],
		entity:  e,
		name:    s.types[typ].Name,
		field:   change.Field,
		index:   change.Index,
		message: s.newKey(change.Key),
	})
}

// endItems follows the last item of a component.
func (s *session) endItems(e ecs.Entity, typ int) {
	if s.itemsUntold {
		s.itemsUntold = false
		s.tell(event{kind: C.DUNLIN_EVENT_ITEMS_UNTOLD, entity: e, name: s.types[typ].Name})
	}
}

// newKey returns a message with a map's key, or 0 for none.
func (s *session) newKey(key any) handle {
	switch k := reflect.ValueOf(key); {
	case key == nil:
		return 0
	case k.CanInt():
		return newOwnMessage(s, s.signedKey, signedKey{k.Int()})
	case k.CanUint():
		return newOwnMessage(s, s.unsignedKey, unsignedKey{k.Uint()})
	default:
		return newOwnMessage(s, s.textKey, textKey{k.String()})
	}
}

//export dunlin_watch_items
func dunlin_watch_items(client C.dunlin_client, component *C.const_char) C.dunlin_result {
	return with(client, func(s *session) error {
		if component == nil {
			return null("component")
		}
		d, err := s.named(view(component), componentKinds)
		if err != nil {
			return s.forgiveWrite(nil, view(component), err)
		}
		if !d.itemsWatched {
			d.itemsWatched = true
			s.untyped.WatchItems(d.index)
		}
		return nil
	})
}
