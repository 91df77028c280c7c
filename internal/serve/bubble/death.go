package bubble

import (
	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
)

// removeEntity takes an entity that has left the store away from the client, and reports whether the client gets its last events.
func (u *Updater) removeEntity(sub *subscription, d *page.Departure) (witnessed bool) {
	bit := uint64(1) << d.Slot
	held := sub.has&bit != 0
	witnessed = sub.want&bit != 0
	if held {
		u.noteLoss(d.ID)
	}
	if d.Why != wire.Destroyed {
		if held {
			u.sendLeave(u.bubble.handles.of(sub, d.Slot), d.Why)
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
	state := sub.stateOf(d)
	state.handle = u.bubble.handles.at(state.handle)
	if !witnessed {
		u.takeAway(d.ID, state.handle, wire.Hidden)
		return false
	}
	if !visible {
		u.sendDeath(state.handle)
		return true
	}
	if sub.stale()&bit == 0 {
		state.staleSince = u.store.Tick
	}
	if (sub.page.Reset|sub.riding)&bit != 0 {
		state.staleLeg = 1
	}
	if last := u.lastCorrection(sub.page, &state); last != nil && state.staleLeg|state.rebased|state.unplanned == 0 {
		u.writer.CorrectedDeath(state.handle, &last.Item)
		u.forget(state.handle)
	} else {
		state.staleLeg |= uint8(bitio.Bit(last != nil))
		u.sendDeath(state.handle)
	}
	u.dying = append(u.dying, state)
	return true
}

// lastCorrection returns the record that brings an entity to rest where it died, in the client's band, or nil.
func (u *Updater) lastCorrection(p *page.Page, state *entityState) *page.Record {
	for link := p.Records; link != 0; link = u.store.Records[link-1].Next {
		if r := &u.store.Records[link-1]; r.ID == state.departure.ID && r.Run == wire.Corrections && r.Key == uint16(state.legBand) {
			return r
		}
	}
	return nil
}

func (u *Updater) sendDeath(handle uint32) {
	u.writer.Death(handle)
	u.forget(handle)
}

// sendLastStates tells the client what it lacks of the entities that were destroyed, until so many bits are spent.
func (u *Updater) sendLastStates(limit int) {
	s := u.store
	for i := 0; i < len(u.dying) && u.spent() < limit; i++ {
		state := &u.dying[i]
		id := state.departure.ID
		e := &s.Entities[id]
		if state.staleLeg != 0 {
			leg, spin := s.Motion(id, uint16(state.legBand))
			last := wire.Whole{Mode: wire.Mode{Placed: e.Placed, Faces: e.Faces, Band: state.legBand}, Leg: *leg, Spin: spin}
			u.writer.Leg(state.handle, &last, s.Teleported(id) >= state.staleSince)
		}
		rows := s.Rows(e)
		for j := range rows {
			u.sendLastValue(state, &rows[j])
		}
	}
}

// sendLastValue sends what the client lacks of a dead entity's row, if it may read that.
func (u *Updater) sendLastValue(state *entityState, row *page.Row) {
	s := u.store
	id, index := state.departure.ID, s.Format.Parts[row.Part].Scope
	scope, history := s.Format.Scopes[index], s.History(row)
	lacksScope := index > 0 && (state.granted&^state.owed)>>(index-1)&1 == 0
	switch {
	case !scope.Reaches(int(state.band)) || !u.bubble.sight.Viewer.Reads(s.Access(id), scope.To):
	case lacksScope && row.Gone():
	case !lacksScope && history != nil && history.Began < s.Tick:
		since, late := u.bubble.lateSince(id, row)
		if !late {
			since = s.Tick
		}
		u.entries = s.Changes(u.entries[:0], row, since)
		u.sendEntries(state.handle, u.entries)
	case lacksScope || s.ChangedSince(row, state.staleSince):
		u.writer.Entry(state.handle, s.Entry(row))
	}
}

// adoptDeath tells a client that has been away of an entity that was destroyed meanwhile.
func (u *Updater) adoptDeath(handle uint32, last *page.LastState, limit int) {
	if u.bubble.adoption.tooOld {
		u.sendLeave(handle, wire.Destroyed) // before another entity can enter with its network id
		return
	}
	u.sendDeath(handle)
	if u.spent() >= limit {
		return
	}
	if last.Known {
		u.writer.Leg(handle, &last.Motion, false)
	}
	for _, entry := range last.Entries {
		u.writer.CopyEntry(handle, entry)
	}
}
