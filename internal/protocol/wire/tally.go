package wire

import (
	"slices"

	"github.com/dunlin-net/dunlin/internal/protocol/codec"
)

// Tally says what the bits of frames were spent on. It needs no entities, only each
// stream's origin, and the frames of one stream's tick in a row. It is not safe to share.
type Tally struct {
	// Framing is frame headers and padding, IDs is run headers, handles and ids, and
	// Unread is what was left of frames that had a fault.
	Framing, IDs, Unread int64
	// Runs holds the bits of each run's records that belong to no type.
	Runs [RunCount]int64
	// Types holds the others, by run and then by type. It is nil for a run that had none.
	Types [RunCount][]TypeTally

	format *Format
	// places[p][i] is where field i of part p is among its type's fields.
	places  [][]int
	records RecordReader
	booked  int // bits of the frame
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
	t.records.Format = f
	t.records.SkipsParcels = true
	for p, part := range f.Parts {
		for i, field := range f.Types.Types[part.Type].Fields {
			if n := len(t.places[p]); n < len(part.Fields) && part.Fields[n] == field {
				t.places[p] = append(t.places[p], i)
			}
		}
	}
	return t
}

// SetTempo says which is in force for the frames to come.
func (t *Tally) SetTempo(tempo Tempo) { t.records.Tempo = tempo }

// Add counts each bit of a frame once, even if it returns an error. near is the
// tick of a frame shortly before, and o the stream's origin, which the frame may move.
func (t *Tally) Add(frame []byte, near int64, o *Origin) error {
	r := &t.records
	r.Origin = *o
	r.Sheet.Side = 1 // the frame may go on with an overview, whose first sheet had the side
	r.openNear(frame, near)
	t.booked = 0
	t.book(&t.Framing, r.Pos())
	for r.Next() {
		t.book(&t.IDs, r.BodyStart)
		if r.Run == Events {
			t.event()
		}
		for r.NextEntry() {
			t.entry()
		}
		t.book(&t.Runs[r.Run], r.Pos())
	}
	t.book(&t.Framing, r.Pos())
	t.Unread += int64(8*len(frame) - t.booked)
	*o = r.Origin
	return r.Err()
}

// book adds to a sum the bits before a position that are in no sum yet.
func (t *Tally) book(sum *int64, end int) {
	if t.records.Err() == nil {
		*sum += int64(end - t.booked)
		t.booked = end
	}
}

func (t *Tally) entry() {
	r := &t.records
	if r.Op == Conceal { // its part stands for a scope, not for a type
		return
	}
	t.book(&t.Runs[r.Run], r.entryStart)
	sums := t.head()
	if r.Op == Edit { // it does not say which field it is for, so it goes to the first that it can be
		r.SkipFields()
		place := slices.IndexFunc(r.fields, func(f *codec.Field) bool { return f.HasItems })
		t.book(&sums[t.places[r.Part][place]], r.Pos())
	}
	for place, field := range r.Fields() {
		field.Skip(&r.Reader)
		t.book(&sums[t.places[r.Part][place]], r.Pos())
	}
}

func (t *Tally) event() {
	r := &t.records
	sums := t.head()
	for place, field := range r.Fields() {
		field.Skip(&r.Reader)
		t.book(&sums[place], r.Pos())
	}
}

// head books what has been read as the head of a type, and returns the sums of its fields.
func (t *Tally) head() []int64 {
	r := &t.records
	types := t.format.Types.Types
	if t.Types[r.Run] == nil {
		t.Types[r.Run] = make([]TypeTally, len(types))
	}
	sums := &t.Types[r.Run][r.Type]
	if sums.Fields == nil {
		sums.Fields = make([]int64, len(types[r.Type].Fields))
	}
	t.book(&sums.Head, r.Pos())
	return sums.Fields
}

var runKinds = [RunCount]string{
	Nudges: "nudges", Corrections: "corrections", Plans: "plans", Spins: "spins", Legs: "legs", Origins: "origins",
	Enters: "enters", Leaves: "leaves", Templates: "templates",
	Entries: "updates", Events: "events", Overviews: "overviews", Pieces: "parcels",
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
