package bitio

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"slices"
)

var (
	// ErrShort means that the input ended inside a value.
	ErrShort = errors.New("input ends too soon")
	// ErrOverflow means that a variable-length integer does not fit in 64 bits.
	ErrOverflow = errors.New("integer does not fit in 64 bits")
)

// Reader reads what a Writer wrote, and is safe on any input. The first error sticks:
// after it nothing is left and every read returns zero, so a caller can check once, at the end.
// A Reader is not safe to share, but a copy of one reads on independently.
type Reader struct {
	buf      []byte
	pos, end int
	err      error
}

// Reset makes r read b from its start, and clears any error.
func (r *Reader) Reset(b []byte) { *r = Reader{buf: b, end: len(b) * 8} }

// Pos returns the number of bits read.
func (r *Reader) Pos() int { return r.pos }

// Since returns the bytes that hold the bits read since a position. It is empty once r has failed.
func (r *Reader) Since(pos int) []byte {
	if r.err != nil {
		return nil
	}
	return r.buf[pos/8 : (r.pos+7)/8]
}

// Left returns the number of bits that remain, padding included.
func (r *Reader) Left() int { return r.end - r.pos }

// Err returns the first error, or nil.
func (r *Reader) Err() error { return r.err }

// Fail stops r with err, unless it has stopped already or err is nil.
func (r *Reader) Fail(err error) {
	if r.err == nil && err != nil {
		r.buf, r.end, r.err = nil, r.pos, err
	}
}

// Explain puts what was being read in front of r's error, if it has one.
func (r *Reader) Explain(what string) {
	if r.err != nil {
		r.err = fmt.Errorf("%s: %w", what, r.err)
	}
}

// Skip passes over n bits.
func (r *Reader) Skip(n int) {
	if r.has(n) {
		r.pos += n
	}
}

// Bits reads n bits, for n from 0 to 64.
func (r *Reader) Bits(n int) uint64 {
	if !r.has(n) {
		return 0
	}
	v := load(r.buf, r.pos) & mask(n)
	r.pos += n
	return v
}

// Bool reads one bit.
func (r *Reader) Bool() bool {
	if !r.has(1) {
		return false
	}
	v := r.buf[r.pos>>3] >> uint(r.pos&7)
	r.pos++
	return v&1 != 0
}

// Uint reads what Writer.Uint wrote with the same order.
func (r *Reader) Uint(k int) uint64 {
	word := load(r.buf, r.pos)
	zeros := bits.TrailingZeros64(word)
	width := zeros + k
	if n := zeros + 1 + width; n <= 64 && n <= r.Left() {
		r.pos += n
		return word>>uint(zeros+1)&mask(width) + mask(width) - mask(k)
	}
	r.Skip(zeros)
	if !r.Bool() || width > 64 {
		r.Fail(ErrOverflow)
	}
	v, carry := bits.Add64(r.Bits(width), mask(width)-mask(k), 0)
	if carry != 0 {
		r.Fail(ErrOverflow)
	}
	if r.err != nil {
		return 0
	}
	return v
}

// Int reads what Writer.Int wrote with the same order.
func (r *Reader) Int(k int) int64 {
	v := r.Uint(k)
	return int64(v>>1) ^ -int64(v&1)
}

// Blob reads what Writer.Blob wrote and appends it to dst. More than limit bytes is an error.
// It never grows dst by more than the input holds.
func (r *Reader) Blob(dst []byte, limit int) []byte {
	size := r.Uint(blobOrder)
	if size > uint64(max(limit, 0)) {
		r.Fail(fmt.Errorf("%d bytes, above the limit of %d", size, limit))
		return dst
	}
	if size > uint64(r.Left()/8) {
		r.Fail(ErrShort)
		return dst
	}
	at := len(dst)
	dst = slices.Grow(dst, int(size))[:at+int(size)]
	r.Fill(dst[at:])
	return dst
}

// Fill reads len(b) bytes into b. If too few are left, it fails and leaves b alone.
func (r *Reader) Fill(b []byte) {
	if !r.has(len(b) * 8) {
		return
	}
	for ; len(b) >= 8; b, r.pos = b[8:], r.pos+64 {
		binary.LittleEndian.PutUint64(b, load(r.buf, r.pos))
	}
	rest := r.Bits(len(b) * 8)
	for i := range b {
		b[i] = byte(rest >> (8 * i))
	}
}

// Match reads len(b) bytes and reports whether they equal b.
func (r *Reader) Match(b []byte) bool {
	if !r.has(len(b) * 8) {
		return false
	}
	src, pos := r.buf, r.pos
	r.pos += len(b) * 8
	for ; len(b) >= 8; b, pos = b[8:], pos+64 {
		if load(src, pos) != binary.LittleEndian.Uint64(b) {
			return false
		}
	}
	return load(src, pos)&mask(len(b)*8) == load(b, 0)
}

// has reports whether n bits are left, and fails r if not.
func (r *Reader) has(n int) bool {
	if uint(n) <= uint(r.end-r.pos) {
		return true
	}
	r.Fail(ErrShort)
	return false
}

// load returns the 64 bits of b that start at pos, with zeros for those past its end.
func load(b []byte, pos int) (v uint64) {
	at, shift := pos>>3, uint(pos&7)
	if at+9 <= len(b) {
		return binary.LittleEndian.Uint64(b[at:])>>shift | uint64(b[at+8])<<1<<(63-shift)
	}
	for i := len(b) - 1; i >= at; i-- {
		v = v<<8 | uint64(b[i])
	}
	return v >> shift
}
