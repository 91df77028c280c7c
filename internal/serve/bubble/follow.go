package bubble

import (
	"slices"

	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
)

// listActive lists the subscriptions that need a look in this tick. It is the only pass over all of them.
func (u *Updater) listActive() {
	u.active = slices.Grow(u.active[:0], len(u.bubble.subs))[:len(u.bubble.subs)]
	active, subIndex, n, subs, sum := u.active, u.subIndex, 0, u.bubble.subs, int32(0)
	for i := range subs {
		sum += subs[i].page.Index // with nothing but loads, the cache misses overlap
	}
	u.warmed = int64(sum)
	for i := range subs {
		sub := &subs[i]
		// Which pages changed cannot be predicted, so there is no branch on that.
		subIndex[sub.page.Index], active[n] = int32(i), sub
		n += int(bitio.Bit(sub.page.Changed) | bitio.Bit(sub.want != sub.has || sub.unreviewed || u.bubble.recheck || sub.stale() != 0))
	}
	u.active = active[:n]
}

// subscriptionTo returns the subscription of the page with an index, or nil.
func (u *Updater) subscriptionTo(index int32) *subscription {
	if i := int(u.subIndex[index]); i < len(u.bubble.subs) && u.bubble.subs[i].page.Index == index {
		return &u.bubble.subs[i]
	}
	return nil
}

// depart takes the entities that left their slots out of the subscriptions.
func (u *Updater) depart() {
	s := u.store
	for _, sub := range u.active {
		p := sub.page
		if u.bubble.rescan = u.bubble.rescan || p.Retired; p.Departures == 0 {
			continue
		}
		var gone, witnessed uint64
		for link := p.Departures; link != 0; link = s.Departures[link-1].Next {
			d := &s.Departures[link-1]
			bit := uint64(1) << d.Slot
			gone |= bit
			switch {
			case d.To == page.Nowhere:
				if u.removeEntity(sub, d) {
					witnessed |= bit
				}
			case sub.has&bit != 0:
				u.migrants = append(u.migrants, sub.stateOf(d))
			}
		}
		if witnessed != 0 {
			u.entityEvents(p, witnessed)
		}
		sub.release(gone)
		if sub.want &^= gone; sub.pinned&gone != 0 {
			sub.pinned, u.bubble.rescan = sub.pinned&^gone, true
		}
	}
}

// arrive puts the entities that the client has into their new pages, or has them leave.
func (u *Updater) arrive() {
	for i := range u.migrants {
		c := &u.migrants[i]
		if sub := u.subscriptionTo(c.departure.To); sub != nil {
			u.bubble.restore(sub, c)
		} else {
			u.sendLeave(c.departure.ID, u.leaveReason(u.store.Pages[c.departure.To], c.departure.ToSlot, c.departure.ID))
		}
	}
}

// review brings what each subscription wants up to date, takes away what the client may
// no longer have, and lists the subscriptions with anything to send.
func (u *Updater) review() {
	for _, sub := range u.active {
		p := sub.page
		slots := p.Touched
		if sub.unreviewed || u.bubble.recheck {
			slots, sub.unreviewed = ^uint64(0), false
		}
		if slots != 0 {
			u.reviewSlots(sub, slots)
		}
		u.bubble.markLegsStale(sub, p.Reset&sub.has, u.store.Tick)
		if p.Events != 0 {
			u.entityEvents(p, sub.want)
			if sub.band != noBand {
				u.placeEvents(p)
			}
		}
		if p.Records != 0 && sub.has != 0 || sub.want != sub.has || sub.stale() != 0 {
			u.tasks = append(u.tasks, task{sub: sub})
		}
	}
	u.bubble.recheck = false
}

func (u *Updater) reviewSlots(sub *subscription, slots uint64) {
	s := u.store
	relevant := slots
	if sub.band == noBand {
		relevant &= sub.pinned
	}
	visible := s.Visible(sub.page, relevant&^u.bubble.thinned(sub, relevant), u.bubble.sight.Viewer)
	sub.want = sub.want&^slots | visible
	if sub.has&^sub.want != 0 {
		u.sendLeaves(sub, sub.has&^sub.want)
	}
	if sub.page.Guarded|sub.unplanned != 0 {
		changed := u.bubble.setUnplanned(sub, slots, s.Unplanned(sub.page, visible, u.bubble.sight.Viewer))
		u.bubble.markLegsStale(sub, changed&sub.has&sub.inBand(0), s.Tick)
	}

	for i := range sub.scopes {
		m, scope := &sub.scopes[i], s.Format.Scopes[i+1]
		may := visible
		if !scope.Reaches(int(sub.band)) {
			may &= sub.pinned
		}
		if scope.To != "" {
			for slot := range page.Slots(may) {
				if !u.bubble.sight.Viewer.Reads(s.Access(sub.page.IDs[slot]), scope.To) {
					may &^= 1 << slot
				}
			}
		}
		may |= m.granted &^ slots
		for slot := range page.Slots(m.granted &^ may & sub.has) {
			u.conceal(sub.page.IDs[slot], i+1)
		}
		sub.markStale(&m.owed, may&^m.granted&sub.has, s.Tick)
		m.granted, m.owed = may, m.owed&may
	}
}

// conceal takes an entity's fields in a scope away from the client.
func (u *Updater) conceal(id uint32, scope int) {
	u.writer.Entry(id, wire.Entry{Part: u.store.Format.PartIn(scope), Op: wire.Conceal})
}

// sendLeaves takes living entities away from the client.
func (u *Updater) sendLeaves(sub *subscription, slots uint64) {
	for slot := range page.Slots(slots) {
		id := sub.page.IDs[slot]
		u.sendLeave(id, u.leaveReason(sub.page, slot, id))
	}
	sub.release(slots)
}

// leaveReason puts secrecy first: that a hidden entity is also out of view would tell where it went.
func (u *Updater) leaveReason(p *page.Page, slot uint8, id uint32) wire.Reason {
	if p.Guarded&(1<<slot) == 0 || u.bubble.sight.Viewer.Sees(u.store.Access(id)) {
		return wire.OutOfView
	}
	return wire.Hidden
}

func (u *Updater) sendLeave(id uint32, reason wire.Reason) {
	u.writer.Leave(id, reason)
	u.bubble.stats.Held--
}
