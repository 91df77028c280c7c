package bubble

import (
	"math"
	"math/bits"

	"github.com/dunlin-net/dunlin/internal/protocol/reliable"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
)

// stream is what the frames so far have told the client, entities aside.
type stream struct {
	tick      int64 // of the latest frame, or negative
	complete  bool
	origin    wire.Origin
	templates []bool
}

func (u *Updater) enter(h *hold, slot uint8) {
	s, id := u.store, h.page.IDs[slot]
	e := &s.Entities[id]
	u.introduce(uint32(e.Template))
	if a := s.Access(id); a != nil && a.Veiled {
		u.detailed(h).revealed = s.Tick
	}
	var m wire.Whole
	u.motionOf(&m, h, slot)
	u.own.BeginEnter(id, uint32(e.Template), &m)
	for i := 0; e.Custom && i < len(s.Rows(e)); i++ {
		if row := &s.Rows(e)[i]; !row.Implied && h.granted(s.Format.Parts[row.Part].Scope)&(1<<slot) != 0 {
			u.own.Part(s.Entry(row))
		}
	}
	u.own.End()
}

// introduce sends a template when the client first needs it, so that it learns nothing of the others.
func (u *Updater) introduce(index uint32) {
	known := &u.stream.templates
	if int(index) >= len(*known) {
		*known = append(*known, make([]bool, len(u.store.Templates)-len(*known))...)
	}
	if (*known)[index] {
		return
	}
	(*known)[index] = true
	t := &u.store.Templates[index]
	u.own.BeginTemplate(index, t.Name, t.Placed)
	for i := range t.Rows {
		u.own.Part(u.store.Entry(&t.Rows[i]))
	}
	u.own.End()
}

// motionOf fills a zero m with the whole motion that the client is about to be sent of an entity.
func (u *Updater) motionOf(m *wire.Whole, h *hold, slot uint8) {
	s, id, band := u.store, h.page.IDs[slot], h.bandOf(slot)
	e := &s.Entities[id]
	m.Mode = wire.Mode{Placed: e.Placed, Faces: e.Faces, Band: band}
	m.Leg = s.Legs[band][id]
	x := s.Extra(id)
	if band == 0 && h.unplanned&(1<<slot) != 0 {
		m.Leg = *x.Unplanned
	} else if band == 0 && x != nil {
		m.Plans = x.Plans
	}
	// A driven leg tells where it began, and that may have been under cover.
	if m.Tick < h.revealed && m.Driven() && x.Access.Veiled {
		s.Format.Rebase(m, s.Tick, &u.plans)
		h.loose |= 1 << slot
	} else if h.loose != 0 {
		h.loose &^= 1 << slot
	}
}

// moveOrigin keeps the origin near the first view, before any leg is written relative to it.
func (u *Updater) moveOrigin() {
	if len(u.sight.Views) == 0 {
		return
	}
	s, a := u.store, u.sight.Views[0]
	units := func(v float64) int64 { return int64(min(max(v*s.Format.Scale, -wire.MaxPosition), wire.MaxPosition)) }
	radius := a.Radius + max(a.Half.X, a.Half.Y)
	if math.IsInf(radius, 1) {
		radius = 8 * s.Grid.Size // a guess that, unlike the true extent, tells nothing of hidden entities
	}
	o, old := wire.Origin{Pos: [2]int64{units(a.Center.X), units(a.Center.Y)}, Reach: bits.Len64(uint64(units(radius)))}, &u.stream.origin
	if drift := max(o.Pos[0]-old.Pos[0], old.Pos[0]-o.Pos[0], o.Pos[1]-old.Pos[1], old.Pos[1]-o.Pos[1]); o.Reach != old.Reach || drift > 1<<o.Reach/8 {
		u.own.MoveOrigin(o)
		u.movedOrigin = true
	}
}

// write sends what was chosen, or now and then an empty frame.
func (u *Updater) write(out wire.Sink, allowed Allowance) {
	s, complete := u.store, u.stats.Waiting == 0
	if u.spent() == 0 && complete == u.stream.complete && (allowed.Updates <= 0 || s.Tick-u.stream.tick < s.Format.Ticks(wire.Heartbeat)) {
		return
	}
	if u.onlyShared() {
		u.writeShared(out, u.stream.tick, complete)
	} else {
		u.writeFrames(out, u.stream.tick, complete)
	}
	u.stream.tick, u.stream.complete = s.Tick, complete
}

func (u *Updater) writeFrames(out wire.Sink, previous int64, complete bool) {
	s := u.store
	u.frames.Limit = reliable.SegmentSize
	u.frames.Begin(out, s.Tick, previous)
	for i := range u.records.all {
		r := &s.Records[i]
		u.own.Share(r.Run, &r.Item)
	}
	for i := range u.events.all {
		u.own.Share(wire.Events, &s.Events[i].Item)
	}
	if u.adoption != nil {
		for i := range u.adoption.Events {
			u.own.Share(wire.Events, &u.adoption.Events[i])
		}
	}
	u.own.Flush(&u.frames)
	u.frames.End(complete)
}
