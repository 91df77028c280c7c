// Package pagecopy carries a page.Store to other machines, a region at a time.
//
// A Writer encodes each tick's changes once, whoever reads them, and a Copy applies those of the
// regions that it follows. Changes of motion come with the legs that they lead to, so a Copy
// does none of a client's arithmetic.
package pagecopy

import (
	"slices"

	"github.com/dunlin-net/dunlin/audience"
	"github.com/dunlin-net/dunlin/internal/base/prefetch"
	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
	"github.com/dunlin-net/dunlin/internal/protocol/codec"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
	"github.com/dunlin-net/dunlin/internal/replicate/region"
)

// A message is a series of these, each followed by what it is about.
const (
	opEnd = iota
	// opWhole is all of an entity that is new to the region, and opTouch where it is and who may see it.
	opWhole
	opTouch
	// opReset is motion that no record leads to.
	opReset
	opRecord
	opDestroy
	opEvent
	opCensus
	opTemplate

	opBits = 4
)

// Writer encodes a store that has been sealed. It is not safe to share.
type Writer struct {
	store *page.Store
	// changes holds this tick's message for each of the regions in changed.
	changes [region.Count]bitio.Writer
	changed []region.ID
	opened  region.Set
	// local marks, by page index, the slots whose entities came from a page of the same region.
	local []uint64
	// pages holds those of each region, as of the tick indexed.
	pages   [region.Count][]*page.Page
	indexed int64
	scratch bitio.Writer
	chain   []page.Link
}

// NewWriter returns a writer for a store.
func NewWriter(s *page.Store) *Writer { return &Writer{store: s, indexed: s.Tick - 1} }

// Encode makes the messages of this tick's changes in some regions, and returns the regions that have any.
// Events for one player are left to Event.
func (e *Writer) Encode(watched *region.Set) []region.ID {
	s := e.store
	for _, r := range e.changed {
		e.changes[r].Empty()
	}
	e.changed, e.opened = e.changed[:0], region.Set{}
	e.markLocal()
	for _, p := range s.Changed() {
		if r := region.OfPage(p); watched.Has(r) && (p.Touched|p.Reset != 0 || p.Records|p.Departures|p.Events != 0) {
			e.encodePage(e.open(r), p)
		}
		e.local[p.Index] = 0
	}
	if watched.Has(region.Everywhere) {
		for i := range s.Events {
			if _, private := s.Events[i].To.(audience.Player); s.Events[i].To != nil && !private {
				e.Event(e.open(region.Everywhere), page.Link(i+1))
			}
		}
		if s.Census != nil && s.Census.Taken == s.Tick {
			e.census(e.open(region.Everywhere))
		}
	}
	for _, r := range e.changed {
		End(&e.changes[r])
	}
	return e.changed
}

// Changes returns the message that Encode made for a region.
func (e *Writer) Changes(r region.ID) []byte { return e.changes[r].Bytes() }

// End finishes a message.
func End(w *bitio.Writer) { w.Bits(opEnd, opBits) }

func (e *Writer) open(r region.ID) *bitio.Writer {
	if !e.opened.Has(r) {
		e.opened.Add(r)
		e.changed = append(e.changed, r)
	}
	return &e.changes[r]
}

func (e *Writer) markLocal() {
	s := e.store
	e.local = append(e.local, make([]uint64, len(s.Pages)-len(e.local))...)
	for _, p := range s.Changed() {
		for link := p.Departures; link != 0; link = s.Departures[link-1].Next {
			if d := &s.Departures[link-1]; d.To != page.Nowhere && region.OfPage(s.Pages[d.To]) == region.OfPage(p) {
				e.local[d.To] |= 1 << d.ToSlot
			}
		}
	}
}

func (e *Writer) encodePage(w *bitio.Writer, p *page.Page) {
	s := e.store
	for link := p.Records; link != 0; link = s.Records[link-1].Next {
		prefetch.Value(&s.Legs[0][s.Records[link-1].ID])
	}
	fresh := p.Arrived &^ e.local[p.Index]
	for slot := range page.Slots(p.Touched & p.Used) {
		if fresh&(1<<slot) != 0 {
			e.whole(w, p.IDs[slot])
		} else {
			e.touch(w, p.IDs[slot])
		}
	}
	for slot := range page.Slots(p.Reset & p.Used) {
		begin(w, opReset, p.IDs[slot])
		e.motion(w, p.IDs[slot])
	}
	for link := p.Records; link != 0; link = s.Records[link-1].Next {
		e.chain = append(e.chain, link)
	}
	// A chain has the latest first, and the copy's must be in the same order.
	for _, link := range slices.Backward(e.chain) {
		r := &s.Records[link-1]
		e.record(w, r, fresh&(1<<r.Slot) != 0)
	}
	e.chain = e.chain[:0]
	for link := p.Events; link != 0; link = s.Events[link-1].Next {
		e.Event(w, link)
	}
	for link := p.Departures; link != 0; link = s.Departures[link-1].Next {
		if d := &s.Departures[link-1]; d.To == page.Nowhere {
			e.death(w, p, d)
		} else if region.OfPage(s.Pages[d.To]) != region.OfPage(p) {
			// A copy without the other region still has to know whether the entity went into hiding.
			e.touch(w, d.ID)
		}
	}
}

// death writes a departure to nowhere, with what changed about the entity in its last step, its records aside.
func (e *Writer) death(w *bitio.Writer, p *page.Page, d *page.Departure) {
	s, bit := e.store, uint64(1)<<d.Slot
	begin(w, opDestroy, d.ID)
	w.Bits(uint64(d.Why), wire.ReasonBits)
	touched := p.Touched&bit != 0 && s.Access(d.ID) != nil
	w.Bool(touched)
	if touched {
		writeAccess(w, s.Access(d.ID))
	}
	w.Bool(p.Reset&bit != 0)
	if p.Reset&bit != 0 {
		e.motion(w, d.ID)
	}
}

// Snapshot returns a message with all of a region's state, valid until the next call.
func (e *Writer) Snapshot(r region.ID) []byte {
	s, w := e.store, &e.scratch
	if e.indexed != s.Tick {
		e.indexed = s.Tick
		for i := range e.pages {
			e.pages[i] = e.pages[i][:0]
		}
		for _, p := range s.Pages {
			if p.Used != 0 {
				e.pages[region.OfPage(p)] = append(e.pages[region.OfPage(p)], p)
			}
		}
	}
	w.Empty()
	for _, p := range e.pages[r] {
		for slot := range page.Slots(p.Used) {
			e.whole(w, p.IDs[slot])
		}
	}
	if r == region.Everywhere && s.Census != nil {
		e.census(w)
	}
	End(w)
	return w.Bytes()
}

func begin(w *bitio.Writer, op uint64, id uint32) {
	w.Bits(op, opBits)
	w.Uint(uint64(id), idOrder)
}

func (e *Writer) touch(w *bitio.Writer, id uint32) {
	begin(w, opTouch, id)
	e.standing(w, id)
}

func (e *Writer) whole(w *bitio.Writer, id uint32) {
	s := e.store
	begin(w, opWhole, id)
	w.Uint(uint64(s.Entities[id].NetID), codec.IDBits)
	w.Uint(uint64(s.Entities[id].Template), 2)
	e.standing(w, id)
	e.motion(w, id)
	e.rows(w, s.Rows(&s.Entities[id]))
}

func (e *Writer) standing(w *bitio.Writer, id uint32) {
	p, x := e.store.PageOf(&e.store.Entities[id]), e.store.Extra(id)
	writePlace(w, p.Cell, p.Class)
	w.Bool(e.store.IsCalm(id))
	w.Bool(x != nil)
	if x == nil {
		return
	}
	writeAccess(w, &x.Access)
	w.Bool(x.HasUnplanned)
	if x.HasUnplanned {
		writeLeg(w, x.Unplanned, e.store.GameTick)
	}
	writeSpins(w, x.Spins)
	e.seat(w, e.store.Seat(id))
}

// seat takes nil for an entity that is no rider.
func (e *Writer) seat(w *bitio.Writer, seat *page.Seat) {
	w.Bool(seat != nil)
	if seat == nil {
		return
	}
	w.Uint(uint64(seat.Parent), idOrder)
	w.Int(e.store.Tick-seat.Since, 0)
	for i := range seat.Legs {
		writeLeg(w, &seat.Legs[i], e.store.GameTick)
	}
	writeSpins(w, seat.Spins)
}

func (e *Writer) motion(w *bitio.Writer, id uint32) {
	s := e.store
	w.Bool(s.Entities[id].Placed)
	w.Bool(s.Entities[id].Faces)
	w.Uint(uint64(s.Teleported(id)+1), 0)
	for _, legs := range s.Legs {
		writeLeg(w, &legs[id], s.GameTick)
	}
	e.plans(w, id)
	x := s.Extra(id)
	w.Bool(x != nil)
	if x != nil {
		writeSpins(w, x.Spins)
	}
}

func (e *Writer) plans(w *bitio.Writer, id uint32) {
	x := e.store.Extra(id)
	planned := x != nil && len(x.Plans) > 0
	if w.Bool(planned); planned {
		e.store.Format.WritePlans(w, x.Plans, e.store.GameTick)
	}
}

func (e *Writer) rows(w *bitio.Writer, rows []page.Row) {
	w.Uint(uint64(len(rows)), 0)
	for i := range rows {
		w.Uint(uint64(rows[i].Part), 2)
		e.row(w, &rows[i])
	}
}

func (e *Writer) row(w *bitio.Writer, row *page.Row) {
	w.Bool(row.Implied)
	if w.Bool(row.Gone()); !row.Gone() {
		w.Uint(uint64(row.Bits()), 5)
		w.Append(e.store.Data(row))
	}
}

// record writes one. included says that the message has the entity whole, and so the result of an entry.
func (e *Writer) record(w *bitio.Writer, r *page.Record, included bool) {
	s := e.store
	begin(w, opRecord, r.ID)
	w.Uint(uint64(r.Run), 1)
	w.Bool(r.Key == page.UnplannedKey)
	if r.Key == page.UnplannedKey {
		wire.WriteItem(w, &r.Item)
		writeLeg(w, s.Extra(r.ID).Unplanned, s.GameTick)
		return
	}
	w.Uint(uint64(r.Key), 1)
	wire.WriteItem(w, &r.Item)
	if r.Run == wire.Entries {
		w.Bool(included)
		w.Bool(s.Row(&s.Entities[r.ID], int(r.Key)).Implied)
		return
	}
	if r.Run == wire.Spins {
		return // it says all itself
	}
	leg, _ := s.Motion(r.ID, r.Key)
	writeLeg(w, leg, s.GameTick)
	if r.Run == wire.Plans {
		e.plans(w, r.ID)
	}
}

// Event adds one of the store's events to a message.
func (e *Writer) Event(w *bitio.Writer, link page.Link) {
	v := &e.store.Events[link-1]
	begin(w, opEvent, v.Source)
	w.Uint(uint64(v.ID), 0)
	w.Uint(uint64(link), 6) // its turn, since a tick's events come in many messages
	w.Bool(v.Reliable)
	wire.WriteItem(w, &v.Item)
	if w.Bool(v.To != nil); v.To != nil {
		writeAudience(w, v.To)
	} else if v.Source == 0 {
		writePlace(w, v.Cell, v.Class)
		writeAccess(w, &v.Access)
	}
}

// Templates adds the store's templates to a message, from an index on.
func (e *Writer) Templates(w *bitio.Writer, from int) {
	for _, t := range e.store.Templates[from:] {
		begin(w, opTemplate, 0)
		w.Blob([]byte(t.Name))
		w.Bool(t.Placed)
		e.rows(w, t.Rows)
	}
}

func (e *Writer) census(w *bitio.Writer) {
	c := e.store.Census
	begin(w, opCensus, 0)
	writeFloat(w, c.Side)
	w.Uint(uint64(len(c.Groups)), 0)
	for i := range c.Groups {
		g := &c.Groups[i]
		for _, number := range [...]int64{g.X, g.Y, int64(g.Team), int64(g.N)} {
			w.Int(number, 3)
		}
		writeAccess(w, &g.Access)
	}
}
