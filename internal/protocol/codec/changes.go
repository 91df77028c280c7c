package codec

import (
	"reflect"
	"slices"

	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
)

// ItemOp is what happened to an item.
type ItemOp uint8

// The operations.
const (
	ItemAdded ItemOp = iota
	ItemChanged
	ItemRemoved
)

// ItemChange is about one item of a collection that lies within no other.
type ItemChange struct {
	// Field is the collection's path within its type, by the client's names.
	Field string
	Op    ItemOp
	// Index is the item's place, once the changes before this one have been made.
	Index int
	// Key is nil unless the collection is a map.
	Key any
}

// Items calls a function for each item that differs between two encodings of a field that has a Go type.
// An empty span stands for a value without items. An item also differs if it names one of the relinked ids, which are sorted.
func (d *Differ) Items(f *Field, before, after bitio.Span, relinked []uint32, each func(ItemChange)) {
	walk := itemWalk{d, relinked, each}
	walk.value(f.value, "", before, after)
}

type itemWalk struct {
	differ   *Differ
	relinked []uint32
	each     func(ItemChange)
}

func (w *itemWalk) value(n *node, prefix string, before, after bitio.Span) {
	own := n.own()
	if own == nil || !n.hasItems {
		return
	}
	path := prefix + own.Name
	if n.op == opStruct {
		for _, f := range n.Fields {
			w.value(f, path+".", f.cut(&before), f.cut(&after))
		}
		return
	}
	a := w.differ.align(n.sent(), before, after, 0)
	if own.op == opArray && (n.Type != "array" || n.Len != own.Len) {
		w.places(n, path, a, before.Len() > 0, after.Len() > 0)
		return
	}
	kept := 0
	for _, h := range a.hunks {
		w.kept(n, path, &a.after, kept, h.afterFrom)
		kept = h.afterTo
		for ; h.afterFrom < h.afterTo; h.afterFrom++ {
			op := ItemAdded
			if h.beforeFrom < h.beforeTo {
				op = ItemChanged
				h.beforeFrom++
			}
			w.tell(n, ItemChange{Field: path, Op: op, Index: h.afterFrom}, a.after.item(h.afterFrom))
		}
		for ; h.beforeFrom < h.beforeTo; h.beforeFrom++ {
			w.tell(n, ItemChange{Field: path, Op: ItemRemoved, Index: h.afterTo}, a.before.item(h.beforeFrom))
		}
	}
	w.kept(n, path, &a.after, kept, a.after.count)
}

// kept goes through some items whose bits have not changed.
func (w *itemWalk) kept(n *node, path string, items *encodedItems, from, to int) {
	for i := from; i < to && n.hasRefs && len(w.relinked) > 0; i++ {
		if w.isRelinked(n, items.item(i)) {
			w.tell(n, ItemChange{Field: path, Op: ItemChanged, Index: i}, items.item(i))
		}
	}
}

// places goes through a client's array for which the server has another number of items.
func (w *itemWalk) places(n *node, path string, a *aligner, had, has bool) {
	for i := range n.own().Len {
		before, after := a.before.item(i), a.after.item(i)
		switch {
		case has && !had:
			w.each(ItemChange{Field: path, Op: ItemAdded, Index: i})
		case had && !has:
			w.each(ItemChange{Field: path, Op: ItemRemoved})
		case !before.Equal(after) || w.isRelinked(n, after):
			w.each(ItemChange{Field: path, Op: ItemChanged, Index: i})
		}
	}
}

func (w *itemWalk) tell(n *node, change ItemChange, item bitio.Span) {
	if n.Type == "map" {
		if change.Key = n.key().readKey(item); change.Key == nil {
			return
		}
	}
	if n.op == opMap {
		change.Index = 0 // a Go map has no order
	}
	w.each(change)
}

func (w *itemWalk) isRelinked(collection *node, item bitio.Span) bool {
	var r bitio.Reader
	r.Open(item)
	return item.Len() > 0 && collection.sent().Of.namesAny(&r, w.relinked)
}

// namesAny reads a value up to its first reference to one of some sorted ids, and reports whether there is one.
func (n *node) namesAny(r *bitio.Reader, ids []uint32) (found bool) {
	switch {
	case !n.hasRefs:
		n.skip(r)
	case n.op == opEntity:
		_, found = slices.BinarySearch(ids, uint32(r.Uint(n.Bits)))
	case n.op == opStruct:
		found = slices.ContainsFunc(n.Fields, func(f *node) bool { return f.namesAny(r, ids) })
	default:
		for count := n.readCount(r); count > 0 && !found; count-- {
			found = n.Of.namesAny(r, ids)
		}
	}
	return found
}

// readKey returns the key at the start of a map's entry, or nil if the Go type cannot hold it.
func (n *node) readKey(entry bitio.Span) any {
	var r bitio.Reader
	r.Open(entry)
	key := reflect.New(n.goType)
	if !n.decodeKey(&r, key.UnsafePointer()) {
		return nil
	}
	return key.Elem().Interface()
}
