package ecs_test

import (
	"errors"
	"testing"

	"github.com/dunlin-net/dunlin/ecs"
)

type mover struct{ Speed float64 }

var errBackwards = errors.New("negative speed")

func (m mover) Build(b *ecs.Builder) {
	if m.Speed < 0 {
		b.Fail(errBackwards)
	}
	b.Require(position{})
	b.Add(velocity{X: m.Speed})
}

// armour has a pointer receiver, and is its own component.
type armour struct{ Plates int }

func (a *armour) Build(b *ecs.Builder) { b.Add(*a) }

type traitFunc func(b *ecs.Builder)

func (f traitFunc) Build(b *ecs.Builder) { f(b) }

func needs(values ...any) ecs.Trait { return traitFunc(func(b *ecs.Builder) { b.Require(values...) }) }

func TestLaterPartsOverrideEarlierOnes(t *testing.T) {
	w := ecs.NewWorld(nil)
	unit := define(t, w, "unit", mover{1}, position{1, 2}, health{100}, ecs.Share(team{1}))
	scout := define(t, w, "scout", unit, mover{8}, &armour{2}, frozen{}, ecs.Share(team{2}))
	e := w.Spawn(scout, health{40}, armour{3})
	equal(t, "inherited", ecs.Get[position](w, e), &position{1, 2})
	equal(t, "from a trait", ecs.Get[velocity](w, e), &velocity{X: 8})
	equal(t, "from Spawn", ecs.Get[health](w, e), &health{40})
	equal(t, "a trait that stores itself", ecs.Get[armour](w, e), &armour{3})
	equal(t, "one that does not", ecs.Has[mover](w, e), false)
	equal(t, "tag", ecs.Has[frozen](w, e), true)
	equal(t, "shared", ecs.Shared[team](w, e), &team{2})
	equal(t, "the parent's", ecs.Shared[team](w, w.Spawn(unit)), &team{1})

	equal(t, "by name", w.Template("scout").Name(), "scout")
	equal(t, "default", (*health)(scout.Value(ecs.IDOf[health](w))), &health{100})
	equal(t, "no default", unit.Value(ecs.IDOf[frozen](w)), nil)
}

func TestAnyKindOfPartMeetsARequirement(t *testing.T) {
	w := ecs.NewWorld(nil)
	parent := define(t, w, "parent", position{}, mover{})
	picky := needs(position{}, velocity{}, mover{}, frozen{}, team{}, ecs.Share(team{}))
	define(t, w, "child", picky, parent, frozen{}, ecs.Share(team{3}))
}

func TestBadTemplatesSayWhatIsWrong(t *testing.T) {
	type tree []any
	type loop []loop
	endless := make(loop, 1)
	endless[0] = endless
	var again traitFunc
	again = func(b *ecs.Builder) { b.Add(again, again) }

	w := ecs.NewWorld(nil)
	w.Spawn(nil, health{})
	for cause, parts := range map[string][]any{
		"trait ecs_test.mover requires ecs_test.position": {mover{}},
		"requires ecs_test.mover":                         {needs(mover{})},
		"requires nil":                                    {needs(nil)},
		"trait ecs_test.mover: negative speed":            {position{}, mover{-1}},
		"team is invalid: negative team":                  {ecs.Share(team{-1})},
		"health is a component":                           {ecs.Share(health{})},
		"both as a component and as a shared value":       {label{}, ecs.Share(label{})},
		"tree is not comparable":                          {ecs.Share[any](tree{})},
		"nil is not a component":                          {nil},
		"nil is not a shared value":                       {ecs.Share[any](nil)},
		"nil template":                                    {w.Template("absent")},
		"another world":                                   {define(t, ecs.NewWorld(nil), "foreign")},
		"armour is a trait: pass its address":             {armour{}},
		"armour is nil":                                   {(*armour)(nil)},
		"never end":                                       {again},
		"contain themselves":                              {endless},
	} {
		_, err := w.Define("bad", parts...)
		mentions(t, err, `template "bad"`, cause)
	}
	_, err := w.Define("bad", mover{-1})
	mentions(t, err, "negative speed", "requires")
	equal(t, "wraps the cause", errors.Is(err, errBackwards), true)

	// The failures have taken neither the name nor a way of storing label.
	define(t, w, "bad", ecs.Share(label{}))
	_, err = w.Define("bad")
	mentions(t, err, "already defined")
	_, err = w.Define("")
	mentions(t, err, "needs a name")
}

func TestEntitiesDoNotShareATemplatesSlicesAndMaps(t *testing.T) {
	type bag struct {
		Rows   [][]int
		hidden [1]map[string][]int
	}
	fresh := func() bag { return bag{[][]int{{1}}, [1]map[string][]int{{"ore": {2}}}} }
	w, given := ecs.NewWorld(nil), fresh()
	template := define(t, w, "carrier", given)
	for _, b := range []*bag{&given, ecs.Get[bag](w, w.Spawn(template))} {
		b.Rows[0][0], b.hidden[0]["ore"][0], b.hidden[0]["gold"] = 9, 9, nil
	}
	equal(t, "the next entity's", *ecs.Get[bag](w, w.Spawn(template)), fresh())
}
