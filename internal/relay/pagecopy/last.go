package pagecopy

import (
	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
)

// noteLastState writes what a client that is away may lack of an entity that is being destroyed:
// where it came to rest, and the rows that have changed within the log's span, each after its scope.
func (l *Log) noteLastState(w *bitio.Writer, id uint32) {
	s := l.store
	e, leg := &s.Entities[id], &s.Legs[0][id]
	known := e.Placed && leg.Resting()
	w.Bool(known)
	if known {
		writeLeg(w, leg, leg.Tick)
	}
	rows := s.Rows(e)
	for i := range rows {
		if s.ChangedSince(&rows[i], s.Tick-l.span) {
			l.scratch.Reset()
			s.WriteRow(&l.scratch, &rows[i])
			item := wire.NewItem(id, &l.scratch, 0)
			w.Bool(true)
			w.Uint(uint64(s.Format.Parts[rows[i].Part].Scope), 0)
			writeItem(w, &item)
		}
	}
	w.Bool(false)
}

// writeLastState appends as much of a death's last state as a sight of that time allows.
func (l *Log) writeLastState(w *bitio.Writer, e *entry, sight *Sight) {
	s, visible := l.store, sight.Viewer.Sees(&e.access)
	var r bitio.Reader
	r.Reset(e.last.Bytes())
	var leg wire.Leg
	known := r.Bool()
	if known {
		leg = readLeg(&r, 0)
	}
	w.Bool(known && visible)
	if known && visible {
		writeLeg(w, &leg, 0)
	}
	band := sight.BandOf(s, e.id, e.cell, e.class)
	for visible && r.Bool() {
		scope := s.Format.Scopes[r.Uint(0)]
		l.scratch.Reset()
		item := readItem(&r, e.id, &l.scratch)
		if scope.Reaches(band) && sight.Viewer.Reads(&e.access, scope.To) {
			w.Bool(true)
			writeItem(w, &item)
		}
	}
	w.Bool(false)
}

// readLastState reads what writeLastState wrote, and keeps the bits of the entries in data.
func readLastState(r *bitio.Reader, id uint32, data *bitio.Writer) *page.LastState {
	last := &page.LastState{Known: r.Bool()}
	if last.Known {
		last.Motion = wire.Whole{Mode: wire.Mode{Placed: true}, Leg: readLeg(r, 0)}
	}
	for r.Bool() {
		last.Entries = append(last.Entries, readItem(r, id, data))
	}
	return last
}
