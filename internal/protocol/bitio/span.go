package bitio

import "math/bits"

// Span is the bits of Data from From up to To. It is a view, and the zero value is empty.
type Span struct {
	Data     []byte
	From, To int
}

// Len returns the number of bits.
func (s Span) Len() int { return s.To - s.From }

// Word returns the first 64 bits, or as many as there are.
func (s Span) Word() uint64 { return load(s.Data, s.From) & mask(min(s.Len(), 64)) }

// Equal reports whether two spans hold the same bits.
func (s Span) Equal(other Span) bool {
	return s.Len() == other.Len() && s.CommonPrefix(other) == s.Len()
}

// CommonPrefix returns how many bits two spans share at their starts.
func (s Span) CommonPrefix(other Span) int {
	most := min(s.Len(), other.Len())
	for n := 0; n < most; n += 64 {
		if differing := load(s.Data, s.From+n) ^ load(other.Data, other.From+n); differing != 0 {
			return min(most, n+bits.TrailingZeros64(differing))
		}
	}
	return most
}

// CommonSuffix returns how many bits two spans share at their ends.
func (s Span) CommonSuffix(other Span) int {
	most := min(s.Len(), other.Len())
	for n := 0; n < most; n += 64 {
		size := min(most-n, 64)
		differing := (load(s.Data, s.To-n-size) ^ load(other.Data, other.To-n-size)) & mask(size)
		if differing != 0 {
			return n + size - bits.Len64(differing)
		}
	}
	return most
}

// Open makes r read a span, and clears any error. Its positions count from the start of the span's Data.
func (r *Reader) Open(s Span) { *r = Reader{buf: s.Data, pos: s.From, end: s.To} }

// Span returns the bits that have been read since a position. It is empty once r has failed.
func (r *Reader) Span(from int) Span {
	if r.err != nil {
		return Span{}
	}
	return Span{r.buf, from, r.pos}
}

// Span returns the bits that have been written from a position on. Later writes leave them as they are.
func (w *Writer) Span(from int) Span { return Span{w.Bytes(), from, w.n} }

// Append writes the bits of a span.
func (w *Writer) Append(s Span) { w.Copy(s.Data, s.From, s.Len()) }
