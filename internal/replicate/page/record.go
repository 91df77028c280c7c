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
		r.Slot = e.Slot
		r.Next = p.Records
		p.Records = Link(i + 1)
		p.Bits += r.Bits
	}
	slices.SortStableFunc(s.Events, func(a, b Event) int { return cmp.Compare(a.ID, b.ID) })
	for i := range s.Events {
		s.chainEvent(&s.Events[i], Link(i+1))
	}
}

// sortRecords orders them by run, id and key. All workers wait for it,
// so it sorts plain numbers and moves each record once.
func (s *Store) sortRecords() {
	// Each number holds a record's run, its id and, in the lowest bits, its index.
	const indexBits = 28
	s.unsorted = append(ResetList(s.unsorted), s.Records...)
	s.order = ResetList(s.order)
	for i := range s.Records {
		runAndID := uint64(s.Records[i].Run)<<32 | uint64(s.Records[i].ID)
		s.order = append(s.order, runAndID<<indexBits|uint64(i))
	}
	slices.Sort(s.order)
	for i, order := range s.order {
		r := &s.unsorted[order&(1<<indexBits-1)]
		runAndID := order >> indexBits
		// An entity has few records in a run, so insertion puts them in order of key.
		at := i
		for at > 0 && s.order[at-1]>>indexBits == runAndID && s.Records[at-1].Key > r.Key {
			s.Records[at] = s.Records[at-1]
			at--
		}
		s.Records[at] = *r
	}
}

func (s *Store) chainEvent(e *Event, link Link) {
	var p *Page
	switch {
	case e.To != nil:
		e.Next = s.Addressed[e.To]
		s.Addressed[e.To] = link
		return
	case e.ID != 0:
		source := &s.Entities[e.ID]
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
