// Package codec turns declared Go types into tables that encode, decode and compare their values.
// Reflection builds the tables; after that, values are reached by offset.
// docs/reference/wire-values.md gives the format.
package codec

import (
	"fmt"
	"reflect"
	"unsafe"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
)

// Refs translates entity references to and from network ids.
// It is never asked about the zero Entity or id 0, and a nil Refs resolves nothing.
type Refs interface {
	// NetID returns the id of an entity, or 0 if it has none.
	NetID(ecs.Entity) uint32
	// Entity returns the entity that has an id, or the zero Entity.
	Entity(id uint32) ecs.Entity
}

// RefTracker is a Refs that wants to know where Decode has put each reference.
type RefTracker interface {
	Refs
	// Track is called once the entity that has an id, or the zero Entity, is in its place. Within a map, that is not where it stays.
	Track(id uint32, place *ecs.Entity)
}

// Kind says what a type is declared as.
type Kind uint8

// The kinds of declaration.
const (
	Component Kind = iota
	Shared
	Command
	Event
	Input
)

var kindNames = [...]string{Component: "component", Shared: "shared", Command: "command", Event: "event", Input: "input"}

// String returns the word for k in a description.
func (k Kind) String() string { return kindNames[k] }

// upward reports whether it is the client that sends such values.
func (k Kind) upward() bool { return k == Command || k == Input }

// Diff says how far a live value is from an encoded one. Greater is farther.
type Diff uint8

// The results of Field.Compare.
const (
	Same  Diff = iota // it would encode identically
	Close             // it differs, but only in floats within their tolerance
	Far
)

// AnyBand is the Band of a field that every network band carries.
const AnyBand = 255

// Type is one declared type. It never changes, so it is safe to share.
type Type struct {
	Names
	Kind    Kind
	Go      reflect.Type // nil when parsed from a description
	Fields  []*Field     // top-level, in order; none for a tag
	Flat    bool         // no field holds a pointer, reference or hook: equal memory implies equal encoding
	HasRefs bool         // some field can hold an entity reference
	MaxBits int          // the sum over Fields
	Differs bool         // it is adapted, and the two sides do not have the very same values

	// lacking are the fields of an adapted type that only the client has.
	lacking []*node
}

// Field is a top-level field: the unit that is sent, or withheld, as a whole.
// It never changes, so it is safe to share.
//
// In its methods, base points at the value that holds the field. Only Skip works on a parsed type,
// and Compare does not work on an adapted one.
type Field struct {
	Names
	To      string // its audience: "" for everyone, "owner", "team" or the name of a group
	Band    int    // the farthest network band that carries it, from 0 to 7, or AnyBand
	MaxBits int    // the size of its longest encoding; the shortest is at least one bit
	HasRefs bool   // it can hold an entity reference
	// HasItems says that it is or holds a list, an array or a map, and HasMap that one of those is a map.
	HasItems, HasMap bool

	path  string // Type.Field
	value *node
}

// Encode writes the field. A value outside the declaration is clamped, never wrapped, and reported.
func (f *Field) Encode(w *bitio.Writer, base unsafe.Pointer, refs Refs) (clamped bool) {
	return f.value.encode(w, f.value.in(base), refs)
}

// Decode reads the field, in place: it overwrites a slice's elements, and keeps an equal string.
// Anything outside the declaration fails r, and may leave the field partly overwritten.
func (f *Field) Decode(r *bitio.Reader, base unsafe.Pointer, refs Refs) {
	if r.Err() == nil {
		f.value.decode(r, f.value.in(base), refs)
		r.Explain(f.path)
	}
}

// Compare reads all of one value that Encode wrote, and says how far the live one is from it.
func (f *Field) Compare(r *bitio.Reader, base unsafe.Pointer, refs Refs) Diff {
	d := f.value.compare(r, f.value.in(base), refs)
	if r.Err() != nil {
		return Far
	}
	return d
}

// Skip passes over one encoded value. It checks lengths, but not what lies within them.
func (f *Field) Skip(r *bitio.Reader) {
	if r.Err() == nil {
		f.value.skip(r)
		r.Explain(f.path)
	}
}

// Zero sets what Decode can write to Go's zero value.
func (f *Field) Zero(base unsafe.Pointer) { f.value.zero(f.value.in(base)) }

// Check returns an error that names the first value that Encode would clamp, or nil.
func (f *Field) Check(base unsafe.Pointer) error {
	if flaw := f.value.check(f.value.in(base)); flaw != "" {
		return fmt.Errorf("%s%s", f.path, flaw)
	}
	return nil
}
