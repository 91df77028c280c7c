package codec

import (
	"errors"
	"fmt"
	"reflect"
	"unsafe"

	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
)

// slice is the layout of every Go slice.
type slice struct {
	data     unsafe.Pointer
	len, cap int
}

// checkLen checks that Len items of itemBits each fit in a value, without overflow.
func (n *node) checkLen(itemBits int) error {
	if n.Len <= 0 {
		return errors.New("len must be above zero")
	}
	if n.Len > maxValueBits/itemBits {
		return errTooLarge
	}
	return nil
}

func (n *node) prepareList() error {
	if n.Of == nil {
		return errors.New("does not say what its items are")
	}
	if err := n.checkLen(n.Of.maxBits); err != nil {
		return err
	}
	n.maxBits, n.hasRefs = n.Len*n.Of.maxBits, n.Of.hasRefs
	n.hasHeap = n.Type != "array" || n.Of.hasHeap
	n.hasItems = true
	n.hasMap = n.Type == "map" || n.Of.hasMap
	if n.Type == "array" {
		n.op, n.minBits, n.flat, n.plain = opArray, n.Len*n.Of.minBits, n.Of.flat, n.Of.plain
		return nil
	}
	n.op, n.minBits = opList, lengthOrder+1
	n.maxBits += bitio.UintLen(uint64(n.Len), lengthOrder)
	if n.Type == "map" {
		return n.prepareMap()
	}
	return nil
}

// readLen reads a length, and refuses one that the input is too short for, before anything is allocated.
func (n *node) readLen(r *bitio.Reader, itemBits int) int {
	switch count := r.Uint(lengthOrder); {
	case count > uint64(n.Len):
		r.Fail(fmt.Errorf("length %d is above its limit %d", count, n.Len))
	case int(count)*itemBits > r.Left():
		r.Fail(bitio.ErrShort)
	default:
		return int(count)
	}
	return 0
}

// readCount returns how many items of a list or array follow.
func (n *node) readCount(r *bitio.Reader) int {
	if n.op == opArray {
		return n.Len
	}
	return n.readLen(r, n.Of.minBits)
}

// items returns the part of a list or array that is sent.
func (n *node) items(p unsafe.Pointer) (first unsafe.Pointer, count int, clamped bool) {
	if own := n.own(); own.op == opArray {
		return p, min(own.Len, n.Len), own.Len > n.Len
	}
	s := (*slice)(p)
	return s.data, min(s.len, n.Len), s.len > n.Len
}

// item returns the address of the i-th of a run of n's values.
func (n *node) item(first unsafe.Pointer, i int) unsafe.Pointer {
	return unsafe.Add(first, uintptr(i)*n.size)
}

// memory returns the bytes of a run of n's values.
func (n *node) memory(first unsafe.Pointer, count int) []byte {
	return unsafe.Slice((*byte)(first), uintptr(count)*n.size)
}

func (n *node) encodeList(w *bitio.Writer, p unsafe.Pointer, refs Refs) (clamped bool) {
	first, count, clamped := n.items(p)
	n.report(clamped)
	if n.op == opList {
		w.Uint(uint64(count), lengthOrder)
	}
	of := n.Of
	if of.plain {
		w.Copy(of.memory(first, count), 0, count*of.maxBits)
	}
	for i := 0; i < count && !of.plain; i++ {
		clamped = of.encode(w, of.item(first, i), refs) || clamped
	}
	// A client may have fewer items than the server's array.
	for i := count; i < n.Len && n.op == opArray; i++ {
		of.sent().writeDefault(w)
	}
	return clamped
}

func (n *node) decodeList(r *bitio.Reader, p unsafe.Pointer, refs Refs) {
	sent, of := n.readCount(r), n.Of
	first, count := n.resize(p, sent)
	if r.Err() != nil {
		return
	}
	if of.plain {
		r.Fill(of.memory(first, count))
	}
	for i := 0; i < count && !of.plain; i++ {
		if of.decode(r, of.item(first, i), refs); r.Err() != nil {
			r.Explain(fmt.Sprintf("item %d", i))
			return
		}
	}
	if n.report(count < sent) {
		of.skipMany(r, sent-count)
	}
}

// resize makes room for the items that were sent, and returns how many fit. The rest of an array gets its defaults.
func (n *node) resize(p unsafe.Pointer, sent int) (first unsafe.Pointer, count int) {
	if own := n.own(); own.op == opArray {
		for i := sent; i < own.Len; i++ {
			own.Of.storeDefault(own.Of.item(p, i))
		}
		return p, min(sent, own.Len)
	}
	s := (*slice)(p)
	if sent > s.cap {
		reflect.NewAt(n.goType, p).Elem().Grow(sent - s.len)
	}
	s.len = sent
	return s.data, sent
}

func (n *node) compareList(r *bitio.Reader, p unsafe.Pointer, refs Refs) Diff {
	first, count, _ := n.items(p)
	of := n.Of
	switch sent := n.readCount(r); {
	case sent != count:
		of.skipMany(r, sent)
		return Far
	case of.plain:
		return sameIf(r.Match(of.memory(first, count)))
	case of.op == opInt && of.ints.width > 0:
		return of.compareInts(r, first, count)
	}
	d := Same
	for i := range count {
		if d = max(d, of.compare(r, of.item(first, i), refs)); d == Far {
			of.skipMany(r, count-1-i)
			break
		}
	}
	return d
}

// compareInts compares integers of a fixed width a word at a time.
func (n *node) compareInts(r *bitio.Reader, first unsafe.Pointer, count int) Diff {
	g := &n.ints
	for i := 0; i < count; {
		var word uint64
		used := 0
		for ; i < count && used+g.width <= 64; i, used = i+1, used+g.width {
			p := n.item(first, i)
			code := g.load(p) - g.min
			if code > g.span {
				code, _ = g.code(p)
			}
			word |= code << (used & 63)
		}
		if r.Bits(used) != word {
			n.skipMany(r, count-i)
			return Far
		}
	}
	return Same
}

func (n *node) skipMany(r *bitio.Reader, count int) {
	if n.minBits == n.maxBits {
		r.Skip(count * n.maxBits)
		return
	}
	for ; count > 0 && r.Err() == nil; count-- {
		n.skip(r)
	}
}

func (n *node) checkList(p unsafe.Pointer) string {
	first, count, clamped := n.items(p)
	if clamped {
		return fmt.Sprintf(" has %d items, above its limit %d", (*slice)(p).len, n.Len)
	}
	for i := 0; i < count && !n.Of.plain; i++ {
		if flaw := n.Of.check(n.Of.item(first, i)); flaw != "" {
			return fmt.Sprintf("[%d]%s", i, flaw)
		}
	}
	return ""
}
