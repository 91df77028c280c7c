package bubble

import (
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
)

// noBand is the band of a page that is held only for its pinned entities.
const noBand = 255

// subscription is what a client has and should have of one page. Each mask has a bit per slot.
type subscription struct {
	page *page.Page
	// want marks what the client should have, and has what it does.
	want, has uint64
	// detail is noDetail for most, which all bubbles share. Call Bubble.ensureDetail before writing to it.
	*detail
	// distance is that from the nearest view, weighted by the page's importance.
	distance float32
	band     uint8
	// handleRoom is how many slots have room for a handle, from handlesAt on in the bubble's table.
	handleRoom uint8
	flags      flags
	// demoted says that a cap chose the band.
	demoted   bool
	handlesAt uint32
	// index is the page's, which saves a look at most pages.
	index int32
}

type flags uint8

const (
	// unreviewed says that every slot needs a new look.
	unreviewed flags = 1 << iota
	// irregular is set while any slot is stale or pinned. Otherwise the detail, which is seldom in the cache, needs no look.
	irregular
	// byDistance says that its band is not the nearest, and only because of distance. Calm entities then have the motion of the nearest.
	byDistance
)

// detail is the part of a subscription that a client who is up to date, in a game without secrets, does without.
type detail struct {
	// staleLeg and staleRows mark what the client has and missed a change to, rows with a history aside.
	staleLeg, staleRows uint64
	// rebased marks what the client has a rebased leg of, which no shared record fits.
	rebased uint64
	// unplanned marks the entities whose Unplanned leg the client gets in band 0, and no plans.
	unplanned uint64
	// riding marks the riders that the client gets in their parents' frames.
	riding uint64
	// pinned entities are in band 0, whatever the page's.
	pinned uint64
	// scopes[s-1] is about scope s. If the schema has any, every subscription has a detail.
	scopes []scopeMasks
	// staleSince is the tick of the oldest missed change.
	staleSince int64
	// revealed is the latest game tick at which one of its veiled entities entered.
	revealed int64
}

var noDetail = new(detail)

// ensureDetail gives a subscription a detail of its own.
func (b *Bubble) ensureDetail(sub *subscription) *subscription {
	if sub.detail != noDetail {
		return sub
	}
	if len(b.spareDetails) == 0 {
		const batch = 16
		n := len(b.store.Format.Scopes) - 1
		details := make([]detail, batch)
		masks := make([]scopeMasks, batch*n)
		for i := range details {
			details[i].scopes = masks[i*n:][:n]
			b.spareDetails = append(b.spareDetails, &details[i])
		}
	}
	last := len(b.spareDetails) - 1
	sub.detail = b.spareDetails[last]
	b.spareDetails = b.spareDetails[:last]
	return sub
}

func (b *Bubble) dropDetail(sub *subscription) {
	if sub.detail != noDetail {
		clear(sub.scopes)
		*sub.detail = detail{scopes: sub.scopes}
		b.spareDetails = append(b.spareDetails, sub.detail)
		sub.detail = noDetail
	}
}

// dropIdleDetail is dropDetail for one that says nothing.
func (b *Bubble) dropIdleDetail(sub *subscription) {
	if sub.detail != noDetail && len(sub.scopes) == 0 && sub.stale()|sub.rebased|sub.unplanned|sub.riding|sub.pinned == 0 && sub.revealed == 0 {
		b.dropDetail(sub)
	}
}

// unsubscribe frees what a subscription holds.
func (b *Bubble) unsubscribe(sub *subscription) {
	b.dropDetail(sub)
	b.handles.drop(sub)
}

// scopeMasks mark the entities whose parts in one scope the client may have, and those of them that it is owed.
type scopeMasks struct{ granted, owed uint64 }

// nearest returns the slots whose motion is that of band 0, given those that are calm. That of the others is in the page's band.
func (sub *subscription) nearest(calm uint64) uint64 {
	switch {
	case sub.band == 0:
		return ^uint64(0)
	case sub.flags&byDistance != 0:
		return sub.pinned | calm
	}
	return sub.pinned
}

// inBand returns the slots whose motion is served in a band.
func (sub *subscription) inBand(band uint8) uint64 {
	switch band {
	case 0:
		return sub.nearest(sub.calm())
	case sub.band:
		return ^sub.nearest(sub.calm())
	}
	return 0
}

// calm spares those who have no use for it a look at the page's second cache line.
func (sub *subscription) calm() uint64 {
	if sub.flags&byDistance == 0 {
		return 0
	}
	return sub.page.Calm
}

// legBandOf is bandOf for an entity's motion.
func (sub *subscription) legBandOf(slot uint8) uint8 {
	if sub.inBand(0)&(1<<slot) != 0 {
		return 0
	}
	return sub.band
}

// following returns the slots whose motion follows a record.
func (sub *subscription) following(r *page.Record) uint64 {
	switch {
	case r.Key == page.UnplannedKey:
		return sub.inBand(0) & sub.unplanned
	case r.Key >= page.SeatKey:
		return sub.inBand(uint8(r.Key-page.SeatKey)) & sub.riding
	case r.Key == 0 && r.Run != wire.Spins:
		return sub.inBand(0) &^ sub.unplanned &^ sub.riding
	}
	return sub.inBand(uint8(r.Key)) &^ sub.riding
}

func (sub *subscription) bandOf(slot uint8) uint8 {
	if sub.pinned&(1<<slot) != 0 {
		return 0
	}
	return sub.band
}

func (sub *subscription) granted(scope int) uint64 {
	if scope == 0 {
		return ^uint64(0)
	}
	return sub.scopes[scope-1].granted
}

func (sub *subscription) owedIn(scope int) uint64 {
	if scope == 0 {
		return 0
	}
	return sub.scopes[scope-1].owed
}

func (sub *subscription) owed() (slots uint64) {
	for _, m := range sub.scopes {
		slots |= m.owed
	}
	return slots
}

// stale returns the slots of which the client has missed anything.
func (sub *subscription) stale() uint64 {
	if sub.flags&irregular == 0 {
		return 0
	}
	return sub.staleLeg | sub.staleRows | sub.owed()
}

func (b *Bubble) markLegsStale(sub *subscription, slots uint64, tick int64) {
	if slots != 0 {
		b.ensureDetail(sub)
		sub.markStale(&sub.staleLeg, slots, tick)
	}
}

func (b *Bubble) markRowsStale(sub *subscription, slots uint64, tick int64) {
	if slots != 0 {
		b.ensureDetail(sub)
		sub.markStale(&sub.staleRows, slots, tick)
	}
}

// markStale adds slots to one of the subscription's masks of what is missed, as of a tick.
func (sub *subscription) markStale(mask *uint64, slots uint64, tick int64) {
	if slots == 0 {
		return
	}
	if sub.stale() == 0 || tick < sub.staleSince {
		sub.staleSince = tick
	}
	*mask |= slots
	sub.flags |= irregular
}

// setUnplanned says which of some slots are unplanned, and returns those for which that is a change.
func (b *Bubble) setUnplanned(sub *subscription, slots, unplanned uint64) (changed uint64) {
	changed = sub.unplanned&slots ^ unplanned
	if changed != 0 {
		b.ensureDetail(sub).unplanned ^= changed
	}
	return changed
}

// release forgets that the client has some slots.
func (sub *subscription) release(slots uint64) {
	sub.has &^= slots
	if sub.detail == noDetail {
		return
	}
	sub.rebased &^= slots
	sub.riding &^= slots
	sub.staleLeg &^= slots
	sub.staleRows &^= slots
	for i := range sub.scopes {
		sub.scopes[i].owed &^= slots
	}
}

// entityState is what a client has of an entity that is between pages, or has been destroyed.
type entityState struct {
	departure                                       *page.Departure
	staleSince, revealed                            int64
	handle                                          uint32
	granted, owed                                   uint16 // by index into scopes
	band, legBand                                   uint8
	staleLeg, staleRows, rebased, unplanned, riding uint8 // 0 or 1
}

// stateOf returns what the client has of an entity that is leaving the page. In place of its handle, that has where the handle is.
func (sub *subscription) stateOf(d *page.Departure) entityState {
	slot := d.Slot
	state := entityState{departure: d, handle: sub.place(slot), band: sub.bandOf(slot), legBand: sub.legBandOf(slot)}
	if sub.detail == noDetail {
		return state
	}
	state.staleSince = sub.staleSince
	state.revealed = sub.revealed
	state.staleLeg = uint8(sub.staleLeg >> slot & 1)
	state.staleRows = uint8(sub.staleRows >> slot & 1)
	state.rebased = uint8(sub.rebased >> slot & 1)
	state.unplanned = uint8(sub.unplanned >> slot & 1)
	state.riding = uint8(sub.riding >> slot & 1)
	for i, m := range sub.scopes {
		state.granted |= uint16(m.granted>>slot&1) << i
		state.owed |= uint16(m.owed>>slot&1) << i
	}
	return state
}

// restore puts an entity's state into the subscription of the page that it has moved to.
func (b *Bubble) restore(sub *subscription, state *entityState) {
	slot := state.departure.ToSlot
	sub.has |= 1 << slot
	b.handles.set(sub, slot, state.handle)
	if state.revealed > sub.revealed || state.rebased|state.riding != 0 {
		b.ensureDetail(sub)
		sub.rebased |= uint64(state.rebased) << slot
		sub.riding |= uint64(state.riding) << slot
		sub.revealed = max(sub.revealed, state.revealed)
	}
	b.setUnplanned(sub, 1<<slot, uint64(state.unplanned)<<slot)
	b.markLegsStale(sub, uint64(state.staleLeg)<<slot, state.staleSince)
	b.markRowsStale(sub, uint64(state.staleRows)<<slot, state.staleSince)
	if state.legBand != sub.legBandOf(slot) {
		b.markLegsStale(sub, 1<<slot, b.store.Tick)
	}
	for i := range sub.scopes {
		m := &sub.scopes[i]
		m.granted = m.granted&^(1<<slot) | uint64(state.granted>>i&1)<<slot
		sub.markStale(&m.owed, uint64(state.owed>>i&1)<<slot, state.staleSince)
	}
}
