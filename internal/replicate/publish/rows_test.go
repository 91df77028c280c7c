package publish_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
)

type lastFrame []byte

func (f *lastFrame) Write(frame []byte) { *f = slices.Clone(frame) }

// opOf returns the operation of an entry, as a client would read it.
func opOf(entry wire.Item) wire.Op {
	var frame lastFrame
	w := wire.FrameWriter{Limit: wire.MaxMessage}
	w.Begin(&frame, 0, -1)
	w.Add(wire.Entries, []wire.Item{entry})
	w.End(true)
	r := wire.RecordReader{Format: format}
	r.Open(frame, 0)
	r.Next()
	r.NextEntry()
	return r.Op
}

// expectOps publishes a tick, and fails unless its entries are of just these kinds.
func (f *fixture) expectOps(want ...wire.Op) {
	f.t.Helper()
	f.step()
	var got []wire.Op
	for _, r := range f.records(wire.Entries) {
		got = append(got, opOf(r.Item))
	}
	if !slices.Equal(got, want) {
		f.t.Fatalf("tick %d: the entries are %v, want %v", f.Store.Tick, got, want)
	}
}

func TestEachKindOfChangeIsOneEntry(t *testing.T) {
	f := newFixture(t)
	e := f.spawn()
	f.expectOps() // No client has the entity yet.
	f.expectOps()
	ecs.Set(f.world, e, health{HP: 100, Armour: 3})
	f.expectOps(wire.Patch)
	if got := published[health](f, e); got != (health{100, 3}) {
		t.Errorf("a patch left %+v", got)
	}
	ecs.Set(f.world, e, health{HP: 1, Armour: 1})
	f.expectOps(wire.Set)
	ecs.Set(f.world, e, burning{})
	f.expectOps(wire.Set)
	ecs.Remove[health](f.world, e)
	f.expectOps(wire.Drop)
	f.expectOps()
	if !rowOf[health](f, e).Gone() || rowOf[burning](f, e).Gone() {
		t.Error("the rows do not match the components")
	}
}

func TestOnlyTheChangedRowsOfAChunkArePublished(t *testing.T) {
	f := newFixture(t)
	var entities []ecs.Entity
	for range 200 {
		entities = append(entities, f.spawn())
	}
	f.step()
	var want, got []uint32
	for _, i := range []int{0, 1, 31, 32, 33, 130, 199} {
		ecs.Get[health](f.world, entities[i]).Armour = 9
		want = append(want, f.ID(entities[i]))
	}
	f.step()
	for _, r := range f.records(wire.Entries) {
		got = append(got, r.ID)
	}
	if !slices.Equal(got, want) {
		t.Errorf("the entries are for %v, want %v", got, want)
	}
}

func TestStringsAndSharedValuesArePublishedWhenTheyChange(t *testing.T) {
	f := newFixture(t)
	e := f.spawn(label{"a"}, ecs.Share(hull{1}))
	f.step()
	long := strings.Repeat("b", 90)
	ecs.Set(f.world, e, label{long})
	if err := ecs.SetShared(f.world, e, hull{2}); err != nil {
		t.Fatal(err)
	}
	f.expectOps(wire.Set, wire.Set)
	f.expectOps()
	if published[label](f, e).Text != long || published[hull](f, e).Model != 2 {
		t.Errorf("the store has %+v and %+v", published[label](f, e), published[hull](f, e))
	}
}

func TestAChangeWithinToleranceWaitsUpToASecond(t *testing.T) {
	f := newFixture(t)
	e := f.spawn(fuel{50})
	f.step()
	entries := 0
	litres := 50.0
	for range 2 * tickRate {
		litres -= 0.07
		ecs.Set(f.world, e, fuel{litres})
		f.step()
		entries += len(f.records(wire.Entries))
	}
	if entries != 2 {
		t.Errorf("two seconds of slow change took %d entries", entries)
	}
	f.steps(tickRate)
	if got := published[fuel](f, e).Litres; math.Abs(got-litres) > 0.05 {
		t.Errorf("the value rests at %g, want %g", got, litres)
	}
	ecs.Set(f.world, e, fuel{litres - 3})
	f.expectOps(wire.Set)
}

func TestAValueOutOfRangeIsClampedAndReported(t *testing.T) {
	f := newFixture(t)
	e := f.spawn(fuel{100})
	f.step()
	ecs.Set(f.world, e, fuel{101}) // This encodes as the last value did.
	if flaws := f.step(); flaws.Count != 1 || flaws.Entity != e || published[fuel](f, e).Litres != 100 {
		t.Errorf("%+v is reported as %+v", published[fuel](f, e), flaws)
	}
	if _, err := f.Define("tanker", fuel{101}); err == nil {
		t.Error("a template may be out of range")
	}
}

func TestOnlyPublicDefaultsAreImpliedByTheTemplate(t *testing.T) {
	f := newFixture(t)
	e := f.spawn()
	miner := f.world.Spawn(must(f.Define("miner", cargo{Ore: 5})))
	for _, hp := range []uint8{100, 99, 100} {
		ecs.Set(f.world, e, health{HP: hp})
		f.step()
		implied := rowOf[health](f, e).Implied
		if implied != (hp == 100) || f.state(e).Custom == implied {
			t.Errorf("with %d HP, Implied is %v and Custom %v", hp, implied, f.state(e).Custom)
		}
	}
	if len(f.Store.Templates[f.state(miner).Template].Rows) > 0 || rowOf[cargo](f, miner).Implied {
		t.Error("a template tells everyone a field that is for the owner")
	}
}
