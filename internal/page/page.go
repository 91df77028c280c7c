package page

import (
	"iter"
	"math/bits"
	"slices"
	"time"

	"github.com/dunlin-net/dunlin/lod"
)

// Class is an importance, or Global.
type Class = lod.Importance

// Global is the class of the pages that are in every view. Their cell means nothing.
const Global = lod.Critical + 1

// Page is up to 64 entities of one class in one cell. Each mask has a bit per slot.
// Pages exist only on the server, so moving between them costs no bytes.
type Page struct {
	// Changed says that this tick has News for the page.
	Changed bool
	// Retired says that the page is out of use. It stays so for at least the tick that says it.
	Retired bool
	Class   Class
	Index   int32
	News
	// Guarded marks the entities that not everyone may see.
	Used, Guarded uint64
	Cell          Cell
	IDs           [64]uint32

	next  *Page // in the same cell
	empty int64 // the latest tick that changed the page and left it empty
}

// News is what happened to a page in this tick.
type News struct {
	// The heads of its chains.
	Records, Departures, Events Link
	// Bits is the size of its Records.
	Bits int32
	// Touched marks entities that arrived, or whose Access changed.
	Touched uint64
	// Reset marks entities whose leg no correction leads to.
	Reset uint64
	// vacated slots are not reused at once, so that a slot means one entity all tick.
	vacated uint64
}

// Link is one more than an index into one of the Store's lists, or 0 at the end of a chain.
type Link int32

// Departure says that an entity left its slot, for wherever the Store now has it.
type Departure struct {
	ID   uint32
	Next Link
	Slot uint8
}

// Place puts an entity in a page of the given cell and class, out of any that it was in.
func (s *Store) Place(id uint32, cell Cell, class Class) {
	s.Remove(id)
	p := s.head(cell, class)
	for p != nil && (p.Class != class || p.Used|p.vacated == ^uint64(0)) {
		p = p.next
	}
	if p == nil {
		p = s.create(cell, class)
	}
	e := &s.Entities[id]
	e.Page, e.Slot = p, uint8(bits.TrailingZeros64(^(p.Used | p.vacated)))
	p.IDs[e.Slot] = id
	p.Used |= 1 << e.Slot
	s.Touch(id)
}

// Remove takes an entity out of its page, if it is in one. Within a tick, an
// entity is placed or removed at most once.
func (s *Store) Remove(id uint32) {
	e := &s.Entities[id]
	p := e.Page
	if p == nil {
		return
	}
	s.change(p)
	s.Departures = append(s.Departures, Departure{ID: id, Slot: e.Slot, Next: p.Departures})
	p.Departures = Link(len(s.Departures))
	bit := uint64(1) << e.Slot
	p.Used &^= bit
	p.Guarded &^= bit
	p.vacated |= bit
	e.Page = nil
}

// Touch has every bubble decide again what it may know of an entity.
func (s *Store) Touch(id uint32) {
	e := &s.Entities[id]
	p, bit := e.Page, uint64(1)<<e.Slot
	s.change(p)
	p.Touched |= bit
	p.Guarded &^= bit
	if e.Access.Guards() {
		p.Guarded |= bit
	}
}

// Reset has every bubble send an entity's whole leg.
func (s *Store) Reset(id uint32) {
	e := &s.Entities[id]
	s.change(e.Page)
	e.Page.Reset |= 1 << e.Slot
}

func (s *Store) change(p *Page) {
	if !p.Changed {
		p.Changed = true
		s.changed = append(s.changed, p)
	}
}

func (s *Store) head(cell Cell, class Class) *Page {
	if class == Global {
		return s.global
	}
	return s.cells[cell]
}

func (s *Store) setHead(cell Cell, class Class, p *Page) {
	switch {
	case class == Global:
		s.global = p
	case p == nil:
		delete(s.cells, cell)
	default:
		s.cells[cell] = p
	}
}

// pageBatch pages are allocated together, so that a world whose crowd shifts about rarely allocates.
const pageBatch = 64

func (s *Store) create(cell Cell, class Class) *Page {
	if len(s.free) == 0 {
		batch := make([]Page, pageBatch)
		for i := range batch {
			batch[i] = Page{Index: int32(len(s.Pages)), Retired: true}
			s.Pages = append(s.Pages, &batch[i])
			s.free = append(s.free, &batch[pageBatch-1-i])
		}
	}
	p := s.free[len(s.free)-1]
	s.free = s.free[:len(s.free)-1]
	*p = Page{Index: p.Index, Cell: cell, Class: class}
	// At the end of the chain, so that the older pages fill first and this one can drain.
	if last := s.head(cell, class); last == nil {
		s.setHead(cell, class, p)
	} else {
		for last.next != nil {
			last = last.next
		}
		last.next = p
	}
	s.change(p)
	s.Created = append(s.Created, p)
	return p
}

// linger is how long an empty page is kept, since each new one makes the bubbles round it look again.
const linger = 5 * time.Second

type idlePage struct {
	page  *Page
	since int64
}

// settle ends a changed page's tick.
func (s *Store) settle(p *Page) {
	p.Changed, p.News = false, News{}
	if p.Retired {
		s.free = append(s.free, p)
	} else if p.Used == 0 {
		p.empty = s.Tick
		s.idle = append(s.idle, idlePage{p, s.Tick})
	}
}

func (s *Store) retireIdle() {
	n := 0
	for limit := s.Tick - s.Format.Ticks(linger); n < len(s.idle) && s.idle[n].since <= limit; n++ {
		if p := s.idle[n].page; p.Used == 0 && p.empty == s.idle[n].since {
			s.retire(p)
		}
	}
	s.idle = slices.Delete(s.idle, 0, n)
}

func (s *Store) retire(p *Page) {
	if before := s.head(p.Cell, p.Class); before == p {
		s.setHead(p.Cell, p.Class, p.next)
	} else {
		for before.next != p {
			before = before.next
		}
		before.next = p.next
	}
	p.Retired = true
	s.change(p)
}

// Slots yields the slots of a mask, lowest first.
func Slots(mask uint64) iter.Seq[uint8] {
	return func(yield func(uint8) bool) {
		for ; mask != 0; mask &= mask - 1 {
			if !yield(uint8(bits.TrailingZeros64(mask)) & 63) {
				return
			}
		}
	}
}
