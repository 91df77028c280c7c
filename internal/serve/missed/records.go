package missed

import (
	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
	"github.com/dunlin-net/dunlin/internal/protocol/codec"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
	"github.com/dunlin-net/dunlin/internal/replicate/page"
)

// These are the orders of the codes of a record's numbers.
const tickOrder, idOrder, positionOrder = 12, codec.IDBits, 20

// write appends an entry in whole bytes, with as much of it as a sight of that time allows, and returns its size.
func (l *Log) write(w *bitio.Writer, g *generation, e *entry, sight *page.Sight) int {
	before := w.Len()
	w.Uint(uint64(e.tick), tickOrder)
	w.Uint(uint64(e.netID), idOrder)
	w.Bool(e.death)
	visible := !e.death || sight.Viewer.Sees(&e.access)
	w.Bool(e.rests && visible)
	if e.rests && visible {
		for _, v := range e.position {
			w.Int(v, positionOrder)
		}
		w.Bits(uint64(e.heading), 16)
	}
	band := sight.BandOf(l.store, e.id, e.cell, e.class)
	for _, v := range g.values[e.first:e.end] {
		if scope := l.store.Format.Scopes[v.scope]; visible && scope.Reaches(band) && sight.Viewer.Reads(&e.access, scope.To) {
			w.Bool(true)
			w.Uint(uint64(v.bits), 5)
			w.Copy(g.data.Bytes(), v.from, v.bits)
		}
	}
	w.Bool(false)
	w.Bits(0, -w.Len()&7)
	return (w.Len() - before) / 8
}

// Parse reads what Account.Owed returned, and keeps what came after a tick.
func Parse(data []byte, after int64) (page.Missed, error) {
	m := page.Missed{Since: after, Dead: map[uint32]*page.LastState{}}
	var r bitio.Reader
	bits := new(bitio.Writer)
	for r.Reset(data); r.Left() > 0 && r.Err() == nil; r.Skip(r.Left() & 7) {
		tick, id := int64(r.Uint(tickOrder)), uint32(r.Uint(idOrder))
		death := r.Bool()
		last := page.LastState{Known: r.Bool()}
		if last.Known {
			position := [3]int64{r.Int(positionOrder), r.Int(positionOrder), r.Int(positionOrder)}
			last.Motion = wire.Whole{Mode: wire.Mode{Placed: true}, Leg: wire.Leg{Tick: tick, Pos: position, Heading: uint16(r.Bits(16))}}
		}
		for r.Bool() {
			last.Entries = append(last.Entries, wire.ReadItem(&r, id, bits))
		}
		switch {
		case tick <= after:
		case death:
			m.Dead[id] = &last
		default:
			m.Events = append(m.Events, last.Entries...)
		}
	}
	return m, r.Err()
}
