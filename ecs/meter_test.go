package ecs_test

import (
	"testing"

	"github.com/dunlin-net/dunlin/ecs"
)

func TestMeterFollowsColumnsAndSharedValues(t *testing.T) {
	type load struct{ Cells [1000]byte }
	type colour struct{ Number int }
	w := ecs.NewWorld(nil)
	var bytes int64
	w.Meter(ecs.IDOf[load](w), &bytes)
	w.Meter(ecs.IDOf[colour](w), &bytes)

	var last ecs.Entity
	for range 2048 {
		last = w.Spawn(nil, load{})
	}
	if bytes < 2_048_000 || bytes > 2_050_000 {
		t.Fatalf("two full blocks count as %d bytes", bytes)
	}
	// Each value leaves a table of two rows behind, which a later sweep frees.
	for i := range 20_000 {
		if err := ecs.SetShared(w, last, colour{i}); err != nil {
			t.Fatal(err)
		}
	}
	if bytes < 2_048_000 || bytes > 5_000_000 {
		t.Errorf("after 20,000 shared values, the meter says %d bytes", bytes)
	}
}
