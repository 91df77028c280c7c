package bubble

import (
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
)

// end takes an entity that has left the store away from the client, and reports whether the client gets its last events.
func (w *Scratch) end(h *hold, d *page.Departure) (witnessed bool) {
	bit := uint64(1) << d.Slot
	held, witnessed := h.has&bit != 0, h.want&bit != 0
	if d.Why != wire.Destroyed {
		if held {
			w.sendLeave(d.ID, d.Why)
		}
		return witnessed
	}
	visible := w.sight.Viewer.Sees(w.store.Access(d.ID))
	if h.page.Touched&bit != 0 {
		// It was hidden or revealed in its last step.
		witnessed = visible && (h.band != off || h.pinned&bit != 0)
	}
	if !held {
		return witnessed
	}
	if !witnessed {
		w.sendLeave(d.ID, wire.Hidden)
		return false
	}
	w.sendDeath(d.ID)
	if visible {
		c := h.pack(d)
		if h.behind()&bit == 0 {
			c.since = w.store.Tick
		}
		if h.page.Reset&bit != 0 {
			c.staleLeg = 1
		}
		w.dying = append(w.dying, c)
	}
	return true
}

func (w *Scratch) sendDeath(id uint32) {
	w.deaths = append(w.deaths, w.leaveItem(id, wire.Destroyed))
}

// sendLastStates tells the client what it lacks of the entities that were destroyed, until so many bits are spent.
func (w *Scratch) sendLastStates(limit int) {
	s := w.store
	for i := 0; i < len(w.dying) && w.spent < limit; i++ {
		c := &w.dying[i]
		id := c.to.ID
		e := &s.Entities[id]
		if c.staleLeg != 0 {
			last := wire.Whole{Mode: wire.Mode{Placed: e.Placed, Faces: e.Faces, Band: c.band}, Leg: s.Legs[c.band][id]}
			w.sendLastMotion(id, &last, s.Teleported(id) >= c.since)
		}
		rows := s.Rows(e)
		for j := range rows {
			if w.lacksLastValue(c, &rows[j]) {
				from := w.data.Len()
				s.WriteRow(&w.data, &rows[j])
				w.add(wire.Entries, id, from)
			}
		}
	}
}

func (w *Scratch) sendLastMotion(id uint32, last *wire.Whole, snap bool) {
	from := w.data.Len()
	w.data.Bool(snap)
	w.store.Format.WriteWhole(&w.data, last, &w.stream.origin, w.store.Tick)
	w.add(wire.Legs, id, from)
}

// lacksLastValue reports whether the client may read a dead entity's row, and does not have it.
func (w *Scratch) lacksLastValue(c *carry, row *page.Row) bool {
	s := w.store
	scope := s.Format.Parts[row.Part].Scope
	if scope == 0 {
		return s.ChangedSince(row, c.since)
	}
	if !s.Format.Scopes[scope].Reaches(int(c.band)) || !w.sight.Viewer.Reads(s.Access(c.to.ID), s.Format.Scopes[scope].To) {
		return false
	}
	if hasScope := (c.granted&^c.owed)>>(scope-1)&1 != 0; hasScope {
		return s.ChangedSince(row, c.since)
	}
	return !row.Gone()
}

// adoptDeath tells a client that has been away of an entity that was destroyed meanwhile.
func (w *Scratch) adoptDeath(id uint32, last *page.LastState, limit int) {
	if w.adoption.tooOld {
		w.sendLeave(id, wire.Destroyed) // before another entity can enter with its id
		return
	}
	w.sendDeath(id)
	if w.spent >= limit {
		return
	}
	if last.Known {
		w.sendLastMotion(id, &last.Motion, false)
	}
	for _, entry := range last.Entries {
		from := w.data.Len()
		w.data.Copy(entry.Data.Bytes(), int(entry.From), int(entry.Bits))
		w.add(wire.Entries, id, from)
	}
}
