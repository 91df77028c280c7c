package ecs_test

import (
	"testing"

	"github.com/dunlin-net/dunlin/ecs"
)

func TestWhatABurstLeavesIsFreed(t *testing.T) {
	type load struct{ Cells [100]int64 }
	type moved struct{}
	const entities, needed = 4096, 4096 * 800
	w := ecs.NewWorld(nil)
	schedule := ecs.NewSchedule(w, ecs.Server)
	idle := func() {
		for range 300 {
			schedule.Run(ecs.Time{})
		}
	}
	var bytes int64
	w.Meter(ecs.IDOf[load](w), &bytes)
	all := make([]ecs.Entity, entities)
	for i := range all {
		all[i] = w.Spawn(nil, load{Cells: [100]int64{99: int64(i)}})
	}
	// The second burst goes back to a table that has given up its memory.
	for _, move := range []func(ecs.Entity){
		func(e ecs.Entity) { ecs.Set(w, e, moved{}) },
		func(e ecs.Entity) { ecs.Remove[moved](w, e) },
	} {
		for _, e := range all {
			move(e)
		}
		if bytes < needed*5/4 {
			t.Fatalf("the burst takes only %d bytes", bytes)
		}
		idle()
		if bytes > needed+2000 {
			t.Errorf("%d bytes stay, want about %d", bytes, needed)
		}
		for i, e := range all {
			if got := ecs.Get[load](w, e).Cells[99]; got != int64(i) {
				t.Fatalf("entity %d holds %d", i, got)
			}
		}
	}
}

func TestMemoryThatIsUsedAgainAndAgainIsKept(t *testing.T) {
	type load struct{ Cells [100]int64 }
	w := ecs.NewWorld(nil)
	schedule := ecs.NewSchedule(w, ecs.Server)
	kind, err := w.Define("load", load{})
	if err != nil {
		t.Fatal(err)
	}
	var bytes int64
	w.Meter(ecs.IDOf[load](w), &bytes)
	all := make([]ecs.Entity, 3000)
	for wave := range 8 {
		for i := range all {
			all[i] = w.Spawn(kind)
		}
		needed := bytes
		w.Despawn(all...)
		for range 100 {
			schedule.Run(ecs.Time{})
		}
		if bytes != needed {
			t.Fatalf("after wave %d, %d bytes of %d are kept", wave, bytes, needed)
		}
	}
}
