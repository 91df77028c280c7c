package main

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"reflect"
	"testing"
	"unsafe"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
	"github.com/dunlin-net/dunlin/internal/protocol/codec"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
)

// numbering gives an entity to any id.
type numbering struct {
	world    *ecs.World
	template *ecs.Template
	ids      map[ecs.Entity]uint32
}

func (n *numbering) NetID(e ecs.Entity) uint32 { return n.ids[e] }

func (n *numbering) Entity(id uint32) ecs.Entity {
	e := n.world.Spawn(n.template)
	n.ids[e] = id
	return e
}

// scramble gives a value that is often at an edge or out of range.
func scramble(v reflect.Value, r *rand.Rand, refs *numbering) {
	wide := r.Uint64() >> r.IntN(64)
	if r.IntN(4) == 0 {
		wide = 1<<[]int{0, 7, 31, 32, 52, 53, 63, 64}[r.IntN(8)] - uint64(r.IntN(2))
	}
	switch kind := v.Kind(); {
	case v.Type() == reflect.TypeFor[ecs.Entity]():
		v.Set(reflect.ValueOf(refs.Entity(uint32(wide))))
	case kind == reflect.Bool:
		v.SetBool(r.IntN(2) == 0)
	case v.CanInt():
		v.SetInt(int64(wide) * int64(1-2*r.IntN(2)))
	case v.CanUint():
		v.SetUint(wide)
	case v.CanFloat() && r.IntN(2) == 0:
		v.SetFloat(float64(r.IntN(81)-40) / 20) // many are halfway between two steps
	case v.CanFloat():
		v.SetFloat(r.NormFloat64() * math.Pow(10, float64(r.IntN(6)-1)))
	case kind == reflect.String:
		v.SetString([]string{"", "a", "é€😀", "\ufeffx\x00", "<b>&"}[r.IntN(5)])
	case kind == reflect.Struct:
		for _, field := range v.Fields() {
			scramble(field, r, refs)
		}
	case kind == reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
		for range r.IntN(5) {
			key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
			scramble(key, r, refs)
			scramble(value, r, refs)
			v.SetMapIndex(key, value)
		}
	default:
		if kind == reflect.Slice {
			n := r.IntN(5)
			v.Set(reflect.MakeSlice(v.Type(), n, n))
		}
		for i := range v.Len() {
			scramble(v.Index(i), r, refs)
		}
	}
}

// TestValues writes, for each form, what Go makes of values and of random bytes. Add new forms at the end.
func TestValues(t *testing.T) {
	typ := must(codec.Declare("Forms", codec.Command, reflect.TypeFor[forms]()))
	all := ecs.NewWorld(nil)
	refs := &numbering{all, must(all.Define("any", elite{})), map[ecs.Entity]uint32{}}
	r, fields := rand.New(rand.NewPCG(1, 2)), object{}
	for i, f := range typ.Fields {
		var value forms
		base, field := unsafe.Pointer(&value), reflect.ValueOf(&value).Elem().Field(i)
		show := func() any { return plain(field, reflect.TypeFor[forms]().Field(i).Tag.Get("net"), refs.NetID) }
		decode := func(vector object, data []byte) object {
			var reader bitio.Reader
			reader.Reset(data)
			vector["bytes"] = data
			if f.Decode(&reader, base, refs); reader.Err() == nil {
				vector["value"], vector["bits"] = show(), reader.Pos()
			}
			return vector
		}
		var vectors []object
		for range 30 {
			var w bitio.Writer
			scramble(field, r, refs)
			clamped := f.Encode(&w, base, refs)
			vectors = append(vectors, decode(object{"given": show(), "clamped": clamped}, w.Bytes()))
		}
		for range 20 {
			noise := make([]byte, r.IntN(18))
			for j := range noise {
				noise[j] = []byte{0, 255, byte(r.Uint32()), byte(r.Uint32())}[r.IntN(4)]
			}
			vectors = append(vectors, decode(object{}, noise))
		}
		fields[f.Name] = vectors
	}
	golden(t, "values", object{"schema": json.RawMessage(must(wire.WithPose(must(codec.NewSet(typ)))).Describe()), "fields": fields})
}
