package bubble

import (
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
)

// adoption is a client's entities, of which only the ids are known: its frames came from
// another stream, or this one's store has had a gap.
type adoption struct {
	// ids has a bit for each.
	ids []uint64
	// Missed has all the events that the client is to get in the tick of the adoption.
	*page.Missed
	// tooOld says that an id may since have been given to another entity.
	tooOld bool
}

// Adopt tells a new, suspended bubble that its client says it holds an entity. No such claim can harm another client.
func (b *Bubble) Adopt(id uint32) {
	if int(id) < len(b.store.Entities) && b.adoption.add(id) {
		b.stats.Held++
	}
}

// AdoptTemplate is Adopt for a template, whose index is below wire.MaxTemplates.
func (b *Bubble) AdoptTemplate(index uint32) {
	b.stream.templates = append(b.stream.templates, make([]bool, max(0, int(index)+1-len(b.stream.templates)))...)
	b.stream.templates[index] = true
}

func (a *adoption) add(id uint32) (fresh bool) {
	a.ids = append(a.ids, make([]uint64, max(0, int(id/64)+1-len(a.ids)))...)
	fresh = a.ids[id/64]&(1<<(id%64)) == 0
	a.ids[id/64] |= 1 << (id % 64)
	return fresh
}

// Suspend lets go of the store's pages, before its next tick begins. There are no updates until Resume.
func (b *Bubble) Suspend() {
	b.adoption = new(adoption)
	for i := range b.holds {
		h := &b.holds[i]
		for slot := range page.Slots(h.has) {
			b.adoption.add(h.page.IDs[slot])
		}
		b.dropDetail(h)
	}
	b.holds = b.holds[:0]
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

// wants reports whether the client should have an entity, as of the latest review.
func (u *Updater) wants(id uint32) bool {
	e := &u.store.Entities[id]
	if !e.Live() {
		return false
	}
	h := u.holdOf(u.store.PageOf(e).Index)
	return h != nil && h.want&(1<<e.Slot) != 0
}

// adopt follows the review, so that a made-up id gets the same answer whether its entity is hidden, far away or unheard of.
// Last states are sent until so many bits are spent.
func (u *Updater) adopt(limit int) {
	s, a := u.store, u.adoption
	for i, word := range a.ids {
		for bit := range page.Slots(word) {
			switch id := uint32(64*i) + uint32(bit); {
			case a.Dead[id] != nil:
				u.adoptDeath(id, a.Dead[id], limit)
			case a.tooOld || !u.wants(id):
				u.sendLeave(id, wire.OutOfView)
			default:
				u.keep(u.holdOf(s.PageOf(&s.Entities[id]).Index), s.Entities[id].Slot)
			}
		}
	}
	for i := range a.Events {
		u.sharedBits += int(a.Events[i].Bits) + wire.IDBits
	}
	if !u.movedOrigin {
		u.own.MoveOrigin(u.stream.origin)
	}
}

// keep takes it that the client has an entity, that all of it is stale, and that it has fields that it may no longer have.
func (u *Updater) keep(h *hold, slot uint8) {
	s, bit := u.store, uint64(1)<<slot
	h.has |= bit
	u.missLegs(h, bit, 0)
	u.missRows(h, bit, 0)
	if a := s.Access(h.page.IDs[slot]); a != nil && a.Veiled {
		h.revealed = s.Tick
	}
	for i := range h.scopes {
		if h.scopes[i].granted&bit == 0 {
			u.conceal(h.page.IDs[slot], i+1)
		}
	}
}
