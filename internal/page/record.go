package page

import (
	"cmp"
	"slices"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/internal/wire"
	"github.com/dunlin-net/dunlin/lod"
)

// Record is one change to one entity, encoded once for all the clients that get it.
type Record struct {
	wire.Item
	Next Link
	// Key is the band of a correction or plan, or the part of an entry.
	Key  uint16
	Run  wire.Run
	Slot uint8
}

// Event is an encoded event and who gets it: To if that is set, else whoever sees
// the entity with its ID if that is set, else whoever sees Cell and passes Access.
type Event struct {
	wire.Item
	Reliable bool

	To     audience.Audience
	Cell   Cell
	Access Access

	Next Link
	Slot uint8
}

// Seal puts this tick's Records and Events in the order that frames need, and
// chains them to their pages. An entity that is destroyed in this tick is removed
// afterwards, so that its last events reach those who saw it.
func (s *Store) Seal() {
	slices.SortFunc(s.Records, func(a, b Record) int { return cmp.Compare(a.order(), b.order()) })
	for i := range s.Records {
		r := &s.Records[i]
		e := &s.Entities[r.ID]
		p := s.PageOf(e)
		s.change(p)
		r.Slot, r.Next = e.Slot, p.Records
		p.Records = Link(i + 1)
		p.Bits += r.Bits
	}
	slices.SortStableFunc(s.Events, func(a, b Event) int { return cmp.Compare(a.ID, b.ID) })
	for i := range s.Events {
		s.chain(&s.Events[i], Link(i+1))
	}
}

func (r *Record) order() uint64 { return uint64(r.Run)<<48 | uint64(r.ID)<<16 | uint64(r.Key) }

func (s *Store) chain(e *Event, link Link) {
	var p *Page
	switch {
	case e.To != nil:
		e.Next, s.Addressed[e.To] = s.Addressed[e.To], link
		return
	case e.ID != 0:
		p, e.Slot = s.PageOf(&s.Entities[e.ID]), s.Entities[e.ID].Slot
	default:
		for p = *s.head(e.Cell, lod.Normal); p != nil && (p.Class != lod.Normal || p.Cell != e.Cell); {
			p = p.next
		}
		if p == nil {
			p = s.create(e.Cell, lod.Normal)
		}
	}
	if p != nil { // else the source came and went within the tick
		s.change(p)
		e.Next, p.Events = p.Events, link
	}
}
