package publish

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/dunlin-net/dunlin/ecs"
	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
	"github.com/dunlin-net/dunlin/internal/protocol/codec"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
)

// defaults encodes those of a template's values that any client may know.
func (p *Publisher) defaults(template *ecs.Template) ([]page.Row, error) {
	var rows []page.Row
	w := p.workers[0]
	for _, t := range p.types {
		value := template.Value(t.id)
		if value == nil {
			continue
		}
		for _, f := range t.Fields {
			if err := f.Check(value); err != nil {
				return nil, fmt.Errorf("template %q: %w", template.Name(), err)
			}
		}
		for i := t.first; i < t.end; i++ {
			part := &p.Store.Format.Parts[i]
			if part.Scope != 0 || t.HasRefs {
				continue
			}
			w.scratch.Reset()
			for _, f := range part.Fields {
				f.Encode(&w.scratch, value, nil)
			}
			row := p.Store.NewRow(i)
			p.Store.SetData(&row, w.scratch.Span(0))
			rows = append(rows, row)
		}
	}
	return rows, nil
}

// replace publishes a part of a component that was added, or removed if value is nil.
func (w *worker) replace(id uint32, part int, value unsafe.Pointer) {
	w.scratch.Reset()
	if value != nil {
		for _, field := range w.Store.Format.Parts[part].Fields {
			w.encode(id, field, value)
		}
	}
	w.change(id, w.Store.Row(&w.Store.Entities[id], part), w.scratch.Span(0), value == nil)
}

func (w *worker) encode(id uint32, f *codec.Field, value unsafe.Pointer) {
	if f.Encode(&w.scratch, value, w.Publisher) {
		w.noteClamped(id, func() error { return f.Check(value) })
	}
}

// change gives a row a value, or takes its part away, with a record of that for the clients that hold the entity.
func (w *worker) change(id uint32, row *page.Row, value bitio.Span, gone bool) {
	s := w.Store
	e := &s.Entities[id]
	from := w.data.Len()
	if s.Change(&w.data, &w.changes, row, value, gone) && e.Live() {
		w.record(wire.Entries, id, int(row.Part), from)
	} else {
		w.data.Truncate(from)
	}
	defaults := s.Templates[e.Template].Rows
	if at, found := page.FindRow(defaults, int(row.Part)); found {
		row.Implied = s.Holds(row, s.Data(&defaults[at]))
	} else {
		row.Implied = gone
	}
	e.Custom = slices.ContainsFunc(s.Rows(e), func(r page.Row) bool { return !r.Implied })
}

// refresh publishes the fields of a component that have changed. It reports whether
// that left none waiting: a change within tolerance waits up to a second.
func (w *worker) refresh(r *replica, t *tracked, value unsafe.Pointer) (exact bool) {
	s := w.Store
	e := &s.Entities[r.id]
	threshold := codec.Far
	onceASecond := (s.Tick+int64(r.phase))%int64(s.Format.TickRate) == 0
	if t.kind == shadowPointer || onceASecond {
		threshold = codec.Close
	}
	exact = true
	first, _ := page.FindRow(s.Rows(e), t.first)
	for part := t.first; part < t.end; part++ {
		row := &s.Rows(e)[first+part-t.first]
		var changed uint64
		w.reader.Open(w.Store.Data(row))
		for i, f := range s.Format.Parts[part].Fields {
			difference := f.Compare(&w.reader, value, w.Publisher)
			switch {
			case difference >= threshold:
				changed |= 1 << i
			case difference == codec.Close:
				exact = false
			case t.kind == shadowCopy:
				// A value that went out of range from the very edge encodes as before.
				if err := f.Check(value); err != nil {
					w.noteClamped(r.id, func() error { return err })
				}
			}
		}
		if changed != 0 {
			w.patch(r.id, row, changed, value)
		}
	}
	return exact
}

// patch encodes the changed fields of a row again. The others keep their bits, which is what clients have.
func (w *worker) patch(id uint32, row *page.Row, changed uint64, value unsafe.Pointer) {
	w.scratch.Reset()
	rest := w.Store.Data(row)
	for i, field := range w.Store.Format.Parts[row.Part].Fields {
		if old := field.Cut(&rest); changed&(1<<i) == 0 {
			w.scratch.Append(old)
		} else {
			w.encode(id, field, value)
		}
	}
	w.change(id, row, w.scratch.Span(0), false)
}
