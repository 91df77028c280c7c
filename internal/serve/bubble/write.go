package bubble

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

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
	from := u.data.Len()
	u.data.Uint(uint64(e.Template), 0)
	if a := s.Access(id); a != nil && a.Veiled {
		u.detailed(h).revealed = s.Tick
	}
	u.writeWhole(h, slot)
	for i := 0; e.Custom && i < len(s.Rows(e)); i++ {
		if row := &s.Rows(e)[i]; !row.Implied && h.granted(s.Format.Parts[row.Part].Scope)&(1<<slot) != 0 {
			u.data.Bool(true)
			s.WriteRow(&u.data, row)
		}
	}
	u.data.Bool(false)
	u.add(wire.Enters, id, from)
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
	from := u.data.Len()
	u.data.Blob([]byte(t.Name))
	u.data.Bool(t.Placed)
	for i := range t.Rows {
		u.data.Bool(true)
		u.store.WriteRow(&u.data, &t.Rows[i])
	}
	u.data.Bool(false)
	u.add(wire.Templates, index, from)
}

func (u *Updater) writeWhole(h *hold, slot uint8) {
	s, id, band := u.store, h.page.IDs[slot], h.bandOf(slot)
	e := &s.Entities[id]
	m := wire.Whole{Mode: wire.Mode{Placed: e.Placed, Faces: e.Faces, Band: band}, Leg: s.Legs[band][id]}
	x := s.Extra(id)
	if band == 0 && h.unplanned&(1<<slot) != 0 {
		m.Leg = *x.Unplanned
	} else if band == 0 && x != nil {
		m.Plans = x.Plans
	}
	// A driven leg tells where it began, and that may have been under cover.
	if m.Tick < h.revealed && m.Driven() && x.Access.Veiled {
		s.Format.Rebase(&m, s.Tick, &u.plans)
		h.loose |= 1 << slot
	} else if h.loose != 0 {
		h.loose &^= 1 << slot
	}
	s.Format.WriteWhole(&u.data, &m, &u.stream.origin, s.Tick)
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
		*old = o
		u.sendOrigin()
	}
}

func (u *Updater) sendOrigin() {
	from := u.data.Len()
	u.stream.origin.Write(&u.data)
	u.add(wire.Origins, 0, from)
}

// write sends what was chosen, or now and then an empty frame.
func (u *Updater) write(out wire.Sink, allowed Allowance) {
	s, complete := u.store, u.stats.Waiting == 0
	if u.spent == 0 && complete == u.stream.complete && (allowed.Updates <= 0 || s.Tick-u.stream.tick < s.Format.Ticks(wire.Heartbeat)) {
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
	u.items = u.items[:0]
	var counts [wire.RunCount]int
	for i := range u.records.all {
		u.items = append(u.items, s.Records[i].Item)
		counts[s.Records[i].Run]++
	}
	shared := u.items
	for run := wire.Corrections; run <= wire.Plans; run++ {
		u.frames.Add(run, shared[:counts[run]])
		shared = shared[counts[run]:]
	}
	for run := wire.Leaves; run <= wire.Legs; run++ {
		u.writeOwn(run, u.own[run])
	}
	// Shared entries go first: where both touch a part, the client's own is its whole, current value.
	u.frames.Add(wire.Entries, shared)
	u.writeOwn(wire.Entries, u.own[wire.Entries])
	u.writeOwn(wire.Leaves, u.deaths)

	u.items = u.items[:0]
	for i := range u.events.all {
		u.items = append(u.items, s.Events[i].Item)
	}
	if u.adoption != nil {
		u.items = append(u.items, u.adoption.Events...)
	}
	if len(u.items) > 0 {
		// A client that resumes says which ticks it has whole, so that must tell which events it has had.
		u.frames.Unbroken(u.items)
	}
	for events := u.items; len(events) > 0; {
		// A run's ids rise, and those of an adoption start again with each tick that was missed.
		n := 1
		for n < len(events) && events[n].ID >= events[n-1].ID {
			n++
		}
		u.frames.Add(wire.Events, events[:n])
		events = events[n:]
	}
	u.writeOwn(wire.Overviews, u.own[wire.Overviews])
	u.frames.End(complete)
}

// writeOwn adds items that were encoded for this client alone. Most runs have none.
func (u *Updater) writeOwn(run wire.Run, items []wire.Item) {
	if len(items) > 0 {
		u.writeSorted(run, items)
	}
}

func (u *Updater) writeSorted(run wire.Run, items []wire.Item) {
	slices.SortFunc(items, func(a, b wire.Item) int {
		return cmp.Compare(uint64(a.ID)<<32|uint64(a.From), uint64(b.ID)<<32|uint64(b.From))
	})
	u.frames.Add(run, items)
}
