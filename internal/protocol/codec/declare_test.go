package codec

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
)

type tree struct {
	Kids []tree `net:"len=2"`
}

func tagged(tag reflect.StructTag) reflect.Type {
	return reflect.StructOf([]reflect.StructField{{Name: "V", Type: reflect.TypeFor[int](), Tag: tag}})
}

func wide(fields int) reflect.Type {
	list := make([]reflect.StructField, fields)
	for i := range list {
		list[i] = reflect.StructField{Name: fmt.Sprint("F", i), Type: reflect.TypeFor[bool]()}
	}
	return reflect.StructOf(list)
}

func deep(levels int) reflect.Type {
	t := reflect.TypeFor[bool]()
	for range levels - 1 {
		t = reflect.ArrayOf(1, t)
	}
	return t
}

func TestBadDeclarationNamesTheField(t *testing.T) {
	type twice struct {
		inner
		Promoted bool
	}
	type large struct{ A, B [600000]byte }
	for _, c := range []struct {
		goType reflect.Type
		want   string
	}{
		{holder[int]("mxa=3"), `T.V: unknown key "mxa"`},
		{holder[int]("-,min=3"), `T.V: unknown key "-"`},
		{holder[int]("min=1,min=2"), "T.V: min is given twice"},
		{holder[int]("to="), "T.V: to needs a value"},
		{holder[int]("min=one"), "T.V: min=one is not a number"},
		{holder[int]("min=5,max=3"), "T.V: min=5 is above max=3"},
		{holder[int]("min=0.5"), "T.V: min=0.5 does not fit in int"},
		{holder[uint8]("max=256"), "T.V: max=256 does not fit in uint8"},
		{holder[uint8]("min=-1"), "T.V: min=-1 does not fit in uint8"},
		{holder[int]("step=2"), "T.V: step does not apply to int"},
		{holder[int]("len=2"), "T.V: len does not apply to int"},
		{holder[int]("band=8"), "T.V: band=8 is not high"},
		{holder[int]("to=a|b"), `T.V: audience name "a|b"`},
		{holder[int]("enum=a|b,max=1"), "T.V: max does not apply to int, sent as enum"},
		{holder[int]("enum=a|a"), `T.V: enum value name "a" is used twice`},
		{holder[int]("enum=a||b"), `T.V: enum value name ""`},
		{holder[int8]("enum=" + strings.Repeat("a|", 128) + "b"), "T.V: 129 enum values do not fit in int8"},
		{holder[float64]("min=0,max=1"), "T.V: step is missing"},
		{holder[float64]("step=1"), "T.V: min is missing"},
		{holder[float64]("min=2,max=1,step=1"), "T.V: min must be below max"},
		{holder[float64]("min=0,max=1,step=0"), "T.V: step must be above zero"},
		{holder[float64]("min=0,max=1,step=2"), "T.V: step is larger than the whole range"},
		{holder[float64]("min=0,max=1e20,step=1"), "T.V: min, max and step together need more than 15 digits"},
		{holder[float32]("min=0,max=1e6,step=0.001"), "T.V: a float32 cannot tell"},
		{holder[float32]("min=0,max=0.300000001,step=0.1"), "T.V: a float32 cannot tell"},
		{holder[float64]("tolerance=-1"), "T.V: tolerance=-1 must be above zero"},
		{holder[float64]("angle=1"), "T.V: angle takes no value"},
		{holder[float64]("angle,min=0"), "T.V: min does not apply to float64, sent as angle"},
		{holder[float64]("angle,step=1e-9"), "T.V: step must be at least"},
		{holder[geom.Vec2]("len=3"), "T.V.X: len does not apply"},
		{holder[geom.Quat]("max=1"), "T.V: max does not apply to geom.Quat"},
		{holder[item]("max=1"), "T.V: max does not apply to codec.item"},
		{holder[string](""), "T.V: string needs len="},
		{holder[string]("len=0"), "T.V: len must be above zero"},
		{holder[string]("len=many"), "T.V: len=many is not a whole number"},
		{holder[[]string]("len=3"), "T.V: string needs len="},
		{holder[time.Time](""), "T.V: has its own encoding: time.Time needs len="},
		{holder[[]struct{}]("len=3"), "T.V: has no replicated fields"},
		{holder[[][0]int]("len=3"), "T.V: len must be above zero"},
		{holder[map[int]int](""), "T.V: map[int]int needs len="},
		{holder[*int](""), "T.V: a pointer cannot be replicated"},
		{holder[any](""), "T.V: interface {} cannot be replicated"},
		{holder[uintptr](""), "T.V: uintptr cannot be replicated"},
		{holder[inner](""), "T.V.Promoted: to= applies only to the top-level fields of a component"},
		{holder[[][]byte]("len=2000000000|1000"), "T.V: can take more than the limit of 1 MiB"},
		{reflect.TypeFor[large](), "T: with B, it can take more than the limit of 1 MiB"},
		{reflect.TypeFor[tree](), "T.Kids: codec.tree contains itself"},
		{reflect.TypeFor[twice](), `T: field name "Promoted" is used twice`},
		{reflect.TypeFor[struct{ hp int }](), "T.hp: is unexported"},
		{reflect.TypeFor[stamp](), "to use its own encoding, make it a field"},
		{reflect.TypeFor[[]int](), "T needs len="},
		{tagged(`net:to=owner`), "T.V: malformed tag"},
		{tagged(`json:"v"Net:"-"`), "T.V: malformed tag"},
		{tagged(`net: "-"`), "T.V: malformed tag"},
		{tagged(`json:"v",net:"-"`), "T.V: malformed tag"},
		{wide(65), "T: has 65 fields, above the limit of 64"},
		{deep(17), "T.Value: is nested more than 16 deep"},
	} {
		if _, err := Declare("T", Component, c.goType); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("error is %v, want %s", err, c.want)
		}
	}
	for _, kind := range []Kind{Shared, Command, Event} {
		for _, tag := range []string{"to=owner", "band=low"} {
			if _, err := Declare("T", kind, holder[int](tag)); err == nil || !strings.Contains(err.Error(), "fields of a component") {
				t.Errorf("%s on a %s: error is %v", tag, kind, err)
			}
		}
	}
}

func TestShapeOfTypes(t *testing.T) {
	type (
		level  uint8
		target ecs.Entity
		spot   geom.Vec2
		marker struct{}
		dated  struct { // has time.Time's hook methods, which know nothing of Note
			time.Time `net:"len=16"`
			Note      uint8
		}
		local struct {
			marker //nolint:unused // only reflection looks at it

			_     int
			Cache map[int]int `net:"-"`
			HP    uint8       `json:"hp" net:"to=squad, band=low"`
		}
	)
	for _, c := range []struct {
		goType reflect.Type
		want   string
	}{
		{reflect.TypeFor[marker](), "0 bits, flat"},
		{reflect.TypeFor[level](), "Value 8 bits, flat"},
		{reflect.TypeFor[target](), "Value 43 bits, refs"},
		{reflect.TypeFor[geom.Quat](), "Value 38 bits, flat"},
		{reflect.TypeFor[local](), "HP(squad,2) 8 bits, flat"},
		{reflect.TypeFor[struct{ inner }](), "Promoted(team,255) 16 bits, flat"},
		{reflect.TypeFor[struct{ geom.Vec2 }](), "Vec2 128 bits, flat"},
		{holder[spot]("min=0,max=3,step=1"), "V 4 bits, flat"},
		{holder[dated](""), "V 143 bits"},
		{holder[string]("enum=a|b"), "V 1 bits"},
		{holder[[2]ecs.Entity](""), "V 86 bits, refs"},
		{holder[[MaxValueBytes]byte](""), "V 8388608 bits, flat"},
		{tagged(`json:"net:x"`), "V 122 bits, flat"},
		{deep(16), "Value 1 bits, flat"},
	} {
		typ, err := Declare("T", Component, c.goType)
		if err != nil {
			t.Fatal(err)
		}
		got := ""
		for _, f := range typ.Fields {
			if got += f.Name; f.To != "" {
				got += fmt.Sprintf("(%s,%d)", f.To, f.Band)
			}
			got += " "
		}
		if got += fmt.Sprint(typ.MaxBits, " bits"); typ.Flat {
			got += ", flat"
		}
		if typ.HasRefs {
			got += ", refs"
		}
		if got != c.want {
			t.Errorf("%s is %q, want %q", c.goType, got, c.want)
		}
		if _, err := Parse(mustSet(t, typ).Describe()); err != nil {
			t.Errorf("%s: %v", c.goType, err)
		}
	}
}
