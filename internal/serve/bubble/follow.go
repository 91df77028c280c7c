package bubble

import (
	"slices"

	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
)

// survey lists the holds that need a look in this tick. It is the only pass over all of them.
func (w *Scratch) survey() {
	w.active = slices.Grow(w.active[:0], len(w.holds))[:len(w.holds)]
	active, where, n, holds, sum := w.active, w.where, 0, w.holds, int32(0)
	for i := range holds {
		sum += holds[i].page.Index // with nothing but loads, the cache misses overlap
	}
	w.warmed = int64(sum)
	for i := range holds {
		h := &holds[i]
		// Which pages changed cannot be predicted, so there is no branch on that.
		where[h.page.Index], active[n] = int32(i), h
		n += int(bitio.Bit(h.page.Changed) | bitio.Bit(h.want != h.has || h.unreviewed || w.recheck || h.behind() != 0))
	}
	w.active = active[:n]
}

// holdOf returns the hold of the page with an index, or nil.
func (w *Scratch) holdOf(index int32) *hold {
	if i := int(w.where[index]); i < len(w.holds) && w.holds[i].page.Index == index {
		return &w.holds[i]
	}
	return nil
}

// depart takes the entities that left their slots out of the holds.
func (w *Scratch) depart() {
	s := w.store
	for _, h := range w.active {
		p := h.page
		if w.rescan = w.rescan || p.Retired; p.Departures == 0 {
			continue
		}
		var gone, witnessed uint64
		for link := p.Departures; link != 0; link = s.Departures[link-1].Next {
			d := &s.Departures[link-1]
			bit := uint64(1) << d.Slot
			gone |= bit
			switch {
			case d.To == page.Nowhere:
				if !w.relayed { // else the world says when a pin ends
					delete(w.sight.Pins, d.ID)
				}
				if w.end(h, d) {
					witnessed |= bit
				}
			case h.has&bit != 0:
				w.carries = append(w.carries, h.pack(d))
			}
		}
		if witnessed != 0 {
			w.entityEvents(p, witnessed)
		}
		h.release(gone)
		if h.want &^= gone; h.pinned&gone != 0 {
			h.pinned, w.rescan = h.pinned&^gone, true
		}
	}
}

// arrive puts the entities that the client has into their new pages, or has them leave.
func (w *Scratch) arrive() {
	for i := range w.carries {
		c := &w.carries[i]
		if h := w.holdOf(c.to.To); h != nil {
			w.unpack(h, c)
		} else {
			w.sendLeave(c.to.ID, w.reason(w.store.Pages[c.to.To], c.to.ToSlot, c.to.ID))
		}
	}
}

// review brings what each hold wants up to date, takes away what the client may
// no longer have, and lists the holds with anything to send.
func (w *Scratch) review() {
	for _, h := range w.active {
		p := h.page
		slots := p.Touched
		if h.unreviewed || w.recheck {
			slots, h.unreviewed = ^uint64(0), false
		}
		if slots != 0 {
			w.reviewSlots(h, slots)
		}
		w.missLegs(h, p.Reset&h.has, w.store.Tick)
		if p.Events != 0 {
			w.entityEvents(p, h.want)
			if h.band != off {
				w.placeEvents(p)
			}
		}
		if p.Records != 0 && h.has != 0 || h.want != h.has || h.behind() != 0 {
			w.jobs = append(w.jobs, job{hold: h})
		}
	}
	w.recheck = false
}

func (w *Scratch) reviewSlots(h *hold, slots uint64) {
	s := w.store
	relevant := slots
	if h.band == off {
		relevant &= h.pinned
	}
	visible := s.Visible(h.page, relevant&^w.thinned(h, relevant), &w.sight.Viewer)
	h.want = h.want&^slots | visible
	if h.has&^h.want != 0 {
		w.leave(h, h.has&^h.want)
	}
	if h.page.Guarded|h.unplanned != 0 {
		changed := w.setUnplanned(h, slots, s.Unplanned(h.page, visible, &w.sight.Viewer))
		w.missLegs(h, changed&h.has&h.inBand(0), s.Tick)
	}

	for i := range h.scopes {
		m, scope := &h.scopes[i], s.Format.Scopes[i+1]
		may := visible
		if !scope.Reaches(int(h.band)) {
			may &= h.pinned
		}
		if scope.To != "" {
			for slot := range page.Slots(may) {
				if !w.sight.Viewer.Reads(s.Access(h.page.IDs[slot]), scope.To) {
					may &^= 1 << slot
				}
			}
		}
		may |= m.granted &^ slots
		for slot := range page.Slots(m.granted &^ may & h.has) {
			w.conceal(h.page.IDs[slot], i+1)
		}
		h.miss(&m.owed, may&^m.granted&h.has, s.Tick)
		m.granted, m.owed = may, m.owed&may
	}
}

// conceal takes an entity's fields in a scope away from the client.
func (w *Scratch) conceal(id uint32, scope int) {
	from := w.data.Len()
	w.store.Format.WriteEntry(&w.data, w.store.Format.PartIn(scope), wire.Conceal)
	w.add(wire.Entries, id, from)
}

// leave takes living entities away from the client.
func (w *Scratch) leave(h *hold, slots uint64) {
	for slot := range page.Slots(slots) {
		id := h.page.IDs[slot]
		w.sendLeave(id, w.reason(h.page, slot, id))
	}
	h.release(slots)
}

// reason puts secrecy first: that a hidden entity is also out of view would tell where it went.
func (w *Scratch) reason(p *page.Page, slot uint8, id uint32) wire.Reason {
	if p.Guarded&(1<<slot) == 0 || w.sight.Viewer.Sees(w.store.Access(id)) {
		return wire.OutOfView
	}
	return wire.Hidden
}

func (w *Scratch) sendLeave(id uint32, reason wire.Reason) {
	w.own[wire.Leaves] = append(w.own[wire.Leaves], w.leaveItem(id, reason))
}

// leaveItem returns the record of a leave, and counts it as sent.
func (w *Scratch) leaveItem(id uint32, reason wire.Reason) wire.Item {
	w.spent += wire.ReasonBits + idBits
	w.stats.Held--
	return wire.Item{ID: id, Bits: wire.ReasonBits, Word: uint64(reason)}
}
