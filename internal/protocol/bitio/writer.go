// Package bitio packs values into bytes, least significant bit first.
package bitio

import (
	"encoding/binary"
	"math/bits"
)

// blobOrder is the order of the code that gives a blob's length.
const blobOrder = 3

// Writer appends bits to a buffer that it keeps. The zero value is ready to use.
// It is not safe to share while anything writes to it; Len and Bytes only read.
type Writer struct {
	buf []byte // whole words; the one that holds bit n is zero from that bit up
	n   int
}

// Reset empties w and keeps its memory.
func (w *Writer) Reset() { w.Truncate(0) }

// Empty is Reset for a writer that is filled again and again. It gives back the memory that a burst took.
func (w *Writer) Empty() {
	if len(w.buf) > 1<<20 && w.n/8 < len(w.buf)/16 {
		*w = Writer{}
	}
	w.Reset()
}

// Len returns the number of bits written.
func (w *Writer) Len() int { return w.n }

// Bytes returns what was written, padded with zeros to a whole byte.
// It is a view: writing may continue, but that can change its last byte.
func (w *Writer) Bytes() []byte {
	n := (w.n + 7) >> 3
	return w.buf[:n:n]
}

// Truncate keeps only the first n bits. It panics if fewer were written.
func (w *Writer) Truncate(n int) {
	if n < 0 || n > w.n {
		panic("bitio: Truncate out of range")
	}
	if n < w.n {
		word := w.buf[n>>6<<3:]
		binary.LittleEndian.PutUint64(word, binary.LittleEndian.Uint64(word)&mask(n&63))
		w.n = n
	}
}

// Bits writes the low n bits of v, for n from 0 to 64.
func (w *Writer) Bits(v uint64, n int) {
	at, used := w.n>>6<<3, uint(w.n&63)
	if at+16 > len(w.buf) {
		w.grow(n)
	}
	v &= mask(n)
	// Storing the second word every time costs less than a branch, and clears it for later.
	b := w.buf[at : at+16 : at+16]
	binary.LittleEndian.PutUint64(b, binary.LittleEndian.Uint64(b)|v<<used)
	binary.LittleEndian.PutUint64(b[8:], v>>1>>(63-used))
	w.n += n
}

// Bool writes one bit.
func (w *Writer) Bool(b bool) {
	var v uint64
	if b {
		v = 1
	}
	w.Bits(v, 1)
}

// Tail returns the bits from a position on, of which there are at most 64.
func (w *Writer) Tail(from int) uint64 {
	if from == w.n {
		return 0
	}
	b, used := w.buf[from>>6<<3:], uint(from&63)
	v := binary.LittleEndian.Uint64(b) >> used
	if from>>6 != (w.n-1)>>6 {
		v |= binary.LittleEndian.Uint64(b[8:]) << (64 - used)
	}
	return v
}

// UintCode returns the bits that Uint writes for v, and their number. v is below 2^31, and k below 32.
func UintCode(v uint32, k int) (code uint64, n int) {
	sum := uint64(v) + 1<<(k&31)
	width := bits.Len64(sum) - 1
	zeros := width - k
	return (sum&^(1<<(width&63))<<1 | 1) << (zeros & 63), zeros + 1 + width
}

// Uint writes v in the exponential Golomb code of order k, for k from 0 to 63.
// Values below 2^k take k+1 bits, and each doubling takes two more.
func (w *Writer) Uint(v uint64, k int) {
	rest, width := golomb(v, k)
	zeros := width - k
	if n := zeros + 1 + width; n <= 64 {
		w.Bits((rest<<1|1)<<uint(zeros), n)
		return
	}
	w.Bits(0, zeros)
	w.Bits(1, 1)
	w.Bits(rest, width)
}

// Int writes v as Uint does, in the order 0, −1, 1, −2, 2 and so on.
func (w *Writer) Int(v int64, k int) { w.Uint(zigzag(v), k) }

// Copy writes nBits bits of src, starting at fromBit. It panics if src does not hold them.
func (w *Writer) Copy(src []byte, fromBit, nBits int) {
	if fromBit < 0 || nBits < 0 || nBits > len(src)*8-fromBit {
		panic("bitio: Copy out of range")
	}
	if nBits >= 64 {
		w.grow(nBits)
		dst, used := w.buf[w.n>>6<<3:], uint(w.n&63)
		carry := binary.LittleEndian.Uint64(dst)
		w.n += nBits &^ 63
		for ; nBits >= 64; fromBit, nBits, dst = fromBit+64, nBits-64, dst[8:] {
			v := load(src, fromBit)
			binary.LittleEndian.PutUint64(dst, carry|v<<used)
			carry = v >> 1 >> (63 - used)
		}
		binary.LittleEndian.PutUint64(dst, carry)
	}
	w.Bits(load(src, fromBit), nBits)
}

// Blob writes the length of b, as Uint of order 3, and then its bytes.
func (w *Writer) Blob(b []byte) {
	w.Uint(uint64(len(b)), blobOrder)
	w.Copy(b, 0, len(b)*8)
}

// grow makes room for n more bits and the spare word that Bits stores.
func (w *Writer) grow(n int) {
	if need := (w.n+n)>>6<<3 + 16; need > len(w.buf) {
		buf := make([]byte, max(need, 2*len(w.buf)))
		copy(buf, w.buf)
		w.buf = buf
	}
}

// UintLen returns the number of bits that Writer.Uint takes.
func UintLen(v uint64, k int) int {
	_, width := golomb(v, k)
	return 2*width - k + 1
}

// IntLen returns the number of bits that Writer.Int takes.
func IntLen(v int64, k int) int { return UintLen(zigzag(v), k) }

// golomb returns v + 2^k, modulo 2^64, and how many bits lie below that sum's leading one.
func golomb(v uint64, k int) (sum uint64, width int) {
	sum, carry := bits.Add64(v, 1<<uint(k&63), 0)
	if carry != 0 {
		return sum, 64
	}
	return sum, bits.Len64(sum) - 1
}

func zigzag(v int64) uint64 { return uint64(v<<1 ^ v>>63) }

func mask(n int) uint64 { return 1<<uint(n) - 1 }

// Bit returns 1 for true. It compiles to no branch, for loops in which no processor could predict one.
func Bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}
