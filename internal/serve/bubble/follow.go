package bubble

import (
	"slices"

	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
)

// survey lists the holds that need a look in this tick. It is the only pass over all of them.
func (u *Updater) survey() {
	u.active = slices.Grow(u.active[:0], len(u.holds))[:len(u.holds)]
	active, where, n, holds, sum := u.active, u.where, 0, u.holds, int32(0)
	for i := range holds {
		sum += holds[i].page.Index // with nothing but loads, the cache misses overlap
	}
	u.warmed = int64(sum)
	for i := range holds {
		h := &holds[i]
		// Which pages changed cannot be predicted, so there is no branch on that.
		where[h.page.Index], active[n] = int32(i), h
		n += int(bitio.Bit(h.page.Changed) | bitio.Bit(h.want != h.has || h.unreviewed || u.recheck || h.behind() != 0))
	}
	u.active = active[:n]
}

// holdOf returns the hold of the page with an index, or nil.
func (u *Updater) holdOf(index int32) *hold {
	if i := int(u.where[index]); i < len(u.holds) && u.holds[i].page.Index == index {
		return &u.holds[i]
	}
	return nil
}

// depart takes the entities that left their slots out of the holds.
func (u *Updater) depart() {
	s := u.store
	for _, h := range u.active {
		p := h.page
		if u.rescan = u.rescan || p.Retired; p.Departures == 0 {
			continue
		}
		var gone, witnessed uint64
		for link := p.Departures; link != 0; link = s.Departures[link-1].Next {
			d := &s.Departures[link-1]
			bit := uint64(1) << d.Slot
			gone |= bit
			switch {
			case d.To == page.Nowhere:
				if u.end(h, d) {
					witnessed |= bit
				}
			case h.has&bit != 0:
				u.carries = append(u.carries, h.pack(d))
			}
		}
		if witnessed != 0 {
			u.entityEvents(p, witnessed)
		}
		h.release(gone)
		if h.want &^= gone; h.pinned&gone != 0 {
			h.pinned, u.rescan = h.pinned&^gone, true
		}
	}
}

// arrive puts the entities that the client has into their new pages, or has them leave.
func (u *Updater) arrive() {
	for i := range u.carries {
		c := &u.carries[i]
		if h := u.holdOf(c.to.To); h != nil {
			u.unpack(h, c)
		} else {
			u.sendLeave(c.to.ID, u.reason(u.store.Pages[c.to.To], c.to.ToSlot, c.to.ID))
		}
	}
}

// review brings what each hold wants up to date, takes away what the client may
// no longer have, and lists the holds with anything to send.
func (u *Updater) review() {
	for _, h := range u.active {
		p := h.page
		slots := p.Touched
		if h.unreviewed || u.recheck {
			slots, h.unreviewed = ^uint64(0), false
		}
		if slots != 0 {
			u.reviewSlots(h, slots)
		}
		u.missLegs(h, p.Reset&h.has, u.store.Tick)
		if p.Events != 0 {
			u.entityEvents(p, h.want)
			if h.band != off {
				u.placeEvents(p)
			}
		}
		if p.Records != 0 && h.has != 0 || h.want != h.has || h.behind() != 0 {
			u.jobs = append(u.jobs, job{hold: h})
		}
	}
	u.recheck = false
}

func (u *Updater) reviewSlots(h *hold, slots uint64) {
	s := u.store
	relevant := slots
	if h.band == off {
		relevant &= h.pinned
	}
	visible := s.Visible(h.page, relevant&^u.thinned(h, relevant), u.sight.Viewer)
	h.want = h.want&^slots | visible
	if h.has&^h.want != 0 {
		u.leave(h, h.has&^h.want)
	}
	if h.page.Guarded|h.unplanned != 0 {
		changed := u.setUnplanned(h, slots, s.Unplanned(h.page, visible, u.sight.Viewer))
		u.missLegs(h, changed&h.has&h.inBand(0), s.Tick)
	}

	for i := range h.scopes {
		m, scope := &h.scopes[i], s.Format.Scopes[i+1]
		may := visible
		if !scope.Reaches(int(h.band)) {
			may &= h.pinned
		}
		if scope.To != "" {
			for slot := range page.Slots(may) {
				if !u.sight.Viewer.Reads(s.Access(h.page.IDs[slot]), scope.To) {
					may &^= 1 << slot
				}
			}
		}
		may |= m.granted &^ slots
		for slot := range page.Slots(m.granted &^ may & h.has) {
			u.conceal(h.page.IDs[slot], i+1)
		}
		h.miss(&m.owed, may&^m.granted&h.has, s.Tick)
		m.granted, m.owed = may, m.owed&may
	}
}

// conceal takes an entity's fields in a scope away from the client.
func (u *Updater) conceal(id uint32, scope int) {
	u.own.Entry(id, wire.Entry{Part: u.store.Format.PartIn(scope), Op: wire.Conceal})
}

// leave takes living entities away from the client.
func (u *Updater) leave(h *hold, slots uint64) {
	for slot := range page.Slots(slots) {
		id := h.page.IDs[slot]
		u.sendLeave(id, u.reason(h.page, slot, id))
	}
	h.release(slots)
}

// reason puts secrecy first: that a hidden entity is also out of view would tell where it went.
func (u *Updater) reason(p *page.Page, slot uint8, id uint32) wire.Reason {
	if p.Guarded&(1<<slot) == 0 || u.sight.Viewer.Sees(u.store.Access(id)) {
		return wire.OutOfView
	}
	return wire.Hidden
}

func (u *Updater) sendLeave(id uint32, reason wire.Reason) {
	u.own.Leave(id, reason)
	u.stats.Held--
}
