package page

import (
	"iter"
	"math/bits"
	"slices"
	"time"
	"unsafe"

	"github.com/dunlin-net/dunlin/internal/base/prefetch"
	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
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
	// HasHistory says that one of this tick's Records is for a row with a History.
	HasHistory bool
	Class      Class
	Index      int32
	News
	// Guarded marks the entities that not everyone may see.
	Used, Guarded uint64
	IDs           *[64]uint32

	// What every client reads on every tick ends here, with the first cache line.
	Cell Cell
	// vacated slots are not reused at once, so that a slot means one entity all tick.
	vacated uint64
	// Arrived marks the entities that came to the page in this tick.
	Arrived uint64
	// Riders marks the entities that have a Seat.
	Riders uint64
	// Calm marks the calm entities, and Regraded those of which that has changed in this tick.
	Calm, Regraded uint64
	// next is, for the first page of a ring, that of the next ring in the same bucket.
	next *Page
	// prevInRing and nextInRing are its neighbours in the ring of its cell and class.
	prevInRing, nextInRing *Page
	emptySince             int64 // the latest tick that changed the page and left it empty

	_ [40]byte // fills the third cache line
}

// Prefetch asks for the part of a page that every tick's work needs. The page may be nil.
func (p *Page) Prefetch() { prefetch.Value((*[128]byte)(unsafe.Pointer(p))) }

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
}

// Link is one more than an index into one of the Store's lists, or 0 at the end of a chain.
type Link int32

// Departure says that an entity left its slot.
type Departure struct {
	ID   uint32
	Next Link
	// To is the index of its new page, or Nowhere if it was destroyed.
	To           int32
	Slot, ToSlot uint8
	// Why is what clients are told if it goes Nowhere.
	Why wire.Reason
}

// Nowhere is the index of no page.
const Nowhere = -1

// Place puts an entity in a page of the given cell and class, out of any that it was in.
func (s *Store) Place(id uint32, cell Cell, class Class) {
	calm := len(s.Bands) > 1 && s.Entities[id].Live() && s.IsCalm(id)
	departure := s.remove(id)
	first := *s.ring(cell, class)
	p := first
	if p != nil && p.full() {
		p = first.nextInRing
	}
	if p == nil || p.full() {
		p = s.create(cell, class)
	}
	e := &s.Entities[id]
	e.page = p.Index + 1
	e.Slot = uint8(bits.TrailingZeros64(^(p.Used | p.vacated)))
	if p.IDs != nil { // It never is. The compiler's own check would be a load, which waits for memory where a store does not.
		p.IDs[e.Slot] = id
	}
	if departure != nil {
		departure.To = p.Index
		departure.ToSlot = e.Slot
	}
	p.Used |= 1 << e.Slot
	p.Arrived |= 1 << e.Slot
	p.Calm = p.Calm&^(1<<e.Slot) | bitio.Bit(calm)<<e.Slot
	if p != first && p.full() {
		// Full pages go last, so that the second of a ring has room if any but the first has.
		p.moveAfter(first.prevInRing)
	}
	s.Touch(id)
}

// full reports whether the page can take no more entities in this tick.
func (p *Page) full() bool { return p.Used|p.vacated == ^uint64(0) }

// remove takes an entity out of its page, if it is in one. Within a tick, an
// entity is placed or removed at most once.
func (s *Store) remove(id uint32) *Departure {
	e := &s.Entities[id]
	p := s.PageOf(e)
	if p == nil {
		return nil
	}
	s.markChanged(p)
	s.Departures = append(s.Departures, Departure{
		ID:   id,
		Slot: e.Slot,
		To:   Nowhere,
		Why:  wire.Destroyed,
		Next: p.Departures,
	})
	p.Departures = Link(len(s.Departures))
	bit := uint64(1) << e.Slot
	p.Used &^= bit
	p.Guarded &^= bit
	p.Riders &^= bit
	p.vacated |= bit
	e.page = 0
	return &s.Departures[p.Departures-1]
}

// Touch has every bubble decide again what it may know of an entity.
func (s *Store) Touch(id uint32) {
	e := &s.Entities[id]
	p := s.PageOf(e)
	bit := uint64(1) << e.Slot
	s.markChanged(p)
	p.Touched |= bit
	p.Guarded &^= bit
	p.Riders &^= bit
	if x := s.Extra(id); x != nil {
		p.Guarded |= bit * bitio.Bit(x.Access.Guards())
		p.Riders |= bit * bitio.Bit(s.Seat(id) != nil)
	}
}

// Reset has every bubble send an entity's whole leg.
func (s *Store) Reset(id uint32) {
	e := &s.Entities[id]
	p := s.PageOf(e)
	s.markChanged(p)
	p.Reset |= 1 << e.Slot
}

const allBands = 1<<wire.MaxBands - 1

func (s *Store) markChanged(p *Page) { s.markChangedIn(p, allBands) }

func (s *Store) markChangedIn(p *Page, bands uint8) {
	s.Concerns[p.Index] |= bands
	if !p.Changed {
		p.Changed = true
		s.changed = append(s.changed, p)
	}
}

// Changed returns the pages that have news in this tick.
func (s *Store) Changed() []*Page { return s.changed }

// pageBatch pages are allocated together, so that a world whose crowd shifts about rarely allocates.
const pageBatch = 64

func (s *Store) create(cell Cell, class Class) *Page {
	if len(s.free) == 0 {
		s.allocatePages()
	}
	p := s.free[len(s.free)-1]
	s.free = s.free[:len(s.free)-1]
	*p = Page{Index: p.Index, IDs: p.IDs, Cell: cell, Class: class}
	s.link(p)
	s.markChanged(p)
	s.Created = append(s.Created, p)
	return p
}

// allocatePages adds a batch of free pages. They are listed in reverse, so that the lowest index is used first.
func (s *Store) allocatePages() {
	// Go puts a word in front of a small object with pointers, so this starts each page on a cache line.
	batch := &new(struct {
		_     [56]byte
		pages [pageBatch]Page
	}).pages
	ids := make([][64]uint32, pageBatch)
	for i := range batch {
		batch[i] = Page{Index: int32(len(s.Pages)), Retired: true, IDs: &ids[i]}
		s.Pages = append(s.Pages, &batch[i])
		s.Concerns = append(s.Concerns, 0)
		s.free = append(s.free, &batch[pageBatch-1-i])
	}
	if 2*len(s.Pages) > len(s.buckets) {
		s.rehash()
	}
}

// emptyPageLifetime is how long an empty page is kept, since each new one makes the bubbles round it look again.
const emptyPageLifetime = 5 * time.Second

type idlePage struct {
	page  *Page
	since int64
}

// endTick ends a changed page's tick.
func (s *Store) endTick(p *Page) {
	s.Concerns[p.Index] = 0
	p.Changed = false
	p.HasHistory = false
	p.News = News{}
	p.vacated = 0
	p.Arrived = 0
	p.Regraded = 0
	if p.Retired {
		s.free = append(s.free, p)
	} else if p.Used == 0 {
		p.emptySince = s.Tick
		s.idle = append(s.idle, idlePage{p, s.Tick})
	}
}

// retireIdle takes the pages that have been empty for their whole lifetime out of use.
func (s *Store) retireIdle() {
	deadline := s.Tick - s.Format.Ticks(emptyPageLifetime)
	n := 0
	for ; n < len(s.idle) && s.idle[n].since <= deadline; n++ {
		idle := s.idle[n]
		if idle.page.Used == 0 && idle.page.emptySince == idle.since {
			s.retire(idle.page)
		}
	}
	s.idle = slices.Delete(s.idle, 0, n)
}

func (s *Store) retire(p *Page) {
	s.unlink(p)
	p.Retired = true
	s.markChanged(p)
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
