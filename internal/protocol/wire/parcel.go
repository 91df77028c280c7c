package wire

import (
	"errors"
	"fmt"

	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
)

// A parcel holds the values of entries that are too large to send at once. It comes in
// pieces, in the room that other records leave, and the entries follow when it is whole.

// MaxParcel is in bytes.
const MaxParcel = MaxMessage

const offsetOrder = 8

// Piece adds bytes to the stream's parcel. With first set, they begin a new one.
func (w *RecordWriter) Piece(data []byte, first bool) {
	w.open(Pieces, 0)
	w.data.Bool(first)
	w.data.Blob(data)
	w.close()
}

func (r *RecordReader) readPiece() {
	first := r.Bool()
	if first || r.SkipsParcels {
		r.parcel = nil
	}
	r.parcel = r.Blob(r.parcel, MaxParcel-len(r.parcel))
}

// ParcelBytes returns the memory that the stream's parcel takes.
func (r *RecordReader) ParcelBytes() int { return cap(r.parcel) }

var errParcelOp = errors.New("an entry in the parcel must be a set, a patch or an edit")

// enterParcel reads the rest of a Parcelled entry's head, and has the reader go on in the parcel until leaveParcel.
func (r *RecordReader) enterParcel() {
	op, offset := r.Uint(0), r.Uint(offsetOrder)
	switch {
	case op != uint64(Set) && op != uint64(Patch) && op != uint64(Edit):
		r.Fail(errParcelOp)
	case r.SkipsParcels:
	case offset > uint64(len(r.parcel)):
		r.Fail(fmt.Errorf("an entry begins at byte %d of a parcel of %d", offset, len(r.parcel)))
	case r.Err() == nil:
		r.Op = Op(op)
		r.frame, r.inParcel = r.Reader, true
		r.Reader.Open(bitio.Span{Data: r.parcel, From: 8 * int(offset), To: 8 * len(r.parcel)})
	}
}

func (r *RecordReader) leaveParcel() {
	if r.inParcel {
		r.frame.Fail(r.Err())
		r.Reader, r.frame, r.inParcel = r.frame, bitio.Reader{}, false
	}
}
