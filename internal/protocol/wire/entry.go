package wire

import (
	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
)

// Op is what an entry does to one part of an entity.
type Op uint8

// The operations, commonest first.
const (
	// Set is followed by every field of the part.
	Set Op = iota
	// Patch is followed by one bit per field, then the fields whose bit is set.
	Patch
	// Drop takes the part away.
	Drop
	// Conceal takes away every part in the same scope. It is sent whether or not
	// the entity has any, so it tells nothing about them.
	Conceal
)

// WriteEntry appends the start of an entry.
func (f *Format) WriteEntry(w *bitio.Writer, part int, op Op) {
	w.Bits(uint64(part), f.partBits)
	w.Uint(uint64(op), 0)
}

// Entry is an operation on a whole part. Only a Set has Data, which is so many Bits long.
type Entry struct {
	Part int
	Op   Op
	Data []byte
	Bits int
}

// Write appends the entry.
func (e Entry) Write(w *bitio.Writer, f *Format) {
	f.WriteEntry(w, e.Part, e.Op)
	w.Copy(e.Data, 0, e.Bits)
}

// Reason is why an entity left a client.
type Reason uint8

// The reasons.
const (
	OutOfView Reason = iota
	Hidden
	Destroyed
	// ReasonBits is the size of a reason on the wire.
	ReasonBits = 2
)
