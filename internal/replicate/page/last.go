package page

import (
	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
)

// Missed is what a client has not been sent since a tick.
type Missed struct {
	Since int64
	// Events are in order of tick, and within a tick in that of frames.
	Events []wire.Item
	// Dead has those that it may know were destroyed, by network id.
	Dead map[uint32]*LastState
}

// LastState is what a client that has been away is told of an entity that was destroyed meanwhile.
type LastState struct {
	// Motion is at rest, and on the grid of band 0. Known is false if the client may not have it.
	Motion wire.Whole
	Known  bool
	// Entries are the last values that the client may read.
	Entries []wire.Item
}

// Entry returns the entry that gives a client a row's whole value.
func (s *Store) Entry(row *Row) wire.Entry {
	if row.Gone() {
		return wire.Entry{Part: int(row.Part), Op: wire.Drop}
	}
	return wire.Entry{Part: int(row.Part), Op: wire.Set, Body: s.Data(row)}
}

// WriteRow appends a row's Entry.
func (s *Store) WriteRow(w *bitio.Writer, row *Row) { s.Entry(row).Write(w, s.Format) }
