package page

import (
	"cmp"
	"slices"

	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
)

// LargeBits is the size above which a value is not worth sending whole to a client that has missed a change to it,
// and above which an entry must leave room for motion.
const LargeBits = 8 * 512

// History is the latest changes to a row that has been large. It holds no more than it would take to send the row whole.
type History struct {
	// Began is the tick in which the row first was large.
	Began int64

	// from is the earliest tick since which changes has every one.
	from    int64
	changes []change
	data    bitio.Writer
}

// change is a Patch or an Edit, with its body in the history's data.
type change struct {
	tick     int64
	from, to int32
	op       wire.Op
}

// changeBits is what a change is counted as beside its body, so that many small ones are bounded too.
const changeBits = 32

// History returns that of a row, or nil if it has never been large.
func (s *Store) History(row *Row) *History {
	if b := s.blob(row); b != nil {
		return b.history
	}
	return nil
}

// add takes the entry of a tick, after which the row has so many bits.
func (h *History) add(e wire.Entry, tick int64, rowBits int) {
	if e.Op != wire.Patch && e.Op != wire.Edit {
		h.changes = h.changes[:0]
		h.data.Empty()
		h.from = tick + 1
		return
	}
	from := h.data.Len()
	h.data.Append(e.Body)
	h.changes = append(h.changes, change{tick, int32(from), int32(h.data.Len()), e.Op})
	if h.bitsFrom(0) > 2*max(rowBits, LargeBits) {
		h.keep(rowBits)
	}
}

// bitsFrom returns the size of the changes from a place in the list on.
func (h *History) bitsFrom(place int) int {
	if place == len(h.changes) {
		return 0
	}
	return h.data.Len() - int(h.changes[place].from) + changeBits*(len(h.changes)-place)
}

// keep forgets all but the latest changes that fit in so many bits.
func (h *History) keep(bits int) {
	first := 1
	for h.bitsFrom(first) > bits {
		first++
	}
	h.from = h.changes[first-1].tick + 1
	start := h.changes[first-1].to
	var data bitio.Writer
	data.Append(h.data.Span(int(start)))
	h.data = data
	h.changes = slices.Delete(h.changes, 0, first)
	for i := range h.changes {
		h.changes[i].from -= start
		h.changes[i].to -= start
	}
}

// Changes appends the entries that bring a row with a History up to date, for a client that has all its changes before a tick.
// That is the row's whole Entry if it is shorter, or if the history does not reach so far back.
func (s *Store) Changes(entries []wire.Entry, row *Row, since int64) []wire.Entry {
	h := s.History(row)
	first, _ := slices.BinarySearchFunc(h.changes, since, func(c change, tick int64) int { return cmp.Compare(c.tick, tick) })
	if since < h.from || h.bitsFrom(first) > row.Bits() {
		return append(entries, s.Entry(row))
	}
	for _, c := range h.changes[first:] {
		body := bitio.Span{Data: h.data.Bytes(), From: int(c.from), To: int(c.to)}
		entries = append(entries, wire.Entry{Part: int(row.Part), Op: c.op, Body: body})
	}
	return entries
}

// noteEntry adds a record of Entries to its row's history, and reports whether there is one.
func (s *Store) noteEntry(r *Record, e *Entity) bool {
	if s.Format.Parts[r.Key].MaxBits <= LargeBits {
		return false
	}
	row := s.Row(e, int(r.Key))
	h := s.History(row)
	if h != nil {
		h.add(s.Format.SplitEntry(r.Span()), s.Tick, row.Bits())
	}
	return h != nil
}
