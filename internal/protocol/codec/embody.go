package codec

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"unsafe"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
)

// Embody makes up a Go type for each type that has none, so that a parsed set encodes and decodes as a
// declared one does. A type that is described just as one of likely takes that one's Go type.
// It changes the set and its fields in place, so it must come before they are shared.
//
// Reflection never frees a type, but makes an equal one only once.
func (s *Set) Embody(likely ...*Type) {
	for i, t := range s.Types {
		if t.Go != nil {
			continue
		}
		if at := slices.IndexFunc(likely, t.equals); at >= 0 {
			t.Go = likely[at].Go
			for k, f := range t.Fields {
				f.value = likely[at].Fields[k].value
			}
		} else {
			// The mark tells apart two types of one shape, as a world must.
			mark := reflect.StructField{Name: "Mark", Type: reflect.TypeFor[struct{}](), Tag: reflect.StructTag(fmt.Sprintf("name:%q", t.Name))}
			values := make([]*node, len(t.Fields))
			for k, f := range t.Fields {
				values[k] = f.value
			}
			t.Go = structOf(values, mark)
		}
		s.index[t.Go] = i
	}
}

func (t *Type) equals(other *Type) bool {
	return bytes.Equal((&Set{Types: []*Type{t}}).Describe(), (&Set{Types: []*Type{other}}).Describe())
}

// structOf embodies some values as the last fields of a struct. Their own names need not be Go's.
func structOf(values []*node, fields ...reflect.StructField) reflect.Type {
	first := len(fields)
	for i, n := range values {
		n.embody()
		fields = append(fields, reflect.StructField{Name: fmt.Sprint("F", i), Type: n.goType})
	}
	t := reflect.StructOf(fields)
	for i, n := range values {
		n.offset = t.Field(first + i).Offset
	}
	return t
}

func (n *node) embody() {
	if n.Of != nil {
		n.Of.embody()
	}
	n.goType = n.chooseGoType()
	n.size = n.goType.Size()
	n.minBits, n.maxBits = 0, 0
	_ = n.prepare() // it passed when parsed, and now takes in the Go type
}

func (n *node) chooseGoType() reflect.Type {
	switch n.op {
	case opBool:
		return reflect.TypeFor[bool]()
	case opInt:
		return n.ints.narrowest()
	case opFloat, opFixed, opAngle:
		if n.Bits == 32 { // which no angle has
			return reflect.TypeFor[float32]()
		}
		return reflect.TypeFor[float64]()
	case opQuat:
		return reflect.TypeFor[geom.Quat]()
	case opEntity:
		return reflect.TypeFor[ecs.Entity]()
	case opString:
		return reflect.TypeFor[string]()
	case opHook:
		return reflect.TypeFor[opaque]()
	case opList:
		return reflect.SliceOf(n.Of.goType)
	case opArray:
		return reflect.ArrayOf(n.Len, n.Of.goType)
	}
	return structOf(n.Fields)
}

// narrowest returns the smallest integer type that holds the range.
func (g *intRange) narrowest() reflect.Type {
	types, top := [...]any{uint8(0), uint16(0), uint32(0), uint64(0)}, g.min+g.span
	if g.negative { // twice the farther end leaves a bit for the sign
		types, top = [...]any{int8(0), int16(0), int32(0), int64(0)}, 2*uint64(max(^int64(g.min), int64(top)))
	}
	i := slices.IndexFunc([]uint64{math.MaxUint8, math.MaxUint16, math.MaxUint32, math.MaxUint64}, func(most uint64) bool { return top <= most })
	return reflect.TypeOf(types[i])
}

// opaque holds an own encoding as it came. It is a string so that a shared value may have one.
// Empty stands for the zero value of the sender's type, which may have no encoding of that length.
type opaque string

// errZero has a hook sent as its type's zero value, which is no flaw.
var errZero = errors.New("the zero value")

// AppendBinary implements encoding.BinaryAppender.
func (o *opaque) AppendBinary(b []byte) ([]byte, error) {
	if *o == "" {
		return b, errZero
	}
	return append(b, *o...), nil
}

// UnmarshalBinary implements encoding.BinaryUnmarshaler.
func (o *opaque) UnmarshalBinary(b []byte) error {
	if string(*o) != string(b) {
		*o = opaque(b)
	}
	return nil
}

// Layout says where a value and its parts lie in memory, for code that goes by their names.
// It never changes, so it is safe to share.
type Layout struct {
	// Was are its former names.
	Name string
	Was  []string
	// Form is the value's type in a description. A rotation is a "struct" of four that are "float".
	// A "map" lies in memory as a "list" does, of structs with a Key and a Value.
	Form   string
	Go     reflect.Type
	Offset uintptr
	// Len is the most items of a list or an array, and Names those of an enum.
	Len    int
	Names  []string
	Of     *Layout
	Fields []*Layout

	node *node
}

// Layout returns that of a type with a Go type, as a struct of its fields.
func (t *Type) Layout() *Layout {
	l := &Layout{Name: t.Name, Was: t.Was, Form: "struct", Go: t.Go}
	for _, f := range t.Fields {
		l.Fields = append(l.Fields, f.value.layout())
	}
	return l
}

func (n *node) layout() *Layout {
	l := &Layout{Name: n.Name, Was: n.Was, Form: n.Type, Go: n.goType, Offset: n.offset, Len: n.Len, Names: n.Enum, node: n}
	if n.Of != nil {
		l.Of = n.Of.layout()
	}
	for _, f := range n.Fields {
		l.Fields = append(l.Fields, f.layout())
	}
	if n.op == opQuat {
		l.Form = "struct"
		for f := range n.goType.Fields() {
			part := node{Names: Names{Name: f.Name}, form: form{Type: "float", Bits: 64}, op: opFloat, goType: f.Type, offset: f.Offset, size: f.Type.Size()}
			l.Fields = append(l.Fields, part.layout())
		}
	}
	return l
}

// Flaw returns "" if the field or item at p is within its declaration, or else the rest of
// a sentence that starts with its name.
func (l *Layout) Flaw(p unsafe.Pointer) string { return l.node.check(p) }

// String describes a field or an item for people, as in "int from 0 to 9".
func (l *Layout) String() string { return l.node.String() }

// SetDefault gives the field or item at p the value that it has where a sender lacks it.
func (l *Layout) SetDefault(p unsafe.Pointer) {
	var w bitio.Writer
	l.node.writeDefault(&w)
	l.readBack(&w, p)
}

// SetNearestInt gives the number at p the declared value that is nearest to some bits, which are in two's complement if signed is set.
func (l *Layout) SetNearestInt(p unsafe.Pointer, bits uint64, signed bool) {
	l.setNearest(p, integer(bits, signed), false)
}

// SetNearestFloat is SetNearestInt for any finite number.
func (l *Layout) SetNearestFloat(p unsafe.Pointer, v float64) { l.setNearest(p, fraction(v), false) }

// SetNearestText gives the string at p as much of a text as fits, or the enum at p that name, or else its first.
func (l *Layout) SetNearestText(p unsafe.Pointer, text string) {
	l.setNearest(p, scalar{text: text}, true)
}

func (l *Layout) setNearest(p unsafe.Pointer, v scalar, named bool) {
	var w bitio.Writer
	l.node.writeScalar(&w, v, named)
	l.readBack(&w, p)
}

func (l *Layout) readBack(w *bitio.Writer, p unsafe.Pointer) {
	var r bitio.Reader
	r.Open(w.Span(0))
	l.node.decode(&r, p, nil)
}
