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
	// Edit is followed by splices into the encoding of an editable part.
	Edit
	// Parcelled is followed by one of Set, Patch and Edit, and by where the rest of that is in the parcel.
	Parcelled
)

// WriteEntry appends the start of an entry.
func (f *Format) WriteEntry(w *bitio.Writer, part int, op Op) {
	w.Bits(uint64(part), f.partBits)
	w.Uint(uint64(op), 0)
}

// Entry is an operation on a part.
type Entry struct {
	Part int
	Op   Op
	// Body is what follows the operation.
	Body bitio.Span
	// InParcel says that the body is in the client's parcel instead, so many bytes in.
	InParcel bool
	Offset   int
}

// Write appends the entry.
func (e Entry) Write(w *bitio.Writer, f *Format) {
	if e.InParcel {
		f.WriteEntry(w, e.Part, Parcelled)
		w.Uint(uint64(e.Op), 0)
		w.Uint(uint64(e.Offset), offsetOrder)
		return
	}
	f.WriteEntry(w, e.Part, e.Op)
	w.Append(e.Body)
}

// SplitEntry undoes Write for a sound entry that is not in a parcel.
func (f *Format) SplitEntry(encoded bitio.Span) Entry {
	var r bitio.Reader
	r.Open(encoded)
	e := Entry{Part: int(r.Bits(f.partBits)), Op: Op(r.Uint(0)), Body: encoded}
	e.Body.From = r.Pos()
	return e
}

// Reason is why an entity left a client.
type Reason uint8

// The reasons.
const (
	OutOfView Reason = iota
	Hidden
	Destroyed
	// correctedDeath is Destroyed on the wire, where the correction to the entity's last pose follows.
	correctedDeath
	// ReasonBits is the size of a reason on the wire.
	ReasonBits = 2
)
