package wire

import (
	"errors"
	"math/bits"

	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
	"github.com/dunlin-net/dunlin/internal/protocol/codec"
)

// An edit is a list of splices into the encoding of a part. It needs no schema to apply, and no Go type.

// These are the orders of the codes for the bits that a splice keeps, and those that it inserts.
const keptOrder, insertedOrder = 6, 4

// ChangeWriter finds the shortest entry that leads from one value of a part to another.
// The zero value is ready. It is not safe to share.
type ChangeWriter struct {
	differ codec.Differ
	fields [codec.MaxFields]struct{ before, after bitio.Span }
}

// Write appends that entry, and reports whether the values differ. If they do not, it appends nothing.
func (c *ChangeWriter) Write(w *bitio.Writer, f *Format, index int, before, after bitio.Span) bool {
	part := &f.Parts[index]
	changed, patchBits := c.compare(part, before, after)
	if changed == 0 {
		return false
	}
	op, size := Patch, patchBits
	if bits.OnesCount64(changed) == len(part.Fields) {
		op, size = Set, after.Len()
	}
	if part.Editable && c.splice(part, changed, before.From) < size {
		op = Edit
	}
	f.WriteEntry(w, index, op)
	switch op {
	case Set:
		w.Append(after)
	case Patch:
		w.Bits(changed, len(part.Fields))
		for ; changed != 0; changed &= changed - 1 {
			w.Append(c.fields[bits.TrailingZeros64(changed)].after)
		}
	default:
		c.writeSplices(w, before.From)
	}
	return true
}

// compare finds the fields in both values. It returns a mask of those that differ, and the size of a Patch of them.
func (c *ChangeWriter) compare(part *Part, before, after bitio.Span) (changed uint64, patchBits int) {
	patchBits = len(part.Fields)
	for i, field := range part.Fields {
		spans := &c.fields[i]
		spans.before, spans.after = before, after
		if i < len(part.Fields)-1 { // the last is what is left
			spans.before, spans.after = field.Cut(&before), field.Cut(&after)
		}
		if !spans.before.Equal(spans.after) {
			changed |= 1 << i
			patchBits += spans.after.Len()
		}
	}
	return changed, patchBits
}

// splice finds the splices of the changed fields, and returns about how many bits an Edit of them takes.
func (c *ChangeWriter) splice(part *Part, changed uint64, at int) (size int) {
	c.differ.Splices = c.differ.Splices[:0]
	for ; changed != 0; changed &= changed - 1 {
		i := bits.TrailingZeros64(changed)
		c.differ.Splice(part.Fields[i], c.fields[i].before, c.fields[i].after)
	}
	size = bitio.UintLen(uint64(Edit), 0)
	for _, s := range c.differ.Splices {
		size += bitio.UintLen(uint64(s.Before.From-at), keptOrder) + bitio.UintLen(uint64(s.After.Len()), insertedOrder)
		size += bitio.IntLen(int64(s.Before.Len()-s.After.Len()), 0) + s.After.Len() + 1
		at = s.Before.To
	}
	return size
}

func (c *ChangeWriter) writeSplices(w *bitio.Writer, at int) {
	for i, s := range c.differ.Splices {
		w.Uint(uint64(s.Before.From-at), keptOrder)
		w.Uint(uint64(s.After.Len()), insertedOrder)
		w.Int(int64(s.Before.Len()-s.After.Len()), 0)
		w.Append(s.After)
		w.Bool(i+1 < len(c.differ.Splices))
		at = s.Before.To
	}
}

var errSplice = errors.New("an edit reaches past the end of its part")

// readSplice returns how many bits to keep, how many to remove after those, and what to put in their place.
func readSplice(r *bitio.Reader) (kept, removed int, inserted bitio.Span) {
	const most = 8 * codec.MaxValueBytes
	keep, size, excess := r.Uint(keptOrder), r.Uint(insertedOrder), r.Int(0)
	if keep > most || size > most || excess > most || excess < -int64(size) {
		r.Fail(errSplice)
		return 0, 0, inserted
	}
	from := r.Pos()
	r.Skip(int(size))
	return int(keep), int(size) + int(excess), r.Span(from)
}

func skipEdit(r *bitio.Reader) {
	for more := true; more; more = r.Bool() {
		readSplice(r)
	}
}

// applyEdit reads an edit, and appends what it makes of some bits.
func applyEdit(r *bitio.Reader, rest bitio.Span, out *bitio.Writer) {
	for more := true; more; more = r.Bool() {
		kept, removed, inserted := readSplice(r)
		if kept+removed > rest.Len() {
			r.Fail(errSplice)
			return
		}
		out.Copy(rest.Data, rest.From, kept)
		out.Append(inserted)
		rest.From += kept + removed
	}
	out.Append(rest)
}

var (
	errNoBase = errors.New("a patch or an edit of a part that the entity lacks")
	errEdited = errors.New("an edit leaves bits after the last field")
)

// Apply reads what follows a Set, a Patch or an Edit, and leaves the part's whole new value in out.
// before is its old value, or empty if there is none. The lengths in the result are checked, but not what lies within them.
func (r *RecordReader) Apply(before bitio.Span, out *bitio.Writer) {
	out.Reset()
	switch {
	case r.Op != Set && before.Len() == 0:
		r.Fail(errNoBase)
	case r.Op == Edit:
		applyEdit(&r.Reader, before, out)
		r.checkEdited(out.Span(0))
	default:
		for place, field := range r.fields {
			var value bitio.Span
			if r.Op == Patch {
				value = field.Cut(&before)
			}
			if r.Carries(place) {
				from := r.Pos()
				field.Skip(&r.Reader)
				value = r.Span(from)
			}
			out.Append(value)
		}
	}
}

func (r *RecordReader) checkEdited(value bitio.Span) {
	var edited bitio.Reader
	edited.Open(value)
	for _, field := range r.fields {
		field.Skip(&edited)
	}
	if edited.Left() > 0 {
		edited.Fail(errEdited)
	}
	r.Fail(edited.Err())
}
