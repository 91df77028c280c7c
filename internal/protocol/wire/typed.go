package wire

import (
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
	"github.com/dunlin-net/dunlin/internal/protocol/codec"
	"github.com/dunlin-net/dunlin/motion"
)

// WithPose returns a game's types together with the pose components that travel as ordinary ones.
func WithPose(types *codec.Set) (*codec.Set, error) {
	for _, t := range []reflect.Type{reflect.TypeFor[motion.Position](), reflect.TypeFor[motion.Heading](), reflect.TypeFor[motion.Rotation](), reflect.TypeFor[motion.Scale]()} {
		if _, declared := types.Of(t); declared {
			return nil, fmt.Errorf("schema: %v replicates by itself, so leave it out", t)
		}
	}
	all := slices.Clone(types.Types)
	for _, t := range []reflect.Type{reflect.TypeFor[motion.Rotation](), reflect.TypeFor[motion.Scale]()} {
		declared, err := codec.Declare(t.String(), codec.Component, t)
		if err != nil {
			return nil, err
		}
		all = append(all, declared)
	}
	return codec.NewSet(all...)
}

// TypeOf returns the index of a Go type, or an error if it was not declared with the given kind.
func TypeOf(types *codec.Set, t reflect.Type, kind codec.Kind) (int, error) {
	if i, ok := types.Of(t); ok && types.Types[i].Kind == kind {
		return i, nil
	}
	return 0, fmt.Errorf("the schema has no %s of type %v", kind, t)
}

// typeOrder is the code order of a type's index.
const typeOrder = 3

// WriteMessage appends a command or an event: its type, then its fields.
func WriteMessage(w *bitio.Writer, types *codec.Set, typ int, value unsafe.Pointer, refs codec.Refs) (clamped bool) {
	w.Uint(uint64(typ), typeOrder)
	for _, field := range types.Types[typ].Fields {
		clamped = field.Encode(w, value, refs) || clamped
	}
	return clamped
}

// ReadType reads the type that starts a command or an event. ok is false if the reader has failed.
func (f *Format) ReadType(r *bitio.Reader, kind codec.Kind) (typ int, ok bool) {
	i := r.Uint(typeOrder)
	if i >= uint64(len(f.Types.Types)) || f.Types.Types[i].Kind != kind {
		r.Fail(fmt.Errorf("the schema has no %s with the number %d", kind, i))
	}
	return int(i), r.Err() == nil
}

// AppendCommand writes the message for a command of one of the server's types. Its last bit says whether a value had to be clamped.
func AppendCommand(w *bitio.Writer, types *codec.Set, typ int, value unsafe.Pointer, refs codec.Refs) {
	w.Bits(uint64(CommandMessage), 8)
	w.Bool(WriteMessage(w, types, typ, value, refs))
}

// AppendUnknownCommand writes the message for a command that the server's types lack, so that it is refused in its turn.
func AppendUnknownCommand(w *bitio.Writer, types *codec.Set, name string) {
	w.Bits(uint64(CommandMessage), 8)
	w.Uint(uint64(len(types.Types)), typeOrder)
	w.Blob([]byte(name))
}

// ReadCommandType is ReadType for a command, which may be one that the server lacks.
func (f *Format) ReadCommandType(r *bitio.Reader) (typ int, ok bool) {
	if ahead := *r; ahead.Uint(typeOrder) == uint64(len(f.Types.Types)) {
		r.Fail(fmt.Errorf("the server has no command %q", ahead.Blob(nil, codec.MaxName)))
	}
	return f.ReadType(r, codec.Command)
}
