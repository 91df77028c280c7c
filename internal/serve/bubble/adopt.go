package bubble

import (
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
)

// adoption is a client's entities, of which only the ids are known: its frames came from
// another stream, or this one's store has had a gap.
type adoption struct {
	ids bitSet
	// Missed has all the events that the client is to get in the tick of the adoption.
	*page.Missed
	// tooOld says that an id may since have been given to another entity.
	tooOld bool
}

// Adopt tells a new, suspended bubble that its client says it holds an entity. No such claim can harm another client.
func (b *Bubble) Adopt(id uint32) {
	if int(id) < len(b.store.Entities) && b.adoption.ids.insert(id) {
		b.stats.Held++
	}
}

// AdoptTemplate is Adopt for a template, whose index is below wire.MaxTemplates.
func (b *Bubble) AdoptTemplate(index uint32) { b.stream.templates.insert(index) }

// Suspend lets go of the store's pages, before its next tick begins. There are no updates until Resume.
func (b *Bubble) Suspend() {
	b.adoption = new(adoption)
	for i := range b.subs {
		sub := &b.subs[i]
		for slot := range page.Slots(sub.has) {
			b.adoption.ids.insert(sub.page.IDs[slot])
		}
		b.dropDetail(sub)
	}
	b.subs = b.subs[:0]
}

// Resume has the next update send the state of all that the client keeps, and the events that it has missed in place of the store's.
func (b *Bubble) Resume(missed *page.Missed) {
	s := b.store
	b.adoption.Missed = missed
	b.adoption.tooOld = s.Tick-missed.Since >= s.Format.Ticks(wire.IDQuarantine)
	b.overview = overview{sum: 1} // not that of an empty one, since the client may have another
	b.stream.tick = -1
	b.rescan = true
}

// adopt follows the review, so that a made-up id gets the same answer whether its entity is hidden, far away or unheard of.
// Last states are sent until so many bits are spent.
func (u *Updater) adopt(limit int) {
	a := u.bubble.adoption
	for id := range a.ids.all {
		if last := a.Dead[id]; last != nil {
			u.adoptDeath(id, last, limit)
		} else if a.tooOld || !u.keep(id) {
			u.sendLeave(id, wire.OutOfView)
		}
	}
	for i := range a.Events {
		u.sharedBits += int(a.Events[i].Bits) + wire.IDBits
	}
}

// keep reports whether the client should have an adopted entity. If so, it takes it that
// all of the entity is stale, and that the client has fields that it may no longer read.
func (u *Updater) keep(id uint32) bool {
	s := u.store
	e := &s.Entities[id]
	if !e.Live() {
		return false
	}
	sub := u.subscriptionTo(s.PageOf(e).Index)
	bit := uint64(1) << e.Slot
	if sub == nil || sub.want&bit == 0 {
		return false
	}
	sub.has |= bit
	u.bubble.markLegsStale(sub, bit, 0)
	u.bubble.markRowsStale(sub, bit, 0)
	if a := s.Access(id); a != nil && a.Veiled {
		sub.revealed = s.Tick
	}
	for i := range sub.scopes {
		if sub.scopes[i].granted&bit == 0 {
			u.conceal(id, i+1)
		}
	}
	return true
}
