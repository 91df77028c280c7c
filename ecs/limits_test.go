package ecs

import (
	"math"
	"testing"
)

func TestIndexIsRetiredWhenItsGenerationWraps(t *testing.T) {
	w := NewWorld(nil)
	first := w.Spawn(nil)
	w.Despawn(first)
	w.records[first.index].generation = math.MaxUint32 - 10
	for range 20 {
		e := w.Spawn(nil)
		if !w.Alive(e) || w.Alive(first) || w.Alive(Entity{}) {
			t.Fatalf("spawning %v confused it with an old id", e)
		}
		w.Despawn(e)
	}
	if e := w.Spawn(nil); e != (Entity{1, 10}) {
		t.Fatalf("got %v, want the tenth owner of the next index", e)
	}
}

func TestChangingSharedValueDoesNotGrowTheWorld(t *testing.T) {
	type level int
	w := NewWorld(nil)
	template, err := w.Define("unused so far", Share(level(-1)))
	if err != nil {
		t.Fatal(err)
	}
	steady, busy, q := w.Spawn(nil, Share(level(-2))), w.Spawn(nil), NewQuery(w, All[level]())
	for i := range level(10 * sweepSlack) {
		if err := SetShared(w, busy, i); err != nil || *Shared[level](w, busy) != i || q.Count() != 2 {
			t.Fatalf("at %d: error %v, %d entities", i, err, q.Count())
		}
	}
	if n := max(len(w.tables), len(w.blocks), len(w.edges), len(componentOf[level](w).values)); n > 2*sweepSlack {
		t.Errorf("%d tables, blocks, edges or values are left", n)
	}
	for value, e := range map[level]Entity{-1: w.Spawn(template), -2: steady} {
		if Shared[level](w, e) != Shared[level](w, w.Spawn(nil, Share(value))) {
			t.Errorf("%d was freed while in use", value)
		}
	}
}
