package codec

import (
	"encoding"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"unicode/utf8"
	"unsafe"

	"github.com/dunlin-net/dunlin/internal/protocol/bitio"
)

// prepareBytes sets up a string, or a type with its own encoding: a hook.
func (n *node) prepareBytes() error {
	n.op, n.minBits, n.maxBits = opString, lengthOrder+1, bitio.UintLen(uint64(n.Len), lengthOrder)+8*n.Len
	n.hasHeap = true
	if n.Type == "opaque" {
		n.op, n.minBits = opHook, 1
		n.maxBits++
	}
	return n.checkLen(8)
}

func (n *node) compareBytes(r *bitio.Reader, live []byte) Diff {
	if size := n.readLen(r, 8); size != len(live) {
		r.Skip(8 * size)
		return Far
	}
	return sameIf(r.Match(live))
}

// view returns the bytes of s, to read only.
func view(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

// text returns the longest start of a string that is valid UTF-8 and within the limit.
func (n *node) text(p unsafe.Pointer) (b []byte, clamped bool) {
	b = view(*(*string)(p))
	if len(b) <= n.Len && utf8.Valid(b) {
		return b, false
	}
	for end := 0; ; {
		c, size := utf8.DecodeRune(b[end:])
		if c == utf8.RuneError && size <= 1 || end+size > n.Len {
			return b[:end], true
		}
		end += size
	}
}

var errBadText = errors.New("text is not valid UTF-8")

func (n *node) decodeString(r *bitio.Reader, s *string) {
	size, b := n.readLen(r, 8), view(*s)
	if ahead := *r; size == len(b) && ahead.Match(b) {
		r.Skip(8 * size)
	} else {
		b = make([]byte, size)
		r.Fill(b)
	}
	if !utf8.Valid(b) {
		r.Fail(errBadText)
		return
	}
	*s = unsafe.String(unsafe.SliceData(b), len(b))
}

func (n *node) checkString(p unsafe.Pointer) string {
	b, clamped := n.text(p)
	switch size := len(*(*string)(p)); {
	case size > n.Len:
		return fmt.Sprintf(" has %d bytes, above its limit %d", size, n.Len)
	case clamped:
		return fmt.Sprintf(" is not valid UTF-8 at byte %d", len(b))
	}
	return ""
}

// scratch lends buffers to hooks, since many threads use one node.
var scratch = sync.Pool{New: func() any { return new([]byte) }}

// marshal returns a hook's bytes, which are good until buf is used again.
func (n *node) marshal(p unsafe.Pointer, buf *[]byte) (b []byte, err error) {
	switch v := reflect.NewAt(n.goType, p).Interface().(type) {
	case encoding.BinaryAppender:
		if b, err = v.AppendBinary((*buf)[:0]); len(b) > cap(*buf) {
			*buf = make([]byte, len(b)) // not b itself, which a careless hook may still hold
		}
	case encoding.BinaryMarshaler:
		b, err = v.MarshalBinary()
	}
	if err == nil && len(b) > n.Len {
		err = fmt.Errorf("it takes %d bytes, above its limit %d", len(b), n.Len)
	}
	return b, err
}

// encodeHook sends a value that cannot be encoded as absent, since part of one would not decode.
func (n *node) encodeHook(w *bitio.Writer, p unsafe.Pointer) (clamped bool) {
	buf := scratch.Get().(*[]byte)
	defer scratch.Put(buf)
	b, err := n.marshal(p, buf)
	if w.Bool(err == nil); err == nil {
		w.Blob(b)
	}
	return err != nil
}

func (n *node) compareHook(r *bitio.Reader, p unsafe.Pointer) Diff {
	buf := scratch.Get().(*[]byte)
	defer scratch.Put(buf)
	b, err := n.marshal(p, buf)
	if !r.Bool() {
		return sameIf(err != nil)
	}
	return max(n.compareBytes(r, b), sameIf(err == nil))
}

func (n *node) decodeHook(r *bitio.Reader, p unsafe.Pointer) {
	if !r.Bool() {
		n.zero(p)
		return
	}
	size := n.readLen(r, 8)
	if r.Err() != nil {
		return
	}
	buf := scratch.Get().(*[]byte)
	defer scratch.Put(buf)
	*buf = slices.Grow((*buf)[:0], size)
	b := (*buf)[:size:size] // no spare capacity, which holds other values' bytes
	r.Fill(b)
	r.Fail(unmarshal(reflect.NewAt(n.goType, p).Interface().(encoding.BinaryUnmarshaler), b))
}

// unmarshal turns a panic into an error: a peer chooses b, and must not be able to stop the process.
func unmarshal(v encoding.BinaryUnmarshaler, b []byte) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("UnmarshalBinary panicked: %v", cause)
		}
	}()
	return v.UnmarshalBinary(b)
}

func (n *node) checkHook(p unsafe.Pointer) string {
	buf := scratch.Get().(*[]byte)
	defer scratch.Put(buf)
	if _, err := n.marshal(p, buf); err != nil && !errors.Is(err, errZero) {
		return " cannot be encoded: " + err.Error()
	}
	return ""
}
