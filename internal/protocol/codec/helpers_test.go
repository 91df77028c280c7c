package codec

import (
	"encoding/binary"
	"errors"
	"fmt"
	"reflect"
	"unsafe"

	"pgregory.net/rapid"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
)

// failer is what testing.T and rapid.T have in common.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

// testRefs gives every id an entity, with no world behind it.
type testRefs struct{}

func (testRefs) NetID(e ecs.Entity) uint32 { return (*[2]uint32)(unsafe.Pointer(&e))[0] }

func (testRefs) Entity(id uint32) ecs.Entity {
	return *(*ecs.Entity)(unsafe.Pointer(&[2]uint32{id, 1}))
}

// stamp has its own encoding, which fails for 13.
type stamp struct{ n uint64 }

func (s stamp) AppendBinary(b []byte) ([]byte, error) {
	if s.n == 13 {
		return nil, errors.New("unlucky")
	}
	return binary.AppendUvarint(b, s.n), nil
}

func (s *stamp) UnmarshalBinary(b []byte) error {
	n, size := binary.Uvarint(b)
	if size <= 0 || n == 13 {
		return errors.New("not a stamp")
	}
	s.n = n
	return nil
}

type item struct {
	Kind  uint8  `net:"enum=ore|fuel|food"`
	Count int    `net:"min=-5,max=1000"`
	Label string `net:"len=6"`
}

type padded struct {
	A uint16
	B uint8
}

type inner struct {
	Promoted int16 `net:"to=team"`
}

// everything has a field for each encoding.
type everything struct {
	On bool
	inner
	U8      uint8
	I32     int32
	U64     uint64
	I64     int64
	Above   uint32    `net:"min=10"`
	Whole   int64     `net:"min=-9223372036854775808,max=9223372036854775807"`
	Stance  string    `net:"enum=hold|roam|flee,band=medium"`
	Raw32   float32   `net:"tolerance=0.5"`
	Raw64   float64   `net:"to=owner,band=0"`
	Ore     float64   `net:"min=0,max=5000,step=0.1,tolerance=2"`
	Lean    float32   `net:"min=-1,max=1,step=0.3"`
	Heading float64   `net:"angle,tolerance=0.1"`
	Pitch   float32   `net:"angle,step=0.1"`
	At      geom.Vec3 `net:"min=-100,max=100,step=1/64"`
	Turn    geom.Quat `net:"tolerance=0.05"`
	Name    string    `net:"len=12"`
	Bytes   []byte    `net:"len=20"`
	Counts  []uint16  `net:"len=9"`
	Slots   [11]int16 `net:"min=-100,max=100"`
	Grid    [2][3]byte
	Packed  []struct{ A, B uint16 } `net:"len=3"`
	Padded  []padded                `net:"len=3"`
	Words   []string                `net:"len=3|4"`
	Items   []item                  `net:"len=4"`
	Target  ecs.Entity
	Escorts []ecs.Entity `net:"len=5"`
	Stamp   stamp        `net:"len=4"`
	local   int          `net:"-"`
}

func drawEverything(t *rapid.T) *everything {
	near := func(limit float64) float64 {
		return rapid.OneOf(rapid.Float64Range(-limit, limit), rapid.Map(rapid.Uint64(), func(bits uint64) float64 {
			return *(*float64)(unsafe.Pointer(&bits))
		}), rapid.SampledFrom(nonFinite)).Draw(t, "float")
	}
	text := rapid.OneOf(rapid.StringN(0, 8, -1), rapid.Map(rapid.SliceOfN(rapid.Byte(), 0, 8), func(b []byte) string { return string(b) }))
	entity := rapid.Map(rapid.Uint32(), func(id uint32) ecs.Entity {
		if id == 0 {
			return ecs.Entity{}
		}
		return testRefs{}.Entity(id)
	})
	return &everything{
		On: draw[bool](t), inner: draw[inner](t), U8: draw[uint8](t), I32: draw[int32](t), U64: draw[uint64](t),
		I64: draw[int64](t), Above: draw[uint32](t), Whole: draw[int64](t),
		Stance: rapid.SampledFrom([]string{"hold", "roam", "flee", "dance"}).Draw(t, "stance"),
		Raw32:  float32(near(9)), Raw64: near(9), Ore: near(6000), Lean: float32(near(1.2)),
		Heading: near(20), Pitch: float32(near(20)),
		At:   geom.Vec3{X: near(110), Y: near(110), Z: near(110)},
		Turn: geom.Quat{X: near(1), Y: near(1), Z: near(1), W: near(1)},
		Name: text.Draw(t, "name"), Bytes: rapid.SliceOfN(rapid.Byte(), 0, 24).Draw(t, "bytes"),
		Counts: draw[[]uint16](t), Slots: draw[[11]int16](t), Grid: draw[[2][3]byte](t),
		Packed: draw[[]struct{ A, B uint16 }](t), Padded: draw[[]padded](t),
		Words: rapid.SliceOfN(text, 0, 4).Draw(t, "words"), Items: draw[[]item](t),
		Target: entity.Draw(t, "target"), Escorts: rapid.SliceOfN(entity, 0, 6).Draw(t, "escorts"),
		Stamp: stamp{draw[uint64](t)}, local: 7,
	}
}

func draw[T any](t *rapid.T) T { return rapid.Make[T]().Draw(t, "value") }

func mustDeclare[T any](t failer, name string) *Type {
	t.Helper()
	typ, err := Declare(name, Component, reflect.TypeFor[T]())
	if err != nil {
		t.Fatalf("%v", err)
	}
	return typ
}

func mustSet(t failer, types ...*Type) *Set {
	t.Helper()
	s, err := NewSet(types...)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return s
}

// holder returns a struct whose only field, V, is a T with a net tag.
func holder[T any](tag string) reflect.Type {
	return reflect.StructOf([]reflect.StructField{{Name: "V", Type: reflect.TypeFor[T](), Tag: reflect.StructTag(fmt.Sprintf("net:%q", tag))}})
}

// fieldOf returns the field T.V, whose base is a pointer to a T.
func fieldOf[T any](t failer, tag string) *Field {
	t.Helper()
	typ, err := Declare("T", Component, holder[T](tag))
	if err != nil {
		t.Fatalf("%v", err)
	}
	return typ.Fields[0]
}

func reader(b []byte) *bitio.Reader {
	var r bitio.Reader
	r.Reset(b)
	return &r
}

func encode[T any](f *Field, v *T) (w *bitio.Writer, clamped bool) {
	w = new(bitio.Writer)
	return w, f.Encode(w, unsafe.Pointer(v), testRefs{})
}

// trip sends one field of v and returns what arrives, after checking all that must hold of any value.
func trip[T any](t failer, f *Field, v T) (got T, clamped bool) {
	t.Helper()
	w, clamped := encode(f, &v)
	if w.Len() < 1 || w.Len() > f.MaxBits {
		t.Fatalf("%s took %d bits, and MaxBits is %d", f.Name, w.Len(), f.MaxBits)
	}
	if err := f.Check(unsafe.Pointer(&v)); clamped != (err != nil) {
		t.Fatalf("%s: clamped is %t, but Check says %v", f.Name, clamped, err)
	}
	for name, read := range map[string]func(*bitio.Reader){
		"Decode": func(r *bitio.Reader) { f.Decode(r, unsafe.Pointer(&got), testRefs{}) },
		"Skip":   f.Skip,
		"Compare": func(r *bitio.Reader) {
			if f.Compare(r, unsafe.Pointer(&v), testRefs{}) != Same {
				r.Fail(errors.New("differs from itself"))
			}
		},
	} {
		r := reader(w.Bytes())
		if read(r); r.Err() != nil || r.Pos() != w.Len() {
			t.Fatalf("%s of %s read %d of %d bits (error: %v)", name, f.Name, r.Pos(), w.Len(), r.Err())
		}
	}
	if again, clamped := encode(f, &got); clamped || !equalBits(again, w) {
		t.Fatalf("%s: %v went as %x and arrived as %v, which goes as %x (clamped: %t)", f.Name, v, w.Bytes(), got, again.Bytes(), clamped)
	}
	return got, clamped
}

func equalBits(a, b *bitio.Writer) bool {
	return a.Len() == b.Len() && string(a.Bytes()) == string(b.Bytes())
}
