package page

import (
	"cmp"
	"slices"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/internal/base/prefetch"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
)

// Record is one change to one entity, encoded once for all the clients that get it.
type Record struct {
	wire.Item
	Next Link
	// Key is the band of a correction or plan, or UnplannedKey, or the part of an entry.
	Key  uint16
	Run  wire.Run
	Slot uint8
}

// Event is an encoded event and who gets it: To if that is set, else whoever sees
// the entity with its ID if that is set, else whoever has the pages of Cell and Class in view and passes Access.
type Event struct {
	wire.Item
	Reliable bool

	To     audience.Audience
	Cell   Cell
	Class  Class
	Access Access

	Next Link
	Slot uint8
}

// Seal puts this tick's Records and Events in the order that frames need, and
// chains them to their pages. An entity that is destroyed in this tick is removed
// afterwards, so that its last events reach those who saw it.
func (s *Store) Seal() {
	s.endGrowth()
	s.sortRecords()
	for i := range s.Records {
		if far := i + 2*prefetch.Lead; far < len(s.Records) {
			prefetch.Value(&s.Entities[s.Records[far].ID])
			s.PrefetchPage(s.Records[i+prefetch.Lead].ID)
		}
		r := &s.Records[i]
		e := &s.Entities[r.ID]
		p := s.PageOf(e)
		s.markChanged(p)
		r.Slot, r.Next = e.Slot, p.Records
		p.Records = Link(i + 1)
		p.Bits += r.Bits
	}
	slices.SortStableFunc(s.Events, func(a, b Event) int { return cmp.Compare(a.ID, b.ID) })
	for i := range s.Events {
		s.chainEvent(&s.Events[i], Link(i+1))
	}
}

// sortRecords orders them by run, id and key. All workers wait for it, so it sorts plain numbers and moves each record once.
func (s *Store) sortRecords() {
	const indexBits = 28
	s.order, s.unsorted = Brief(s.order), append(Brief(s.unsorted), s.Records...)
	for i := range s.Records {
		s.order = append(s.order, (uint64(s.Records[i].Run)<<32|uint64(s.Records[i].ID))<<indexBits|uint64(i))
	}
	slices.Sort(s.order)
	for i, order := range s.order {
		r := &s.unsorted[order&(1<<indexBits-1)]
		for ; i > 0 && s.order[i-1]>>indexBits == order>>indexBits && s.Records[i-1].Key > r.Key; i-- {
			s.Records[i] = s.Records[i-1]
		}
		s.Records[i] = *r
	}
}

func (s *Store) chainEvent(e *Event, link Link) {
	var p *Page
	switch {
	case e.To != nil:
		e.Next, s.Addressed[e.To] = s.Addressed[e.To], link
		return
	case e.ID != 0:
		p, e.Slot = s.PageOf(&s.Entities[e.ID]), s.Entities[e.ID].Slot
	default:
		p = *s.ring(e.Cell, e.Class)
		if p == nil {
			p = s.create(e.Cell, e.Class)
		}
	}
	if p != nil { // else a copy has been told of a source that it lacks
		s.markChanged(p)
		e.Next, p.Events = p.Events, link
	}
}
