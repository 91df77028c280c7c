package save_test

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"math"
	"math/big"
	"reflect"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/save"
	"github.com/dunlin-net/dunlin/server"
	"github.com/dunlin-net/dunlin/steer"
)

// oldGame returns a server with one entity. Its types are its own, so each test can have later ones of the same names.
func oldGame() (*server.Server, ecs.Entity) {
	type Item struct {
		Count  uint16
		Weight float32
	}
	type Stats struct {
		HP    int8
		Mana  map[string][]float64
		Speed float32
		Items []Item
		Slots [2]uint8
	}
	type Curse struct{ Level int }
	type Rank struct{ Stars, Stripes uint8 }
	s, thing := newServer(nil, Stats{}, Curse{}, ecs.Share(Rank{}))
	return s, s.World().Spawn(thing, ecs.Share(Rank{4, 1}), Stats{-7, map[string][]float64{"fire": {1}}, 0.5, []Item{{300, 2}}, [2]uint8{1, 2}})
}

func TestFieldsAndComponentsChange(t *testing.T) {
	type Item struct {
		Rare  bool
		Count int64
	}
	type Stats struct {
		Slots  [3]int
		Items  []Item
		Speed  float64
		Titles []string
		HP     float32
	}
	type Shield struct{ Charge int }
	type Rank struct{ Medals, Stars int }
	from, e := oldGame()
	var log strings.Builder
	to := must(server.New(nil, &server.Options{Workers: 1, Logger: slog.New(slog.NewTextHandler(&log, nil))}))
	must(to.Define("thing", Stats{Slots: [3]int{9, 9, 9}, Titles: []string{"rookie"}, HP: 100}, Shield{50}, ecs.Share(Rank{Medals: 2})))
	notes := carry(t, from, to, dropping("save_test.Stats.Mana", "save_test.Item.Weight", "save_test.Rank.Stripes", "save_test.Curse"))
	w := to.World()
	got := []any{*ecs.Get[Stats](w, e), *ecs.Get[Shield](w, e), *ecs.Shared[Rank](w, e)}
	if want := []any{Stats{[3]int{1, 2, 9}, []Item{{Count: 300}}, 0.5, []string{"rookie"}, -7}, Shield{50}, Rank{2, 4}}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
	wanted := []string{
		"Stats.Mana: the field is gone", "Item.Weight: the field is gone", "Rank.Stripes: the field is gone", "Curse: the component is gone",
		"Stats.Titles: the field is new", "Item.Rare: the field is new", "Rank.Medals: the field is new", "Shield: the component is new",
	}
	for _, want := range wanted {
		if !strings.Contains(notes, want) || !strings.Contains(log.String(), want) || strings.Count(notes, "\n") != len(wanted)-1 {
			t.Errorf("want %q in the log and in the notes:\n%s", want, notes)
		}
	}
	ecs.Get[Stats](w, e).Titles[0] = "veteran"
	if got := ecs.Get[Stats](w, w.Spawn(w.Template("thing"))).Titles[0]; got != "rookie" {
		t.Errorf("the restored entity shares its template's slice")
	}
}

func TestRenames(t *testing.T) {
	type Hex struct{ Depth int }
	from, e := oldGame()
	to := must(server.New(nil, &quiet))
	unit := must(to.Define("unit", Hex{9}))
	refused(t, to, fileOf(t, from), nil, `the template "thing" is not defined`)
	o := &save.Options{Renamed: map[string]string{"template thing": "unit", "save_test.Curse": "save_test.Typo", "save_test.Curse.Level": "Depth"}}
	refused(t, to, fileOf(t, from), o, "renamed to save_test.Typo")
	o.Renamed["save_test.Curse"] = "save_test.Hex"
	maps.Copy(o.Renamed, dropping("save_test.Stats", "save_test.Rank").Renamed)
	carry(t, from, to, o)
	if w := to.World(); w.TemplateOf(e) != unit || ecs.Get[Hex](w, e).Depth != 0 {
		t.Errorf("got %v of %v", ecs.Get[Hex](w, e), w.TemplateOf(e))
	}

	to = must(server.New(nil, &quiet))
	notes := carry(t, from, to, &save.Options{Renamed: map[string]string{"template thing": ""}})
	if w := to.World(); w.Len() != 0 || w.Spawn(nil) == e || !strings.Contains(notes, "its entities are dropped") {
		t.Errorf("the entity of a dropped template lives, or the notes are %q", notes)
	}
}

func TestATypeMovesToAnotherPackage(t *testing.T) {
	type Month int
	from, thing := newServer(nil, time.Month(0))
	e := from.World().Spawn(thing, time.May)
	to, _ := newServer(nil, Month(0))
	if notes := carry(t, from, to, nil); *ecs.Get[Month](to.World(), e) != 5 || notes != "time.Month: the component is now save_test.Month" {
		t.Errorf("got %d, with the notes %q", *ecs.Get[Month](to.World(), e), notes)
	}
}

type picky struct{ Stars uint8 }

func (p picky) Validate() error {
	if p.Stars > 3 {
		return errors.New("too many stars")
	}
	return nil
}

func TestIncompatibleChanges(t *testing.T) {
	from, _ := oldGame()
	file := fileOf(t, from)
	type Item struct{ Count uint8 }
	for want, part := range map[string]any{
		"Stats.HP: it was saved as int8, which cannot become string":                  func() any { type Stats struct{ HP string }; return Stats{} }(),
		"Stats.HP: the saved value -7 does not fit in uint64":                         func() any { type Stats struct{ HP uint64 }; return Stats{} }(),
		"Stats.Speed: it was saved as float32, which cannot become int":               func() any { type Stats struct{ Speed int }; return Stats{} }(),
		"Item.Count: the saved value 300 does not fit in uint8":                       func() any { type Stats struct{ Items []Item }; return Stats{} }(),
		"Stats.Slots: it was saved as [2]uint8, which cannot become [1]":              func() any { type Stats struct{ Slots [1]uint8 }; return Stats{} }(),
		"Stats.Items: it was saved as save_test.Item, which cannot become ecs.Entity": func() any { type Stats struct{ Items []ecs.Entity }; return Stats{} }(),
		"Curse was saved as a component, and is now a shared value":                   func() any { type Curse struct{}; return ecs.Share(Curse{}) }(),
		"Rank was saved as a shared value, and is now a component":                    func() any { type Rank struct{}; return Rank{} }(),
	} {
		to, _ := newServer(nil, part)
		refused(t, to, file, nil, want)
	}
	to, _ := newServer(nil, ecs.Share(picky{}))
	o := dropping("save_test.Stats", "save_test.Curse")
	o.Renamed["save_test.Rank"] = "save_test.picky"
	o.Renamed["save_test.Rank.Stripes"] = ""
	refused(t, to, file, o, "too many stars")
	o.Renamed["save_test.Rank"] = ""
	must(save.RestoreFrom(to, bytes.NewReader(file), o)) // the server is still as good as new
}

// A number of any type opens as one of any other if, and only if, it stays the same.
func TestNumbersNeverChange(t *testing.T) {
	types := leaves[1:12]
	exact := func(v reflect.Value) *big.Float {
		switch {
		case v.CanInt():
			return new(big.Float).SetInt64(v.Int())
		case v.CanUint():
			return new(big.Float).SetUint64(v.Uint())
		}
		return big.NewFloat(v.Float())
	}
	rapid.Check(t, func(t *rapid.T) {
		edge := rapid.SampledFrom([]int64{0, 1 << 7, -1 << 7, 1 << 8, 1 << 15, 1 << 16, 1 << 24, 1 << 31, -1 << 31, 1 << 32, 1 << 53, math.MinInt64})
		old := reflect.ValueOf(edge.Draw(t, "edge") + rapid.Int64Range(-1, 1).Draw(t, "off")).Convert(reflect.TypeOf(rapid.SampledFrom(types).Draw(t, "from")))
		typ := reflect.TypeOf(rapid.SampledFrom(append([]any{float32(0), 0.0}, types...)).Draw(t, "to"))
		from, thing := newServer(nil, old.Interface())
		e := from.World().Spawn(thing)
		to, _ := newServer(nil, reflect.Zero(typ).Interface())
		_, err := save.RestoreFrom(to, bytes.NewReader(fileOf(t, from)), &save.Options{Renamed: map[string]string{old.Type().String(): typ.String()}})
		if fits := exact(old.Convert(typ)).Cmp(exact(old)) == 0; fits != (err == nil) {
			t.Fatalf("%v as %v: %v", old, typ, err)
		}
		if err == nil && exact(reflect.NewAt(typ, to.World().Pointer(e, to.World().ID(typ))).Elem()).Cmp(exact(old)) != 0 {
			t.Fatalf("%v as %v has changed", old, typ)
		}
	})
}

func TestWhatCannotBeSaved(t *testing.T) {
	type inner struct{ done chan int }
	type Nested struct{ Jobs map[int][]*inner }
	type Brain struct{ Think func() }
	type Boxed struct{ Any fmt.Stringer }
	type Tagged struct {
		X int `save:"x"`
	}
	type Loop struct{ Next []Loop }
	loop := Loop{make([]Loop, 1)}
	loop.Next[0] = loop
	twin := func() any { type Hull struct{}; return Hull{} }()
	for want, values := range map[string][]any{
		"save_test.Nested.Jobs.done: chan int cannot be saved": {Nested{map[int][]*inner{1: {{done: nil}}}}}, "save_test.Brain.Think: func() cannot be saved": {Brain{}},
		"save_test.Boxed.Any: fmt.Stringer cannot be saved": {Boxed{}}, `save_test.Tagged.X: the tag is save:"x"`: {Tagged{}},
		"save_test.Loop.Next: its slices and maps contain themselves": {loop}, "two components have the name save_test.Hull": {Hull{}, twin},
	} {
		s, _ := newServer(nil)
		s.World().Spawn(nil, values...)
		_, err := save.Take(s)
		wantError(t, err, want)
	}
}

func TestWhatIsLeftOutComesFromTheTemplate(t *testing.T) {
	type Script func() int
	type Brain struct {
		Think func() int `save:"-"`
		Mood  int
	}
	setUp := func(n int) (*server.Server, *ecs.Template) {
		s, thing := newServer(nil, Script(func() int { return n }), Brain{Think: func() int { return n }})
		save.Skip[Script](s)
		return s, thing
	}
	from, thing := setUp(1)
	e, without := from.World().Spawn(thing, Brain{Mood: 5}), from.World().Spawn(thing)
	ecs.Remove[Script](from.World(), without)
	to, _ := setUp(2)
	notes, w := carry(t, from, to, nil), to.World()
	if b := ecs.Get[Brain](w, e); notes != "" || b.Mood != 5 || b.Think() != 2 || (*ecs.Get[Script](w, e))() != 2 || ecs.Has[Script](w, without) {
		t.Errorf("got %+v, with the notes %q", b, notes)
	}
}

func TestForgottenSetUpLosesNothing(t *testing.T) {
	from, thing := newServer(nil)
	save.Declare[Burning](from)
	e, score := from.World().Spawn(thing, Burning{}), 7
	save.Keep(from, "score", &score)
	must(steer.New(from.World(), from.Systems(), nil))
	file := fileOf(t, from)

	to, _ := newServer(nil)
	var points int64
	refused(t, to, file, nil, `the file has "variable score"`)
	save.Keep(to, "points", &points)
	o := &save.Options{Renamed: map[string]string{"variable score": "points"}}
	refused(t, to, file, o, `the file has "steer"`)
	o.Renamed["steer"] = ""
	refused(t, to, file, o, "save_test.Burning, which this server does not know: call save.Declare")
	save.Declare[Burning](to)
	if carry(t, from, to, o); points != 7 || !ecs.Has[Burning](to.World(), e) {
		t.Errorf("%d points", points)
	}
	refused(t, to, file, o, "restore before spawning")
	to, _ = newServer(nil)
	step(t, to, 1)
	refused(t, to, file, o, "restore before the first step")
}

func TestTimeCarriesOnAtAnotherRate(t *testing.T) {
	from, _ := newServer(nil)
	step(t, from, 21)
	to := must(server.New(nil, &server.Options{Workers: 1, TickRate: 30, Start: time.Hour}))
	if carry(t, from, to, nil); to.Time().Tick != 32 { // 1.05 s is tick 31.5
		t.Errorf("got %+v", to.Time())
	}
}
