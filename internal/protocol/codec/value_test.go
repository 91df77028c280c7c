package codec

import (
	"math"
	"net/netip"
	"reflect"
	"strings"
	"testing"
	"time"
	"unsafe"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
)

var nonFinite = []float64{math.NaN(), math.Inf(1), math.Inf(-1)}

func exact[T any](t *testing.T, tag string, values ...T) {
	t.Helper()
	f := fieldOf[T](t, tag)
	for _, v := range values {
		if got, clamped := trip(t, f, v); clamped || !reflect.DeepEqual(got, v) {
			t.Errorf("%T %s: %v arrived as %v (clamped: %t)", v, tag, v, got, clamped)
		}
	}
}

func TestZeroEndsAndRightAnglesAreExact(t *testing.T) {
	exact(t, "", false, true)
	exact[int8](t, "", -128, 0, 127)
	exact[uint16](t, "", 0, 65535)
	exact[int32](t, "", math.MinInt32, -1, 0, math.MaxInt32)
	exact[int64](t, "", math.MinInt64, 0, math.MaxInt64)
	exact[uint64](t, "", 0, math.MaxUint64)
	exact[uint64](t, "min=0,max=0xffffffffffffffff", 0, math.MaxUint64)
	exact(t, "min=-3,max=9", -3, 0, 9)
	exact(t, "max=-3", -3, math.MinInt)
	exact(t, "min=4,max=4", 4)
	exact[uint8](t, "enum=a|b|c", 0, 2)
	exact(t, "enum=a|b|c", "a", "c")
	exact(t, "", 0, -math.MaxFloat64, math.SmallestNonzeroFloat64, 0.1)
	exact(t, "min=-1,max=1,step=0.1", -1, -0.7, 0, 0.1, 0.3, 1)
	exact[float32](t, "min=-1,max=1,step=0.1", -1, -0.7, 0, 0.1, 0.3, 1)
	exact(t, "min=-1,max=2,step=0.7", -1, -0.7, 0, 0.7, 1.4, 2)
	exact(t, "min=0.5,max=10,step=1", 0.5, 1.5, 9.5, 10)
	exact(t, "min=-10,max=-0.5,step=1", -10, -1, -0.5)
	exact(t, "min=0,max=1,step=1/3", 0, 1.0/3, 2.0/3, 1)
	exact(t, "min=-3.141592653589793,max=3.141592653589793,step=0.01", -math.Pi, 0, 3.14, math.Pi)
	exact(t, "min=-1e7,max=1e7,step=1e-3", geom.Vec2{X: -1e7, Y: 5712345.678})
	for _, tag := range []string{"angle", "angle,step=2", "angle,step=0.00001"} {
		exact(t, tag, 0, math.Pi/2, math.Pi, -math.Pi/2)
		exact[float32](t, tag, 0, math.Pi/2, math.Pi, -math.Pi/2)
	}
	exact(t, "len=4", "", "éé")
	exact(t, "len=2|3", nil, []string{"abc", ""})
	exact(t, "", ecs.Entity{}, testRefs{}.Entity(1), testRefs{}.Entity(math.MaxUint32))
	exact(t, "len=16", time.Date(2030, 1, 2, 3, 4, 5, 6, time.UTC))
	exact(t, "len=16", netip.Addr{}, netip.MustParseAddr("2001:db8::1"))
}

func TestAnglesWrap(t *testing.T) {
	f := fieldOf[float64](t, "angle")
	for in, want := range map[float64]float64{-math.Pi: math.Pi, 3 * math.Pi / 2: -math.Pi / 2, 2 * math.Pi: 0, -1e-9: 0, 200.5 * math.Pi: math.Pi / 2} {
		if got, clamped := trip(t, f, in); got != want || clamped {
			t.Errorf("%v arrived as %v (clamped: %t), want %v", in, got, clamped, want)
		}
	}
}

func TestRightAngleRotationsAreExact(t *testing.T) {
	f := fieldOf[geom.Quat](t, "")
	for i := range 64 {
		turn := func(axis geom.Vec3, quarters int) geom.Quat {
			return geom.AxisAngle(axis, float64(quarters&3)*math.Pi/2)
		}
		q := turn(geom.Vec3{X: 1}, i).Mul(turn(geom.Vec3{Y: 1}, i>>2)).Mul(turn(geom.Vec3{Z: 1}, i>>4))
		got, _ := trip(t, f, q)
		for _, v := range []float64{got.X, got.Y, got.Z, got.W} {
			if v = math.Abs(v); v != 0 && v != 0.5 && v != math.Sqrt2/2 && v != 1 || got.AngleTo(q) > 1e-14 {
				t.Fatalf("%v arrived as %v", q, got)
			}
		}
	}
	if got, clamped := trip(t, f, geom.Quat{}); got != (geom.Quat{W: 1}) || clamped {
		t.Errorf("the zero rotation arrived as %v (clamped: %t)", got, clamped)
	}
}

func clamps[T any](t *testing.T, tag string, v, want T, report string) {
	t.Helper()
	f := fieldOf[T](t, tag)
	if got, clamped := trip(t, f, v); !clamped || !reflect.DeepEqual(got, want) {
		t.Fatalf("%T %s: %v arrived as %v (clamped: %t), want %v", v, tag, v, got, clamped, want)
	}
	if got := f.Check(unsafe.Pointer(&v)).Error(); got != report {
		t.Errorf("reported %q, want %q", got, report)
	}
}

func TestOutOfRangeIsClampedAndReported(t *testing.T) {
	const ore = "min=0,max=5000,step=0.5"
	nan, inf := math.NaN(), math.Inf(1)
	clamps(t, ore, 5000.5, 5000, "T.V is 5000.5, above its maximum 5000")
	clamps(t, ore, -0.5, 0, "T.V is -0.5, below its minimum 0")
	clamps(t, ore, inf, 5000, "T.V is +Inf, not a finite number")
	clamps(t, ore, -inf, 0, "T.V is -Inf, not a finite number")
	clamps(t, "min=-9,max=9,step=1", nan, 0, "T.V is NaN, not a finite number")
	clamps(t, "min=-9,max=-2,step=1", nan, -2, "T.V is NaN, not a finite number")
	clamps(t, "", nan, 0, "T.V is NaN, not a finite number")
	clamps(t, "", float32(-inf), -math.MaxFloat32, "T.V is -Inf, not a finite number")
	clamps(t, "angle", inf, 0, "T.V is +Inf, not a finite number")
	clamps(t, "", geom.Quat{X: nan}, geom.Quat{W: 1}, "T.V is {NaN 0 0 0}, not a finite rotation")
	clamps(t, ore, geom.Vec2{X: 1, Y: 1e300}, geom.Vec2{X: 1, Y: 5000}, "T.V.Y is 1e+300, above its maximum 5000")
	clamps[uint8](t, "max=127", 128, 127, "T.V is 128, above its maximum 127")
	clamps[uint8](t, "min=5", 4, 5, "T.V is 4, below its minimum 5")
	clamps(t, "min=0,max=7", -1, 0, "T.V is -1, below its minimum 0")
	clamps[int64](t, "min=-1,max=7", math.MaxInt64, 7, "T.V is 9223372036854775807, above its maximum 7")
	clamps[int64](t, "min=1", math.MinInt64, 1, "T.V is -9223372036854775808, below its minimum 1")
	clamps(t, "enum=a|b|c", 3, 2, "T.V is 3, which is not in its enum a|b|c")
	clamps(t, "enum=a|b|c", "d", "a", `T.V is "d", which is not in its enum a|b|c`)
	clamps(t, "len=4", "aéé", "aé", "T.V has 5 bytes, above its limit 4")
	clamps(t, "len=9", "a\ufffd\xffc", "a\ufffd", "T.V is not valid UTF-8 at byte 4")
	clamps(t, "len=2", []byte{1, 2, 3}, []byte{1, 2}, "T.V has 3 items, above its limit 2")
	clamps(t, "len=2", []item{{}, {Count: 1001}}, []item{{}, {Count: 1000}}, "T.V[1].Count is 1001, above its maximum 1000")
}

func TestHookThatFailsArrivesAsZero(t *testing.T) {
	f := fieldOf[stamp](t, "len=2")
	for n, report := range map[uint64]string{13: "unlucky", 1 << 14: "it takes 3 bytes, above its limit 2"} {
		v, got := stamp{n}, stamp{5}
		w, clamped := encode(f, &v)
		r := reader(w.Bytes())
		if f.Decode(r, unsafe.Pointer(&got), nil); !clamped || r.Err() != nil || got.n != 0 {
			t.Errorf("%d arrived as %d (clamped: %t, error: %v)", n, got.n, clamped, r.Err())
		}
		if err := f.Check(unsafe.Pointer(&v)); err == nil || err.Error() != "T.V cannot be encoded: "+report {
			t.Errorf("%d: reported %v", n, err)
		}
	}
}

// careless has only the older hook methods, and trusts its input.
type careless struct{ b byte }

func (c *careless) MarshalBinary() ([]byte, error) { return []byte{c.b}, nil }

func (c *careless) UnmarshalBinary(b []byte) error {
	c.b = b[0]
	return nil
}

func refuses[T any](t *testing.T, tag, want string, write func(*bitio.Writer)) {
	t.Helper()
	var w bitio.Writer
	var v T
	write(&w)
	r := reader(w.Bytes())
	if fieldOf[T](t, tag).Decode(r, unsafe.Pointer(&v), testRefs{}); r.Err() == nil || !strings.HasPrefix(r.Err().Error(), "T.V: "+want) {
		t.Errorf("%T %s: error is %v, want %s", v, tag, r.Err(), want)
	}
	if v := reflect.ValueOf(v); v.Kind() == reflect.Slice && v.Cap() > w.Len() {
		t.Errorf("%d bits of input made room for %d items", w.Len(), v.Cap())
	}
}

func TestDecodeRefusesWhatIsNotDeclared(t *testing.T) {
	word := func(v uint64) func(*bitio.Writer) { return func(w *bitio.Writer) { w.Bits(v, 64) } }
	exact(t, "len=1", careless{9})
	refuses[int](t, "min=1,max=5", "value is not a valid int from 1 to 5", word(5))
	refuses[uint8](t, "enum=a|b|c", "value is not a valid enum a|b|c", word(3))
	refuses[string](t, "enum=a|b|c", "value is not a valid enum a|b|c", word(3))
	refuses[int32](t, "", "value is not a valid varint", func(w *bitio.Writer) { w.Int(math.MinInt32-1, 7) })
	refuses[float64](t, "min=0,max=1,step=0.1", "value is not a valid float64 from 0 to 1 in steps of 0.1", word(11))
	refuses[float64](t, "", "value is not a valid finite float64", word(math.Float64bits(math.NaN())))
	refuses[float32](t, "", "value is not a valid finite float32", word(0x7f800000))
	refuses[geom.Quat](t, "", "value is not a valid rotation", word(math.MaxUint64))
	refuses[geom.Quat](t, "", "value is not a valid rotation", word(0))
	refuses[ecs.Entity](t, "", "entity id 4294967296", func(w *bitio.Writer) { w.Uint(1<<32, IDBits) })
	refuses[string](t, "len=2", "length 3 is above its limit 2", func(w *bitio.Writer) { w.Blob([]byte("abc")) })
	refuses[string](t, "len=2", "text is not valid UTF-8", func(w *bitio.Writer) { w.Blob([]byte{0xff}) })
	refuses[[]int](t, "len=50000", "input ends too soon", func(w *bitio.Writer) { w.Uint(50000, 3) })
	refuses[[]item](t, "len=2", "item 0: Kind: value is not a valid enum", func(w *bitio.Writer) { w.Uint(1, 3); w.Bits(3, 64) })
	refuses[stamp](t, "len=2", "not a stamp", func(w *bitio.Writer) { w.Bool(true); w.Blob([]byte{13}) })
	refuses[careless](t, "len=2", "UnmarshalBinary panicked", func(w *bitio.Writer) { w.Bool(true); w.Blob(nil) })
}

func compares[T any](t *testing.T, tag string, sent, live T, want Diff) {
	t.Helper()
	f := fieldOf[T](t, tag)
	w, _ := encode(f, &sent)
	if got := f.Compare(reader(w.Bytes()), unsafe.Pointer(&live), testRefs{}); got != want {
		t.Errorf("%s: %v against %v is %d, want %d", tag, live, sent, got, want)
	}
}

func TestTolerance(t *testing.T) {
	const tag = "min=0,max=100,step=1,tolerance=3"
	compares(t, tag, 10, 10.4, Same)
	compares(t, tag, 10, 13.0, Close)
	compares(t, tag, 10.4, 13.1, Far) // measured from what the other side holds
	compares(t, tag, 10, math.NaN(), Far)
	compares(t, "min=0,max=100,step=1", 10, 10.6, Far)
	compares(t, "tolerance=0.5", 1, 1.5, Close)
	compares(t, "tolerance=0.5", 1, 0.4, Far)
	compares(t, "angle,tolerance=0.1", 3.1, -3.1, Close)
	compares(t, "angle,tolerance=0.1", 3.1, -3.0, Far)
	compares(t, "tolerance=0.1", geom.Quat{}, geom.Yaw(0.09), Close)
	compares(t, "tolerance=0.1", geom.Quat{}, geom.Yaw(0.11), Far)
	compares(t, "", geom.Yaw(1), geom.Yaw(1+2*math.Pi), Same)
	compares(t, tag+",len=3", []float64{1, 2, 3}, []float64{1, 4, 3}, Close)
	compares(t, tag+",len=3", []float64{1, 2, 3}, []float64{1, 4, 9}, Far)
	compares(t, tag+",len=3", []float64{1, 2, 3}, []float64{1, 2}, Far)
}

func TestLocalFieldsAreLeftAlone(t *testing.T) {
	type part struct {
		Sent  uint8
		Local uint8 `net:"-"`
	}
	f := fieldOf[[1]part](t, "")
	w, _ := encode(f, &[1]part{{1, 2}})
	got := [1]part{{8, 9}}
	if f.Decode(reader(w.Bytes()), unsafe.Pointer(&got), nil); w.Len() != 8 || got[0] != (part{1, 9}) {
		t.Errorf("%d bits decoded as %v", w.Len(), got)
	}
	if f.Zero(unsafe.Pointer(&got)); got[0] != (part{0, 9}) {
		t.Errorf("Zero left %v", got)
	}
}
