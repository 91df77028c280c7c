package codec

import (
	"reflect"
	"unsafe"
)

// HasHeap reports whether the field can hold memory outside its value: a string, a slice, a map or an own encoding.
func (f *Field) HasHeap() bool { return f.value.hasHeap }

// HeapBytes returns the memory that the field holds outside its value, apart by kind:
// entities that start from one default share its strings, and each get a copy of its slices.
func (f *Field) HeapBytes(base unsafe.Pointer) (slices, strings int64) {
	var h heapSize
	h.addNode(f.value, f.value.in(base))
	return h.slices, h.strings
}

type heapSize struct{ slices, strings int64 }

func (h *heapSize) addNode(n *node, p unsafe.Pointer) {
	if n = n.own(); n == nil || !n.hasHeap {
		return
	}
	switch n.op {
	case opString:
		h.strings += int64(len(*(*string)(p)))
	case opHook:
		h.addValue(reflect.NewAt(n.goType, p).Elem(), 0)
	case opList:
		// Items past the length keep their memory, for a longer list to use again.
		s := (*slice)(p)
		h.slices += int64(s.cap) * int64(n.Of.size)
		h.addItems(n.Of, s.data, s.cap)
	case opArray:
		h.addItems(n.Of, p, n.Len)
	case opMap:
		h.addMap(n, p)
	case opStruct:
		for _, f := range n.Fields {
			h.addNode(f, f.in(p))
		}
	}
}

// addMap counts each entry twice, since a map keeps room to spare.
func (h *heapSize) addMap(n *node, p unsafe.Pointer) {
	h.slices += 2 * int64(n.mapAt(p).Len()) * int64(n.Of.size)
	if n.Of.hasHeap {
		l := n.entriesOf(p)
		h.addItems(n.Of, l.entries.UnsafePointer(), l.entries.Len())
		n.giveBack(l)
	}
}

func (h *heapSize) addItems(of *node, first unsafe.Pointer, count int) {
	if !of.hasHeap {
		return
	}
	for i := range count {
		h.addNode(of, of.item(first, i))
	}
}

// maxHookDepth stops addValue in a value that contains itself.
const maxHookDepth = 8

// addValue measures a type with its own encoding, whose parts no node describes. It follows no pointer.
func (h *heapSize) addValue(v reflect.Value, depth int) {
	if depth > maxHookDepth {
		return
	}
	switch v.Kind() {
	case reflect.String:
		h.strings += int64(v.Len())
	case reflect.Map:
		h.slices += int64(v.Len()) * int64(v.Type().Key().Size()+v.Type().Elem().Size())
	case reflect.Struct:
		for i := range v.NumField() {
			h.addValue(v.Field(i), depth+1)
		}
	case reflect.Slice:
		h.slices += int64(v.Cap()) * int64(v.Type().Elem().Size())
		fallthrough
	case reflect.Array:
		if isNumber := v.Type().Elem().Kind() <= reflect.Complex128; isNumber {
			return
		}
		for i := range v.Len() {
			h.addValue(v.Index(i), depth+1)
		}
	}
}
