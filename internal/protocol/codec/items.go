package codec

import (
	"cmp"
	"sort"

	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
)

// encodedItems finds the items of a list, an array or a map in its encoding.
type encodedItems struct {
	// all holds the items, without the length in front of them.
	all   bitio.Span
	count int
	// stride is the size of each item, or 0 if they vary. Then starts has where each begins, and where the last ends.
	stride int
	starts []int32
}

// index takes a sound encoding of a collection.
func (e *encodedItems) index(n *node, encoded bitio.Span) {
	var r bitio.Reader
	r.Open(encoded)
	e.count = 0
	if encoded.Len() > 0 {
		e.count = n.readCount(&r)
	}
	e.all = bitio.Span{Data: encoded.Data, From: r.Pos(), To: encoded.To}
	if e.stride = n.Of.maxBits; e.stride == n.Of.minBits {
		return
	}
	e.stride = 0
	e.starts = append(e.starts[:0], int32(r.Pos()))
	for range e.count {
		n.Of.skip(&r)
		e.starts = append(e.starts, int32(r.Pos()))
	}
}

func (e *encodedItems) start(i int) int {
	if e.stride > 0 {
		return e.all.From + i*e.stride
	}
	return int(e.starts[i])
}

// span returns the bits of the items from one up to another.
func (e *encodedItems) span(from, to int) bitio.Span {
	return bitio.Span{Data: e.all.Data, From: e.start(from), To: e.start(to)}
}

// item returns the bits of one item, or none if there is no such item.
func (e *encodedItems) item(i int) bitio.Span {
	if i >= e.count {
		return bitio.Span{}
	}
	return e.span(i, i+1)
}

// common returns how many items are the same in two collections, from a place in each up to an end in each.
// An encoding tells where it ends, so equal bits are equal items.
func common(a *encodedItems, i, aEnd int, b *encodedItems, j, bEnd int) int {
	bits := a.span(i, aEnd).CommonPrefix(b.span(j, bEnd))
	if a.stride > 0 {
		return bits / a.stride
	}
	end := a.starts[i] + int32(bits)
	if i == aEnd || a.starts[i+1] > end {
		return 0
	}
	return sort.Search(aEnd-i, func(n int) bool { return a.starts[i+n+1] > end })
}

// compareKeys compares the keys at the start of two of a map's entries, in the order that they are sent in.
func (n *node) compareKeys(a, b bitio.Span) int {
	var x, y bitio.Reader
	x.Open(a)
	y.Open(b)
	if n.op != opString {
		return cmp.Compare(n.ints.read(&x), n.ints.read(&y))
	}
	xSize, ySize := n.readLen(&x, 8), n.readLen(&y, 8)
	for range min(xSize, ySize) {
		if order := cmp.Compare(x.Bits(8), y.Bits(8)); order != 0 {
			return order
		}
	}
	return cmp.Compare(xSize, ySize)
}

// hash returns a number that is the same for equal bits.
func hash(s bitio.Span) uint64 {
	sum := uint64(s.Len())
	for ; s.From < s.To; s.From += 64 {
		sum = (sum ^ s.Word()) * 0x9e3779b97f4a7c15
		sum ^= sum >> 32
	}
	return sum
}
