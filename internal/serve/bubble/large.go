package bubble

import (
	"slices"

	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
)

// A row with a page.History is too large to send again whenever a client misses a change to it. So
// the masks of a subscription do not cover it. The bubble notes just which changes the client lacks.

// largeRows is what a bubble keeps once its client has met a large value.
type largeRows struct {
	// late has the rows of which the client lacks a change, and queue lists them in the order of their turns.
	late   map[rowKey]lateness
	queue  []rowKey
	parcel parcel
	// rowsTurn says that a row waits for the parcel, which entities have had last.
	rowsTurn bool
}

type rowKey struct {
	id   uint32
	part uint16
}

type lateness struct {
	// since is the tick of the first change that the client lacks, or wholly. noted is when it was missed.
	since, noted int64
}

// wholly is earlier than any history, for a client whose value is not known.
const wholly = -1

func (b *Bubble) ensureLarge() *largeRows {
	if b.large == nil {
		b.large = &largeRows{late: map[rowKey]lateness{}}
	}
	return b.large
}

// lateSince returns the tick of the first change to a row that the client lacks, if it lacks any.
func (b *Bubble) lateSince(id uint32, row *page.Row) (since int64, late bool) {
	if b.large == nil {
		return 0, false
	}
	l, late := b.large.late[rowKey{id, row.Part}]
	return l.since, late
}

// setLate says that the client has a row's changes before a tick, and no later one.
func (b *Bubble) setLate(id uint32, row *page.Row, since int64) {
	large, key := b.ensureLarge(), rowKey{id, row.Part}
	l, listed := large.late[key]
	if !listed {
		l.noted = b.store.Tick
		large.queue = append(large.queue, key)
	}
	l.since = since
	large.late[key] = l
}

// sharesLarge reports whether the client can have a record of a row with a history now, or else notes that it is missed.
func (u *Updater) sharesLarge(sub *subscription, r *page.Record, row *page.Row, prompt bool) bool {
	b, s := u.bubble, u.store
	if sub.staleRows&(1<<r.Slot) != 0 && s.History(row).Began == s.Tick {
		b.setLate(r.ID, row, wholly) // it may have missed a change while the row was small
	}
	if _, late := b.lateSince(r.ID, row); late {
		return false
	}
	if prompt && r.Bits <= page.LargeBits {
		return true
	}
	b.setLate(r.ID, row, s.Tick)
	return false
}

// locate returns the subscription and the slot of a live entity in the client's view. Otherwise the subscription is nil.
func (u *Updater) locate(id uint32) (*subscription, uint8) {
	e := &u.store.Entities[id]
	if !e.Live() {
		return nil, 0
	}
	return u.subscriptionTo(u.store.PageOf(e).Index), e.Slot
}

// follows reports whether the client has a part of the entity in a slot, or would if the entity did.
func (u *Updater) follows(sub *subscription, slot uint8, part int) bool {
	scope := u.store.Format.Parts[part].Scope
	return sub != nil && (sub.has&sub.granted(scope)&^sub.owedIn(scope))>>slot&1 != 0
}

// sendLate brings the late rows up to date in turn. Small changes go within one limit, and large ones within another or by parcel.
// It reports whether a small one was put off for want of room.
func (u *Updater) sendLate(smallLimit, largeLimit int) (skipped bool) {
	large, s := u.bubble.large, u.store
	large.rowsTurn = false
	waiting := large.queue[:0]
	for _, key := range large.queue {
		sub, slot := u.locate(key.id)
		l := large.late[key]
		switch {
		case !u.follows(sub, slot, int(key.part)):
			delete(large.late, key)
			continue
		case large.parcel.holds(forRow, key) || s.Tick-l.noted < s.Bands[sub.bandOf(slot)].Every-1:
		case slices.Contains(u.entrants, entrant{sub, slot}): // it has just come by parcel, and has no handle yet
		case u.spent() >= smallLimit:
			skipped = true
		default:
			u.entries = s.Changes(u.entries[:0], s.Row(&s.Entities[key.id], int(key.part)), l.since)
			if bits := bodyBits(u.entries, 0); bits <= page.LargeBits || u.takeRoom(bits, largeLimit) {
				u.sendEntries(u.bubble.handles.of(sub, slot), u.entries)
				delete(large.late, key)
				continue
			}
			large.rowsTurn = large.parcel.purpose == forEnter || large.parcel.purpose == forTemplate
			large.parcel.pack(forRow, key, u.entries, 0, s.Tick)
		}
		waiting = append(waiting, key)
	}
	large.queue = waiting
	return skipped
}

func (u *Updater) sendEntries(handle uint32, entries []wire.Entry) {
	for _, e := range entries {
		u.writer.Entry(handle, e)
	}
}

// bodyBits returns the size of those of some entries that are larger than least.
func bodyBits(entries []wire.Entry, least int) (bits int) {
	for i := range entries {
		if size := entries[i].Body.Len(); size > least {
			bits += size
		}
	}
	return bits
}

// takeRoom reports whether large values of some size can go at once, and if so counts them. A parcel under way has the meter to itself.
func (u *Updater) takeRoom(bits, limit int) bool {
	if u.meter == nil {
		return true
	}
	fits := u.bubble.large.parcel.purpose == unused && u.spent()+bits <= limit && bits/8 <= u.meter.Bytes()
	if fits {
		u.meter.Use(bits / 8)
	}
	return fits
}

// rowWithHistory returns the row that a record of Entries is for, if that has a history, or else nil.
func (u *Updater) rowWithHistory(sub *subscription, r *page.Record) *page.Row {
	if !sub.page.HasHistory {
		return nil
	}
	row := u.store.Row(&u.store.Entities[r.ID], int(r.Key))
	if u.store.History(row) == nil {
		return nil
	}
	return row
}
