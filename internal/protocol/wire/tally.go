package wire

import (
	"fmt"

	"github.com/dunlin-net/dunlin/internal/protocol/codec"
)

// Tally says what the bits of frames were spent on. It needs no entities, only each
// stream's origin. It is not safe to share.
type Tally struct {
	// Framing is frame headers and padding, IDs is run headers and ids, and
	// Unread is what was left of frames that had a fault.
	Framing, IDs, Unread int64
	// Runs holds the bits of each run's records that belong to no type.
	Runs [RunCount]int64
	// Types holds the others, by run and then by type. It is nil for a run that had none.
	Types [RunCount][]TypeTally

	format *Format
	// places[p][i] is where field i of part p is among its type's fields.
	places [][]int
	frame  FrameReader
	booked int // bits of the frame
	whole  Whole
	sheet  Sheet
	name   []byte
}

// TypeTally is the bits of one component or event.
type TypeTally struct {
	// Head says which type and which of its fields follow.
	Head   int64
	Fields []int64
}

// NewTally returns an empty tally for frames of a format.
func NewTally(f *Format) *Tally {
	t := &Tally{format: f, places: make([][]int, len(f.Parts))}
	for p, part := range f.Parts {
		for i, field := range f.Types.Types[part.Type].Fields {
			if n := len(t.places[p]); n < len(part.Fields) && part.Fields[n] == field {
				t.places[p] = append(t.places[p], i)
			}
		}
	}
	return t
}

// Add counts each bit of a frame once, even if it returns an error. near is the
// tick of a frame shortly before, and o the stream's origin, which the frame may move.
func (t *Tally) Add(frame []byte, near int64, o *Origin) error {
	r := &t.frame
	tick := r.Open(frame, near).Tick
	t.booked = 0
	t.book(&t.Framing)
	for r.Next() {
		t.book(&t.IDs)
		t.record(tick, o)
		t.book(&t.Runs[r.Run])
	}
	t.book(&t.Framing)
	t.Unread += int64(8*len(frame) - t.booked)
	return r.Err()
}

// book adds the bits read since it was last called to a sum.
func (t *Tally) book(sum *int64) {
	if r := &t.frame; r.Err() == nil {
		*sum, t.booked = *sum+int64(r.Pos()-t.booked), r.Pos()
	}
}

func (t *Tally) record(tick int64, o *Origin) {
	f, r := t.format, &t.frame.Reader
	switch t.frame.Run {
	case Corrections:
		new(Correction).Read(r)
	case Plans:
		for more := true; more; more = r.Bool() {
			if !r.Bool() {
				r.Uint(2)
			}
			f.Grains[0].readPlan(r)
		}
	case Leaves:
		r.Skip(ReasonBits)
	case Origins:
		o.Read(r)
	case Templates:
		t.name = r.Blob(t.name[:0], MaxTemplateName)
		r.Bool()
		t.entries()
	case Enters:
		r.Uint(0)
		f.ReadWhole(r, &t.whole, o, tick)
		t.entries()
	case Legs:
		r.Bool()
		f.ReadWhole(r, &t.whole, o, tick)
	case Entries:
		t.entry()
	case Events:
		t.event()
	case Overviews:
		t.sheet.Side = 1 // only the first sheet has one
		t.sheet.Read(r)
	default:
		r.Fail(fmt.Errorf("unknown run %d", t.frame.Run))
	}
}

func (t *Tally) entries() {
	for t.frame.Bool() {
		t.book(&t.Runs[t.frame.Run])
		t.entry()
	}
}

func (t *Tally) entry() {
	r := &t.frame.Reader
	index, op, ok := t.format.ReadEntry(r)
	if !ok || op == Conceal { // its part stands for a scope, not for a type
		return
	}
	part := &t.format.Parts[index]
	var present uint64
	switch op {
	case Set:
		present = ^present
	case Patch:
		present = r.Bits(len(part.Fields))
	}
	sums := t.head(part.Type)
	for i, field := range part.Fields {
		if present&(1<<i) != 0 {
			field.Skip(r)
			t.book(&sums[t.places[index][i]])
		}
	}
}

func (t *Tally) event() {
	r := &t.frame.Reader
	typ, ok := t.format.ReadType(r, codec.Event)
	if !ok {
		return
	}
	sums := t.head(typ)
	for i, field := range t.format.Types.Types[typ].Fields {
		field.Skip(r)
		t.book(&sums[i])
	}
}

// head books what has been read as the head of a type, and returns the sums of its fields.
func (t *Tally) head(typ int) []int64 {
	types, run := t.format.Types.Types, t.frame.Run
	if t.Types[run] == nil {
		t.Types[run] = make([]TypeTally, len(types))
	}
	sums := &t.Types[run][typ]
	if sums.Fields == nil {
		sums.Fields = make([]int64, len(types[typ].Fields))
	}
	t.book(&sums.Head)
	return sums.Fields
}

var runKinds = [RunCount]string{
	Corrections: "corrections", Plans: "plans", Legs: "legs", Origins: "origins",
	Enters: "enters", Leaves: "leaves", Templates: "templates",
	Entries: "updates", Events: "events", Overviews: "overviews",
}

// Each calls add with every sum, under the names that docs/performance.md lists.
func (t *Tally) Each(add func(kind, typ, field string, bits int64)) {
	for run, kind := range runKinds {
		add(kind, "", "", t.Runs[run])
		for i, sums := range t.Types[run] {
			typ := t.format.Types.Types[i]
			add(kind, typ.Name, "", sums.Head)
			for j, bits := range sums.Fields {
				add(kind, typ.Name, typ.Fields[j].Name, bits)
			}
		}
	}
	add("ids", "", "", t.IDs)
	add("frames", "", "", t.Framing)
	add("unread", "", "", t.Unread)
}
