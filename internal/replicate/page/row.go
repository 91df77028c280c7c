package page

import (
	"encoding/binary"
	"slices"

	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
	"github.com/dunlin-net/dunlin/internal/protocol/wire"
)

// Row is the encoded value of one part of an entity. It is small, since a world has millions.
type Row struct {
	// inline holds the bits or, if the part can be longer than that, the index of a blob and its number of bits.
	inline [8]byte
	// changed is the low half of the tick of the latest change.
	changed uint32
	Part    uint16
	// size is the number of bits, or inBlob, or gone.
	size uint8
	// Implied says that a client who knows the entity's template knows this row.
	Implied bool
}

const inBlob, gone = 254, 255

// Gone reports whether the entity does not have the part.
func (r *Row) Gone() bool { return r.size == gone }

// Bits returns the size of the row's data.
func (r *Row) Bits() int {
	switch r.size {
	case gone:
		return 0
	case inBlob:
		return int(binary.LittleEndian.Uint32(r.inline[4:]))
	}
	return int(r.size)
}

// ChangedSince reports whether a row has changed in or after a tick. It may say so
// wrongly of a change 2³² ticks earlier, which only costs sending the row again.
func (s *Store) ChangedSince(row *Row, tick int64) bool {
	return int64(uint32(s.Tick)-row.changed) <= s.Tick-tick
}

// Template is what entities start from.
type Template struct {
	Name   string
	Placed bool
	// Rows hold the defaults that anyone may know, in order of part.
	Rows []Row
}

// rows holds those of all entities in one list, which has no pointers for the collector to follow.
type rows struct {
	all []Row
	// grown counts those added since the last Seal.
	grown int
	// free holds the starts of unused stretches, by their length.
	free      [][]uint32
	blobs     []blob
	freeBlobs []uint32
}

// blob holds the value of a row that does not fit inline.
type blob struct {
	data    []byte
	history *History
}

// FindRow returns the place of a part in rows, or where it belongs.
func FindRow(rows []Row, part int) (int, bool) {
	at := 0
	for at < len(rows) && int(rows[at].Part) < part {
		at++
	}
	return at, at < len(rows) && int(rows[at].Part) == part
}

// Rows returns an entity's rows, in order of part. They are valid until any row is added.
func (s *Store) Rows(e *Entity) []Row { return s.rows.all[e.firstRow:][:e.rowCount] }

// Data returns the bits of a row.
func (s *Store) Data(row *Row) bitio.Span {
	if b := s.blob(row); b != nil {
		return bitio.Span{Data: b.data, To: row.Bits()}
	}
	return bitio.Span{Data: row.inline[:], To: row.Bits()}
}

// SetData replaces the bits of a row with some that begin on a byte. Different rows may be set at once.
// If any client may hold the row, the tick needs a record of the change.
func (s *Store) SetData(row *Row, value bitio.Span) {
	data, bits := value.Data[value.From/8:(value.To+7)/8], value.Len()
	row.changed = uint32(s.Tick)
	if b := s.blob(row); b != nil {
		if b.history == nil && bits > LargeBits {
			b.history = &History{Began: s.Tick, from: s.Tick}
		}
		b.data = append(b.data[:0], data...)
		row.size = inBlob
		binary.LittleEndian.PutUint32(row.inline[4:], uint32(bits))
	} else {
		copy(row.inline[:], data)
		row.size = uint8(bits)
	}
}

// Change gives a row a value, or with gone set takes its part away. It appends the
// shortest entry that does the same on a client, and reports whether there is a change.
func (s *Store) Change(w *bitio.Writer, changes *wire.ChangeWriter, row *Row, value bitio.Span, gone bool) bool {
	switch {
	case gone && row.Gone():
		return false
	case gone:
		s.SetGone(row)
		s.WriteRow(w, row)
	case row.Gone():
		s.SetData(row, value)
		s.WriteRow(w, row)
	case changes.Write(w, s.Format, int(row.Part), s.Data(row), value):
		s.SetData(row, value)
	default:
		return false
	}
	return true
}

// Holds reports whether the entity has a row's part, with a value.
func (s *Store) Holds(row *Row, value bitio.Span) bool {
	return !row.Gone() && s.Data(row).Equal(value)
}

// SetGone says that the entity no longer has a row's part.
func (s *Store) SetGone(row *Row) {
	s.SetData(row, bitio.Span{})
	row.size = gone
}

func (s *Store) usesBlob(row *Row) bool { return s.Format.Parts[row.Part].MaxBits > 8*len(row.inline) }

func (s *Store) blob(row *Row) *blob {
	if !s.usesBlob(row) {
		return nil
	}
	return &s.rows.blobs[binary.LittleEndian.Uint32(row.inline[:])]
}

// smallBlobSize is the size in bytes up to which a blob gets all the room that it can ever need.
const smallBlobSize = 64

// NewRow returns a row that is Gone.
func (s *Store) NewRow(part int) Row {
	row := Row{Part: uint16(part), size: gone}
	if !s.usesBlob(&row) {
		return row
	}
	r := &s.rows
	index := uint32(len(r.blobs))
	if n := len(r.freeBlobs); n > 0 {
		index = r.freeBlobs[n-1]
		r.freeBlobs = r.freeBlobs[:n-1]
	} else {
		r.blobs = append(r.blobs, blob{})
	}
	maxBytes := (s.Format.Parts[part].MaxBits + 7) / 8
	r.blobs[index].data = slices.Grow(r.blobs[index].data[:0], min(maxBytes, smallBlobSize))
	binary.LittleEndian.PutUint32(row.inline[:], index)
	return row
}

// Row returns an entity's row for a part, which it adds if need be.
func (s *Store) Row(e *Entity, part int) *Row {
	at, found := FindRow(s.Rows(e), part)
	if !found {
		grown := Entity{firstRow: s.rows.reserve(int(e.rowCount) + 1), rowCount: e.rowCount + 1}
		from, to := s.Rows(e), s.Rows(&grown)
		copy(to, from[:at])
		copy(to[at+1:], from[at:])
		to[at] = s.NewRow(part)
		s.rows.release(e)
		e.firstRow, e.rowCount = grown.firstRow, grown.rowCount
	}
	return &s.Rows(e)[at]
}

func (r *rows) reserve(n int) (first uint32) {
	if n < len(r.free) && len(r.free[n]) > 0 {
		last := len(r.free[n]) - 1
		first = r.free[n][last]
		r.free[n] = r.free[n][:last]
		return first
	}
	first = uint32(len(r.all))
	for range n {
		r.grown++
		r.all = appendWithRoom(r.all, r.grown, Row{})
	}
	return first
}

func (r *rows) release(e *Entity) {
	for int(e.rowCount) >= len(r.free) {
		r.free = append(r.free, nil)
	}
	if e.rowCount > 0 {
		r.free[e.rowCount] = append(r.free[e.rowCount], e.firstRow)
	}
	e.firstRow, e.rowCount = 0, 0
}

func (s *Store) freeRows(e *Entity) {
	for i := range s.Rows(e) {
		if row := &s.Rows(e)[i]; s.usesBlob(row) {
			if b := s.blob(row); cap(b.data) > smallBlobSize || b.history != nil {
				*b = blob{}
			}
			s.rows.freeBlobs = append(s.rows.freeBlobs, binary.LittleEndian.Uint32(row.inline[:]))
		}
	}
	s.rows.release(e)
}
