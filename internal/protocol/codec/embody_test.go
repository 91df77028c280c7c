package codec

import (
	"fmt"
	"reflect"
	"testing"

	"pgregory.net/rapid"

	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
)

func embodied(t *testing.T, s *Set, likely ...*Type) *Set {
	t.Helper()
	parsed, err := Parse(s.Describe())
	if err != nil {
		t.Fatal(err)
	}
	parsed.Embody(likely...)
	return parsed
}

func TestAnEmbodiedTypeHoldsAnyValue(t *testing.T) {
	declared := mustDeclare[everything](t, "T")
	learnt := embodied(t, mustSet(t, declared)).Types[0]
	rapid.Check(t, func(t *rapid.T) {
		value := reflect.New(learnt.Go).UnsafePointer()
		for range 2 {
			sent := drawEverything(t)
			for i, f := range learnt.Fields {
				w, _ := encode(declared.Fields[i], sent)
				r, again := reader(w.Bytes()), new(bitio.Writer)
				f.Decode(r, value, testRefs{})
				f.Encode(again, value, testRefs{})
				if r.Err() != nil || f.Check(value) != nil || !equalBits(w, again) {
					t.Fatalf("%s: %x came back as %x, with %v and %v", f.Name, w.Bytes(), again.Bytes(), r.Err(), f.Check(value))
				}
			}
		}
	})
}

func TestAnEmbodiedIntegerIsAsNarrowAsItCanBe(t *testing.T) {
	for _, c := range []struct{ min, max, want string }{
		{"0", "255", "uint8"}, {"255", "256", "uint16"}, {"0", "4294967296", "uint64"}, {"1", "18446744073709551615", "uint64"},
		{"-128", "127", "int8"}, {"-129", "0", "int16"}, {"-1", "128", "int16"}, {"-9", "-3", "int8"}, {"-2147483648", "2147483647", "int32"},
		{"-9223372036854775808", "0", "int64"}, {"-1", "9223372036854775807", "int64"},
	} {
		s, err := Parse(fmt.Appendf(nil, `{"types":[{"name":"T","kind":"event","fields":[{"name":"a b","type":"int","min":%q,"max":%q}]}]}`, c.min, c.max))
		if err != nil {
			t.Fatal(err)
		}
		if s.Embody(); s.Types[0].Layout().Fields[0].Go.String() != c.want {
			t.Errorf("%+v: it is %v", c, s.Types[0].Go)
		}
	}
}

func TestEmbodiedTypesAreDistinctUnlessLikely(t *testing.T) {
	type (
		a     struct{}
		b     struct{}
		same  struct{ N uint8 }
		other struct{ N uint8 }
		wider struct{ N uint16 }
	)
	s := embodied(t, mustSet(t, mustDeclare[a](t, "A"), mustDeclare[b](t, `B"`), mustDeclare[same](t, "C"), mustDeclare[other](t, "D")),
		mustDeclare[same](t, "C"), mustDeclare[wider](t, "D"))
	for i, typ := range s.Types {
		if at, _ := s.Of(typ.Go); at != i || (typ.Go.Name() != "") != (typ.Name == "C") || i < 2 && typ.Go.Size() != 0 {
			t.Errorf("%s is %v, which is found at %d", typ.Name, typ.Go, at)
		}
	}
}
