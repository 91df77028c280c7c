package ecs_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"testing"
	"unsafe"
	"weak"

	"github.com/dunlin-net/dunlin/ecs"
)

// during runs f inside a loop over w, which must hold an entity.
func during(w *ecs.World, f func()) {
	ecs.NewQuery(w).Chunks(func(*ecs.Chunk) {
		f()
		f = func() {}
	})
}

func TestDeadIDNeverReachesTheNextOwnerOfItsIndex(t *testing.T) {
	w := ecs.NewWorld(nil)
	old := w.Spawn(nil, health{1})
	w.Despawn(old)
	next := w.Spawn(nil, health{2})
	equal(t, "ids", fmt.Sprint(old, next, ecs.Entity{}), "0v1 0v2 none")

	for _, dead := range []ecs.Entity{old, {}} {
		ecs.Set(w, dead, health{3})
		ecs.Set(w, dead, frozen{})
		ecs.Remove[health](w, dead)
		w.Despawn(dead)
		equal(t, "alive", w.Alive(dead), false)
		equal(t, "Access", ecs.NewAccess[health](w).Get(dead), nil)
	}
	equal(t, "health", ecs.Get[health](w, next), &health{2})
	equal(t, "frozen", ecs.Has[frozen](w, next), false)
}

func TestManyChunksGrowAndShrink(t *testing.T) {
	w, rng := ecs.NewWorld(nil), rand.New(rand.NewPCG(1, 2))
	unit := define(t, w, "unit", health{}, label{})
	var living []ecs.Entity
	for range 3 {
		w.SpawnBatch(unit, 9000, func(_ int, e ecs.Entity) {
			ecs.Set(w, e, health{int(e.Index())})
			ecs.Set(w, e, label{e.String()})
			living = append(living, e)
		})
		rng.Shuffle(len(living), func(i, j int) { living[i], living[j] = living[j], living[i] })
		w.Despawn(living[5000:]...)
		living = living[:5000]
		for _, e := range living[:2500] {
			ecs.Set(w, e, frozen{})
		}
		runtime.GC() // the strings are held by nothing but their columns
		equal(t, "Len", w.Len(), len(living))
		for _, e := range living {
			equal(t, "health", ecs.Get[health](w, e).HP, int(e.Index()))
			equal(t, "label", ecs.Get[label](w, e).Text, e.String())
		}
	}
}

func TestReusedChunkKeepsNothingOfItsLastArchetype(t *testing.T) {
	w := ecs.NewWorld(nil)
	w.SpawnBatch(define(t, w, "old", health{}, frozen{}, ecs.Share(team{})), 3000, func(_ int, e ecs.Entity) { w.Despawn(e) })
	w.SpawnBatch(nil, 3000, func(_ int, e ecs.Entity) {
		equal(t, "old types", ecs.Has[health](w, e) || ecs.Has[frozen](w, e) || ecs.Has[team](w, e), false)
	})
	equal(t, "Len", w.Len(), 3000)
}

func TestWorldLetsGoOfWhatItNoLongerHolds(t *testing.T) {
	type cargo struct{ Hold *[64]byte }
	for name, lose := range map[string]func(*ecs.World, ecs.Entity, cargo){
		"despawned": func(w *ecs.World, e ecs.Entity, c cargo) { ecs.Set(w, e, c); w.Despawn(e) },
		"removed":   func(w *ecs.World, e ecs.Entity, c cargo) { ecs.Set(w, e, c); ecs.Remove[cargo](w, e) },
		"spawned":   func(w *ecs.World, _ ecs.Entity, c cargo) { w.Despawn(w.Spawn(nil, c)) },
		"too late":  func(w *ecs.World, e ecs.Entity, c cargo) { during(w, func() { w.Despawn(e); ecs.Set(w, e, c) }) },
	} {
		w, hold := ecs.NewWorld(nil), new([64]byte)
		held := weak.Make(hold)
		lose(w, w.Spawn(nil), cargo{hold})
		runtime.GC()
		equal(t, name, held.Value(), nil)
		runtime.KeepAlive(w)
	}
}

func TestChangesWaitForTheOutermostLoop(t *testing.T) {
	w := ecs.NewWorld(nil)
	first := w.Spawn(nil, health{1})
	var second ecs.Entity
	during(w, func() {
		during(w, func() {
			second = w.Spawn(nil)
			ecs.Set(w, second, health{7})
			ecs.Set(w, first, health{2})
		})
		equal(t, "alive after the inner loop", w.Alive(second), false)
		equal(t, "an overwrite", ecs.Get[health](w, first), &health{2})
	})
	equal(t, "health", ecs.Get[health](w, second), &health{7})
}

func TestQueuedRemovalDoesNotDelayTheNextOwnerOfAnIndex(t *testing.T) {
	w := ecs.NewWorld(nil)
	unit := define(t, w, "unit", health{1})
	old, seen := w.Spawn(unit), 0
	ecs.OnAdd(w, func(_ ecs.Entity, h *health) { seen = h.HP })
	during(w, func() {
		w.Despawn(old)
		w.SpawnBatch(unit, 1, func(_ int, e ecs.Entity) { ecs.Set(w, e, health{2}) })
		ecs.Remove[health](w, old)
	})
	equal(t, "health as observed", seen, 2)
}

func TestObserversChangesAreDoneWhenTheCallReturns(t *testing.T) {
	w := ecs.NewWorld(nil)
	ecs.OnAdd(w, func(e ecs.Entity, _ *frozen) { ecs.Remove[velocity](w, e) })
	ecs.OnRemove(w, func(e ecs.Entity, _ *velocity) { w.Despawn(e) })
	var wreck ecs.Entity
	w.OnRemoveID(ecs.IDOf[health](w), func(e ecs.Entity) { wreck = w.Spawn(nil, *ecs.Get[position](w, e)) })

	e := w.Spawn(nil, position{3, 4}, velocity{}, health{})
	ecs.Set(w, e, frozen{})
	equal(t, "alive", w.Alive(e), false)
	equal(t, "wreck", ecs.Get[position](w, wreck), &position{3, 4})
}

func TestObserverCanPutBackWhatIsRemoved(t *testing.T) {
	w := ecs.NewWorld(nil)
	ecs.OnRemove(w, func(e ecs.Entity, h *health) { ecs.Set(w, e, health{h.HP + 1}) })
	e := w.Spawn(nil, health{1})
	ecs.Remove[health](w, e)
	during(w, func() { ecs.Remove[health](w, e) })
	equal(t, "health", ecs.Get[health](w, e), &health{3})
}

func TestWorldSurvivesAPanicInALoopOrAnObserver(t *testing.T) {
	w := ecs.NewWorld(nil)
	e := w.Spawn(nil)
	mentions(t, panicOf(func() { during(w, func() { ecs.Set(w, e, health{1}); panic("in the loop") }) }), "in the loop")
	equal(t, "health", ecs.Get[health](w, e), &health{1})

	ecs.OnAdd(w, func(ecs.Entity, *frozen) { panic("in the observer") })
	mentions(t, panicOf(func() { during(w, func() { ecs.Set(w, e, frozen{}); w.Despawn(e) }) }), "in the observer")
	equal(t, "a later spawn", w.Alive(w.Spawn(nil)), true)
	equal(t, "alive", w.Alive(e), false)
}

func TestEqualSharedValuesAreStoredOnce(t *testing.T) {
	w := ecs.NewWorld(nil)
	a, b := w.Spawn(nil, ecs.Share(team{1})), w.Spawn(nil, health{})
	ok(t, w.SetSharedID(b, ecs.IDOf[team](w), unsafe.Pointer(&team{1})))
	if p := ecs.Shared[team](w, a); p == nil || p != ecs.Shared[team](w, b) {
		t.Fatal("the two entities do not point to one value")
	}
}

func TestBadSharedValuesAreRefused(t *testing.T) {
	type boxed struct{ V any }
	w := ecs.NewWorld(nil)
	e := w.Spawn(nil, health{}, ecs.Share(team{1}))
	equal(t, "wraps the cause", errors.Is(ecs.SetShared(w, e, team{-1}), errNegativeTeam), true)
	mentions(t, ecs.SetShared(w, e, position{X: math.NaN()}), "position", "NaN")
	mentions(t, ecs.SetShared(w, e, boxed{[]int{}}), "boxed", "not comparable")
	mentions(t, ecs.SetShared(w, e, health{}), "health", "is a component")
	mentions(t, w.SetSharedID(e, ecs.IDOf[team](w), nil), "team", "nil")
	equal(t, "team", ecs.Shared[team](w, e), &team{1})
}

func TestMisusePanicsWithItsCause(t *testing.T) {
	w := ecs.NewWorld(nil)
	e := w.Spawn(nil, health{}, ecs.Share(team{1}))
	foreign := define(t, ecs.NewWorld(nil), "foreign")
	for _, c := range []struct {
		cause string
		do    func()
	}{
		{"team is a shared value", func() { ecs.Get[team](w, e) }},
		{"team is a shared value", func() { ecs.Set(w, e, team{}) }},
		{"team is a shared value", func() { w.Spawn(nil, team{}) }},
		{"team is a shared value", func() { ecs.NewQuery1[team](w) }},
		{"health is a component", func() { ecs.Shared[health](w, e) }},
		{"any is not a component", func() { ecs.Set(w, e, ecs.Share(team{})) }},
		{"nil is not a component", func() { w.Spawn(nil, nil) }},
		{"negative team", func() { w.Spawn(nil, ecs.Share(team{-1})) }},
		{"a template is not a component", func() { w.Spawn(nil, foreign) }},
		{"mover is a trait", func() { w.Spawn(nil, mover{}) }},
		{"armour is a trait", func() { w.Spawn(nil, armour{}) }},
		{"another world", func() { w.Spawn(foreign) }},
		{"SpawnBatch of -1", func() { w.SpawnBatch(nil, -1, nil) }},
		{"the limits are", func() { w.SpawnBatch(nil, math.MaxInt, nil) }},
		{"99 is not an ID", func() { w.Pointer(e, 99) }},
		{"0 is not an ID", func() { w.AddID(e, 0) }},
		{"Commands used outside", func() { ecs.NewCommands(w).Despawn(e) }},
	} {
		mentions(t, panicOf(c.do), c.cause)
	}
	w.Spawn(nil)
	equal(t, "Len", w.Len(), 2)
}

func TestAnIndexLeadsToWhoeverHasItNow(t *testing.T) {
	w := ecs.NewWorld(nil)
	first := w.Spawn(nil)
	if w.At(first.Index()) != first || !w.At(first.Index()+1).IsZero() {
		t.Fatal("At does not find just the one entity")
	}
	w.Despawn(first)
	if got := w.At(first.Index()); !got.IsZero() {
		t.Fatalf("a free index leads to %v", got)
	}
	if second := w.Spawn(nil); w.At(first.Index()) != second {
		t.Fatalf("a reused index leads to %v, not %v", w.At(first.Index()), second)
	}
}
