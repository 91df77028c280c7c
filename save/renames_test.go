package save_test

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"testing"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/save"
	"github.com/dunlin-net/dunlin/server"
)

func TestOneErrorNamesAllThatWouldBeLost(t *testing.T) {
	old := func() *server.Server {
		type InSlice struct{ A int }
		type InKey struct{ A int }
		type InMap struct{ A int }
		type Behind struct{ A int }
		type Bag struct {
			Top    int
			Nested struct{ A int }
			Slice  []InSlice
			Map    map[InKey]InMap
			Next   *Behind
			Slots  [3]int
		}
		type Tag struct{}
		type Banner struct{ A int }
		type Score struct{ A int }
		s, thing := newServer(nil, Bag{}, Tag{}, ecs.Share(Banner{}))
		s.World().Spawn(thing)
		s.World().Spawn(must(s.Define("sloop")))
		save.Keep(s, "score", &Score{})
		save.Keep(s, "round", new(int))
		return s
	}()
	type InSlice struct{ B int }
	type InKey struct{ B int }
	type InMap struct{ B int }
	type Behind struct{ B int }
	type Bag struct {
		Nested struct{ B int }
		Slice  []InSlice
		Map    map[InKey]InMap
		Next   *Behind
		Slots  [2]int
	}
	type Banner struct{ B int }
	type Score struct{ B int }
	s, _ := newServer(nil, Bag{}, ecs.Share(Banner{}))
	save.Keep(s, "score", &Score{})
	keys := []string{
		"save_test.Bag.Top", "struct { A int }.A", "save_test.InSlice.A", "save_test.InKey.A", "save_test.InMap.A", "save_test.Behind.A",
		"save_test.Bag.Slots", "save_test.Tag", "save_test.Banner.A", "save_test.Score.A", "variable round", "template sloop",
	}
	for i, key := range keys {
		entry := fmt.Sprintf(`%q: ""`, key)
		refused(t, s, fileOf(t, old), nil, entry)
		others := dropping(keys...)
		delete(others.Renamed, keys[i])
		refused(t, s, fileOf(t, old), others, entry)
	}
	carry(t, old, s, dropping(keys...))
}

func TestSkipAndTheTagAskToDrop(t *testing.T) {
	from, e := oldGame()
	type Stats struct {
		HP    int8
		Mana  func() `save:"-"`
		Speed int    `save:"-"`
		Items int    `save:"-"`
		Slots int    `save:"-"`
	}
	type Curse struct{ Level int }
	type Rank struct{}
	to, _ := newServer(nil, Stats{}, Curse{3})
	save.Skip[Curse](to)
	save.Skip[Rank](to)
	carry(t, from, to, nil)
	if w := to.World(); ecs.Get[Stats](w, e).HP != -7 || ecs.Get[Curse](w, e).Level != 3 {
		t.Errorf("got %v and %v", ecs.Get[Stats](w, e), ecs.Get[Curse](w, e))
	}
}

func TestARemovedComponentDoesNotReturnUnderANewName(t *testing.T) {
	type Shielded struct{}
	type Protected struct{}
	from, thing := newServer(nil, Shielded{})
	e := from.World().Spawn(thing)
	ecs.Remove[Shielded](from.World(), e)
	to, _ := newServer(nil, Protected{})
	refused(t, to, fileOf(t, from), nil, `"save_test.Shielded"`)
	carry(t, from, to, &save.Options{Renamed: map[string]string{"save_test.Shielded": "save_test.Protected"}})
	if ecs.Has[Protected](to.World(), e) {
		t.Error("the entity has its shield back")
	}
}

func TestMistakesInRenamed(t *testing.T) {
	from := func() *server.Server {
		type Health struct{ HP int }
		s, thing := newServer(nil, Health{7})
		s.World().Spawn(thing)
		save.Keep(s, "score", new(int))
		return s
	}()
	type Health struct{ HP, Points int }
	type Vitals struct{ HP int }
	to, _ := newServer(nil, Health{}, Vitals{})
	save.Keep(to, "score", new(int))
	save.Keep(to, "points", new(int))
	for _, c := range []struct{ key, value, want string }{
		{"save_test.Helth", "save_test.Vitals", "neither name"},
		{"save_test.Health.Hp", "Points", "neither name"},
		{"variable scor", "points", "neither name"},
		{"save_test.Health", "save_test.Vitalz", "renamed to save_test.Vitalz"},
		{"save_test.Health.HP", "Pointz", `renamed to "Pointz"`},
		{"variable score", "pointz", `as "variable pointz"`},
		{"template thing", "thong", `"thong" is not defined`},
		{"save_test.Helth", "save_test.Vitalz", "nothing called"},
		{"save_test.Helth.HP", "Pointz", "nothing called"},
		{"variable scor", "pointz", "nothing called"},
		{"template thong", "thang", "nothing called"},
	} {
		refused(t, to, fileOf(t, from), &save.Options{Renamed: map[string]string{c.key: c.value}}, c.want)
	}
}

// The manual's recipe passes one map at every start, so it meets files from before and after the change.
func TestOneRenamedServesEveryStart(t *testing.T) {
	old := func() *server.Server {
		type Health struct{ HP int }
		type Purse struct {
			Gold, Debt int
			Rank       string
		}
		s := must(server.New(nil, &quiet))
		s.World().Spawn(must(s.Define("sloop", Health{7}, Purse{Gold: 1, Debt: 2, Rank: "mate"})))
		save.Keep(s, "score", new(string))
		return s
	}()
	type Vitals struct{ Points int }
	type Purse struct{ Gold, Debt, Rank int }
	type Hex struct{ Depth int }
	o := &save.Options{Renamed: map[string]string{
		"template sloop":      "thing",
		"save_test.Health":    "save_test.Vitals",
		"save_test.Health.HP": "Points",
		// These two were the wrong way round.
		"save_test.Purse.Gold": "Debt",
		"save_test.Purse.Debt": "Gold",
		// These two have changed their type.
		"save_test.Purse.Rank": "",
		"variable score":       "",
		// No entity had this one.
		"save_test.Curse":       "save_test.Hex",
		"save_test.Curse.Level": "Depth",
	}}
	for _, hasOldFile := range []bool{true, false} {
		path := filepath.Join(t.TempDir(), "world")
		if hasOldFile {
			check(t, save.Write(old, path))
		}
		for run := range 3 {
			s, thing := newServer(nil, Vitals{}, Purse{})
			save.Declare[Hex](s)
			var score int
			save.Keep(s, "score", &score)
			notes, err := save.Restore(s, path, o)
			if errors.Is(err, fs.ErrNotExist) {
				s.World().Spawn(thing, Vitals{7}, Purse{Gold: 2, Debt: 1})
			} else {
				check(t, err)
			}
			e := ecs.EntityOf(0, 1)
			purse, vitals := ecs.Get[Purse](s.World(), e), ecs.Get[Vitals](s.World(), e)
			if *purse != (Purse{2, 1, run}) || vitals.Points != 7 || score != run || run > 0 && len(notes) > 0 {
				t.Fatalf("run %d has %+v, %+v, the score %d and the notes %q", run, purse, vitals, score, notes)
			}
			purse.Rank++
			score++
			check(t, save.Write(s, path))
		}
	}

	// A server that was never restored does not know the map, and its files have today's names.
	from, thing := newServer(nil, Vitals{})
	from.World().Spawn(thing)
	to, _ := newServer(nil, Vitals{}, Purse{})
	save.Declare[Hex](to)
	carry(t, from, to, o)
}

func TestDunlinMayChangeItsOwnSections(t *testing.T) {
	s, _ := newServer(nil)
	body := bytes.Replace(bodyOf(fileOf(t, s)), []byte("\x03Fog"), []byte("\x03Old"), 1)
	notes := must(save.RestoreFrom(s, bytes.NewReader(fileWith(body)), nil))
	if len(notes) != 1 {
		t.Errorf("got the notes %q", notes)
	}
}

func TestAToolThatSavesWithoutTheEntriesDoesNotHaveThemAppliedAgain(t *testing.T) {
	old := func() *server.Server {
		type Purse struct{ Gold string }
		s, thing := newServer(nil, Purse{"much"})
		s.World().Spawn(thing)
		return s
	}()
	type Purse struct{ Gold int }
	gold := func(s *server.Server) (purse *Purse) {
		ecs.NewQuery1[Purse](s.World()).Each(func(_ ecs.Entity, p *Purse) { purse = p })
		return purse
	}
	game, _ := newServer(nil, Purse{})
	tool, _ := newServer(nil, Purse{})
	nextGame, _ := newServer(nil, Purse{})
	carry(t, old, game, dropping("save_test.Purse.Gold"))
	gold(game).Gold = 500
	carry(t, game, tool, nil)
	carry(t, tool, nextGame, dropping("save_test.Purse.Gold"))
	if got := gold(nextGame).Gold; got != 500 {
		t.Errorf("the gold is %d", got)
	}
}
