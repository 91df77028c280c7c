package save_test

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"reflect"
	"testing"

	"pgregory.net/rapid"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/geom"
	"github.com/dunlin-net/dunlin/save"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/steer"
)

type Poisoned struct{ Doses []int }

type Counter[T any] struct{ N T }

func TestAComponentNeedsNoDeclaring(t *testing.T) {
	type Dizzy struct{}
	type Faction struct{ Name string }
	path := filepath.Join(t.TempDir(), "world")
	e := ecs.EntityOf(0, 1)
	for run := range 3 {
		s, thing := newServer(nil)
		w := s.World()
		// A failed attempt makes the world know the types, though its next start will not.
		if _, err := save.Restore(s, path, &save.Options{Renamed: map[string]string{fmt.Sprint("typo", run): "game.Nothing"}}); errors.Is(err, fs.ErrNotExist) {
			w.Spawn(thing, Poisoned{[]int{3}}, Dizzy{}, Counter[Dizzy]{}, []string{"x"}, ecs.Share(Faction{"red"}))
		} else {
			must(save.Restore(s, path, nil))
		}
		got := []any{ecs.Get[Poisoned](w, e), ecs.Has[Dizzy](w, e), ecs.Has[Counter[Dizzy]](w, e), ecs.Get[[]string](w, e), ecs.Shared[Faction](w, e)}
		if want := []any{&Poisoned{[]int{3}}, true, true, &[]string{"x"}, &Faction{"red"}}; !reflect.DeepEqual(got, want) {
			t.Fatalf("run %d has %v", run, got)
		}
		check(t, save.Write(s, path))
	}
}

func TestWhatWouldNotOpenIsNotWritten(t *testing.T) {
	type Twin struct{ A int }
	otherTwin := func() any { type Twin struct{ B int }; return Twin{} }()
	type Key struct {
		ID    int
		Cache int `save:"-"`
	}
	deep := reflect.TypeFor[int]()
	for range 101 {
		deep = reflect.ArrayOf(1, deep)
	}
	for _, c := range []struct {
		want            string
		declared, added []any
	}{
		{want: "call save.Declare", added: []any{Twin{}}},
		{want: "two components have the name", declared: []any{otherTwin}, added: []any{Twin{}}},
		{want: "two keys of a map", declared: []any{map[Key]int{}}, added: []any{map[Key]int{{1, 1}: 1, {1, 2}: 2}}},
		{want: "nests too deep", declared: []any{reflect.Zero(deep).Interface()}, added: []any{reflect.Zero(deep).Interface()}},
		{want: "more than a file can hold", added: []any{make([]struct{}, 1<<31-2)}},
	} {
		s, _ := newServer(nil, c.declared...)
		s.World().Spawn(nil, c.added...)
		_, err := save.Take(s)
		wantError(t, err, c.want)
	}
}

// The world's pages are never touched, so it costs the test little. It packs into a few hundred bytes.
func TestALargeWorldOpensByDefault(t *testing.T) {
	type Tile struct {
		Height uint8
		Cache  [1 << 20]byte `save:"-"`
	}
	tiles := make([]Tile, 1300)
	tiles[1299].Height = 9
	from, _ := newServer(nil)
	save.Keep(from, "tiles", &tiles)
	file := fileOf(t, from)
	var restored []Tile
	to, _ := newServer(nil)
	save.Keep(to, "tiles", &restored)
	refused(t, to, fileWith(bodyOf(file)), nil, "Options.Memory")
	_, err := save.RestoreFrom(to, bytes.NewReader(file), nil)
	check(t, err)
	if restored[1299].Height != 9 || len(file) > 8<<20 {
		t.Errorf("the height is %d, from a file of %d bytes", restored[1299].Height, len(file))
	}
}

// opensWithinItsCount checks the count by which a file is padded.
func opensWithinItsCount(t T, from, to *server.Server) {
	t.Helper()
	carry(t, from, to, &save.Options{Memory: must(save.Take(from)).Memory()})
}

func TestAWriterCountsWhatARestoreReserves(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		typ := reflect.StructOf([]reflect.StructField{{Name: "Value", Type: drawType(t, 3)}})
		v := reflect.New(typ).Elem()
		fill(t, v)
		from, thing := newServer(nil, v.Interface())
		groups := rapid.SampledFrom([]int{1, 300}).Draw(t, "groups")
		for i := range 300 {
			from.World().Spawn(thing, ecs.Share(Hull{int16(i % groups)}))
		}
		to, _ := newServer(nil, reflect.Zero(typ).Interface(), ecs.Share(Hull{}))
		must(from.Define("armoured", ecs.Share(Hull{})))
		opensWithinItsCount(t, from, to)
	})

	fresh := func() *harbour { return newHarbour(must(server.New(harbourSchema, &quiet)), nil) }
	h := fresh()
	must(save.Restore(h.Server, version1, nil))
	opensWithinItsCount(t, h.Server, fresh().Server)

	h = fresh()
	var ships []ecs.Entity
	var points []geom.Vec2
	for i := range 64 {
		ship := h.Spawn(h.ship, geom.V(float64(i), 0))
		h.Hide(ship, audience.Team(1))
		ships = append(ships, ship)
		points = append(points, geom.Vec2{X: float64(i), Y: 50})
	}
	for range 20 {
		must(h.steering.Patrol(ships, points, &steer.Order{Queue: true}))
	}
	opensWithinItsCount(t, h.Server, fresh().Server)
}
