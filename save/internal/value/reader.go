package value

import (
	"encoding/binary"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Reader takes bytes apart, and counts the memory that is made of them. After the
// first error it has no more bytes and returns zeros, so callers may check late.
type Reader struct {
	data []byte
	err  error
	// left is how much of limit has not been reserved.
	left, limit int64
}

// NewReader returns a reader that allows so many bytes of memory, those of the data included.
func NewReader(data []byte, limit int64) *Reader {
	return &Reader{data: data, left: limit - int64(len(data)), limit: limit}
}

// Err returns the first error.
func (r *Reader) Err() error { return r.err }

// Fail notes an error, unless there is one already.
func (r *Reader) Fail(format string, args ...any) {
	if r.err == nil {
		r.err, r.data = fmt.Errorf(format, args...), nil
	}
}

// Damaged is Fail for what no writer would have written.
func (r *Reader) Damaged(format string, args ...any) { r.Fail("the file is damaged: "+format, args...) }

// Reserve takes memory for n items, and reports whether all is well.
func (r *Reader) Reserve(n int, each uintptr) bool {
	if each > 0 && int64(n) > r.left/int64(each) {
		r.Fail("the world needs more than the %d bytes of memory that Options.Memory allows", r.limit)
	}
	if r.err == nil {
		r.left -= int64(n) * int64(each)
	}
	return r.err == nil
}

// Reserved returns how much memory has been taken.
func (r *Reader) Reserved() int64 { return r.limit - r.left }

// Within has read take some bytes apart, to their end, and then goes on where it was.
func (r *Reader) Within(data []byte, read func()) {
	if r.err != nil {
		return
	}
	rest := r.data
	r.data = data
	read()
	if r.End(); r.err == nil {
		r.data = rest
	}
}

// End fails if there are bytes left.
func (r *Reader) End() {
	if len(r.data) > 0 {
		r.Damaged("%d bytes are left over", len(r.data))
	}
}

var zeros [8]byte

// fixed returns the next n bytes, of which there are at most 8.
func (r *Reader) fixed(n int) []byte {
	if len(r.data) < n {
		r.Damaged("a value is cut short")
		return zeros[:n]
	}
	b := r.data[:n]
	r.data = r.data[n:]
	return b
}

func (r *Reader) byte() byte { return r.fixed(1)[0] }

func (r *Reader) uint() uint64 {
	v, n := binary.Uvarint(r.data)
	if n <= 0 {
		r.Damaged("a number is cut short or too long")
		return 0
	}
	r.data = r.data[n:]
	return v
}

// Int reads a signed number.
func (r *Reader) Int() int64 {
	v := r.uint()
	return int64(v>>1) ^ -int64(v&1)
}

func (r *Reader) below(limit uint64) uint64 {
	v := r.uint()
	if v >= limit {
		r.Damaged("a number is %d, but must be below %d", v, limit)
		return 0
	}
	return v
}

// Below reads a number that has to be less than a limit.
func (r *Reader) Below(limit int) int { return int(r.below(uint64(limit))) }

// Uint32 reads a number that has to fit 32 bits.
func (r *Reader) Uint32() uint32 { return uint32(r.below(1 << 32)) }

// Count reads how many items follow, each at least so long, and reserves memory for each.
func (r *Reader) Count(least int, each uintptr) int { return r.items(r.Below(maxLength), least, each) }

func (r *Reader) items(n, least int, each uintptr) int {
	if least > 0 && n > len(r.data)/least {
		r.Damaged("a list of %d items is cut short", n)
	}
	if !r.Reserve(n, each) {
		return 0
	}
	return n
}

// Bytes reads a length and so many bytes, which it does not copy.
func (r *Reader) Bytes() []byte {
	n := r.Count(1, 0)
	b := r.data[:n:n]
	r.data = r.data[n:]
	return b
}

// Text reads a length and a copy of so many bytes.
func (r *Reader) Text() string {
	if b := r.Bytes(); r.Reserve(len(b), 1) {
		return string(b)
	}
	return ""
}

// Name reads the name of a type or a field, which is safe to print.
func (r *Reader) Name() string {
	name := r.Text()
	if len(name) > maxName || !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) {
		r.Damaged("%.64q is not a name", name)
		return ""
	}
	return name
}

const maxName = 4096
