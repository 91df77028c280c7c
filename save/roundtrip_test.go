package save_test

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"testing"
	"time"
	"unsafe"

	"pgregory.net/rapid"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/motion"
	"github.com/dunlin-net/dunlin/save"
	"github.com/dunlin-net/dunlin/server"
)

var leaves = []any{
	false, uint8(0), uint16(0), uint32(0), uint64(0), uint(0), uintptr(0), int8(0), int16(0), int32(0), int64(0), 0, "",
	ecs.Entity{}, float32(0), 0.0, complex64(0), 0i, struct{}{}, time.Time{}, motion.Route{},
}

// Up to here, leaves are equal only if they are the same, and so make good keys.
const keyLeaves = 14

func drawType(t *rapid.T, depth int) reflect.Type {
	leaf := func(n int) reflect.Type { return reflect.TypeOf(leaves[rapid.IntRange(0, n-1).Draw(t, "leaf")]) }
	switch rapid.IntRange(0, min(5, 5*depth)).Draw(t, "kind") {
	case 1:
		return reflect.SliceOf(drawType(t, depth-1))
	case 2:
		return reflect.ArrayOf(rapid.IntRange(0, 3).Draw(t, "length"), drawType(t, depth-1))
	case 3:
		return reflect.MapOf(leaf(keyLeaves), drawType(t, depth-1))
	case 4:
		return reflect.PointerTo(drawType(t, depth-1))
	case 5:
		var fields []reflect.StructField
		for i := range rapid.IntRange(0, 4).Draw(t, "fields") {
			fields = append(fields, reflect.StructField{Name: fmt.Sprint("f", i), PkgPath: "game", Type: drawType(t, depth-1)})
		}
		return reflect.StructOf(fields)
	}
	return leaf(len(leaves))
}

func fill(t *rapid.T, v reflect.Value) {
	v = reflect.NewAt(v.Type(), v.Addr().UnsafePointer()).Elem()
	n := rapid.IntRange(-1, 3).Draw(t, "n")
	switch p := v.Addr().Interface().(type) {
	case *ecs.Entity:
		*p = ecs.EntityOf(rapid.Uint32().Draw(t, "index"), rapid.Uint32().Draw(t, "generation"))
		return
	case *time.Time:
		*p = time.Unix(int64(rapid.Uint32().Draw(t, "seconds")), int64(n+1)).UTC()
		return
	case *motion.Route:
		for i := range n {
			p.Add(motion.Leg{Start: float64(i), Speed: rapid.Float64().Draw(t, "speed"), Stops: i == 1})
		}
		return
	}
	switch k := v.Kind(); {
	case k == reflect.Struct:
		for i := range v.NumField() {
			fill(t, v.Field(i))
		}
	case k == reflect.Array || k == reflect.Slice && n >= 0:
		if k == reflect.Slice {
			v.Set(reflect.MakeSlice(v.Type(), n, n))
		}
		for i := range v.Len() {
			fill(t, v.Index(i))
		}
	case k == reflect.Map && n >= 0:
		v.Set(reflect.MakeMap(v.Type()))
		for range n {
			key, elem := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
			fill(t, key)
			fill(t, elem)
			v.SetMapIndex(key, elem)
		}
	case k == reflect.Pointer && n >= 0:
		v.Set(reflect.New(v.Type().Elem()))
		fill(t, v.Elem())
	case k == reflect.Bool:
		v.SetBool(n > 0)
	case k == reflect.String:
		v.SetString(string(rapid.SliceOf(rapid.Byte()).Draw(t, "text")))
	case v.CanInt():
		v.SetInt(rapid.Int64().Draw(t, "int"))
	case v.CanUint():
		v.SetUint(rapid.Uint64().Draw(t, "uint"))
	case v.CanFloat():
		v.SetFloat(rapid.Float64().Draw(t, "float"))
	case v.CanComplex():
		v.SetComplex(complex(rapid.Float64().Draw(t, "real"), float64(n)))
	}
}

// A component of any type comes back equal. A later game can drop it and still read what follows.
func TestAnyValueComesBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		last := reflect.StructField{Name: "Last", Type: reflect.TypeFor[string]()}
		typ := reflect.StructOf([]reflect.StructField{{Name: "First", Type: drawType(t, 3)}, last})
		v := reflect.New(typ).Elem()
		fill(t, v)
		from, thing := newServer(nil, v.Interface())
		e := from.World().Spawn(thing)

		for _, typ := range []reflect.Type{typ, reflect.StructOf([]reflect.StructField{last})} {
			to, _ := newServer(nil, reflect.Zero(typ).Interface())
			saved := fmt.Sprintf("%.1000s", v.Type())
			o := &save.Options{Renamed: map[string]string{saved: fmt.Sprintf("%.1000s", typ)}}
			if typ != v.Type() {
				o.Renamed[saved+".First"] = ""
			}
			carry(t, from, to, o)
			got := reflect.NewAt(typ, to.World().Pointer(e, to.World().ID(typ))).Elem()
			for f := range typ.Fields() {
				if a, b := got.FieldByName(f.Name).Interface(), v.FieldByName(f.Name).Interface(); !reflect.DeepEqual(a, b) {
					t.Fatalf("%s is %#v, want %#v", f.Name, a, b)
				}
			}
		}
	})
}

type Crew struct {
	mates []ecs.Entity
	Ranks map[ecs.Entity]struct{ Under ecs.Entity }
}

type Flag struct{ Admiral ecs.Entity }

// census lists all that a game can know of some entities.
func census(w *ecs.World, all []ecs.Entity) (lines []string) {
	for _, e := range all {
		name := "none"
		if t := w.TemplateOf(e); t != nil {
			name = t.Name()
		}
		lines = append(lines, fmt.Sprint(e, w.Alive(e), name, ecs.Get[motion.Position](w, e), ecs.Get[Cargo](w, e),
			ecs.Get[Crew](w, e), ecs.Has[Burning](w, e), ecs.Shared[Flag](w, e)))
	}
	return append(lines, fmt.Sprint(w.Len()))
}

func TestAnyWorldComesBack(t *testing.T) {
	setUp := func() (*server.Server, []*ecs.Template) {
		s, thing := newServer(harbourSchema, Cargo{Ore: 5}, Burning{})
		return s, []*ecs.Template{
			nil, thing, must(s.Define("twin", Cargo{}, Burning{})), must(s.World().Define("private", Crew{mates: []ecs.Entity{{}}}, ecs.Share(Flag{}))),
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		s, templates := setUp()
		all := []ecs.Entity{{}}
		pick := func(t *rapid.T) ecs.Entity { return rapid.SampledFrom(all).Draw(t, "entity") }
		t.Repeat(map[string]func(*rapid.T){
			"spawn": func(t *rapid.T) {
				n := rapid.SampledFrom([]int{1, 1, 1, 1, 2, 3, 5, 1100}[:8-min(1, len(all)/1000)]).Draw(t, "n")
				s.World().SpawnBatch(templates[rapid.IntRange(0, 3).Draw(t, "template")], n, func(_ int, e ecs.Entity) {
					if slices.Contains(all[:min(len(all), 200)], e) {
						t.Fatalf("%v has come alive again", e)
					}
					all = append(all, e)
				})
			},
			"despawn": func(t *rapid.T) { s.World().Despawn(pick(t)) },
			"move":    func(t *rapid.T) { s.Teleport(pick(t), geom.V(rapid.Float64Range(-9, 9).Draw(t, "x"), 1)) },
			"load":    func(t *rapid.T) { ecs.Set(s.World(), pick(t), Cargo{rapid.Float64().Draw(t, "ore")}) },
			"hire": func(t *rapid.T) {
				ecs.Set(s.World(), pick(t), Crew{[]ecs.Entity{pick(t)}, map[ecs.Entity]struct{ Under ecs.Entity }{pick(t): {pick(t)}}})
			},
			"flag":   func(t *rapid.T) { check(t, ecs.SetShared(s.World(), pick(t), Flag{pick(t)})) },
			"strike": func(t *rapid.T) { ecs.Remove[Flag](s.World(), pick(t)) },
			"douse":  func(t *rapid.T) { ecs.Remove[Burning](s.World(), pick(t)) },
			"step":   func(t *rapid.T) { step(t, s, 1) },
			"restart": func(t *rapid.T) {
				old := s
				s, templates = setUp()
				if notes := carry(t, old, s, nil); notes != "" || s.Time() != old.Time() {
					t.Fatalf("at %v, want %v, with the notes %q", s.Time(), old.Time(), notes)
				}
				got := census(s.World(), all)
				for i, want := range census(old.World(), all) {
					if got[i] != want {
						t.Fatalf("got %s, want %s", got[i], want)
					}
				}
				if slices.ContainsFunc(all, func(e ecs.Entity) bool { return s.World().Alive(e) && (s.ID(e) == 0) != (old.ID(e) == 0) }) {
					t.Fatalf("not the same entities replicate")
				}
			},
		})
	})
}

func TestBitsAndPointersSurvive(t *testing.T) {
	type Target ecs.Entity
	type Odd struct {
		NaN32       float32
		NaN64, Zero float64
		A, B        *Page
		Target      Target
	}
	var chain *Page
	for range 200_000 {
		chain = &Page{Next: chain}
	}
	from, thing := newServer(nil, Odd{})
	want := Odd{math.Float32frombits(0x7fa00001), math.Float64frombits(0xfff0000000000007), math.Copysign(0, -1), chain, chain.Next, Target(ecs.EntityOf(4, 5))}
	e, other := from.World().Spawn(thing, want), from.World().Spawn(thing, want)
	to, _ := newServer(nil, Odd{})
	carry(t, from, to, nil)
	got := ecs.Get[Odd](to.World(), e)
	if *(*uint32)(unsafe.Pointer(&got.NaN32)) != 0x7fa00001 || math.Float64bits(got.NaN64) != 0xfff0000000000007 || !math.Signbit(got.Zero) || got.Target != want.Target {
		t.Errorf("got %v", *got)
	}
	n := 0
	for p := got.A; p != nil; p = p.Next {
		n++
	}
	if n != 200_000 || got.A == chain || got.A.Next != got.B || ecs.Get[Odd](to.World(), other).A != got.A {
		t.Errorf("the chain has %d links, or is not shared as it was", n)
	}
}

func TestSnapshotIsApartFromTheWorld(t *testing.T) {
	from, thing := newServer(nil, Crew{mates: make([]ecs.Entity, 1)})
	e := from.World().Spawn(thing)
	snapshot, path := must(save.Take(from)), t.TempDir()+"/world"
	ecs.Get[Crew](from.World(), e).mates[0] = e
	check(t, snapshot.WriteFile(path))
	to, _ := newServer(nil, Crew{})
	must(save.Restore(to, path, nil))
	if got := ecs.Get[Crew](to.World(), e).mates; !slices.Equal(got, []ecs.Entity{{}}) {
		t.Errorf("got %v", got)
	}
}

func TestObserversSeeTheWholeWorld(t *testing.T) {
	from, thing := newServer(nil, Flag{})
	first := from.World().Spawn(thing)
	second := from.World().Spawn(thing, Flag{first}, Burning{})
	ecs.Set(from.World(), first, Flag{second})
	step(t, from, 3)
	to, _ := newServer(nil, Flag{})
	save.Declare[Burning](to)
	w, ids := to.World(), map[uint32]bool{}
	ecs.OnAdd(w, func(_ ecs.Entity, f *Flag) {
		if ids[to.ID(f.Admiral)] = true; !w.Restoring() || to.Time().Tick != 3 {
			t.Errorf("restoring is %v at %v", w.Restoring(), to.Time())
		}
	})
	carry(t, from, to, nil)
	if len(ids) != 2 || ids[0] || w.Restoring() {
		t.Errorf("the admirals had the ids %v", ids)
	}
}
