package dunlintest

import (
	"bytes"
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
	"github.com/dunlin-net/dunlin/internal/protocol/codec"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
)

// checkedType is a replicated component, and its ids in the two worlds.
type checkedType struct {
	*codec.Type
	server, client ecs.ID
	zero           unsafe.Pointer
}

func (k *check) loadTypes() error {
	types, err := wire.WithPose(codec.SetOf(k.c.schema))
	if err != nil {
		return err
	}
	for _, t := range types.Types {
		if t.Kind == codec.Component || t.Kind == codec.Shared {
			k.types = append(k.types, checkedType{t, k.world.ID(t.Go), k.c.World().ID(t.Go), reflect.New(t.Go).UnsafePointer()})
		}
	}
	return nil
}

// compareValue compares one component, field by field, as each would be encoded.
func (k *check) compareValue(t *checkedType, e, copied ecs.Entity, r reach) error {
	truth, held := k.world.Pointer(e, t.server), k.c.World().Pointer(copied, t.client)
	if truth == nil {
		if held != nil {
			return fmt.Errorf("has %s, which it has lost", t.Name)
		}
		return nil
	}
	within := func(band int) func(*codec.Field) bool {
		return func(f *codec.Field) bool { return band <= f.Band && k.may(k.c.Player, e, f.To) }
	}
	must, may := within(r.worst), within(r.best)
	switch tag := len(t.Fields) == 0; {
	case held == nil && (tag || slices.ContainsFunc(t.Fields, must)):
		return fmt.Errorf("lacks %s", t.Name)
	case held == nil:
		return nil
	case !tag && !slices.ContainsFunc(t.Fields, may):
		return fmt.Errorf("leaked: has %s", t.Name)
	}
	for _, f := range t.Fields {
		got := encode(f, held, clientRefs{k})
		right, blank := bytes.Equal(got, encode(f, truth, serverRefs{k})), bytes.Equal(got, encode(f, t.zero, nil))
		if !may(f) && !blank {
			return fmt.Errorf("leaked: has %s.%s", t.Name, f.Name)
		}
		if may(f) && !right && (must(f) || !blank) {
			return fmt.Errorf("%s.%s is stale: %+v, but should be %+v", t.Name, f.Name, reflect.NewAt(t.Go, held).Elem(), reflect.NewAt(t.Go, truth).Elem())
		}
	}
	return nil
}

func encode(f *codec.Field, value unsafe.Pointer, refs codec.Refs) []byte {
	var w bitio.Writer
	f.Encode(&w, value, refs)
	return w.Bytes()
}

// serverRefs gives a reference the id that the client should resolve: none for an entity that it does not hold.
type serverRefs struct{ *check }

func (r serverRefs) NetID(e ecs.Entity) uint32 {
	if id := r.h.Server.ID(e); !r.c.Entity(id).IsZero() {
		return id
	}
	return 0
}

func (serverRefs) Entity(uint32) ecs.Entity { return ecs.Entity{} }

// clientRefs gives a dangling reference an id that nothing has, so that it compares as wrong.
type clientRefs struct{ *check }

func (r clientRefs) NetID(e ecs.Entity) uint32 { return cmp.Or(r.c.ID(e), wire.MaxID) }

func (clientRefs) Entity(uint32) ecs.Entity { return ecs.Entity{} }
