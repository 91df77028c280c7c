// Package page holds the published state of a world: what clients may be told, in
// encoded form, grouped by place so that serving a client is a matter of bit masks.
//
// Here an entity's id is its index in the store. That would tell how many there are, so no client learns it.
// Games know an entity by its network id, and a stream's records name it by a handle of that stream's.
//
// One publisher writes a Store, between Begin and Seal. Then any number of bubbles read it.
package page

import (
	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/internal/base/prefetch"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/lod"
)

// Store is the state of a world at one tick, and what changed since the tick before.
type Store struct {
	Format *wire.Format
	Bands  []Band
	Grid   Grid
	// Tick counts the server's steps. GameTick is the one that motion goes by, which Begin works out from the Tempo.
	Tick, GameTick int64
	Tempo          wire.Tempo

	// Entities and each band's Legs are indexed by id.
	Entities  []Entity
	Legs      [][]wire.Leg
	Templates []Template
	// Pages is indexed by Page.Index. Some of them are not in use.
	Pages []*Page

	// Concerns has, by the same index, a bit for each band whose clients have to look at the page in this tick.
	Concerns []uint8
	// Created, Records, Departures and Events are this tick's.
	Created    []*Page
	Records    []Record
	Departures []Departure
	Events     []Event
	// Addressed holds the head of each audience's chain of Events.
	Addressed map[audience.Audience]Link

	// Census is nil unless clients get an overview.
	Census *Census
	// OnDestroy, if set, is shown each live entity just before it is destroyed.
	OnDestroy func(id uint32)

	// grown counts the new ids since the last Seal.
	grown  int
	riders int
	// eventKeys and spareEvents are for sorting.
	eventKeys   []uint64
	spareEvents []Event
	rows        rows
	extraBlocks []extraBlock
	// buckets are the heads of chains of rings, by a hash of their cells.
	buckets []*Page
	global  *Page
	changed []*Page
	idle    []idlePage
	free    []*Page
	// destroyed are this tick's dead, whose state is kept for the clients that hold them.
	destroyed []uint32
}

// Band is a lod.Band with its interval in ticks.
type Band struct {
	lod.Band
	Every int64
}

// New returns an empty store.
func New(f *wire.Format, bands []lod.Band, grid Grid) *Store {
	s := &Store{
		Format:      f,
		Grid:        grid,
		Entities:    make([]Entity, 1), // id 0 is no entity
		extraBlocks: make([]extraBlock, 1),
		Addressed:   map[audience.Audience]Link{},
		buckets:     make([]*Page, pageBatch),
	}
	for _, b := range bands {
		s.Bands = append(s.Bands, Band{b, f.Ticks(b.Interval)})
		s.Legs = append(s.Legs, make([]wire.Leg, 1))
	}
	return s
}

// IsBeat reports whether a step is one of those in which records gather. That is every second one.
func IsBeat(tick int64) bool { return tick%2 == 0 }

// Now returns the game's time, in seconds.
func (s *Store) Now() float64 { return s.Format.Seconds(s.GameTick) }

// Grow makes room for one more id, and returns it.
func (s *Store) Grow() uint32 {
	if len(s.Entities)%extraBlockSize == 0 {
		s.extraBlocks = append(s.extraBlocks, extraBlock{})
	}
	s.grown++
	s.Entities = appendWithRoom(s.Entities, s.grown, Entity{})
	for b := range s.Legs {
		s.Legs[b] = appendWithRoom(s.Legs[b], s.grown, wire.Leg{})
	}
	return uint32(len(s.Entities) - 1)
}

// endGrowth gives back the room that a burst of new ids or rows did not use.
func (s *Store) endGrowth() {
	s.Entities = trimmed(s.Entities)
	for b := range s.Legs {
		s.Legs[b] = trimmed(s.Legs[b])
	}
	s.rows.all = trimmed(s.rows.all)
	s.grown, s.rows.grown = 0, 0
}

// Begin forgets the last tick's changes and starts a new tick.
func (s *Store) Begin(tick int64) {
	s.Tick = tick
	s.GameTick = s.Tempo.TickAt(tick)
	for i, p := range s.changed {
		if ahead := i + prefetch.Lead; ahead < len(s.changed) {
			s.changed[ahead].Prefetch()
		}
		if p.vacated != 0 && p.full() {
			// It has room again, and fills before the emptier pages do, so that those can drain.
			p.moveAfter(*s.ring(p.Cell, p.Class))
		}
		s.endTick(p)
	}
	s.changed = s.changed[:0]
	s.Created = s.Created[:0]
	s.Records = ResetList(s.Records)
	s.Departures = ResetList(s.Departures)
	s.Events = s.Events[:0]
	clear(s.Addressed)
	for _, id := range s.destroyed {
		s.release(id)
	}
	s.destroyed = ResetList(s.destroyed)
	s.retireIdle()
}
