package field

import (
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/internal/protocol/codec"
)

// Value is the end of a path in one value. A setter that fails changes nothing.
type Value struct {
	*Path
	at unsafe.Pointer
}

// Entity returns a reference, to read or write.
func (v Value) Entity() (*ecs.Entity, error) {
	if v.end.Form != "entity" {
		return nil, v.wrongType("an entity")
	}
	return (*ecs.Entity)(v.at), nil
}

// Entities returns the references in a list or an array.
func (v Value) Entities() ([]ecs.Entity, error) {
	if v.end.Of == nil || v.end.Of.Form != "entity" {
		return nil, v.wrongType("entities")
	}
	first, n := items(v.end, v.at)
	return unsafe.Slice((*ecs.Entity)(first), n), nil
}

// MakeEntities is SetLen for references, and returns those to write. On a lenient path, they may be fewer than n.
func (v Value) MakeEntities(n int) ([]ecs.Entity, error) {
	if _, err := v.Entities(); err != nil {
		return nil, err
	}
	if err := v.SetLen(n); err != nil {
		return nil, err
	}
	all, err := v.Entities()
	clear(all)
	return all[:min(n, len(all))], err
}

func items(l *codec.Layout, at unsafe.Pointer) (first unsafe.Pointer, n int) {
	if l.Form == "array" {
		return at, l.Len
	}
	return (*list)(at).first, (*list)(at).len
}

// Len returns the length of a list, an array or a map.
func (v Value) Len() (int, error) {
	if v.end.Of == nil {
		return 0, v.wrongType("a list")
	}
	_, n := items(v.end, v.at)
	return n, nil
}

// SetLen cuts a list or a map, or gives a list more items, which have their defaults.
func (v Value) SetLen(n int) error {
	was, err := v.Len()
	switch {
	case err != nil || n == was:
		return err
	case v.end.Form == "array":
		return v.forgive(v.fail(Range, " has %d items, not %d", was, n))
	case v.end.Form == "map" && (n < 0 || n > was):
		return v.fail(Type, " is a map, which grows when the value of a new key is set")
	case n < 0 || n > v.end.Len:
		if err := v.forgive(v.fail(Range, " would have %d items, above its limit %d", n, v.end.Len)); err != nil {
			return err
		}
		n = v.end.Len
	}
	l := reflect.NewAt(v.end.Go, v.at).Elem()
	l.Grow(max(n-was, 0))
	l.SetLen(n)
	for i := was; i < n; i++ {
		resetItem(v.end, l.Index(i))
	}
	return nil
}

// resetItem gives an item of a collection its default, and no memory in common with any other.
func resetItem(collection *codec.Layout, item reflect.Value) {
	item.SetZero()
	collection.Of.SetDefault(item.Addr().UnsafePointer())
}

// Text returns a string, or the name of an enum's value.
func (v Value) Text() (string, error) {
	switch v.end.Form {
	case "enum":
		return v.end.Names[read(v.end, v.at).whole], nil
	case "string":
		return *(*string)(v.at), nil
	}
	return "", v.wrongType("a string")
}

// SetText is the reverse of Text. It copies s.
func (v Value) SetText(s string) error {
	switch i := slices.Index(v.end.Names, s); {
	case v.end.Form == "string":
		return v.SetBytes(s)
	case v.end.Form != "enum":
		return v.wrongType("a string")
	case i < 0:
		err := v.forgive(v.fail(Range, " is %.200q, which is not in its enum %s", s, strings.Join(v.end.Names, "|")))
		if err == nil {
			v.end.SetNearestText(v.at, s)
		}
		return err
	default:
		return v.SetInt(int64(i))
	}
}

// Bytes returns an own encoding or a string.
func (v Value) Bytes() (string, error) {
	if v.end.Form != "opaque" && v.end.Form != "string" {
		return "", v.wrongType("bytes")
	}
	return *(*string)(v.at), nil
}

// SetBytes is the reverse of Bytes. It copies s.
func (v Value) SetBytes(s string) error {
	was, err := v.Bytes()
	if err != nil {
		return err
	}
	*(*string)(v.at) = strings.Clone(s)
	flaw := v.end.Flaw(v.at)
	if flaw == "" {
		return nil
	}
	err = v.forgive(v.fail(Range, "%s", flaw))
	switch {
	case err != nil:
		*(*string)(v.at) = was
	case v.end.Form == "string":
		v.end.SetNearestText(v.at, s)
	default:
		v.end.SetDefault(v.at) // part of an own encoding would mean nothing
	}
	return err
}
