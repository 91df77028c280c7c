package wire

import (
	"errors"
	"fmt"
	"iter"
	"math/bits"

	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
	"github.com/dunlin-net/dunlin/internal/protocol/codec"
	"github.com/dunlin-net/dunlin/motion"
)

// RecordReader reads the records of a stream's frames, as docs/reference/wire-frames.md gives them. It makes every
// check that needs no table of entities or templates; a caller that finds another fault calls Fail.
//
// After Next, the caller takes all of the record's entries with NextEntry. It decodes or skips all the
// Fields of each entry, and of an event, or else calls Apply. It is not safe to share.
type RecordReader struct {
	FrameReader
	Format *Format
	// Origin is the stream's. Next moves it at a record of Origins, so the caller has nothing to do for those.
	Origin Origin
	// SkipsParcels is for a caller that does not get all of a stream's frames. An entry in a parcel then stays Parcelled, and carries nothing.
	SkipsParcels bool

	// These hold the record, each for the runs that it names. Their slices are used again.
	Handle     uint32      // all that are about an entity that is held, and Enters
	NetID      uint32      // Enters, and the source of Events
	Correction Correction  // Nudges, Corrections, and Leaves if Corrected
	Plans      []Plan      // Plans
	Reason     Reason      // Leaves
	Corrected  bool        // Leaves
	Name       []byte      // Templates
	Placed     bool        // Templates
	Template   uint32      // Templates and Enters
	Motion     Whole       // Enters and Legs
	Snap       bool        // Legs
	Spin       motion.Spin // Spins
	Sheet      Sheet       // Overviews

	// Part and Op are those of the latest entry. Type is that of its part, or of an event.
	Part int
	Op   Op
	Type int

	// BodyStart and entryStart are the positions at which the record's body and its latest entry begin.
	BodyStart, entryStart int

	// tick is the game's.
	tick int64
	// entries counts those of the record that have been read.
	entries int
	// fields are all those of the part or event, and carried has a bit for each whose value follows.
	fields    []*codec.Field
	carried   uint64
	lastEnter lastEnter
	// While an entry is read from the parcel, frame holds the place to go on from.
	parcel   []byte
	frame    bitio.Reader
	inParcel bool
}

var errBackwards = errors.New("tick goes backwards")

// Open starts on a frame that comes after one of the previous tick.
func (r *RecordReader) Open(frame []byte, previous int64) Header {
	header := r.openNear(frame, previous)
	if header.Tick < previous {
		r.Fail(errBackwards)
	}
	return header
}

// openNear starts on a frame that is dated at a tick or shortly after, or else says its tick in full.
func (r *RecordReader) openNear(frame []byte, near int64) Header {
	r.inParcel = false
	header := r.FrameReader.Open(frame, near)
	r.tick = header.GameTick()
	if max(header.Tick, r.tick) > r.Format.LastTick() {
		r.Fail(ErrTick)
	}
	return header
}

// SetGameTick is for a caller that reads a frame's header, runs and subjects itself.
func (r *RecordReader) SetGameTick(tick int64) { r.tick, r.inParcel = tick, false }

// Next reads a record up to its entries or fields. It returns false at the frame's end, or once the reader has failed.
func (r *RecordReader) Next() bool {
	return r.FrameReader.Next() && r.ReadBody()
}

// ReadBody is the part of Next that follows the Run and the Subject.
func (r *RecordReader) ReadBody() bool {
	r.BodyStart = r.Pos()
	r.Handle = r.Subject
	r.entries = 0
	switch r.Run {
	case Nudges, Corrections:
		r.readCorrection()
	case Plans:
		r.Plans = r.Format.readPlans(&r.Reader, r.Plans[:0], r.tick)
	case Spins:
		r.Spin = r.Format.ReadSpin(&r.Reader, r.tick)
	case Leaves:
		r.readLeave()
	case Origins:
		r.Origin.Read(&r.Reader)
	case Templates:
		r.readTemplate()
	case Enters:
		r.readEnter()
	case Legs:
		r.Snap = r.Bool()
		r.Format.ReadWhole(&r.Reader, &r.Motion, &r.Spin, &r.Origin, r.tick)
	case Events:
		r.readEvent()
	case Overviews:
		r.Sheet.Read(&r.Reader)
	case Pieces:
		r.readPiece()
	}
	return r.Err() == nil
}

// NextCorrection is Next for a frame that arrived early. It stops after the corrections, which
// come first, so that it changes nothing that the frames before this one depend on.
func (r *RecordReader) NextCorrection() bool {
	if !r.FrameReader.Next() || !r.Run.Corrects() {
		return false
	}
	r.Handle = r.Subject
	r.readCorrection()
	return r.Err() == nil
}

func (r *RecordReader) readCorrection() {
	if r.Run == Nudges {
		r.Correction = tempers[r.temper].read(&r.Reader).Correction()
	} else {
		r.Correction.Read(&r.Reader)
	}
}

func (r *RecordReader) readLeave() {
	r.Reason = Reason(r.Bits(ReasonBits))
	if r.Corrected = r.Reason == correctedDeath; r.Corrected {
		r.Reason = Destroyed
		r.Correction.readAfterPace(&r.Reader, Rest)
	}
}

func (r *RecordReader) readTemplate() {
	r.Template = r.Subject
	if r.Template >= MaxTemplates {
		r.Fail(fmt.Errorf("template %d is past the limit of %d templates", r.Template, MaxTemplates))
	}
	r.Name = r.Blob(r.Name[:0], MaxTemplateName)
	r.Placed = r.Bool()
}

func (r *RecordReader) readEvent() {
	r.NetID = r.Subject
	typ, ok := r.Format.ReadType(&r.Reader, codec.Event)
	if ok {
		r.Type = typ
		r.fields = r.Format.Types.Types[typ].Fields
		r.carried = maskOf(r.fields)
	}
}

// NextEntry reads an entry up to its fields. It returns false after the record's last, or once the reader has failed.
func (r *RecordReader) NextEntry() bool {
	r.leaveParcel()
	switch r.Run {
	case Entries:
		return r.entries == 0 && r.readEntry()
	case Enters:
		more := r.lastEnter.differs
		if r.entries > 0 {
			more = r.Bool()
		}
		return more && r.readEntry()
	case Templates:
		return r.Bool() && r.readDefault()
	}
	return false
}

func (r *RecordReader) readEntry() bool {
	r.entryStart = r.Pos()
	r.entries++
	index := r.Bits(r.Format.partBits)
	op := r.Uint(0)
	if index >= uint64(len(r.Format.Parts)) || op > uint64(Parcelled) {
		r.Fail(fmt.Errorf("no operation %d on part %d", op, index))
		return false
	}
	part := &r.Format.Parts[index]
	r.Part = int(index)
	r.Op = Op(op)
	r.Type = part.Type
	r.fields = part.Fields
	if r.Op == Parcelled {
		r.enterParcel()
	}
	if r.Op == Edit && !part.Editable {
		r.Fail(fmt.Errorf("an edit of part %d, which has no items", index))
	}
	switch r.Op {
	case Set:
		r.carried = maskOf(r.fields)
	case Patch:
		r.carried = r.Bits(len(part.Fields))
	default:
		r.carried = 0
	}
	return r.Err() == nil
}

// OpenEntry starts on an entry that stands alone, and reads it up to its fields.
func (r *RecordReader) OpenEntry(entry bitio.Span) bool {
	r.Reader.Open(entry)
	return r.readEntry()
}

func (r *RecordReader) readDefault() bool {
	lowest := 0
	if r.entries > 0 {
		lowest = r.Part + 1
	}
	if !r.readEntry() {
		return false
	}
	if r.Op != Set && r.Op != Parcelled || r.Part < lowest || r.Format.Parts[r.Part].Scope != 0 {
		r.Fail(fmt.Errorf("template %d must only set parts of scope 0, in rising order", r.Template))
	}
	return r.Err() == nil
}

// maskOf returns a bit for each of some fields.
func maskOf(fields []*codec.Field) uint64 { return 1<<len(fields) - 1 }

// Carries reports whether the entry or event has a value for the field at a place in its part or type.
func (r *RecordReader) Carries(place int) bool { return r.carried&(1<<place) != 0 }

// Fields yields the fields that the entry or event carries, each with its place.
// The caller decodes or skips each from the embedded Reader.
func (r *RecordReader) Fields() iter.Seq2[int, *codec.Field] {
	return func(yield func(int, *codec.Field) bool) {
		for rest := r.carried; rest != 0; rest &= rest - 1 {
			place := bits.TrailingZeros64(rest)
			if !yield(place, r.fields[place]) {
				return
			}
		}
	}
}

// SkipFields passes over all the Fields, or over an Edit.
func (r *RecordReader) SkipFields() {
	if r.Run != Events && r.Op == Edit {
		skipEdit(&r.Reader)
	}
	for _, field := range r.Fields() {
		field.Skip(&r.Reader)
	}
}
