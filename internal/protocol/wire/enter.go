package wire

import (
	"errors"
	"fmt"
	"slices"

	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
)

// An enter goes by its entity's network id, and gives it a handle. Most of a join is alike in all but
// its numbers, so an enter can say in one bit that it has the next handle and the head of the one before.

// These are the code orders of a handle that is said in full, and of how many lie between one and the last.
const handleOrder, skipOrder = 7, 6

// enterLayout says where the parts of an enter are, in bits from its start.
type enterLayout struct{ shapeStart, headEnd, motionEnd int }

// BeginEnter starts an entity. What differs from its template follows, each with Part, and then End.
// It gets its handle from NumberEnters.
func (w *RecordWriter) BeginEnter(netID, template uint32, m *Whole) {
	w.open(Enters, netID)
	w.size += SubjectBits // it has two numbers
	w.data.Uint(uint64(template), 0)
	shapeStart, headEnd := w.format.WriteWhole(&w.data, m, w.origin, w.tick)
	w.layouts = append(w.layouts, enterLayout{shapeStart - w.start, headEnd - w.start, w.data.Len() - w.start})
}

// NumberEnters must come between the last enter and Flush. It asks for the handle of each enter, by its place among
// the calls of BeginEnter. It asks in the order of the frames, in which consecutive handles cost least.
func (w *RecordWriter) NumberEnters(handleOf func(place int) uint32) {
	enters := w.own[Enters]
	w.order = w.order[:0]
	for place, item := range enters {
		w.order = append(w.order, uint64(item.ID)<<32|uint64(place))
	}
	slices.Sort(w.order)
	// The first stands alone, so that a tick does not depend on the one before.
	var previous splitEnter
	for _, key := range w.order {
		place := int(uint32(key))
		e := split(&enters[place], w.layouts[place], handleOf(place))
		start := w.data.Len()
		if e.writeStart(&w.data, &previous) {
			w.data.Append(e.numbers)
			w.data.Append(e.entries)
		} else {
			enters[place].CopyTo(&w.data)
		}
		w.numbered = append(w.numbered, NewItem(enters[place].ID, &w.data, start))
		previous = e
	}
	w.own[Enters] = enters[:0]
	w.layouts = w.layouts[:0]
}

// splitEnter is an enter in its parts. Its head is without the shape. differs is the flag that says whether an entry follows, and entries is all after that.
type splitEnter struct {
	head, shape, numbers, entries bitio.Span
	handle                        uint32
	differs                       bool
}

func split(item *Item, layout enterLayout, handle uint32) splitEnter {
	all := item.Span()
	e := splitEnter{head: all, shape: all, numbers: all, entries: all, handle: handle}
	e.head.To = all.From + layout.shapeStart
	e.shape.From, e.shape.To = e.head.To, all.From+layout.headEnd
	e.numbers.From, e.numbers.To = e.shape.To, all.From+layout.motionEnd
	e.entries.From = e.numbers.To + 1
	e.differs = e.entries.Len() > 0
	return e
}

// These say, after a flag that is not set, how an enter has its handle and its head. With the flag, it has the next handle and the same head.
const (
	// standsAlone is followed by its handle, and follows by a flag that says that only the shape is new.
	// The two that skip are followed by how many handles lie between it and the last.
	standsAlone = iota
	follows
	skipsUnlike
	skipsAlike
)

// writeStart appends what comes before an enter's head, given the one before, which may be zero. It reports whether the head is to be left out.
func (e *splitEnter) writeStart(w *bitio.Writer, last *splitEnter) (headless bool) {
	if last.handle == 0 || e.handle <= last.handle {
		WriteHandle(w, e.handle)
		return false
	}
	similar := e.differs == last.differs && e.head.Equal(last.head)
	alike := similar && e.shape.Equal(last.shape)
	switch {
	case e.handle > last.handle+1:
		w.Bits((skipsUnlike+bitio.Bit(alike))<<1, 3)
		w.Uint(uint64(e.handle-last.handle-1), skipOrder)
		return alike
	case alike:
		w.Bool(true)
	default:
		w.Bits(follows<<1, 3)
		if w.Bool(similar); similar {
			w.Append(e.shape)
		}
	}
	return similar
}

// WriteHandle appends what comes before the head of an enter that stands alone.
func WriteHandle(w *bitio.Writer, handle uint32) {
	w.Bits(standsAlone<<1, 3)
	w.Uint(uint64(handle), handleOrder)
}

// lastEnter is what the next enter of a stream may take over. Its handle is 0 before the first.
type lastEnter struct {
	handle, template uint32
	head             wholeHead
	differs          bool
}

func (r *RecordReader) readEnter() {
	last := &r.lastEnter
	r.NetID = r.Subject
	alike, handle := true, uint64(last.handle)+1
	if next := r.Bool(); !next {
		start := r.Bits(2)
		if alike = start == skipsAlike; start == standsAlone {
			handle = r.Uint(handleOrder)
		} else if start != follows {
			handle += min(r.Uint(skipOrder), MaxHandle)
		} else if alike = r.Bool(); alike {
			last.head.shape = readShape(&r.Reader)
		}
	}
	switch {
	case r.NetID == 0:
		r.Fail(errors.New("an entity enters as 0, which is not a free id"))
	case handle == 0 || handle > MaxHandle:
		r.Fail(fmt.Errorf("an entity enters with the handle %d, outside 1 to %d", handle, MaxHandle))
	case alike && last.handle == 0:
		r.Fail(errors.New("the first enter cannot be like the last"))
	}
	last.handle = uint32(handle)
	r.Handle = last.handle
	r.BodyStart = r.Pos()
	r.ReadEntering(alike)
}

// ReadEntering is the part of an enter that follows its handle, up to its first entry.
func (r *RecordReader) ReadEntering(alike bool) {
	last := &r.lastEnter
	r.entries = 0
	if !alike {
		// No template has the index MaxTemplates, so it stands for all that are too large.
		last.template = uint32(min(r.Uint(0), MaxTemplates))
		last.head = r.Format.readWholeHead(&r.Reader)
	}
	r.Template = last.template
	r.Format.readWholeNumbers(&r.Reader, last.head, &r.Motion, &r.Spin, &r.Origin, r.tick)
	if !alike {
		last.differs = r.Bool()
	}
}
