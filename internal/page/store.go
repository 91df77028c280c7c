// Package page holds the published state of a world: what clients may be told, in
// encoded form, grouped by place so that serving a client is a matter of bit masks.
//
// One publisher writes a Store, between Begin and Seal. Then any number of bubbles read it.
package page

import (
	"slices"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/internal/wire"
	"github.com/dunlin-net/dunlin/lod"
)

// Store is the state of a world at one tick, and what changed since the tick before.
type Store struct {
	Format *wire.Format
	Bands  []Band
	Grid   Grid
	Tick   int64

	// Entities and each band's Legs are indexed by network id.
	Entities  []Entity
	Legs      [][]wire.Leg
	Templates []Template
	// Pages is indexed by Page.Index. Some of them are not in use.
	Pages []*Page

	// Created, Records, Departures and Events are this tick's.
	Created    []*Page
	Records    []Record
	Departures []Departure
	Events     []Event
	// Addressed holds the head of each audience's chain of Events.
	Addressed map[audience.Audience]Link

	// Census is nil unless clients get an overview.
	Census *Census

	cells   map[Cell]*Page
	global  *Page
	changed []*Page
	idle    []idlePage
	free    []*Page
}

// Band is a lod.Band with its interval in ticks.
type Band struct {
	lod.Band
	Every int64
}

// Entity is the published state of one entity, its legs aside.
type Entity struct {
	// Page is nil before the entity is first published, and once it is destroyed.
	Page *Page
	// Access is nil for an entity that is public and belongs to nobody.
	Access *Access
	// Plans are those of band 0 that have not started. It is nil unless the entity has had a route.
	Plans *[]wire.Plan
	// Rows are in order of part.
	Rows []Row
	// Teleported is the tick of the latest teleport, or negative.
	Teleported    int64
	Template      uint32
	Slot          uint8
	Placed, Faces bool
}

// Row is the encoded value of one part of an entity.
type Row struct {
	Data []byte
	// Changed is the tick of the latest change.
	Changed int64
	Bits    int32
	Part    uint16
	// Gone says that the entity does not have the part.
	Gone bool
	// Implied says that a client who knows the entity's template knows this row.
	Implied bool
}

// Template is what entities start from.
type Template struct {
	Name   string
	Placed bool
	// Rows hold the defaults that anyone may know, in order of part.
	Rows []Row
}

// FindRow returns the place of a part in rows, or where it belongs.
func FindRow(rows []Row, part int) (int, bool) {
	return slices.BinarySearchFunc(rows, part, func(r Row, part int) int { return int(r.Part) - part })
}

// New returns an empty store.
func New(f *wire.Format, bands []lod.Band, grid Grid) *Store {
	s := &Store{
		Format:    f,
		Grid:      grid,
		Entities:  make([]Entity, 1), // id 0 is no entity
		Addressed: map[audience.Audience]Link{},
		cells:     map[Cell]*Page{},
	}
	for _, b := range bands {
		s.Bands = append(s.Bands, Band{b, f.Ticks(b.Interval)})
		s.Legs = append(s.Legs, make([]wire.Leg, 1))
	}
	return s
}

// Grow makes room for one more id, and returns it.
func (s *Store) Grow() uint32 {
	s.Entities = append(s.Entities, Entity{})
	for b := range s.Legs {
		s.Legs[b] = append(s.Legs[b], wire.Leg{})
	}
	return uint32(len(s.Entities) - 1)
}

// Begin forgets the last tick's changes and starts a new tick.
func (s *Store) Begin(tick int64) {
	s.Tick = tick
	for _, p := range s.changed {
		s.settle(p)
	}
	s.changed, s.Created = s.changed[:0], s.Created[:0]
	s.Records, s.Departures, s.Events = s.Records[:0], s.Departures[:0], s.Events[:0]
	clear(s.Addressed)
	s.retireIdle()
}
