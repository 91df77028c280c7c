package wire

import (
	"cmp"
	"slices"

	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
)

// SubjectBits is about what a record's subject takes in a frame.
const SubjectBits = 10

// RecordWriter writes what a RecordReader reads. It takes one tick's records for one stream in
// any order, and Flush puts them in the order of frames. It is not safe to share.
type RecordWriter struct {
	format *Format
	origin *Origin
	tick   int64

	// own are the records that were encoded here, with their bits in data. shared were encoded elsewhere.
	own, shared [RunCount][]Item
	// deaths are the leaves that follow the entries, so that last values come first and can name each other.
	deaths []Item
	data   bitio.Writer
	size   int
	// layouts are those of the own enters, which NumberEnters puts in order and turns into numbered.
	layouts  []enterLayout
	order    []uint64
	numbered []Item

	// run, id and start are those of the record that is being written.
	run   Run
	id    uint32
	start int
}

// Begin starts a stream's next records, as of a game tick, once those before have been flushed.
// MoveOrigin changes the stream's origin.
func (w *RecordWriter) Begin(f *Format, origin *Origin, tick int64) {
	w.format = f
	w.origin = origin
	w.tick = tick
}

// Size returns about how many bits the records since the last Flush will take, the shared ones aside.
func (w *RecordWriter) Size() int { return w.size }

// Buffered returns how many bits the writer holds in memory.
func (w *RecordWriter) Buffered() int { return w.data.Len() }

func (w *RecordWriter) open(run Run, id uint32) {
	w.run = run
	w.id = id
	w.start = w.data.Len()
}

func (w *RecordWriter) close() {
	w.own[w.run] = append(w.own[w.run], NewItem(w.id, &w.data, w.start))
	w.size += w.data.Len() - w.start + SubjectBits
}

// Leave takes an entity away before any other can enter with its network id.
func (w *RecordWriter) Leave(handle uint32, reason Reason) {
	w.own[Leaves] = append(w.own[Leaves], w.leave(handle, reason))
}

// CorrectedDeath is Death for an entity whose last pose is one record of Corrections away, at the pace Rest.
func (w *RecordWriter) CorrectedDeath(handle uint32, correction *Item) {
	from := w.data.Len()
	w.data.Bits(uint64(correctedDeath), ReasonBits)
	body := correction.Span()
	body.From += paceBits
	w.data.Append(body)
	w.deaths = append(w.deaths, NewItem(handle, &w.data, from))
	w.size += w.data.Len() - from + SubjectBits
}

// Death takes a destroyed entity away after its last leg and entries.
func (w *RecordWriter) Death(handle uint32) {
	w.deaths = append(w.deaths, w.leave(handle, Destroyed))
}

func (w *RecordWriter) leave(handle uint32, reason Reason) Item {
	w.size += ReasonBits + SubjectBits
	return Item{ID: handle, Bits: ReasonBits, Word: uint64(reason)}
}

// MoveOrigin must come before the tick's enters and legs, which count from the origin.
func (w *RecordWriter) MoveOrigin(to Origin) {
	*w.origin = to
	w.open(Origins, 0)
	to.Write(&w.data)
	w.close()
}

// BeginTemplate starts a template. Its defaults follow, each with Part, and then End.
func (w *RecordWriter) BeginTemplate(index uint32, name string, placed bool) {
	w.open(Templates, index)
	w.data.Blob([]byte(name))
	w.data.Bool(placed)
}

// Part adds an entry to the template or enter that has been begun.
func (w *RecordWriter) Part(e Entry) {
	w.data.Bool(true)
	e.Write(&w.data, w.format)
}

// End finishes a template or an enter.
func (w *RecordWriter) End() {
	w.data.Bool(false)
	w.close()
}

// Leg replaces an entity's motion. With snap, the client jumps to it without smoothing.
func (w *RecordWriter) Leg(handle uint32, m *Whole, snap bool) {
	w.open(Legs, handle)
	w.data.Bool(snap)
	w.format.WriteWhole(&w.data, m, w.origin, w.tick)
	w.close()
}

// Entry changes one part of an entity.
func (w *RecordWriter) Entry(handle uint32, e Entry) {
	w.open(Entries, handle)
	e.Write(&w.data, w.format)
	w.close()
}

// CopyEntry is Entry for one that is encoded already.
func (w *RecordWriter) CopyEntry(handle uint32, entry Item) {
	w.open(Entries, handle)
	entry.CopyTo(&w.data)
	w.close()
}

// Sheet writes as many of a sheet's counts as fit in one record, and returns the others.
// The record is Last only if there are none.
func (w *RecordWriter) Sheet(s Sheet) (rest []Count) {
	n := min(len(s.Counts), MaxSheet)
	rest = s.Counts[n:]
	s.Counts = s.Counts[:n]
	s.Last = s.Last && len(rest) == 0
	w.open(Overviews, 0)
	s.Write(&w.data)
	w.close()
	return rest
}

// Share adds a nudge, correction, plan, spin, entry or event that was encoded once for many streams.
// Those of a run must come in order of subject, except that events may start again from a lower one.
func (w *RecordWriter) Share(run Run, subject uint32, item *Item) {
	w.shared[run] = append(w.shared[run], Item{Data: item.Data, Word: item.Word, ID: subject, From: item.From, Bits: item.Bits})
}

// Flush moves all the records into frames.
func (w *RecordWriter) Flush(frames *FrameWriter) {
	w.flushShared(frames, Nudges)
	w.flushShared(frames, Corrections)
	w.flushShared(frames, Plans)
	w.flushShared(frames, Spins)
	for run := Leaves; run < Enters; run++ {
		flushOwn(frames, run, &w.own[run])
	}
	frames.Add(Enters, w.numbered)
	w.numbered = w.numbered[:0]
	flushOwn(frames, Legs, &w.own[Legs])
	// Shared entries go before the stream's own, which are whole and current where both touch a part.
	w.flushShared(frames, Entries)
	flushOwn(frames, Entries, &w.own[Entries])
	flushOwn(frames, Leaves, &w.deaths)
	flushOwn(frames, Pieces, &w.own[Pieces])
	w.flushEvents(frames)
	flushOwn(frames, Overviews, &w.own[Overviews])
	w.data.Reset()
	w.size = 0
}

func (w *RecordWriter) flushShared(frames *FrameWriter, run Run) {
	if items := w.shared[run]; len(items) > 0 {
		frames.Add(run, items)
		w.shared[run] = items[:0]
	}
}

// flushOwn is small enough to be inlined, since most runs are empty.
func flushOwn(frames *FrameWriter, run Run, items *[]Item) {
	if len(*items) > 0 {
		flushSorted(frames, run, items)
	}
}

func flushSorted(frames *FrameWriter, run Run, items *[]Item) {
	slices.SortFunc(*items, func(a, b Item) int {
		return cmp.Compare(uint64(a.ID)<<32|uint64(a.From), uint64(b.ID)<<32|uint64(b.From))
	})
	frames.Add(run, *items)
	*items = (*items)[:0]
}

func (w *RecordWriter) flushEvents(frames *FrameWriter) {
	events := w.shared[Events]
	if len(events) == 0 {
		return
	}
	w.shared[Events] = events[:0]
	// A client that resumes says which ticks it has whole, so that must tell which events it has had.
	frames.Unbroken(events)
	for len(events) > 0 {
		// A run's ids rise, and those of missed events start again with each tick.
		n := 1
		for n < len(events) && events[n].ID >= events[n-1].ID {
			n++
		}
		frames.Add(Events, events[:n])
		events = events[n:]
	}
}
