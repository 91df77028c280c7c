package bubble

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
)

// task is a subscription with something to send.
type task struct {
	sub *subscription
	// cost orders the tasks: the lowest goes first.
	cost float32
}

// choose spends the allowance: on updates, the longest overdue and nearest first;
// then on unreliable events; then on large values and on entities that enter, nearest first.
func (u *Updater) choose(allowed Allowance) {
	b := u.bubble
	s := u.store
	u.addressedEvents()
	limit := 8 * allowed.Updates
	if u.mayRunOut(limit - 8*allowed.Reserve) {
		cell := float32(s.Grid.Size)
		u.rank(func(sub *subscription) float32 {
			age := int64(0)
			if sub.stale() != 0 {
				age = s.Tick - sub.staleSince
			}
			return (sub.distance + cell) / float32(1+age)
		})
	}
	skipped := false
	waiting := 0
	for _, t := range u.tasks {
		if !u.sendUpdates(t.sub, limit, limit-8*allowed.Reserve) {
			skipped = true
		}
		waiting += bits.OnesCount64(t.sub.want &^ t.sub.has)
	}
	for _, link := range u.optional {
		if u.spent() < limit {
			u.takeEvent(link)
		} else {
			skipped = true
			b.stats.DroppedEvents++
		}
	}
	updateBits := u.spent()
	enterLimit := 8 * allowed.Enters
	if b.large != nil {
		if b.large.parcel.purpose != unused {
			enterLimit = min(enterLimit, (enterLimit+u.spent())/2) // the parcel gets the other half
		}
		skipped = u.sendLate(limit, enterLimit) || skipped
		u.tendParcel() // after that, since an entity that it lets enter has no handle yet
	}
	if waiting > 0 {
		u.sendEnters(enterLimit)
	}
	if b.large != nil && u.sendPieces(8*allowed.Enters) {
		b.limiter.second.unloaded = true
	}
	b.stats.Waiting = waiting - len(u.entrants)
	u.adapt(allowed, skipped, updateBits)
}

// mayRunOut reports whether it is worth ranking the tasks.
func (u *Updater) mayRunOut(limit int) bool {
	const perStaleEntity = 256
	need := u.spent()
	for _, t := range u.tasks {
		need += 2*int(t.sub.page.Bits) + perStaleEntity*bits.OnesCount64(t.sub.stale())
	}
	return need > limit
}

// rank sorts the tasks. Ties go by place, since a page's index depends on entities that the client may not see.
func (u *Updater) rank(cost func(*subscription) float32) {
	for i := range u.tasks {
		u.tasks[i].cost = cost(u.tasks[i].sub)
	}
	slices.SortFunc(u.tasks, func(a, b task) int {
		if a.cost != b.cost {
			return cmp.Compare(a.cost, b.cost)
		}
		p, q := a.sub.page, b.sub.page
		return cmp.Or(cmp.Compare(q.Class, p.Class), cmp.Compare(p.Cell.Y, q.Cell.Y), cmp.Compare(p.Cell.X, q.Cell.X), cmp.Compare(p.Index, q.Index))
	})
}

// sendUpdates brings what the client has of a page up to date, if it can be afforded, or else
// notes what is missed. It reports whether nothing was put off for want of room.
// A page is served whole, so that none of its entities can starve.
func (u *Updater) sendUpdates(sub *subscription, limit, catchUpLimit int) bool {
	s := u.store
	afford, affordCatchUp := u.spent() < limit, u.spent() < catchUpLimit
	if afford && sub.detail == noDetail && u.oneBand && !sub.page.HasHistory {
		u.sendAllRecords(sub)
		return true
	}
	every := int64(1)
	if sub.band != noBand {
		every = s.Bands[sub.band].Every
	}
	// In slower bands, changes to fields wait for the band's interval.
	prompt := sub.pinned
	if every == 1 {
		prompt = ^uint64(0)
	}
	for link := sub.page.Records; link != 0; {
		r := &s.Records[link-1]
		bit := uint64(1) << r.Slot & sub.has
		var current bool
		if r.Run != wire.Entries {
			bit &= sub.following(r)
			current = afford && (sub.rebased|sub.staleLeg)&bit == 0
		} else {
			scope := s.Format.Parts[r.Key].Scope
			bit &= sub.granted(scope) &^ sub.owedIn(scope)
			current = afford && prompt&bit != 0 && sub.staleRows&bit == 0
			if row := u.rowWithHistory(sub, r); row != nil && bit != 0 {
				if current = u.sharesLarge(sub, r, row, afford && prompt&bit != 0); !current {
					bit = 0
				}
			}
		}
		switch {
		case bit == 0:
		case current:
			u.records.add(&u.bubble.handles, sub, r, link)
			u.sharedBits += int(r.Bits) + wire.SubjectBits
		case r.Run == wire.Entries:
			u.bubble.markRowsStale(sub, bit, s.Tick)
		default:
			u.bubble.markLegsStale(sub, bit, s.Tick)
		}
		link = r.Next
	}
	if sub.stale() == 0 {
		return true
	}
	urgent := sub.staleLeg | sub.owed() | sub.staleRows&prompt
	if urgent == 0 && s.Tick-sub.staleSince < every-1 {
		return true
	}
	if affordCatchUp {
		u.catchUp(sub)
	}
	return affordCatchUp
}

// sendAllRecords is sendUpdates where the client is up to date, and has all of a page in the only band, with its plans.
func (u *Updater) sendAllRecords(sub *subscription) {
	records := u.store.Records
	spent := 0
	for link := sub.page.Records; link != 0; {
		r := &records[link-1]
		if sub.has>>(r.Slot&63)&1 != 0 && (r.Key < page.SeatKey || r.Run == wire.Entries) {
			u.records.add(&u.bubble.handles, sub, r, link)
			spent += int(r.Bits) + wire.SubjectBits
		}
		link = r.Next
	}
	u.sharedBits += spent
}

// catchUp sends the current state of all that the client has missed in a page.
func (u *Updater) catchUp(sub *subscription) {
	s := u.store
	for slot := range page.Slots(sub.staleLeg) {
		id := sub.page.IDs[slot]
		var m wire.Whole
		u.motionOf(&m, sub, slot)
		u.writer.Leg(u.bubble.handles.of(sub, slot), &m, s.Teleported(id) >= sub.staleSince)
	}
	for slot := range page.Slots(sub.staleRows | sub.owed()) {
		id := sub.page.IDs[slot]
		bit := uint64(1) << slot
		rows := s.Rows(&s.Entities[id])
		for i := range rows {
			row := &rows[i]
			scope := s.Format.Parts[row.Part].Scope
			owed, large := sub.owedIn(scope)&bit != 0, s.History(row) != nil
			switch {
			case owed && row.Gone():
				// The client has nothing of this scope, and what once was in it is none of its business.
			case owed && large:
				u.bubble.setLate(id, row, wholly)
			case owed || !large && sub.granted(scope)&sub.staleRows&bit != 0 && s.ChangedSince(row, sub.staleSince):
				u.writer.Entry(u.bubble.handles.of(sub, slot), s.Entry(row))
			}
		}
	}
	sub.staleLeg = 0
	sub.staleRows = 0
	for i := range sub.scopes {
		sub.scopes[i].owed = 0
	}
	u.bubble.dropIdleDetail(sub)
}
