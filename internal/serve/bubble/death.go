package bubble

import (
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
)

// removeEntity takes an entity that has left the store away from the client, and reports whether the client gets its last events.
func (u *Updater) removeEntity(sub *subscription, d *page.Departure) (witnessed bool) {
	bit := uint64(1) << d.Slot
	held := sub.has&bit != 0
	witnessed = sub.want&bit != 0
	if d.Why != wire.Destroyed {
		if held {
			u.sendLeave(d.ID, d.Why)
		}
		return witnessed
	}
	visible := u.bubble.sight.Viewer.Sees(u.store.Access(d.ID))
	if sub.page.Touched&bit != 0 {
		// It was hidden or revealed in its last step.
		witnessed = visible && (sub.band != noBand || sub.pinned&bit != 0)
	}
	if !held {
		return witnessed
	}
	if !witnessed {
		u.sendLeave(d.ID, wire.Hidden)
		return false
	}
	u.sendDeath(d.ID)
	if visible {
		state := sub.stateOf(d)
		if sub.stale()&bit == 0 {
			state.staleSince = u.store.Tick
		}
		if sub.page.Reset&bit != 0 {
			state.staleLeg = 1
		}
		u.dying = append(u.dying, state)
	}
	return true
}

func (u *Updater) sendDeath(id uint32) {
	u.writer.Death(id)
	u.bubble.stats.Held--
}

// sendLastStates tells the client what it lacks of the entities that were destroyed, until so many bits are spent.
func (u *Updater) sendLastStates(limit int) {
	s := u.store
	for i := 0; i < len(u.dying) && u.spent() < limit; i++ {
		state := &u.dying[i]
		id := state.departure.ID
		e := &s.Entities[id]
		if state.staleLeg != 0 {
			last := wire.Whole{Mode: wire.Mode{Placed: e.Placed, Faces: e.Faces, Band: state.band}, Leg: s.Legs[state.band][id]}
			u.writer.Leg(id, &last, s.Teleported(id) >= state.staleSince)
		}
		rows := s.Rows(e)
		for j := range rows {
			if u.lacksLastValue(state, &rows[j]) {
				u.writer.Entry(id, s.Entry(&rows[j]))
			}
		}
	}
}

// lacksLastValue reports whether the client may read a dead entity's row, and does not have it.
func (u *Updater) lacksLastValue(state *entityState, row *page.Row) bool {
	s := u.store
	scope := s.Format.Parts[row.Part].Scope
	if scope == 0 {
		return s.ChangedSince(row, state.staleSince)
	}
	if !s.Format.Scopes[scope].Reaches(int(state.band)) || !u.bubble.sight.Viewer.Reads(s.Access(state.departure.ID), s.Format.Scopes[scope].To) {
		return false
	}
	if hasScope := (state.granted&^state.owed)>>(scope-1)&1 != 0; hasScope {
		return s.ChangedSince(row, state.staleSince)
	}
	return !row.Gone()
}

// adoptDeath tells a client that has been away of an entity that was destroyed meanwhile.
func (u *Updater) adoptDeath(id uint32, last *page.LastState, limit int) {
	if u.bubble.adoption.tooOld {
		u.sendLeave(id, wire.Destroyed) // before another entity can enter with its id
		return
	}
	u.sendDeath(id)
	if u.spent() >= limit {
		return
	}
	if last.Known {
		u.writer.Leg(id, &last.Motion, false)
	}
	for _, entry := range last.Entries {
		u.writer.CopyEntry(id, entry)
	}
}
