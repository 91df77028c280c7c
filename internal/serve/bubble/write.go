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

func (w *Scratch) enter(h *hold, slot uint8) {
	s, id := w.store, h.page.IDs[slot]
	e := &s.Entities[id]
	w.introduce(uint32(e.Template))
	from := w.data.Len()
	w.data.Uint(uint64(e.Template), 0)
	if a := s.Access(id); a != nil && a.Veiled {
		w.detailed(h).revealed = s.Tick
	}
	w.writeWhole(h, slot)
	for i := 0; e.Custom && i < len(s.Rows(e)); i++ {
		if row := &s.Rows(e)[i]; !row.Implied && h.granted(s.Format.Parts[row.Part].Scope)&(1<<slot) != 0 {
			w.data.Bool(true)
			s.WriteRow(&w.data, row)
		}
	}
	w.data.Bool(false)
	w.add(wire.Enters, id, from)
}

// introduce sends a template when the client first needs it, so that it learns nothing of the others.
func (w *Scratch) introduce(index uint32) {
	known := &w.stream.templates
	if int(index) >= len(*known) {
		*known = append(*known, make([]bool, len(w.store.Templates)-len(*known))...)
	}
	if (*known)[index] {
		return
	}
	(*known)[index] = true
	t := &w.store.Templates[index]
	from := w.data.Len()
	w.data.Blob([]byte(t.Name))
	w.data.Bool(t.Placed)
	for i := range t.Rows {
		w.data.Bool(true)
		w.store.WriteRow(&w.data, &t.Rows[i])
	}
	w.data.Bool(false)
	w.add(wire.Templates, index, from)
}

func (w *Scratch) writeWhole(h *hold, slot uint8) {
	s, id, band := w.store, h.page.IDs[slot], h.bandOf(slot)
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
		s.Format.Rebase(&m, s.Tick, &w.plans)
		h.loose |= 1 << slot
	} else if h.loose != 0 {
		h.loose &^= 1 << slot
	}
	s.Format.WriteWhole(&w.data, &m, &w.stream.origin, s.Tick)
}

// moveOrigin keeps the origin near the first view, before any leg is written relative to it.
func (w *Scratch) moveOrigin() {
	if len(w.sight.Views) == 0 {
		return
	}
	s, a := w.store, w.sight.Views[0]
	units := func(v float64) int64 { return int64(min(max(v*s.Format.Scale, -wire.MaxPosition), wire.MaxPosition)) }
	radius := a.Radius + max(a.Half.X, a.Half.Y)
	if math.IsInf(radius, 1) {
		radius = 8 * s.Grid.Size // a guess that, unlike the true extent, tells nothing of hidden entities
	}
	o, old := wire.Origin{Pos: [2]int64{units(a.Center.X), units(a.Center.Y)}, Reach: bits.Len64(uint64(units(radius)))}, &w.stream.origin
	if drift := max(o.Pos[0]-old.Pos[0], old.Pos[0]-o.Pos[0], o.Pos[1]-old.Pos[1], old.Pos[1]-o.Pos[1]); o.Reach != old.Reach || drift > 1<<o.Reach/8 {
		*old = o
		w.sendOrigin()
	}
}

func (w *Scratch) sendOrigin() {
	from := w.data.Len()
	w.stream.origin.Write(&w.data)
	w.add(wire.Origins, 0, from)
}

// write sends what was chosen, or now and then an empty frame.
func (w *Scratch) write(out wire.Sink, allowed Allowance) {
	s, complete := w.store, w.stats.Waiting == 0
	if w.spent == 0 && complete == w.stream.complete && (allowed.Updates <= 0 || s.Tick-w.stream.tick < s.Format.Ticks(wire.Heartbeat)) {
		return
	}
	if w.onlyShared() {
		w.writeShared(out, w.stream.tick, complete)
	} else {
		w.writeFrames(out, w.stream.tick, complete)
	}
	w.stream.tick, w.stream.complete = s.Tick, complete
}

func (w *Scratch) writeFrames(out wire.Sink, previous int64, complete bool) {
	s := w.store
	w.frames.Limit = reliable.SegmentSize
	w.frames.Begin(out, s.Tick, previous)
	w.items = w.items[:0]
	var counts [wire.RunCount]int
	for i := range w.records.all {
		w.items = append(w.items, s.Records[i].Item)
		counts[s.Records[i].Run]++
	}
	shared := w.items
	for run := wire.Corrections; run <= wire.Plans; run++ {
		w.frames.Add(run, shared[:counts[run]])
		shared = shared[counts[run]:]
	}
	for run := wire.Leaves; run <= wire.Legs; run++ {
		w.writeOwn(run, w.own[run])
	}
	// Shared entries go first: where both touch a part, the client's own is its whole, current value.
	w.frames.Add(wire.Entries, shared)
	w.writeOwn(wire.Entries, w.own[wire.Entries])
	w.writeOwn(wire.Leaves, w.deaths)

	w.items = w.items[:0]
	for i := range w.events.all {
		w.items = append(w.items, s.Events[i].Item)
	}
	if w.adoption != nil {
		w.items = append(w.items, w.adoption.events...)
	}
	if w.relayed && len(w.items) > 0 {
		w.frames.Unbroken(w.items)
	}
	for events := w.items; len(events) > 0; {
		// A run's ids rise, and those of an adoption start again with each tick that was missed.
		n := 1
		for n < len(events) && events[n].ID >= events[n-1].ID {
			n++
		}
		w.frames.Add(wire.Events, events[:n])
		events = events[n:]
	}
	w.writeOwn(wire.Overviews, w.own[wire.Overviews])
	w.frames.End(complete)
}

// writeOwn adds items that were encoded for this client alone. Most runs have none.
func (w *Scratch) writeOwn(run wire.Run, items []wire.Item) {
	if len(items) > 0 {
		w.writeSorted(run, items)
	}
}

func (w *Scratch) writeSorted(run wire.Run, items []wire.Item) {
	slices.SortFunc(items, func(a, b wire.Item) int {
		return cmp.Compare(uint64(a.ID)<<32|uint64(a.From), uint64(b.ID)<<32|uint64(b.From))
	})
	w.frames.Add(run, items)
}
