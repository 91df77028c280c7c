package bubble

import (
	"slices"

	"github.com/dunlin-net/dunlin/internal/base/prefetch"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
)

// entrant is an entity that enters in this tick, and has no handle yet.
type entrant struct {
	sub  *subscription
	slot uint8
}

// sendEnters lets entities enter until so many bits are spent.
func (u *Updater) sendEnters(limit int) {
	u.tasks = slices.DeleteFunc(u.tasks, func(t task) bool { return t.sub.want == t.sub.has })
	if len(u.tasks) > 1 {
		u.rank(func(sub *subscription) float32 { return sub.distance })
	}
	if len(u.tasks) > 0 && u.spent() < limit {
		u.prefetch(u.tasks[0].sub)
	}
	riders := u.store.HasRiders()
	if riders {
		u.sendRiders(limit) // of one that has entered by parcel
	}
	for i, t := range u.tasks {
		sub := t.sub
		if i+1 < len(u.tasks) && u.spent() < limit {
			u.prefetch(u.tasks[i+1].sub)
		}
		for slot := range page.Slots(sub.want &^ sub.has) {
			if u.spent() >= limit {
				return
			}
			if !riders {
				u.sendEnter(sub, slot, limit)
			} else if sub.has&(1<<slot) == 0 && !u.awaitsParent(sub.page.IDs[slot]) {
				u.sendEnter(sub, slot, limit)
				u.sendRiders(limit)
			}
		}
	}
}

// prefetch asks for what it takes to have the entities that a subscription lacks enter.
func (u *Updater) prefetch(sub *subscription) {
	if sub.handleRoom > 0 {
		u.bubble.handles.prefetch(sub.handlesAt)
	}
	for slot := range page.Slots(sub.want &^ sub.has) {
		id := sub.page.IDs[slot]
		prefetch.Value(&u.store.Entities[id])
		prefetch.Value(&u.store.Legs[sub.legBandOf(slot)][id])
	}
}

// sendEnter has an entity enter, unless its large values or its template's have to go ahead by parcel.
// A template is sent when the client first needs it, so that it learns nothing of the others.
func (u *Updater) sendEnter(sub *subscription, slot uint8, limit int) {
	id := sub.page.IDs[slot]
	if template := uint32(u.store.Entities[id].Template); !u.bubble.stream.templates.has(template) {
		if u.listTemplate(template); !u.admits(forTemplate, template, limit) {
			return
		}
		u.writeTemplate(template)
	}
	if u.listEnter(sub, slot); u.admits(forEnter, id, limit) {
		u.writeEnter(sub, slot, u.store.Tick)
	}
}

// listTemplate puts a template's defaults in entries, for writeTemplate.
func (u *Updater) listTemplate(index uint32) {
	rows := u.store.Templates[index].Rows
	u.entries = u.entries[:0]
	for i := range rows {
		u.entries = append(u.entries, u.store.Entry(&rows[i]))
	}
}

func (u *Updater) writeTemplate(index uint32) {
	t := &u.store.Templates[index]
	u.bubble.stream.templates.insert(index)
	u.writer.BeginTemplate(index, t.Name, t.Placed)
	u.endWithEntries()
}

// listEnter puts in entries what the client may know of an entity beyond its template, for writeEnter.
func (u *Updater) listEnter(sub *subscription, slot uint8) {
	s := u.store
	e := &s.Entities[sub.page.IDs[slot]]
	u.entries = u.entries[:0]
	if !e.Custom {
		return
	}
	rows := s.Rows(e)
	for i := range rows {
		row := &rows[i]
		if !row.Implied && sub.granted(s.Format.Parts[row.Part].Scope)&(1<<slot) != 0 {
			u.entries = append(u.entries, s.Entry(row))
		}
	}
}

// writeEnter takes the tick that any entries in the parcel are of.
func (u *Updater) writeEnter(sub *subscription, slot uint8, packed int64) {
	b, s := u.bubble, u.store
	id := sub.page.IDs[slot]
	e := &s.Entities[id]
	if a := s.Access(id); a != nil && a.Veiled {
		b.ensureDetail(sub).revealed = s.GameTick
	}
	var m wire.Whole
	u.motionOf(&m, sub, slot)
	u.writer.BeginEnter(e.NetID, uint32(e.Template), &m)
	u.endWithEntries()
	for _, entry := range u.entries {
		if entry.InParcel {
			b.setLate(id, s.Row(e, entry.Part), packed+1)
		}
	}
	sub.has |= 1 << slot
	b.stats.Held++
	u.entrants = append(u.entrants, entrant{sub, slot})
}

func (u *Updater) endWithEntries() {
	for _, e := range u.entries {
		u.writer.Part(e)
	}
	u.writer.End()
}

// numberEntrants gives the tick's entrants their handles.
func (u *Updater) numberEntrants() {
	h := &u.bubble.handles
	h.wake(u.confirmed)
	u.writer.NumberEnters(func(place int) uint32 {
		handle := h.take()
		h.set(u.entrants[place].sub, u.entrants[place].slot, handle)
		return handle
	})
}
