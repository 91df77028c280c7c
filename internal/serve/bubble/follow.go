package bubble

import (
	"slices"

	"github.com/dunlin-net/dunlin/internal/base/prefetch"
	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
)

// listActive lists the subscriptions that need a look in this tick. It is the only pass over all of them.
func (u *Updater) listActive() {
	subs := u.bubble.subs
	recheck := u.bubble.recheck
	subIndex, concerns := u.subIndex, u.store.Concerns
	active := slices.Grow(u.active[:0], len(subs))[:len(subs)]
	n := 0
	for i := range subs {
		sub := &subs[i]
		subIndex[sub.index] = int32(i)
		bands := uint8(1) << (sub.band % wire.MaxBands)
		unsettled := sub.want != sub.has || recheck
		if sub.flags&(unreviewed|irregular) != 0 {
			unsettled = sub.unsettled(concerns[sub.index]) || unsettled
		}
		// Which pages changed cannot be predicted, so there is no branch on that.
		active[n] = sub
		n += int(bitio.Bit(concerns[sub.index]&bands != 0) | bitio.Bit(unsettled))
	}
	u.active = active[:n]
	var sum int32
	for _, sub := range u.active {
		sum += sub.page.Index // with nothing but loads, the cache misses overlap
	}
	u.warmed = int64(sum)
}

// unsettled reports whether a subscription needs a look, whatever has happened in its own band.
func (sub *subscription) unsettled(concerns uint8) bool {
	stale := sub.stale() != 0
	if !stale && sub.pinned == 0 {
		sub.flags &^= irregular
	}
	return stale || sub.flags&unreviewed != 0 || sub.pinned != 0 && concerns&1 != 0
}

// subscriptionTo returns the subscription of the page with an index, or nil.
func (u *Updater) subscriptionTo(index int32) *subscription {
	b := u.bubble
	if i := int(u.subIndex[index]); i < len(b.subs) && b.subs[i].index == index {
		return &b.subs[i]
	}
	return nil
}

// depart takes the entities that left their slots out of the subscriptions.
func (u *Updater) depart() {
	s := u.store
	for _, sub := range u.active {
		p := sub.page
		if p.Retired {
			u.bubble.rescan = true
		}
		if p.Departures == 0 {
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
				u.bubble.handles.prefetch(sub.place(d.Slot))
				u.migrants = append(u.migrants, sub.stateOf(d))
			}
		}
		if witnessed != 0 {
			u.entityEvents(p, witnessed)
		}
		sub.release(gone)
		sub.want &^= gone
		if sub.pinned&gone != 0 {
			sub.pinned &^= gone
			u.bubble.rescan = true
		}
	}
	for i := range u.migrants {
		u.migrants[i].handle = u.bubble.handles.at(u.migrants[i].handle)
	}
}

// arrive puts the entities that the client has into their new pages, or has them leave.
func (u *Updater) arrive() {
	for i := range u.migrants {
		state := &u.migrants[i]
		d := state.departure
		if sub := u.subscriptionTo(d.To); sub != nil {
			u.bubble.restore(sub, state)
		} else {
			u.takeAway(d.ID, state.handle, u.leaveReason(u.store.Pages[d.To], d.ToSlot))
			u.noteLoss(d.ID)
		}
	}
}

// review brings what each subscription wants up to date, takes away what the client may
// no longer have, and lists the subscriptions with anything to send.
func (u *Updater) review() {
	b := u.bubble
	for i, sub := range u.active {
		if ahead := i + 2; ahead < len(u.active) && u.active[ahead].page.Touched != 0 {
			prefetch.Value(u.active[ahead].detail)
		}
		p := sub.page
		slots := p.Touched
		if sub.flags&unreviewed != 0 || b.recheck {
			slots = ^uint64(0)
			sub.flags &^= unreviewed
		}
		if slots != 0 {
			u.reviewSlots(sub, slots)
		}
		replaced := p.Reset
		if sub.flags&byDistance != 0 {
			replaced |= p.Regraded &^ sub.pinned
		}
		b.markLegsStale(sub, replaced&sub.has, u.store.Tick)
		if p.Events != 0 {
			u.entityEvents(p, sub.want)
			if sub.band != noBand {
				u.placeEvents(p)
			}
		}
		if sub.hasWork() {
			u.tasks = append(u.tasks, task{sub: sub})
		}
	}
	b.recheck = false
}

// hasWork reports whether the subscription may have anything to send in this tick.
func (sub *subscription) hasWork() bool {
	return sub.page.Records != 0 && sub.has != 0 || sub.want != sub.has || sub.stale() != 0
}

func (u *Updater) reviewSlots(sub *subscription, slots uint64) {
	b := u.bubble
	s := u.store
	relevant := slots
	if sub.band == noBand {
		relevant &= sub.pinned
	}
	visible := s.Visible(sub.page, relevant&^b.thinned(sub, relevant), b.sight.Viewer)
	sub.want = sub.want&^slots | visible
	if sub.has&^sub.want != 0 {
		u.sendLeaves(sub, sub.has&^sub.want)
	}
	if sub.page.Guarded|sub.unplanned != 0 {
		changed := b.setUnplanned(sub, slots, s.Unplanned(sub.page, visible, b.sight.Viewer))
		b.markLegsStale(sub, changed&sub.has&sub.inBand(0), s.Tick)
	}
	if s.HasRiders() || sub.riding != 0 {
		for slot := range page.Slots(slots & sub.has & (sub.page.Riders | sub.riding)) {
			u.unseated = append(u.unseated, sub.page.IDs[slot])
		}
	}
	if len(sub.scopes) > 0 {
		u.reviewScopes(sub, slots, visible)
	}
}

// reviewScopes decides again which scopes the client may read of some slots, and conceals those that it has lost.
func (u *Updater) reviewScopes(sub *subscription, slots, visible uint64) {
	s := u.store
	for i := range sub.scopes {
		m := &sub.scopes[i]
		scope := s.Format.Scopes[i+1]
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
			u.conceal(u.bubble.handles.of(sub, slot), i+1)
		}
		sub.markStale(&m.owed, may&^m.granted&sub.has, s.Tick)
		m.granted = may
		m.owed &= may
	}
}

// conceal takes an entity's fields in a scope away from the client.
func (u *Updater) conceal(handle uint32, scope int) {
	u.writer.Entry(handle, wire.Entry{Part: u.store.Format.PartIn(scope), Op: wire.Conceal})
}

// sendLeaves takes living entities away from the client.
func (u *Updater) sendLeaves(sub *subscription, slots uint64) {
	for slot := range page.Slots(slots) {
		u.takeAway(sub.page.IDs[slot], u.bubble.handles.of(sub, slot), u.leaveReason(sub.page, slot))
		u.noteLoss(sub.page.IDs[slot])
	}
	sub.release(slots)
}

// leaveReason puts secrecy first: that a hidden entity is also out of view would tell where it went.
func (u *Updater) leaveReason(p *page.Page, slot uint8) wire.Reason {
	if p.Guarded&(1<<slot) == 0 || u.bubble.sight.Viewer.Sees(u.store.Access(p.IDs[slot])) {
		return wire.OutOfView
	}
	return wire.Hidden
}

func (u *Updater) sendLeave(handle uint32, reason wire.Reason) {
	u.writer.Leave(handle, reason)
	u.forget(handle)
}

func (u *Updater) forget(handle uint32) {
	u.bubble.handles.giveBack(handle, u.store.Tick)
	u.bubble.stats.Held--
}
