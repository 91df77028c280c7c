package bubble

import (
	"math/bits"

	"github.com/dunlin-net/dunlin/internal/codec"
	"github.com/dunlin-net/dunlin/internal/page"
	"github.com/dunlin-net/dunlin/internal/wire"
)

// depart takes the entities that left their slots out of the holds.
func (w *Scratch) depart() {
	s := w.store
	for i := range w.holds {
		h := &w.holds[i]
		p := h.page
		if !p.Changed {
			continue
		}
		w.rescan = w.rescan || p.Retired
		var gone, destroyed uint64
		for link := p.Departures; link != 0; link = s.Departures[link-1].Next {
			d := &s.Departures[link-1]
			bit := uint64(1) << d.Slot
			gone |= bit
			switch {
			case !s.Entities[d.ID].Live():
				destroyed |= bit
				delete(w.pins, d.ID)
				if h.has&bit != 0 {
					w.sendLeave(d.ID, wire.Destroyed)
				}
			case h.has&bit != 0:
				w.carries = append(w.carries, h.pack(d.ID, d.Slot))
			}
		}
		if gone == 0 {
			continue
		}
		if destroyed&h.want != 0 {
			w.entityEvents(p, destroyed&h.want)
		}
		w.rescan = w.rescan || h.pinned&gone != 0
		h.release(gone)
		h.want &^= gone
		h.pinned &^= gone
	}
}

// arrive puts the entities that the client has into their new pages, or has them leave.
func (w *Scratch) arrive() {
	for i := range w.carries {
		c := &w.carries[i]
		e := &w.store.Entities[c.id]
		if h := w.find(w.store.PageOf(e)); h != nil {
			h.unpack(c, e.Slot, w.store.Tick)
		} else {
			w.sendLeave(c.id, w.reason(c.id))
		}
	}
}

// review brings what each hold wants up to date, takes away what the client may
// no longer have, and lists the holds with anything to send.
func (w *Scratch) review() {
	s := w.store
	held := 0
	for i := range w.holds {
		h := &w.holds[i]
		p := h.page
		slots := p.Touched
		if h.unreviewed || w.recheck {
			slots, h.unreviewed = ^uint64(0), false
		}
		if slots != 0 {
			w.reviewSlots(h, slots)
		}
		h.miss(&h.staleLeg, p.Reset&h.has, s.Tick)
		if p.Events != 0 {
			w.entityEvents(p, h.want)
			if h.band != off {
				w.placeEvents(p)
			}
		}
		if p.Records != 0 && h.has != 0 || h.want != h.has || h.behind() != 0 {
			w.jobs = append(w.jobs, job{hold: h})
		}
		held += bits.OnesCount64(h.has)
	}
	w.recheck, w.stats.Held = false, held
}

func (w *Scratch) reviewSlots(h *hold, slots uint64) {
	s := w.store
	relevant := slots
	if h.band == off {
		relevant &= h.pinned
	}
	visible := s.Visible(h.page, relevant&^w.thinned(h, relevant), &w.viewer)
	h.want = h.want&^slots | visible
	w.leave(h, h.has&^h.want)

	for i := range h.scopes {
		m, scope := &h.scopes[i], s.Format.Scopes[i+1]
		may := visible
		if scope.Band != codec.AnyBand && int(h.band) > scope.Band {
			may &= h.pinned
		}
		if scope.To != "" {
			for slot := range page.Slots(may) {
				if !w.viewer.Reads(s.Entities[h.page.IDs[slot]].Access(), scope.To) {
					may &^= 1 << slot
				}
			}
		}
		may |= m.granted &^ slots
		for slot := range page.Slots(m.granted &^ may & h.has) {
			from := w.data.Len()
			s.Format.WriteEntry(&w.data, s.Format.PartIn(i+1), wire.Conceal)
			w.add(wire.Entries, h.page.IDs[slot], from)
		}
		h.miss(&m.owed, may&^m.granted&h.has, s.Tick)
		m.granted, m.owed = may, m.owed&may
	}
}

// leave takes living entities away from the client.
func (w *Scratch) leave(h *hold, slots uint64) {
	for slot := range page.Slots(slots) {
		id := h.page.IDs[slot]
		w.sendLeave(id, w.reason(id))
	}
	h.release(slots)
}

// reason puts secrecy first: that a hidden entity is also out of view would tell where it went.
func (w *Scratch) reason(id uint32) wire.Reason {
	if w.viewer.Sees(w.store.Entities[id].Access()) {
		return wire.OutOfView
	}
	return wire.Hidden
}

func (w *Scratch) sendLeave(id uint32, reason wire.Reason) {
	from := w.data.Len()
	w.data.Bits(uint64(reason), wire.ReasonBits)
	w.add(wire.Leaves, id, from)
}
