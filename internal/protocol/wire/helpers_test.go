package wire

import (
	"reflect"
	"strings"
	"testing"

	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
	"github.com/dunlin-net/dunlin/internal/protocol/codec"
	"github.com/dunlin-net/dunlin/schema"
)

type (
	cargo struct {
		Kind   uint8
		Ore    uint8 `net:"to=owner"`
		Detail uint8 `net:"band=0"`
		Colour uint8
	}
	flying struct{}
	order  struct{ Speed uint8 }
	shot   struct{ Damage uint8 }
)

func setOf(t testing.TB, decls ...schema.Decl) *codec.Set {
	t.Helper()
	types, err := WithPose(codec.SetOf(schema.Must(decls...)))
	if err != nil {
		t.Fatal(err)
	}
	return types
}

func gameTypes(t testing.TB) *codec.Set {
	t.Helper()
	return setOf(t, schema.Component[cargo](), schema.Component[flying](), schema.Command[order](), schema.Event[shot]())
}

func gameFormat(t testing.TB) *Format {
	t.Helper()
	f, err := NewFormat(gameTypes(t), 20, []float64{0.1, 0.3, 1})
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func readerOf(w *bitio.Writer) *bitio.Reader {
	r := new(bitio.Reader)
	r.Reset(w.Bytes())
	return r
}

// failer is a *testing.T or a *rapid.T.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func equal[T any](t failer, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got %+v, want %+v", got, want)
	}
}

func refused(t failer, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Fatalf("got the error %v, want one with %q", err, want)
	}
}

// frames is a Sink that keeps what it is given.
type frames [][]byte

func (f *frames) Write(message []byte) { *f = append(*f, append([]byte(nil), message...)) }
