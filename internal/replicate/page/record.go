package page

import (
	"slices"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/internal/base/prefetch"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
)

// Record is one change to one entity, encoded once for all the clients that get it.
type Record struct {
	wire.Item
	Next Link
	// Key is the band of a correction, plan or spin, or that plus SeatKey, or UnplannedKey, or the part of an entry.
	Key  uint16
	Run  wire.Run
	Slot uint8
}

// bands returns a bit for each whose clients may need the record.
func (r *Record) bands(calm bool) uint8 {
	switch {
	case r.Run == wire.Entries || calm && (r.Key == 0 || r.Key == SeatKey || r.Key == UnplannedKey):
		return allBands
	case r.Key == UnplannedKey:
		return 1
	}
	return 1 << (r.Key % SeatKey)
}

// Event is an encoded event and who gets it: To if that is set, else whoever sees
// its Source if that is set, else whoever has the pages of Cell and Class in view and passes Access.
type Event struct {
	// Item has the network id of its source, and Source that entity's id.
	wire.Item
	Source   uint32
	Reliable bool

	To     audience.Audience
	Cell   Cell
	Class  Class
	Access Access

	Next Link
	Slot uint8
}

// Seal puts this tick's Events in the order that frames need, and chains them and the Records to their
// pages, latest first. A row has one record in a tick at most. An entity that is destroyed in this tick is removed
// afterwards, so that its last events reach those who saw it.
func (s *Store) Seal() {
	s.endGrowth()
	for i := range s.Records {
		if far := i + 2*prefetch.Lead; far < len(s.Records) {
			prefetch.Value(&s.Entities[s.Records[far].ID])
			s.PrefetchPage(s.Records[i+prefetch.Lead].ID)
		}
		r := &s.Records[i]
		e := &s.Entities[r.ID]
		p := s.PageOf(e)
		s.markChangedIn(p, r.bands(len(s.Bands) > 1 && p.Calm>>e.Slot&1 != 0))
		r.Slot = e.Slot
		r.Next = p.Records
		p.Records = Link(i + 1)
		p.Bits += r.Bits
		if r.Run == wire.Entries && s.noteEntry(r, e) {
			p.HasHistory = true
		}
	}
	s.sortEvents()
	for i := range s.Events {
		s.chainEvent(&s.Events[i], Link(i+1))
	}
}

// sortEvents puts them in order of source, and otherwise as they came. They are large, so each is moved only once.
func (s *Store) sortEvents() {
	s.eventKeys = s.eventKeys[:0]
	for i := range s.Events {
		s.eventKeys = append(s.eventKeys, uint64(s.Events[i].ID)<<32|uint64(i))
	}
	slices.Sort(s.eventKeys)
	sorted := s.spareEvents[:0]
	for _, key := range s.eventKeys {
		sorted = append(sorted, s.Events[uint32(key)])
	}
	s.Events, s.spareEvents = sorted, s.Events
}

func (s *Store) chainEvent(e *Event, link Link) {
	var p *Page
	switch {
	case e.To != nil:
		e.Next = s.Addressed[e.To]
		s.Addressed[e.To] = link
		return
	case e.Source != 0:
		source := &s.Entities[e.Source]
		p = s.PageOf(source)
		e.Slot = source.Slot
	default:
		p = *s.ring(e.Cell, e.Class)
		if p == nil {
			p = s.create(e.Cell, e.Class)
		}
	}
	if p != nil { // else a copy has been told of a source that it lacks
		s.markChanged(p)
		e.Next = p.Events
		p.Events = link
	}
}
