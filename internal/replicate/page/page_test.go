package page_test

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
	"github.com/dunlin-net/dunlin/lod"
)

type slot struct {
	page int32
	slot uint8
}

// followNews updates who is in which slot from a tick's news alone, as a bubble does.
func followNews(t *testing.T, s *page.Store, known map[slot]uint32) {
	t.Helper()
	for _, p := range s.Changed() {
		for i := range page.Slots(p.Arrived) {
			if id, taken := known[slot{p.Index, i}]; taken {
				t.Fatalf("tick %d: a slot means both id %d and id %d", s.Tick, id, p.IDs[i])
			}
			known[slot{p.Index, i}] = p.IDs[i]
		}
		for link := p.Departures; link != 0; link = s.Departures[link-1].Next {
			d := s.Departures[link-1]
			arrives := d.To != page.Nowhere && s.Pages[d.To].IDs[d.ToSlot] == d.ID
			if known[slot{p.Index, d.Slot}] != d.ID || arrives != s.Entities[d.ID].Live() {
				t.Fatalf("tick %d: the departure %+v is wrong", s.Tick, d)
			}
			delete(known, slot{p.Index, d.Slot})
		}
	}
}

func TestTheNewsOfEachTickLeadsToWhoIsInWhichSlot(t *testing.T) {
	const count = 400
	s := emptyStore(count)
	random := rand.New(rand.NewPCG(1, 1))
	known := map[slot]uint32{}
	for range 150 {
		want := map[slot]uint32{}
		for id := uint32(1); id <= count; id++ {
			switch random.IntN(20) {
			case 0:
				s.Destroy(id)
			case 1, 2:
				cell := page.Cell{X: s.Tick/20 + random.Int64N(2)}
				s.Place(id, cell, lod.Normal)
				if got := pageOfID(s, id).Cell; got != cell {
					t.Fatalf("an entity for %v is in %v", cell, got)
				}
			}
			if p := pageOfID(s, id); p != nil {
				want[slot{p.Index, s.Entities[id].Slot}] = id
			}
		}
		followNews(t, s, known)
		if !maps.Equal(known, want) {
			t.Fatalf("tick %d: the news leads to %d entities, and the store has %d", s.Tick, len(known), len(want))
		}
		nextTick(s)
	}
}

func TestAnEmptyPageIsRetiredAfterFiveSecondsAndThenReused(t *testing.T) {
	s := emptyStore(2)
	s.Place(1, page.Cell{}, lod.Normal)
	p := pageOfID(s, 1)
	nextTick(s)
	s.Destroy(1)
	for range 2 * tickRate {
		nextTick(s)
	}
	// A visit starts the wait again.
	s.Place(1, page.Cell{}, lod.Normal)
	nextTick(s)
	s.Destroy(1)
	for range 5 * tickRate {
		nextTick(s)
		if p.Retired {
			t.Fatalf("the page is retired at tick %d", s.Tick)
		}
	}
	nextTick(s)
	if !p.Retired || !slices.Contains(s.Changed(), p) || len(s.Near(nil, lod.Area{})) > 0 {
		t.Fatal("the page is not retired, or bubbles are not told")
	}
	s.Place(1, page.Cell{X: 5}, lod.Normal)
	if pageOfID(s, 1) == p {
		t.Error("the page is reused in the tick that retires it")
	}
	nextTick(s)
	s.Place(2, page.Cell{X: 6}, lod.Normal)
	if pageOfID(s, 2) != p || !slices.Equal(s.Created, []*page.Page{p}) {
		t.Error("the page is not reused as a new one")
	}
}

func TestADeadEntitysStateLastsOneTickAndADismissedOnesNone(t *testing.T) {
	s := emptyStore(2)
	var shown []uint32
	s.OnDestroy = func(id uint32) { shown = append(shown, id) }
	for id := uint32(1); id <= 2; id++ {
		s.Place(id, page.Cell{}, lod.Normal)
		s.EnsureExtra(id).Access.Secret = true
		s.EnsureExtra(id).Teleported = 1
	}
	nextTick(s)
	s.Dismiss(1, wire.Destroyed)
	s.Dismiss(2, wire.Hidden)
	if s.Departures[0].Why != wire.Destroyed || s.Departures[1].Why != wire.Hidden || !slices.Equal(shown, []uint32{1}) {
		t.Errorf("the departures are %+v, and OnDestroy saw %v", s.Departures, shown)
	}
	if !s.Access(1).Secret || s.Access(2).Secret {
		t.Error("only the dead entity should keep its access")
	}
	nextTick(s)
	if s.Access(1).Secret || s.Teleported(1) != -1 {
		t.Error("the next entity with this id would inherit from the dead one")
	}
}
