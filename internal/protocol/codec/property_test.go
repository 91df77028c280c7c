package codec

import (
	"fmt"
	"math"
	"reflect"
	"strconv"
	"testing"
	"unsafe"

	"pgregory.net/rapid"

	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
)

func TestAnyValueSurvivesAndCompares(t *testing.T) {
	typ := mustDeclare[everything](t, "T")
	rapid.Check(t, func(t *rapid.T) {
		a, b := drawEverything(t), drawEverything(t)
		for _, f := range typ.Fields {
			if f.Name != "Stamp" || f.Check(unsafe.Pointer(a)) == nil { // a failed hook has its own test
				got, _ := trip(t, f, *a)
				if f.Zero(unsafe.Pointer(&got)); !reflect.DeepEqual(got, everything{}) {
					t.Fatalf("%s: Decode then Zero left %+v", f.Name, got)
				}
			}
			wa, _ := encode(f, a)
			wb, _ := encode(f, b)
			r := reader(wa.Bytes())
			if d := f.Compare(r, unsafe.Pointer(b), testRefs{}); (d == Same) != equalBits(wa, wb) || r.Pos() != wa.Len() {
				t.Fatalf("%s: %x against %x is %d, after %d of %d bits", f.Name, wa.Bytes(), wb.Bytes(), d, r.Pos(), wa.Len())
			}
		}
	})
}

func TestDecodeOverAnOldValue(t *testing.T) {
	typ := mustDeclare[everything](t, "T")
	rapid.Check(t, func(t *rapid.T) {
		got := drawEverything(t)
		for range 3 {
			sent := drawEverything(t)
			sent.Stamp.n %= 13
			for _, f := range typ.Fields {
				w, _ := encode(f, sent)
				f.Decode(reader(w.Bytes()), unsafe.Pointer(got), testRefs{})
				if again, _ := encode(f, got); !equalBits(w, again) || got.local != 7 {
					t.Fatalf("%s: %x was decoded as %x", f.Name, w.Bytes(), again.Bytes())
				}
			}
		}
	})
}

func TestOneChangedItemIsSeen(t *testing.T) {
	oneChangedItem[uint8](t, "")
	oneChangedItem[uint16](t, "")
	oneChangedItem[int16](t, "")
	oneChangedItem[int32](t, "")
	oneChangedItem[int32](t, ",min=-9,max=99")
}

func oneChangedItem[T uint8 | uint16 | int16 | int32](t *testing.T, tag string) {
	f := fieldOf[[]T](t, "len=40"+tag)
	list := make([]T, 37)
	w, _ := encode(f, &list)
	for i := range list {
		list[i] = 64
		r := reader(w.Bytes())
		if d := f.Compare(r, unsafe.Pointer(&list), nil); d != Far || r.Pos() != w.Len() {
			t.Errorf("%T%s: a change to item %d gave %d, after %d of %d bits", list, tag, i, d, r.Pos(), w.Len())
		}
		list[i] = 0
	}
}

func TestAnyGrid(t *testing.T) {
	t.Run("float32", rapid.MakeCheck(func(t *rapid.T) { anyGrid[float32](t, 1e6, 0x1p-23) }))
	t.Run("float64", rapid.MakeCheck(func(t *rapid.T) { anyGrid[float64](t, 1e13, 0x1p-50) }))
}

func anyGrid[T float32 | float64](t *rapid.T, limit int64, epsilon float64) {
	lo := rapid.Int64Range(-limit, limit-1).Draw(t, "min")
	hi := rapid.Int64Range(lo+1, limit).Draw(t, "max")
	step := rapid.Int64Range(1, hi-lo).Draw(t, "step")
	places := rapid.IntRange(0, 9).Draw(t, "places")
	text := func(units int64) string { return fmt.Sprintf("%de-%d", units, places) }
	value := func(units int64) T {
		v, _ := strconv.ParseFloat(text(units), 64)
		return T(v)
	}
	f := fieldOf[T](t, fmt.Sprintf("min=%s,max=%s,step=%s", text(lo), text(hi), text(step)))

	points := []int64{lo, hi}
	if units := rapid.Int64Range(lo, hi).Draw(t, "point"); lo <= 0 && hi >= 0 {
		points = append(points, 0, units/step*step)
	} else {
		points = append(points, lo+(units-lo)/step*step)
	}
	for _, units := range points {
		if got, clamped := trip(t, f, value(units)); got != value(units) || clamped {
			t.Fatalf("%s arrived as %v (clamped: %t)", text(units), got, clamped)
		}
	}
	v := T(rapid.Float64Range(float64(value(lo)), float64(value(hi))).Draw(t, "v"))
	bound := float64(value(step))/2 + 2*epsilon*float64(value(max(hi, -lo)))
	if got, clamped := trip(t, f, v); math.Abs(float64(got)-float64(v)) > bound || clamped {
		t.Fatalf("%v arrived as %v (clamped: %t)", v, got, clamped)
	}
}

func TestTurnsStayWithinTheirStep(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		step := math.Pow(10, rapid.Float64Range(-5, 0).Draw(t, "step"))
		a := float32(rapid.Float64Range(-10, 10).Draw(t, "angle"))
		if got, _ := trip(t, fieldOf[float32](t, fmt.Sprint("angle,step=", step)), a); math.Abs(geom.WrapAngle(float64(got)-float64(a))) > step/2+2e-7 {
			t.Fatalf("%v arrived as %v", a, got)
		}
		// Parts that nearly tie for largest are the hard case.
		part := rapid.OneOf(rapid.Float64Range(-1, 1), rapid.Float64Range(1-step, 1), rapid.Float64Range(-1, step-1))
		q := geom.Quat{X: part.Draw(t, "x"), Y: part.Draw(t, "y"), Z: part.Draw(t, "z"), W: part.Draw(t, "w")}.Unit()
		if got, _ := trip(t, fieldOf[geom.Quat](t, fmt.Sprint("step=", step)), q); got.AngleTo(q) > step || got.W < 0 {
			t.Fatalf("%v arrived as %v, %v away", q, got, got.AngleTo(q))
		}
	})
}

func sample() *everything {
	return &everything{
		Above: 12, Stance: "roam", Ore: 12.5, Heading: 1, Turn: geom.Yaw(2), Name: "Calidris", Bytes: []byte("some loose bytes"),
		Counts: []uint16{1, 2, 3}, Words: []string{"a", "bc"}, Items: []item{{1, 20, "fuel"}, {2, -3, ""}},
		Target: testRefs{}.Entity(70000), Stamp: stamp{300},
	}
}

func TestSteadyStateDoesNotAllocate(t *testing.T) {
	typ := mustDeclare[everything](t, "T")
	v, got, blank := unsafe.Pointer(sample()), unsafe.Pointer(new(everything)), unsafe.Pointer(new(everything))
	var w bitio.Writer
	for _, f := range typ.Fields {
		run := func() {
			w.Reset()
			f.Encode(&w, v, testRefs{})
			var r bitio.Reader // must stay on the stack
			r.Reset(w.Bytes())
			second, third := r, r
			f.Decode(&r, got, testRefs{})
			f.Compare(&second, v, testRefs{})
			f.Skip(&third)
			f.Zero(blank)
		}
		// The race detector makes sync.Pool drop buffers at random, so the best run counts.
		allocs := math.Inf(1)
		for range 100 {
			allocs = min(allocs, testing.AllocsPerRun(1, run))
		}
		if allocs > 0 {
			t.Errorf("%s: %v allocations", f.Name, allocs)
		}
	}
}

// FuzzDecode checks that whatever decodes is within the declaration, and is the only encoding of its value.
func FuzzDecode(f *testing.F) {
	typ := mustDeclare[everything](f, "T")
	for i, field := range typ.Fields {
		w, _ := encode(field, sample())
		f.Add(uint8(i), w.Bytes())
	}
	f.Fuzz(func(t *testing.T, i uint8, in []byte) {
		field := typ.Fields[int(i)%len(typ.Fields)]
		skip, compare, r := reader(in), reader(in), reader(in)
		var v everything
		field.Skip(skip)
		field.Compare(compare, unsafe.Pointer(sample()), testRefs{})
		if field.Decode(r, unsafe.Pointer(&v), testRefs{}); r.Err() != nil {
			return
		}
		if skip.Pos() != r.Pos() || compare.Pos() != r.Pos() {
			t.Fatalf("%s: Decode read %d bits, Skip %d and Compare %d", field.Name, r.Pos(), skip.Pos(), compare.Pos())
		}
		var read bitio.Writer
		read.Copy(in, 0, r.Pos())
		if w, clamped := encode(field, &v); clamped || field.Name != "Stamp" && !equalBits(w, &read) {
			t.Fatalf("%s: %x decoded, and encodes as %x (clamped: %t)", field.Name, read.Bytes(), w.Bytes(), clamped)
		}
	})
}

func BenchmarkField(b *testing.B) {
	benchField(b, "uint8", "", uint8(7))
	benchField(b, "fixed", "min=0,max=5000,step=0.5", 1234.5)
	benchField(b, "quat", "", geom.Yaw(1))
	benchField(b, "string16", "len=32", "Calidris alpina!")
	benchField(b, "bytes1000", "len=1000", make([]byte, 1000))
	benchField(b, "ranged100", "len=100,min=0,max=999", make([]int32, 100))
	benchField(b, "structs100", "len=100", make([]padded, 100))
}

func benchField[T any](b *testing.B, name, tag string, v T) {
	f, p := fieldOf[T](b, tag), unsafe.Pointer(&v)
	w, _ := encode(f, &v)
	var r bitio.Reader
	b.Run(name+"/encode", func(b *testing.B) {
		for b.Loop() {
			w.Reset()
			f.Encode(w, p, nil)
		}
	})
	b.Run(name+"/decode", func(b *testing.B) {
		for b.Loop() {
			r.Reset(w.Bytes())
			f.Decode(&r, p, nil)
		}
	})
	b.Run(name+"/compare", func(b *testing.B) {
		for b.Loop() {
			r.Reset(w.Bytes())
			f.Compare(&r, p, nil)
		}
	})
}
