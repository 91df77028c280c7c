package scene

import (
	"maps"
	"slices"

	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
)

// keyFrameSize is in bytes. These frames never cross a network, so they can be large.
const keyFrameSize = 64 << 10

// keyWriter passes records on to frames as they gather, so that a large world is never all in its memory.
type keyWriter struct {
	format *wire.Format
	frames wire.FrameWriter
	data   bitio.Writer
	run    wire.Run
	items  []wire.Item
}

// Keyframe writes the frames that take an empty scene to this one, whose tick must be whole.
func (s *Scene) Keyframe(out wire.Sink) {
	w := keyWriter{format: s.Format, frames: wire.FrameWriter{Limit: keyFrameSize}}
	w.frames.Begin(out, s.Tick, -1)
	w.add(wire.Origins, 0, func() { s.records.Origin.Write(&w.data) })
	for _, index := range slices.Sorted(maps.Keys(s.templates)) {
		t := s.templates[index]
		w.add(wire.Templates, index, func() {
			w.data.Blob([]byte(t.Name))
			w.data.Bool(t.Placed)
			w.differences(nil, t.parts)
		})
	}
	for id, e := range s.Entities {
		if e == nil {
			continue
		}
		s.Advance(e, s.Tick)
		w.add(wire.Enters, uint32(id), func() {
			w.data.Uint(uint64(e.Template.index), 0)
			s.Format.WriteWhole(&w.data, &e.Whole, &s.records.Origin, s.Tick)
			w.differences(e.Template.parts, e.Parts)
		})
	}
	if s.Overview != nil {
		w.sheets(s.Overview.Side, s.Overview.Counts, true)
	}
	if latest := &s.records.Sheet; latest.Side > 0 && !latest.Last {
		w.sheets(latest.Side, s.counts, false)
	}
	w.flush()
	w.frames.End(true)
}

// add takes what write appends to data as one record.
func (w *keyWriter) add(run wire.Run, id uint32, write func()) {
	if run != w.run || w.data.Len() > 8*keyFrameSize {
		w.flush()
	}
	from := w.data.Len()
	write()
	w.run, w.items = run, append(w.items, wire.NewItem(id, &w.data, from))
}

func (w *keyWriter) flush() {
	w.frames.Add(w.run, w.items)
	w.items = w.items[:0]
	w.data.Reset()
}

// differences writes the entries that lead from some parts to others, and the flag that ends them.
func (w *keyWriter) differences(from, to []Part) {
	for _, p := range from {
		if _, kept := Find(to, p.Index); !kept {
			w.data.Bool(true)
			w.format.WriteEntry(&w.data, int(p.Index), wire.Drop)
		}
	}
	for _, p := range to {
		if at, found := Find(from, p.Index); !found || !from[at].Is(p.Data, int(p.Bits)) {
			w.data.Bool(true)
			w.format.WriteEntry(&w.data, int(p.Index), wire.Set)
			w.data.Copy(p.Data, 0, int(p.Bits))
		}
	}
	w.data.Bool(false)
}

func (w *keyWriter) sheets(side float64, counts []wire.Count, whole bool) {
	for first := true; first || len(counts) > 0; first = false {
		n := min(len(counts), wire.MaxSheet)
		sheet := wire.Sheet{First: first, Last: whole && n == len(counts), Side: side, Counts: counts[:n]}
		w.add(wire.Overviews, 0, func() { sheet.Write(&w.data) })
		counts = counts[n:]
	}
}
