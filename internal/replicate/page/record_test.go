package page_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
	"github.com/dunlin-net/dunlin/lod"
)

func TestSealChainsEachRecordToItsPageLatestFirst(t *testing.T) {
	const count, records = 100, 500
	s := emptyStore(count)
	random := rand.New(rand.NewPCG(1, 1))
	for id := uint32(1); id <= count; id++ {
		s.Place(id, page.Cell{X: random.Int64N(5)}, lod.Normal)
	}
	nextTick(s)
	for i := range records {
		item := wire.Item{ID: 1 + random.Uint32N(count), Word: uint64(i), Bits: 3}
		run := []wire.Run{wire.Corrections, wire.Plans, wire.Entries}[random.IntN(3)]
		s.Records = append(s.Records, page.Record{Item: item, Run: run, Key: uint16(random.IntN(4))})
	}
	s.Seal()

	chained := 0
	for _, p := range s.Changed() {
		var bits int32
		later := uint64(records)
		for link := p.Records; link != 0; link = s.Records[link-1].Next {
			r := s.Records[link-1]
			if p.IDs[r.Slot] != r.ID {
				t.Fatalf("a record of id %d is chained to the slot of id %d", r.ID, p.IDs[r.Slot])
			}
			if r.Word >= later {
				t.Fatalf("record %d is chained after record %d", r.Word, later)
			}
			later = r.Word
			bits += r.Bits
			chained++
		}
		if p.Bits != bits {
			t.Errorf("a page counts %d bits and has %d", p.Bits, bits)
		}
	}
	if chained != records {
		t.Errorf("%d of %d records are chained", chained, records)
	}
}

func TestSealChainsEventsByAudienceEntityOrPlace(t *testing.T) {
	s := emptyStore(3)
	s.Place(1, page.Cell{}, lod.Normal)
	s.Place(2, page.Cell{}, lod.Normal)
	nextTick(s)
	s.Events = []page.Event{
		{Item: wire.Item{Word: 1, ID: 700}, Source: 2},
		{Item: wire.Item{Word: 2}, To: audience.Team(1)},
		{Item: wire.Item{Word: 3}, Cell: page.Cell{X: 9}},
		{Item: wire.Item{Word: 4}, To: audience.Team(1)},
		{Item: wire.Item{Word: 5, ID: 500}, Source: 3}, // Its source is in no page.
	}
	s.Seal()
	expect := func(name string, link page.Link, want ...uint64) {
		var got []uint64
		for ; link != 0; link = s.Events[link-1].Next {
			got = append(got, s.Events[link-1].Word)
		}
		if !slices.Equal(got, want) {
			t.Fatalf("%s has the events %v, want %v", name, got, want)
		}
	}
	p := pageOfID(s, 2)
	expect("the team", s.Addressed[audience.Team(1)], 4, 2)
	expect("the entity's page", p.Events, 1)
	if len(s.Created) != 1 || s.Created[0].Cell.X != 9 || s.Events[p.Events-1].Slot != s.Entities[2].Slot {
		t.Fatal("the empty cell has no page, or the entity's event has another slot")
	}
	expect("the empty cell", s.Created[0].Events, 3)
}

func TestBeginForgetsTheNews(t *testing.T) {
	s := emptyStore(1)
	s.Place(1, page.Cell{}, lod.Normal)
	s.Reset(1)
	s.Records = []page.Record{{Item: wire.Item{ID: 1, Bits: 3}}}
	s.Events = []page.Event{{Item: wire.Item{ID: 700}, Source: 1}, {To: audience.Everyone}}
	p := pageOfID(s, 1)
	if p.Reset != 1 || p.Touched != 1 {
		t.Fatalf("the news is %+v", p.News)
	}
	nextTick(s)
	lists := len(s.Changed()) + len(s.Created) + len(s.Records) + len(s.Events) + len(s.Addressed)
	if lists > 0 || p.Changed || p.Arrived != 0 || p.News != (page.News{}) {
		t.Errorf("%d items and the news %+v are left", lists, p.News)
	}
}
