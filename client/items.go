package client

import (
	"reflect"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/internal/protocol/codec"
	"github.com/dunlin-net/dunlin/internal/receive/mirror"
)

// Item says what has happened to one item of a slice, an array or a map. It is a plain value.
type Item struct {
	// Field is the collection's name, such as "Slots", or "Bag.Slots" within a struct.
	// Where collections are nested, it names the outermost.
	Field  string
	Change ItemChange
	// Index is the place in a slice or an array. For a removed item, it is where that was once the changes before it were made.
	Index int
	// Key is that in a map, of the map's key type. Otherwise it is nil.
	Key any
}

// ItemChange is what has happened to an item.
type ItemChange uint8

// The changes.
const (
	Added   = ItemChange(codec.ItemAdded)
	Changed = ItemChange(codec.ItemChanged)
	Removed = ItemChange(codec.ItemRemoved)
)

// String names the change.
func (c ItemChange) String() string {
	return [...]string{Added: "added", Changed: "changed", Removed: "removed", 3: "unknown"}[min(c, 3)]
}

// OnItem adds a function that is called for each item that is added, changed or removed in the collections of the
// component T of an entity that has arrived. Made in the order of the calls, the changes lead from the value of
// the frame before to the latest. It gets that value, or nil if there is none. OnItem panics if the schema has no such T.
//
//   - The Index or Key of an item that is added or changed is valid in the latest value.
//   - A change within an item is a change of that item. An item also changes when a reference in it resolves or clears.
//   - An array's items are only ever Changed, unless the entity gains or loses the component.
//   - The calls describe the difference between two values, which need not be what the server did. Of two equal
//     neighbours, either may be reported as removed.
//   - An entity gets no calls in the frame in which it arrives. Read its whole value in OnAdd.
func OnItem[T any](c *Client, f func(e ecs.Entity, value *T, item Item)) {
	t := reflect.TypeFor[T]()
	c.mustReplicate(t)
	id := c.world.ID(t)
	c.onItem(t, func(e ecs.Entity, item Item) { f(e, (*T)(c.world.Pointer(e, id)), item) })
}

func (c *Client) onItem(t reflect.Type, f func(ecs.Entity, Item)) {
	if c.hooks.items == nil {
		c.hooks.items = map[reflect.Type][]func(ecs.Entity, Item){}
	}
	c.hooks.items[t] = append(c.hooks.items[t], f)
	if c.mirror != nil {
		c.watchItems(t)
	}
}

func (c *Client) watchItems(t reflect.Type) {
	if typ, known := c.served.Of(t); known {
		c.mirror.WatchItems(typ)
	}
}

func (h *hooks) tellItems(m *mirror.Mirror, n *mirror.Notice) {
	watchers := h.items[m.GoType(n)]
	if len(watchers) == 0 {
		return
	}
	m.ChangedItems(n, func(change codec.ItemChange) {
		for _, f := range watchers {
			f(n.Entity, Item{change.Field, ItemChange(change.Op), change.Index, change.Key})
		}
	})
}
