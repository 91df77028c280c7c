package wire

import (
	"fmt"
	"math"
	"reflect"
	"testing"
	"time"
	"unsafe"

	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
	"github.com/dunlin-net/dunlin/internal/protocol/codec"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/schema"
)

func TestPartsFollowScopes(t *testing.T) {
	f := gameFormat(t)
	equal(t, f.Scopes, []Scope{{"", codec.AnyBand}, {"owner", codec.AnyBand}, {"", 0}})
	var got []string
	for _, p := range f.Parts {
		text := fmt.Sprint(f.Types.Types[p.Type].Name, " in ", p.Scope, ":")
		for _, field := range p.Fields {
			text += " " + field.Name
		}
		got = append(got, text)
	}
	equal(t, got, []string{"cargo in 0: Kind Colour", "cargo in 1: Ore", "cargo in 2: Detail", "flying in 0:", "motion.Rotation in 0: Quat", "motion.Scale in 0: Factor"})
	for typ, want := range [][2]int{{0, 3}, {3, 4}, {4, 5}, {5, 6}, {6, 6}, {6, 6}} {
		first, end := f.PartsOf(typ)
		equal(t, [2]int{first, end}, want)
	}
	equal(t, f.PartIn(2), 2)
}

func TestBadFormatsAreRefused(t *testing.T) {
	for _, c := range []struct {
		rate       int
		tolerances []float64
		want       string
	}{
		{0, []float64{1}, "tick rate"},
		{MaxTickRate + 1, []float64{1}, "tick rate"},
		{20, nil, "0 bands"},
		{20, []float64{1, 2, 3, 4, 5, 6, 7, 8, 9}, "9 bands"},
		{20, []float64{0}, "tolerance"},
		{20, []float64{-1}, "tolerance"},
		{20, []float64{math.NaN()}, "tolerance"},
		{20, []float64{math.Inf(1)}, "tolerance"},
		{20, []float64{1, 1e9}, "band 1"},
		{20, []float64{1, 1e-9}, "band 1"},
	} {
		_, err := NewFormat(new(codec.Set), c.rate, c.tolerances)
		refused(t, err, c.want)
	}
}

func TestLimitOnScopes(t *testing.T) {
	withScopes := func(n int) error {
		var fields []reflect.StructField
		for i := range n {
			fields = append(fields, reflect.StructField{Name: fmt.Sprint("F", i), Type: reflect.TypeFor[bool](), Tag: reflect.StructTag(fmt.Sprintf(`net:"to=g%d"`, i))})
		}
		typ, err := codec.Declare("Wide", codec.Component, reflect.StructOf(fields))
		equal(t, err, nil)
		types, err := codec.NewSet(typ)
		equal(t, err, nil)
		_, err = NewFormat(types, 20, []float64{1})
		return err
	}
	equal(t, withScopes(MaxScopes-1), nil)
	refused(t, withScopes(MaxScopes), "Wide: the schema has more than 15 combinations")
}

func TestTimeOfATick(t *testing.T) {
	for _, rate := range []int{1, 30, MaxTickRate} {
		f := &Format{TickRate: rate}
		equal(t, f.Time(f.LastTick()), MaxSeconds*time.Second)
		equal(t, f.Time(int64(rate)+1), time.Second+time.Second/time.Duration(rate))
		equal(t, f.Ticks(2*time.Second), int64(2*rate))
		equal(t, f.Ticks(0), 1)
	}
}

func TestPoseCannotBeDeclared(t *testing.T) {
	_, err := WithPose(codec.SetOf(schema.Must(schema.Component[motion.Scale]())))
	refused(t, err, "motion.Scale replicates by itself")
}

func TestTypedMessages(t *testing.T) {
	f := gameFormat(t)
	typ, err := TypeOf(f.Types, reflect.TypeFor[order](), codec.Command)
	equal(t, err, nil)
	var w bitio.Writer
	WriteMessage(&w, f.Types, typ, unsafe.Pointer(&order{7}), nil)
	r := readerOf(&w)
	got, ok := f.ReadType(r, codec.Command)
	equal(t, []any{got, ok, r.Bits(8)}, []any{typ, true, uint64(7)})

	r = readerOf(&w)
	f.ReadType(r, codec.Event)
	refused(t, r.Err(), "no event with the number 4")
	_, err = TypeOf(f.Types, reflect.TypeFor[order](), codec.Event)
	refused(t, err, "no event of type wire.order")
}
