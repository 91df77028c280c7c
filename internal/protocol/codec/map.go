package codec

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
)

// On the wire, a map is a list of entries in order of key. An entry is a struct of Key and Value.

// buildEntry returns the node of a map's entries. The tag's next length is for a key that is a string, and all else for the values.
func buildEntry(t reflect.Type, tg tag, path string, outer []reflect.Type) (*node, error) {
	kind := t.Key().Kind()
	if kind != reflect.String && (kind < reflect.Int || kind > reflect.Uint64) || isHook(t.Key()) {
		return nil, at(path, fmt.Errorf("a map's keys must be integers or strings, not %s; use a slice of structs", t.Key()))
	}
	keyTag := tag{}
	if kind == reflect.String {
		length, err := tg.length(t.Key(), "bytes")
		if err != nil {
			return nil, at(path, errors.New("needs len=items|bytes: its most items, and the most bytes of a key"))
		}
		keyTag["len"] = fmt.Sprint(length)
	}
	entry := &node{form: form{Type: "struct"}}
	entry.goType = reflect.StructOf([]reflect.StructField{{Name: "Key", Type: t.Key()}, {Name: "Value", Type: t.Elem()}})
	entry.size = entry.goType.Size()
	for i, keys := range []tag{keyTag, tg} {
		field := entry.goType.Field(i)
		n, err := build(field.Type, keys, path, append(outer, entry.goType))
		if err != nil {
			return nil, err
		}
		n.Name, n.offset = field.Name, field.Offset
		entry.Fields = append(entry.Fields, n)
	}
	return entry, at(path, entry.prepare())
}

// prepareMap follows prepareList. Without a Go map to hold it, a map stays a list.
func (n *node) prepareMap() error {
	fields := n.Of.Fields
	if len(fields) != 2 || fields[0].Name != "Key" || fields[1].Name != "Value" || !slices.Contains(keyTypes, fields[0].Type) {
		return errors.New("its items must have a Key, which is an integer or a string, and then a Value")
	}
	if n.goType != nil && n.goType.Kind() == reflect.Map {
		n.op = opMap
		n.entryLists = new(sync.Pool)
	}
	return nil
}

var keyTypes = []string{"int", "varint", "string"}

func (n *node) key() *node   { return n.Of.Fields[0] }
func (n *node) value() *node { return n.Of.Fields[1] }

// entryList holds copies of a map's entries, since the map's own have no address.
type entryList struct {
	// entries is a slice of the entry's Go type, and order says which of them are sent.
	entries  reflect.Value
	order    []sortedEntry
	iterator reflect.MapIter
	text     []byte
}

type sortedEntry struct {
	number uint64
	text   string
	at     unsafe.Pointer
}

// borrow returns a list of so many zero entries, for giveBack.
func (n *node) borrow(count int) *entryList {
	l, _ := n.entryLists.Get().(*entryList)
	if l == nil {
		l = &entryList{entries: reflect.New(reflect.SliceOf(n.Of.goType)).Elem()}
	}
	l.entries.Grow(count)
	l.entries.SetLen(count)
	return l
}

func (n *node) giveBack(l *entryList) {
	l.entries.Clear()
	l.entries.SetLen(0)
	clear(l.order)
	l.order = l.order[:0]
	l.iterator.Reset(reflect.Value{})
	n.entryLists.Put(l)
}

func (n *node) mapAt(p unsafe.Pointer) reflect.Value { return reflect.NewAt(n.goType, p).Elem() }

// entriesOf borrows a list with all the entries of a map, in no order.
func (n *node) entriesOf(p unsafe.Pointer) *entryList {
	live := n.mapAt(p)
	l := n.borrow(live.Len())
	l.iterator.Reset(live)
	for i := 0; l.iterator.Next(); i++ {
		entry := l.entries.Index(i)
		key := entry.Field(0)
		key.SetIterKey(&l.iterator)
		entry.Field(1).SetIterValue(&l.iterator)
		sorted := sortedEntry{at: n.Of.item(l.entries.UnsafePointer(), i)}
		switch {
		case key.CanInt():
			sorted.number = uint64(key.Int()) ^ 1<<63
		case key.CanUint():
			sorted.number = key.Uint()
		default:
			sorted.text = key.String()
		}
		l.order = append(l.order, sorted)
	}
	return l
}

func (l *entryList) sort() {
	slices.SortFunc(l.order, func(a, b sortedEntry) int {
		if a.number != b.number {
			return cmp.Compare(a.number, b.number)
		}
		return strings.Compare(a.text, b.text)
	})
}

// encodeMap leaves out an entry whose key would be clamped, since it could take the place of another.
func (n *node) encodeMap(w *bitio.Writer, p unsafe.Pointer, refs Refs) (clamped bool) {
	l, key := n.entriesOf(p), n.key()
	defer n.giveBack(l)
	l.sort()
	l.order = slices.DeleteFunc(l.order, func(e sortedEntry) bool { return key.check(key.in(e.at)) != "" })
	count := min(len(l.order), n.Len)
	clamped = n.report(count < l.entries.Len())
	w.Uint(uint64(count), lengthOrder)
	for _, e := range l.order[:count] {
		clamped = n.Of.encode(w, e.at, refs) || clamped
	}
	return clamped
}

func (n *node) decodeMap(r *bitio.Reader, p unsafe.Pointer, refs Refs) {
	count, live := n.readCount(r), n.mapAt(p)
	if live.IsNil() {
		live.Set(reflect.MakeMapWithSize(n.goType, count))
	}
	live.Clear()
	l := n.borrow(1)
	defer n.giveBack(l)
	entry, base := l.entries.Index(0), l.entries.UnsafePointer()
	for i := range count {
		entry.SetZero()
		fits := n.key().decodeKey(r, n.key().in(base))
		n.value().decode(r, n.value().in(base), refs)
		if r.Err() != nil {
			r.Explain(fmt.Sprintf("item %d", i))
			return
		}
		if fits {
			live.SetMapIndex(entry.Field(0), entry.Field(1))
		}
	}
}

// decodeKey reports whether the Go type holds the key as it is.
func (n *node) decodeKey(r *bitio.Reader, p unsafe.Pointer) (fits bool) {
	if n.op == opConverted {
		return !n.decodeConverted(r, p)
	}
	n.decode(r, p, nil)
	return true
}

// Package reflect allocates a copy of each value that it looks up. Its source marks this
// as open to other packages, with a signature that is not to change: go.dev/issue/67401.
//
//go:linkname mapaccess reflect.mapaccess
//go:noescape
func mapaccess(descriptor, m, key unsafe.Pointer) unsafe.Pointer

// compareMap looks up each key that was sent, so a map that has not changed is never sorted.
func (n *node) compareMap(r *bitio.Reader, p unsafe.Pointer, refs Refs) Diff {
	sent := n.readCount(r)
	if sent != n.mapAt(p).Len() {
		n.Of.skipMany(r, sent)
		return Far
	}
	l := n.borrow(1)
	defer n.giveBack(l)
	key, value := n.key(), n.value()
	sought := key.in(l.entries.UnsafePointer())
	descriptor := reflect.ValueOf(n.goType).UnsafePointer()
	d := Same
	for i := range sent {
		if key.op == opString {
			l.text = r.Blob(l.text[:0], key.Len)
			*(*string)(sought) = unsafe.String(unsafe.SliceData(l.text), len(l.text))
		} else {
			key.decodeInt(r, sought)
		}
		if live := mapaccess(descriptor, *(*unsafe.Pointer)(p), sought); live != nil {
			d = max(d, value.compare(r, live, refs))
		} else {
			value.skip(r)
			d = Far
		}
		if d == Far {
			n.Of.skipMany(r, sent-1-i)
			break
		}
	}
	return d
}

func (n *node) checkMap(p unsafe.Pointer) string {
	l := n.entriesOf(p)
	defer n.giveBack(l)
	if len(l.order) > n.Len {
		return fmt.Sprintf(" has %d items, above its limit %d", len(l.order), n.Len)
	}
	l.order = slices.DeleteFunc(l.order, func(e sortedEntry) bool { return n.Of.check(e.at) == "" })
	if len(l.order) == 0 {
		return ""
	}
	l.sort()
	first := l.order[0].at
	name := fmt.Sprintf("%.64q", fmt.Sprint(reflect.NewAt(n.key().goType, n.key().in(first)).Elem()))
	if flaw := n.key().check(n.key().in(first)); flaw != "" {
		return " has the key " + name + ", which" + flaw
	}
	return "[" + name + "]" + n.value().check(n.value().in(first))
}
